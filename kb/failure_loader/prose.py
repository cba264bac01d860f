"""Putting the reader's own values into a failure's text."""

import re
from collections.abc import Collection, Mapping

from kb.failure_loader.arithmetic import Values, evaluate
from kb.model.failure import Fact

LONGEST_VALUE = 80

# {name} or {=sum}, either perhaps with |what to write where it is not known.
PLACEHOLDER = re.compile(r"\{(?:(?P<name>[A-Za-z_]\w*)|=(?P<sum>[^{}|`]+))(?:\|(?P<otherwise>[^{}|`]*))?\}")
# What may stand inside code that is meant to be copied: one name or path, or numbers. Never more code.
_PLAIN = re.compile(r"[\w./\\~][\w./\\:+-]*|(?:torch\.Size)?[\d ,x()\[\]-]+")
_CODE_SPAN = re.compile(r"(`[^`]*`)")
SENTENCE = re.compile(r"(?:`[^`]*`|\{[^{}]*\}|[^.!?]|[.!?](?!\s|$))+[.!?]?\s*")


def fill(text: str, names: Collection[str], values: dict[str, str]) -> str:
    """The text with each of `names`, and each sum, replaced. A sentence that lacks a value is left out.

    A value always lands in a code span and holds no backtick, so it stays text in any Markdown.
    """
    return _filled(text, names, {name: clean for name, value in values.items() if (clean := _as_code(value))})


def fill_with_facts(text: str, names: Collection[str], facts: Mapping[str, Fact]) -> str:
    """As `fill`, for what was observed. Numbers are plain text, and the reader's code may stand in code."""
    return _filled(text, names, facts)


def _filled(text: str, names: Collection[str], usable: Values) -> str:
    blocks = []
    for block in text.split("\n\n"):
        if any(_is_ours(found, names) for found in PLACEHOLDER.finditer(block)):
            sentences = SENTENCE.findall(block)
            block = "".join(_fill_sentence(sentence, names, usable) for sentence in sentences).strip()
        blocks.append(block)
    return "\n\n".join(filter(None, blocks))


def _is_ours(found: re.Match[str], names: Collection[str]) -> bool:
    """Other braces are code, as in an f-string."""
    return bool(found["sum"]) or found["name"] in names


def _fill_sentence(sentence: str, names: Collection[str], values: Values) -> str:
    """The sentence filled in, or nothing if it lacks a value that has no fallback."""
    try:
        return "".join(_substitute(part, names, values) for part in _CODE_SPAN.split(sentence))
    except LookupError:
        return ""


def _substitute(part: str, names: Collection[str], values: Values) -> str:
    """A code span, or the words between two, filled in. Raises `LookupError` for a value that is lacking."""
    is_code = bool(_CODE_SPAN.fullmatch(part))
    are_facts = any(not isinstance(value, str) for value in values.values())

    def replacement(found: re.Match[str]) -> str:
        if not _is_ours(found, names):
            return found[0]
        value = values.get(found["name"]) if found["name"] else evaluate(found["sum"], values)
        if value is not None and are_facts:
            return _fact_as_text(value, is_code)
        is_part_of_code = is_code and found[0] != part[1:-1]
        if value is not None and (not is_part_of_code or _PLAIN.fullmatch(_as_code(str(value)))):
            return _as_code(str(value)) if is_code else f"`{_as_code(str(value))}`"
        if found["otherwise"] is None:
            raise LookupError(found[0])
        return found["otherwise"]

    filled = PLACEHOLDER.sub(replacement, part)
    # Two spans that touch would read as one longer fence, and close nothing.
    return filled if is_code or filled == part else filled.replace("``", "` `")


def _fact_as_text(fact: Fact | str, is_code: bool) -> str:
    if not (isinstance(fact, tuple) and fact and isinstance(fact[0], str)):
        return str(fact)
    words = ", ".join(map(str, fact)).replace("`", "'")
    words = "".join(character if character.isprintable() else " " for character in words)
    return words if is_code else f"`{words}`"


def _as_code(value: str) -> str:
    clean = " ".join("".join(c for c in value.replace("`", "'") if c.isprintable() or c.isspace()).split())
    return clean if len(clean) <= LONGEST_VALUE else f"{clean[: LONGEST_VALUE - 1]}…"
