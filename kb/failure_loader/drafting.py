"""The first draft of a failure file or of one more cause, from an error and two scripts."""

import difflib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import yaml

from kb.failure_loader.parse import FRONT_MATTER
from kb.failure_loader.templates import letters
from kb.model.failure import Expectation
from kb.model.report import Error

LONGEST_WORDING = 160
MOST_WORDS_OF_A_HEADING = 3

_PARTICULAR = re.compile(
    r"(?P<url>https?://[^\s'\"]+)"
    r"|(?P<path>(?:[A-Za-z]:\\|(?<![\w.])[.~]{0,2}/)[^\s'\",]+)"
    r"|(?P<shape>\[-?\d[\d, -]*\]|\(-?\d+,[\d, -]*\))"
    r"|(?P<number>(?<![\w#.])(?:0x[\da-f]+|\d+(?:\.\d+)*(?:x\d+)*(?: ?[KMGT]i?B)?)(?!\w))"
    r"|(?P<brace>[{}])"
)
# What `kb` itself adds to a log: the answer under `kb run`, its notices, and the lines of `kb verify`.
_OWN_OUTPUT = re.compile(
    r"^--- knownfail ---$(?:\n(?:[A-Za-z ]{8} .*|$))*"
    r"|^kb: .*"
    r"|^(?:ok  |note|skip|FAIL) [a-z0-9-]+/[a-z0-9-]+ .*"
    r"|^\d+ ok, \d+ noted, .*",
    re.MULTILINE,
)
_CAUSES = re.compile(r"^causes *:(?: *(?P<flow>\{)|(?: *(?:#.*)?\n)+(?P<indent> *))", re.I | re.MULTILINE)
_MEANING = (
    "<!-- Say what the message means, in a sentence or two. "
    "Remove `draft: true` when the file is complete. -->"
)


@dataclass(frozen=True)
class Example:
    """What is known of a cause before anything is written about it."""

    error: Error | None  # None where the script's own assertion shows the failure
    sources: Sequence[str] = ()
    diff: str | None = None
    expect: Expectation = "exception"


def without_own_output(report: str) -> str:
    """The report without the lines that `kb` printed."""
    return _OWN_OUTPUT.sub("", report.replace("\r\n", "\n"))


def as_template(message: str) -> str:
    """The telling part, with a placeholder for whatever differs between one reader and the next."""
    line = _telling_part(message)
    if len(line) > LONGEST_WORDING:
        line = line[:LONGEST_WORDING].rsplit(" ", 1)[0]
    seen: Counter[str] = Counter()

    def placeholder(found: re.Match[str]) -> str:
        kind = found.lastgroup or ""
        seen[kind] += 1
        return found[0] * 2 if kind == "brace" else f"{{{kind}{seen[kind] if seen[kind] > 1 else ''}}}"

    return _PARTICULAR.sub(placeholder, line).strip()


def _telling_part(message: str) -> str:
    """The first line, and the next while it only introduces it, or is a few words over an indented one."""
    lines = [line for line in message.strip().splitlines() if line.strip()] or [""]
    part = lines[0].strip()
    for before, line in pairwise(lines):
        is_heading = len(part.split()) <= MOST_WORDS_OF_A_HEADING and line[0].isspace()
        if not (before.rstrip().endswith(":") or is_heading):
            break
        part = f"{part} {line.strip()}"
    return part


def diff_of(broken: str, fixed: str) -> str:
    """Every line of both scripts, each marked as in a failure file."""
    old, new = (script.strip("\n").split("\n") for script in (broken, fixed))
    lines = []
    matcher = difflib.SequenceMatcher(None, old, new, autojunk=False)
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if kind == "equal":
            lines += [line and f" {line}" for line in old[old_start:old_end]]
        else:
            lines += [f"-{line}" for line in old[old_start:old_end]]
            lines += [f"+{line}" for line in new[new_start:new_end]]
    return "\n".join(lines)


def draft(failure_id: str, example: Example) -> str:
    """The text of a new failure file."""
    messages: list[Any] = []
    if error := example.error:
        wording = as_template(error.message) if letters(error.message) else ""
        messages.append({"type": error.type, "text": wording} if error.type else wording)
    front_matter = {
        "draft": True,
        "title": failure_id.replace("-", " ").capitalize(),
        "messages": messages,
        "symptoms": [],
        "causes": {"first-cause": _fields(example)},
    }
    fields = yaml.safe_dump(front_matter, sort_keys=False, allow_unicode=True, width=1000)
    return f"---\n{fields}---\n\n{_MEANING}\n\n{_section('first-cause', example)}"


def with_cause(text: str, cause_id: str, example: Example) -> str:
    """A failure file's text with a draft cause at its end. All that was there stays as it was written."""
    front = FRONT_MATTER.match(text)
    assert front
    fields = {"draft": True, **_fields(example)}
    entry = f"{cause_id}: {yaml.safe_dump(fields, default_flow_style=True, sort_keys=False, width=1000)}"
    causes = _CAUSES.search(text, front.start(1), front.end(1) + 1)
    if causes is None:
        place, addition = front.end(1) + 1, f"causes:\n  {entry}"
    elif causes["flow"]:
        place, addition = causes.end(), f"{entry.strip()}, "
    else:
        place, addition = causes.start("indent"), (causes["indent"] or "  ") + entry
    return f"{text[:place]}{addition}{text[place:].rstrip()}\n\n{_section(cause_id, example)}"


def _fields(example: Example) -> dict[str, Any]:
    fields: dict[str, Any] = {"sources": list(example.sources)}
    if example.expect != "exception":
        fields["run"] = {"expect": example.expect}
    return fields


def _section(cause_id: str, example: Example) -> str:
    heading = f'## {cause_id}: What went wrong\n\n<!-- The advice, then a line beginning "Check:"'
    if example.diff is None:
        return f"{heading}, then a diff block whose + lines fix the repro. -->\n"
    fence = "`" * max([2, *map(len, re.findall("`+", example.diff))]) + "`"
    return f"{heading}. -->\n\n{fence}diff\n{example.diff}\n{fence}\n"
