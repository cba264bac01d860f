"""Looking for a curator's words in a report."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice

from kb.model.report import Error, Report
from kb.report_reader.denials import is_denied, was_tried

# Of a longer text only the two ends are searched, which is where people write and where errors fall.
SEARCHED_ENDS = 50_000
_MOST_MENTIONS, _MOST_LINES = 200, 3000

_WORDY = re.compile("[A-Za-z0-9]")
_REST_OF_WORD = re.compile("[A-Za-z0-9]{1,20}")
_FRAME = re.compile(r'File "?\S|\S+\.py(?::\d+)? in ')
# In backticks, or a word that only code would spell so: `self.fc`, `input_ids`, `step(`.
_QUOTED_CODE = re.compile(r"`[^`]{1,300}`|(?<!\S)\S{0,200}?\w(?:[._]\w|[(\[])\S*")


class Haystack:
    """Text in which a word is found at the start of a word. A word with a capital must match in case."""

    def __init__(self, text: str):
        if len(text) > 2 * SEARCHED_ENDS:
            text = f"{text[:SEARCHED_ENDS]} {text[-SEARCHED_ENDS:]}"
        self.lines = "\n".join(filter(None, (" ".join(line.split()) for line in text.splitlines())))
        self.text = self.lines.replace("\n", " ")
        self._lower = self.text.replace("İ", "i").lower()  # the one letter that grows in lower case

    def positions(self, word: str) -> Iterator[int]:
        text = self._lower if word == word.lower() else self.text
        at = text.find(word)
        while at >= 0:
            if at == 0 or not (_WORDY.match(word) and _WORDY.match(text, at - 1)):
                yield at
            at = text.find(word, at + 1)

    def holds_any(self, words: Iterable[str]) -> bool:
        return any(next(self.positions(word), None) is not None for word in words)

    def quote(
        self, word: str, *, whole: bool = False, counts: Callable[[str, int], bool] | None = None
    ) -> str | None:
        """The word as the report has it, completed where it is only a stem, which a `whole` one is not.

        `counts` is given the text and the position, and can pass over a mention.
        """
        if whole and word.endswith("*"):
            word, whole = word[:-1], False
        for at in islice(self.positions(word), _MOST_MENTIONS) if word else ():
            end = at + len(word)
            rest = _REST_OF_WORD.match(self.text, end) if _WORDY.match(word[-1]) else None
            if not (whole and rest) and (counts is None or counts(self.lines, at)):
                return self.text[at : rest.end() if rest else end].strip()
        return None


class Clues:
    """The parts of one report that guards and cues look in, each prepared when first needed."""

    def __init__(self, report: Report):
        self.report = report

    def quote(self, kind: str, word: str) -> str | None:
        """The word as it stands in the part of the report that a kind of cue names, or None."""
        match kind:
            case "message":  # where no error stands out, its words are somewhere among the person's
                return (self.messages if self.messages.text else self.text).quote(word)
            case "frames":
                return self.frames.quote(word)
            case "line":
                return self._line.quote(word, whole=True)
            case "code":
                return self._code.quote(word, whole=True)
            case "says":
                return self._words.quote(word, whole=True, counts=_is_affirmed)
            case "tried":
                return self._words.quote(word, whole=True, counts=was_tried)
        return self._printed.quote(word) or self._words.quote(word, counts=_is_affirmed)

    @property
    def errors(self) -> tuple[Error, ...]:
        return self.report.chain or ((self.report.error,) if self.report.error else ())

    @cached_property
    def text(self) -> Haystack:
        return Haystack(self.report.text)

    @cached_property
    def frames(self) -> Haystack:
        """The traceback. With none, the code and output that were pasted, but not the person's sentences."""
        if frames := [frame for error in self.errors for frame in error.frames]:
            return Haystack("\n".join(f"{frame.path} {frame.function} {frame.code}" for frame in frames))
        said = set(self.report.words.splitlines())
        lines = (line.strip() for line in self.report.text.splitlines())
        return Haystack(
            "\n".join(" ".join(_QUOTED_CODE.findall(line)) if line in said else line for line in lines)
        )

    @cached_property
    def messages(self) -> Haystack:
        return Haystack("\n".join(error.message for error in self.errors or self.report.warnings))

    @cached_property
    def _words(self) -> Haystack:
        return Haystack(self.report.words)

    @cached_property
    def _pasted_lines(self) -> list[str]:
        """All but the person's sentences. An error that they quote in one is the program's words."""
        said = set(self.report.words.splitlines())
        return [line for line in map(str.strip, self.report.text.splitlines()) if line not in said]

    @cached_property
    def _printed(self) -> Haystack:
        return Haystack("\n".join([*self._pasted_lines, self.messages.text]))

    @cached_property
    def _line(self) -> Haystack:
        frame = self.report.own_frame
        return Haystack(frame.code if frame else "")

    @cached_property
    def _code(self) -> Haystack:
        """The reader's own frames and what they pasted or quoted, but no library's frame and no error."""
        errors = (*self.errors, *self.report.others, *self.report.warnings)
        frames = [frame for error in errors for frame in error.frames]
        not_theirs = {frame.code for frame in frames if frame.library}
        printed = (line.strip() for error in errors for line in error.message.splitlines())
        starts = [line[:40] for line in printed if len(line) > 10][:20]
        pasted = [
            line
            for line in self._pasted_lines[-_MOST_LINES:]
            if line not in not_theirs
            and not _FRAME.match(line)
            and not any(start in line for start in starts)
        ]
        quoted = [
            code
            for code in _QUOTED_CODE.findall(self._words.text)
            if code.strip("`") not in self.messages.text
        ]
        return Haystack("\n".join([*(frame.code for frame in frames if not frame.library), *pasted, *quoted]))


def _is_affirmed(words: str, at: int) -> bool:
    return not is_denied(words, at)
