"""Which failures' wordings a report holds, and whether that settles the question."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import accumulate

from kb.failure_loader.corpus import LONGEST_OPENING, Corpus, as_corpus, type_key
from kb.failure_loader.templates import Pasted, Template, compile_template
from kb.model.failure import Failure, Message
from kb.model.report import Report
from kb.sources.corpus import version_ranges
from kb.sources.corpus.clues import Clues
from kb.sources.corpus.report_parts import LONGEST_MESSAGE, Part, parts_of
from kb.sources.corpus.runs import Runs

# Letters that a wording needs to count in the middle of a message, and in the middle of prose.
DISTINCT_IN_MESSAGE = 12
DISTINCT_IN_PROSE = 20
# Letters, and share of the wording, that a paste must reach before it breaks off.
DISTINCT_WHEN_CUT = LONGEST_OPENING
SHARE_WHEN_CUT = 0.4
LETTERS_OF_A_VALUE = 4  # what one that `where` pins down counts for
LONGEST_CUT = 400  # letters of a message that may have been cut short


@dataclass(frozen=True)
class Match:
    failure: Failure
    values: dict[str, str]  # the reader's own, by placeholder
    sure: bool
    score: float


def wording_of(failure: Failure, type: str | None, message: str) -> Message | None:
    """The failure's wording that this error has, whatever stands round the error."""
    part = Part(Pasted(message[:LONGEST_MESSAGE]), type, 1, True)
    return next(
        (each for each in failure.messages if _values(each, compile_template(each.text), part) is not None),
        None,
    )


class SignatureIndex:
    """One look for a run of its letters rules out nearly every wording, with its failure still packed."""

    def __init__(self, failures: Corpus | Iterable[Failure]):
        self._corpus = as_corpus(failures)
        self._ids = list(self._corpus)

    def match(self, report: Report, *, sure_only: bool = False) -> list[Match]:
        """One match a failure, the best first."""
        clues = Clues(report)
        parts = [part for part in parts_of(clues) if part.settles or not sure_only]
        matches = [match for part in parts if part.settles for match in self._whole(part, clues)]
        if not any(match.sure for match in matches):
            for part in parts:
                matches += self._cut_short(part, clues) if part.settles else self._whole(part, clues)
        best: dict[str, Match] = {}
        for match in sorted(matches, key=lambda match: -match.score):
            if match.sure or not sure_only:
                first = best.setdefault(match.failure.id, match)
                if match.sure == first.sure:  # each of a failure's wordings may hold other values
                    best[match.failure.id] = replace(first, values=match.values | first.values)
        return list(best.values())

    def _whole(self, part: Part, clues: Clues) -> Iterator[Match]:
        for failure, message in self._sifted(self._keys, _keyed(part)):
            if match := _judge(failure, message, compile_template(message.text), part, clues):
                yield match

    def _cut_short(self, part: Part, clues: Clues) -> Iterator[Match]:
        """Wordings that the message is the beginning of. One that several failures share settles nothing."""
        if not _may_be_cut(part):
            return
        begun = [
            (failure, message, start)
            for failure, message in self._sifted(self._openings, part.pasted.letters)
            if (start := compile_template(message.text).cut_as(part.pasted))
            and _values(_as_far_as(start, message), start, part) is not None
        ]
        part = part._replace(settles=len({failure.id for failure, _, _ in begun}) == 1)
        for failure, message, start in begun:
            shared = start.size + LETTERS_OF_A_VALUE * len(message.where)
            is_enough = shared >= max(DISTINCT_WHEN_CUT, SHARE_WHEN_CUT * compile_template(message.text).size)
            if not is_enough or any(_stands_whole(other, part) for other in failure.messages):
                continue  # the guards of the wording that stands whole have had their say
            if match := _judge(failure, message, start, part, clues):
                yield match

    def _sifted(self, runs: Runs, text: str) -> Iterator[tuple[Failure, Message]]:
        """The wordings whose run the text holds. `runs` has one for each wording."""
        for place in runs.within(text):
            number = bisect_right(self._first_places, place) - 1
            failure = self._corpus[self._ids[number]]
            yield failure, failure.messages[place - self._first_places[number]]

    @cached_property
    def _first_places(self) -> list[int]:
        """Where each failure's wordings begin among all of them."""
        return [0, *accumulate(len(entry.keys) for entry in self._corpus.entries.values())]

    @cached_property
    def _keys(self) -> Runs:
        return Runs([key for entry in self._corpus.entries.values() for key in entry.keys])

    @cached_property
    def _openings(self) -> Runs:
        return Runs([run for entry in self._corpus.entries.values() for run in entry.openings.split()])


def settling_letters(report: Report) -> tuple[str, str]:
    """The letters in which a sure match looks for a wording's key, and those in which for its opening."""
    parts = [part for part in parts_of(Clues(report)) if part.settles]
    whole: list[str] = []
    for text in sorted(map(_keyed, parts), key=len, reverse=True):
        if not any(text in longer for longer in whole):
            whole.append(text)
    short = dict.fromkeys(part.pasted.letters for part in parts if _may_be_cut(part))
    return " ".join(whole), " ".join(short)


def _keyed(part: Part) -> str:
    """The text that holds the key of every wording that stands whole in the part."""
    return part.pasted.letters + type_key(part.type)


def _may_be_cut(part: Part) -> bool:
    return DISTINCT_WHEN_CUT <= len(part.pasted.letters) <= LONGEST_CUT


def _as_far_as(start: Template, message: Message) -> Message:
    """The wording without its demands on values that the paste never reached."""
    return replace(message, where={name: each for name, each in message.where.items() if name in start.names})


def _stands_whole(message: Message, part: Part) -> bool:
    template = compile_template(message.text)
    return bool(template.literals) and _values(message, template, part) is not None


def _values(message: Message, template: Template, part: Part) -> dict[str, str] | None:
    """The values in the wording where it stands in this part, or None where it does not."""
    if not template.literals and part.type is None:
        return None
    found = template.find(part.pasted)
    if found is None or (message.type and part.type and not _same_type(message.type, part.type)):
        return None
    # A title that is little more than the wording is the error, however short.
    if part.prose and template.size < min(
        DISTINCT_IN_PROSE, max(DISTINCT_IN_MESSAGE, len(part.pasted.letters) / 2)
    ):
        return None
    if template.size < DISTINCT_IN_MESSAGE and found.letters_before and not template.gaps[0].names:
        return None
    for name, patterns in message.where.items():
        if not any(fnmatchcase(found.values.get(name, "").lower(), pattern.lower()) for pattern in patterns):
            return None
    return found.values


def _same_type(one: str, other: str) -> bool:
    return one.rpartition(".")[2].lower() == other.rpartition(".")[2].lower()


def _judge(failure: Failure, message: Message, template: Template, part: Part, clues: Clues) -> Match | None:
    values = _values(message, template, part)
    if values is None or clues.text.holds_any(message.unless):
        return None
    if message.context and not clues.text.holds_any(message.context):
        return None
    if message.frames and not clues.frames.holds_any(message.frames):
        return None
    if any(version_ranges.within(clues.report, *wanted) is False for wanted in message.versions.items()):
        return None
    sure = part.settles and not message.weak
    # Of two failures that fit, the one that asked more of the report is the more particular.
    guards = bool(message.context) + bool(message.frames) + bool(message.where)
    demands = 1 - math.exp(-(template.size + 40 * guards) / 60)
    strength = part.weight * (0.5 + 0.5 * demands)
    return Match(failure, values, sure, round(0.8 + 0.2 * strength if sure else 0.4 + 0.35 * strength, 4))
