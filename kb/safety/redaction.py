"""Keeping credentials out of whatever is stored, quoted or posted. Their forms are in data/secrets.toml."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from kb.tables import read_table

MASK = "[redacted]"

Span = tuple[int, int]

_ESCAPE = r"""\\(?=[_*"'/.-])"""  # Markdown's `hf\_...`, JSON's `\"` and `\/`
_NAME_ENDING = r"s?\d{0,2}+(?:[_-][a-z0-9]{1,12}+){0,2}+(?![\w-])"  # API_KEYS, SECRET_KEY_BASE, TOKEN_2
_REACH = re.compile(r"(?:\s{0,80}+\S){0,40}+")  # how far after its name a value may start
_SYMBOL = r"[!@#$%^&*]"
# A string with symbols in it runs to its closing quote, and any other value to the next delimiter.
_VALUE = re.compile(
    rf"""(?<=["'])(?=[^\s"']{{0,200}}{_SYMBOL})[^\s"'\\/]{{16,200}}+(?=["'])"""
    r"|(?<![\w+/.~%!@#$^\\-])(?!//)[\w+/.~%!@#$^-](?:[\w+/.~%!@$^-]|[*#](?![a-z]{4}|\W|$)){15,}+={0,2}",
    re.ASCII,
)
# Never inside another value, so that a long one is not read again and again.
_VALUE_START = re.compile(r"""(?<![\w+/.~%!@#$^-])(?<![\w+/.~%!@#$^-]\*)[^\s"']""", re.ASCII)
_DIGEST = r"[0-9a-f]{40}|[0-9a-f]{64}"
_PUBLIC_ID = r"(?:chat)?cmpl-|req_|call_|GPU-|models--|datasets--|.*@[0-9a-f]{40}$"
_PROSE = r"(?<!\S)(?!is\b|value:|provided:)[A-Za-z]++[,.:]?\s(?![=|])"
# The end line may have been cut off, and the line breaks escaped or flattened.
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:\s|\\[rn]|>)*+(?:[A-Za-z0-9+/=]{16,}+|(?:Proc-Type|DEK-Info): \S++))++"
    r"(?:(?:[\sA-Za-z0-9+/=>]|\\[rn]){0,80}+-----END [A-Z ]{0,40}-----)?"
)
_PLACEHOLDER = (
    r"(?i)x{6}|\*{3}|example|your[_-]|redacted|placeholder|^[$<{%\[]|^(?:pass(?:w|wor)?d?|pwd|token)$"
)
_UUID = r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
# A folder in lower case, a file's ending or an attribute, a C++ symbol, or a model's owner/name.
_PATH_OR_SYMBOL = (
    r"(?:^|/)\.?[a-z]{3,}+/|\.[a-z_]{2,}+$|^_ZN"
    r"|^(?=[^+]*[_.-])[A-Za-z][\w.-]++/[\w.-]++$|^(?:[A-Z][a-z]{2,}+){2,}+/"
)
_PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])"
# The plain characters that a pattern opens with, if no repeat or alternative can do without them.
_OPENING = re.compile(r"(?:\(\?i:(?=[^|()]*\)[^?*{]))?((?:[\w :/-](?![?*{]))*)")


class _Rules(NamedTuple):
    tables: dict[str, list[tuple[str, str]]]  # each pattern, after its opening in lower case
    secret_name: re.Pattern[str]
    public_name: str
    public_label: str


def redact(text: str) -> str:
    """The text with each credential replaced by a mask. Redacting it again changes nothing."""
    # A mask is shorter than its secret, and so can bring another value within reach of a name.
    while spans := sorted(_secrets(text)):
        text = _masked(text, spans)
    return text


def _masked(text: str, spans: list[Span]) -> str:
    """The text with one mask for each run of spans that overlap."""
    parts, done = [], 0
    for start, end in spans:
        if start >= done:
            parts += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*parts, text[done:]])


def has_secret(text: str) -> bool:
    """Whether `redact` would mask anything."""
    return next(_secrets(text), None) is not None


def _secrets(text: str) -> Iterator[Span]:
    """Where the secrets are, each with any backslashes inside it."""
    escapes = [match.start() - count for count, match in enumerate(re.finditer(_ESCAPE, text))]
    plain = re.sub(_ESCAPE, "", text)
    lower = plain.encode("ascii", "replace").lower().decode()  # of the same length, and a byte a character
    for find in (_by_shape, _by_place, _by_name):
        for start, end in find(plain, lower):
            yield start + bisect_left(escapes, start), end + bisect_left(escapes, end)


def _matches(table: str, text: str, lower: str) -> Iterator[re.Match[str]]:
    """What a table's patterns find. One whose opening is not in the text is not even compiled."""
    for opening, pattern in _rules().tables[table]:
        if opening in lower:
            yield from re.finditer(pattern, text, re.ASCII)


def _by_shape(text: str, lower: str) -> Iterator[Span]:
    """The secrets that can be told wherever they stand."""
    for match in _matches("shapes", text, lower):
        if not _continues_a_word(text, match.start()) and not _is_placeholder(match[1]):
            yield match.span()
    if "PRIVATE KEY" in text:
        yield from (match.span() for match in re.finditer(_PRIVATE_KEY, text))


def _by_place(text: str, lower: str) -> Iterator[Span]:
    """The values that stand where a URL, a header or a command takes a secret."""
    yield from (match.span(1) for match in _matches("places", text, lower) if not _is_placeholder(match[1]))
    yield from (one.span(1) for one in _matches("places-if-random", text, lower) if _looks_random(one[1]))


def _by_name(text: str, lower: str) -> Iterator[Span]:
    """The random values shortly after a name that says key, token or the like, whatever stands between."""
    for match in _rules().secret_name.finditer(lower):
        name = re.split(r"[^\w-]", text[max(match.start() - 40, 0) : match.start()])[-1] + match[0]
        if re.search(_rules().public_name, name):
            continue
        for start, value in _values_within_reach(text, match.end()):
            if _looks_random(value) and not _is_public(value, name, text[match.end() : start]):
                yield start, start + len(value)


def _values_within_reach(text: str, position: int) -> Iterator[tuple[int, str]]:
    """The long values that start shortly after the position, each with its start."""
    reach = _REACH.match(text, position)
    for start in _VALUE_START.finditer(text, position, reach.end() if reach else position):
        if value := _VALUE.match(text, start.start()):
            yield value.start(), value[0].rstrip(".")


def _is_public(value: str, name: str, between: str) -> bool:
    """True for a value with a label of its own, such as `revision=`, and for a commit in a sentence."""
    label = re.sub(r"\W+$", "", between.removesuffix(" is "))
    if (
        re.search(_rules().public_label, label)
        or re.search(_rules().public_name, label)
        or re.match(_PUBLIC_ID, value)
    ):
        return True
    in_a_sentence = re.search(_PROSE, between) or (name.isalpha() and between.strip(" \n`(") == "")
    return bool(in_a_sentence and re.fullmatch(_DIGEST, value))


@cache
def _rules() -> _Rules:
    data = read_table("secrets.toml")
    names = data.pop("names")
    tables = {table: [(_opening(each), each) for each in rows.values()] for table, rows in data.items()}
    secret_name = re.compile(f"(?:{'|'.join(names['secret'])}){_NAME_ENDING}", re.ASCII)
    return _Rules(tables, secret_name, names["public"], names["public_label"])


def _opening(pattern: str) -> str:
    """What every match of the pattern begins with, in lower case. It may be empty."""
    found = _OPENING.match(pattern)
    return found[1].lower() if found else ""


def _continues_a_word(text: str, start: int) -> bool:
    """True for the `sk-` of `task-...`, but not after an escape such as `\\n` or `%20`."""
    before = text[max(start - 3, 0) : start]
    return bool(re.search(r"[A-Za-z0-9]\Z", before)) and not re.search(r"(?:\\[nrt]|%\w\w|\dm)\Z", before)


def _is_placeholder(secret: str) -> bool:
    """True for `hf_xxxx`, `$TOKEN`, `<your-key>` and the mask itself."""
    return len(set(secret)) <= 2 or re.search(_PLACEHOLDER, secret[:300]) is not None


def _looks_random(value: str) -> bool:
    """True for what a generator made, and false for a name, a number or a path."""
    value = re.sub(_SYMBOL, "", value)
    if _is_placeholder(value) or re.search(_PATH_OR_SYMBOL, value[:300]):
        return False
    if re.search(_UUID, value):
        return True
    # Names are short runs between punctuation ("Qwen2-VL-7B"), or long ones made of words.
    runs = "".join(re.findall(r"[A-Za-z0-9]{12,}", value))
    if not runs or re.fullmatch(r"(?:0x[0-9a-fA-F]{1,16}|\d+[a-z]{0,2})", runs):
        return False
    in_words = sum(len(piece) for piece in re.findall(_PIECE, runs) if _is_word(piece.lower()))
    return in_words < len(runs) / 2 or len(re.findall(r"\d+", runs)) >= 4


def _is_word(letters: str) -> bool:
    """Whether the letters could be said aloud, and are more than hexadecimal digits."""
    vowels = sum(letter in "aeiouy" for letter in letters)
    sayable = vowels >= len(letters) / 5 and not re.search(r"[^aeiouy]{5}|q[^u]|[jxz][^aeiouyt]", letters)
    return len(letters) >= 4 and sayable and not set(letters) <= set("abcdef")
