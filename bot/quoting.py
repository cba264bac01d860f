"""Somebody's text as Markdown code that it cannot break out of."""

import re

# Controls, and the marks that make text read in another order than it is written.
_INVISIBLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def visible(text: str) -> str:
    return _INVISIBLE.sub("", text)


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"


def code_span(text: str) -> str:
    """On one line. For CommonMark, where a span ends only at as many backticks as began it."""
    text = " ".join(_enclosable(text).split()) or " "
    ticks, space = "`" * (_longest_run(text) + 1), " " * ("`" in (text[0], text[-1]))
    return f"{ticks}{space}{text}{space}{ticks}"


def fenced(text: str, language: str = "") -> str:
    """For CommonMark. Discord ends a block at any three backticks, however long its opening fence."""
    text = _enclosable(text).strip("\n")
    fence = "`" * max(3, _longest_run(text) + 1)
    return f"{fence}{language}\n{text}\n{fence}"


def _enclosable(text: str) -> str:
    """GitHub's parser counts backticks only so far, and then a run inside would match the enclosing one."""
    return re.sub("`{41,}", "`" * 40, visible(text))


def _longest_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
