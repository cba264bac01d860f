"""Message templates such as "but got {dtype} instead", matched against pasted text.

Only letters and digits are compared, because pasting ruins the rest: Markdown eats underscores and
backticks, editors curl quotes, and terminals wrap mid-word. Values are then read from the text as pasted.
Not regular expressions, so that no failure file can make matching slower than linear.
"""

import re
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

LONGEST_VALUE = 400  # letters that one placeholder may span
MOST_ATTEMPTS = 50
SHORTEST_STUMP = 3  # fewer letters at the end of a text may begin a literal by chance

_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([A-Za-z_]\w*)\}")
# Cyrillic, kana, Han and Hangul count too. Accented Latin does not: wrong encodings leave it behind.
# No pattern names these ranges, since compiling one that does would slow every start.
_ALPHABETS = (("\u0410", "\u044f"), ("\u3041", "\u30ff"), ("\u4e00", "\u9fff"), ("\uac00", "\ud7a3"))
_ASCII_MARKS = r"\x00-/:-@\[-`{-\x7f"
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")
_LETTER = re.compile(f"[^{_ASCII_MARKS}]")
_NOT_LETTERS = re.compile(f"[{_ASCII_MARKS}]+")
_WITHIN_WORD = re.compile("[A-Za-z0-9]{2}")
_OPENING_OF_A_REPR = re.compile(r"""^\w+(?:Error|Exception)\(['"]""")
_QUOTES = "'\"`‘’“”"
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_VALUE_ENDS = (*_QUOTES, *_CLOSERS.values())
# Chinese and Japanese go on after a value without a space.
_LAST_VALUE = re.compile(r"\s*((?:\([^()]*\)|\[[^\[\]]*\]|<[^<>]*>|\{[^{}]*\}|(?![\s,;()\[\]])[!-\u024f])*)")


def letters(text: str) -> str:
    return _NOT_LETTERS.sub("", _blanked(text)).lower()


def _blanked(text: str) -> str:
    """The text with a space for each character beyond ASCII that is no letter."""
    return text if text.isascii() else _BEYOND_ASCII.sub(lambda found: _letter_or_space(found[0]), text)


@lru_cache(maxsize=4096)
def _letter_or_space(character: str) -> str:
    return character if any(first <= character <= last for first, last in _ALPHABETS) else " "


class Pasted:
    """A text with its letters, and where each of them stands in it."""

    def __init__(self, text: str):
        self.text = text

    @cached_property
    def letters(self) -> str:
        return letters(self.text)

    @cached_property
    def offsets(self) -> list[int]:
        return [letter.start() for letter in _LETTER.finditer(_blanked(self.text))]


class _Gap(NamedTuple):
    """Placeholders with nothing but punctuation between them, and the punctuation round each."""

    names: tuple[str, ...] = ()
    marks: tuple[str, ...] = ("",)  # one more than there are names


class _Literal(NamedTuple):
    letters: str
    starts_word: bool
    ends_word: bool


class Found(NamedTuple):
    values: dict[str, str]
    letters_before: int


class Template(NamedTuple):
    literals: tuple[_Literal, ...]
    gaps: tuple[_Gap, ...]  # before, between and after the literals

    @property
    def names(self) -> set[str]:
        return {name for gap in self.gaps for name in gap.names}

    @property
    def size(self) -> int:
        """How many letters a match has to share with the template."""
        return sum(len(literal.letters) for literal in self.literals)

    def find(self, pasted: Pasted) -> Found | None:
        if not self.literals:
            return Found(_values(self.gaps[0], pasted.text), 0)
        if not all(literal.letters in pasted.letters for literal in self.literals):
            return None
        start = 0
        for _ in range(MOST_ATTEMPTS):
            first = self._locate(0, pasted, start, len(pasted.letters))
            if first is None:
                break
            if starts := self._locate_rest(pasted, first):
                return Found(self._read_values(pasted, starts), first)
            start = first + 1
        return None

    def cut_as(self, pasted: Pasted) -> "Template | None":
        """As much of the template as the text holds, where it breaks off in a literal or after a value."""
        for index, literal in reversed(list(enumerate(self.literals))):
            whole = Template(self.literals[: index + 1], self.gaps[: index + 2])
            names, found = whole.gaps[-1].names, whole.find(pasted)
            value = letters(found.values.get(names[-1], "")) if found and names else ""
            # Only a number or a closed value shows where it ends: a path may hold all the rest.
            is_closed = value.isdigit() or whole.gaps[-1].marks[-1].startswith(_VALUE_ENDS)
            if value and is_closed and pasted.letters.endswith(value):
                return whole
            starts = (literal.letters[:end] for end in range(len(literal.letters), SHORTEST_STUMP - 1, -1))
            kept = next(filter(pasted.letters.endswith, starts), "")
            is_another_number = literal.letters[len(kept) :][:1].isdigit() and kept[-1:].isdigit()
            if kept and not is_another_number:
                stump = _Literal(kept, literal.starts_word, False)
                start = Template((*self.literals[:index], stump), (*self.gaps[: index + 1], _Gap()))
                if start.find(pasted):
                    return start
        return None

    def _locate(self, index: int, pasted: Pasted, start: int, stop: int) -> int | None:
        literal = self.literals[index]
        while (at := pasted.letters.find(literal.letters, start, stop + len(literal.letters))) >= 0:
            left, right = pasted.offsets[at], pasted.offsets[at + len(literal.letters) - 1] + 1
            inside_word = (literal.starts_word and left and _WITHIN_WORD.match(pasted.text, left - 1)) or (
                literal.ends_word and _WITHIN_WORD.match(pasted.text, right - 1)
            )
            if not inside_word and not self._name_runs_on(index, pasted.text[right : right + 2]):
                return at
            start = at + 1
        return None

    def _name_runs_on(self, index: int, following: str) -> bool:
        """A template that ends in 'torch' does not fit 'torch_scatter' or 'torch.fx'."""
        closed = self.gaps[index + 1].marks[0][:1]
        return bool(closed and closed in _QUOTES and re.match(r"_|[.-]\w", following))

    def _locate_rest(self, pasted: Pasted, first: int) -> list[int] | None:
        starts = [first]
        for index in range(1, len(self.literals)):
            end = starts[-1] + len(self.literals[index - 1].letters)
            at = self._locate(index, pasted, end, end + LONGEST_VALUE)
            if at is None:
                return None
            starts.append(at)
        return starts

    def _read_values(self, pasted: Pasted, starts: list[int]) -> dict[str, str]:
        lefts = [pasted.offsets[start] for start in starts]
        rights = [
            pasted.offsets[start + len(literal.letters) - 1] + 1
            for start, literal in zip(starts, self.literals, strict=True)
        ]
        before = pasted.text[max(0, lefts[0] - LONGEST_VALUE) : lefts[0]]
        after = pasted.text[rights[-1] : rights[-1] + LONGEST_VALUE]
        last_words = " ".join(before.split()[-max(1, len(self.gaps[0].names)) :])
        values = _values(self.gaps[0], _OPENING_OF_A_REPR.sub("", last_words))
        for gap, right, left in zip(self.gaps[1:-1], rights[:-1], lefts[1:], strict=True):
            values |= _values(gap, pasted.text[right:left])
        return values | _values(self.gaps[-1], after, open_ended=True)


def _values(gap: _Gap, text: str, *, open_ended: bool = False) -> dict[str, str]:
    """Split the text of a gap among its placeholders. A value that cannot be told apart is left out."""
    text = " ".join(text.split()).translate(str.maketrans("‘’“”", "''\"\""))
    values = {}
    for mark in gap.marks[0].replace(" ", ""):
        text = text.lstrip().removeprefix(mark)
    for index, name in enumerate(gap.names):
        marks = gap.marks[index + 1]
        if index < len(gap.names) - 1:
            value, separator, text = text.strip().partition(marks if marks in text else marks.strip() or " ")
            if not separator:
                break
        elif open_ended:
            value = _last_value(text, marks.strip())
        else:
            value = text
            for mark in reversed(marks.replace(" ", "")):
                value = value.rstrip().removesuffix(mark)
        if value := _unquoted(value.strip()):
            values[name] = value
    return values


def _last_value(text: str, marks: str) -> str:
    """Nothing says where a template's last value ends: take up to its bracket or quote, or one word."""
    if marks and marks[0] in _VALUE_ENDS and marks[0] in text:
        return text.partition(marks[0])[0]
    word = _LAST_VALUE.match(text)
    return word[1].rstrip(".:!?*…") if word else ""


def _unquoted(value: str) -> str:
    return value if any(quote in value[1:-1] for quote in _QUOTES) else value.strip(_QUOTES)


def longest_literal(text: str) -> str:
    """Letters that every match of the template holds. Far cheaper than compiling it."""
    return max(map(letters, _PLACEHOLDER.split(text)[::2]), key=len)


def opening(text: str) -> str:
    """The template's first run of letters."""
    return next(filter(None, map(letters, _PLACEHOLDER.split(text)[::2])), "")


@cache
def compile_template(text: str) -> Template:
    pieces, names, end = [""], [], 0
    for found in _PLACEHOLDER.finditer(text):
        pieces[-1] += text[end : found.start()] + ("" if found[1] else found[0][0])
        if found[1]:
            names.append(found[1])
            pieces.append("")
        end = found.end()
    pieces[-1] += text[end:]

    literals, gaps = [], []
    gap_names: list[str] = []
    gap_marks: list[str] = []
    for index, piece in enumerate(pieces):
        if words := letters(piece):
            offsets = Pasted(piece).offsets
            lead, trail = piece[: offsets[0]], piece[offsets[-1] + 1 :]
            gaps.append(_Gap(tuple(gap_names), (*gap_marks, lead)))
            literals.append(_Literal(words, bool(lead) or index == 0, bool(trail) or index == len(names)))
            gap_names, gap_marks = [], [trail]
        else:
            gap_marks.append(piece)
        gap_names += names[index : index + 1]
    gaps.append(_Gap(tuple(gap_names), tuple(gap_marks)))
    return Template(tuple(literals), tuple(gaps))
