"""Which failures' wordings a report holds, and whether that settles the question."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase

from kb.corpus.model import Failure, Message
from kb.corpus.templates import Pasted, compile_template, longest_literal
from kb.matching.clues import Clues
from kb.report import Report

# Letters that a wording needs to count in the middle of a message, and in the middle of prose.
DISTINCT_IN_MESSAGE = 12
DISTINCT_IN_PROSE = 20
LONGEST_MESSAGE = 8_000
MOST_ERRORS = 12
AROUND_A_WARNING = 300  # characters: its path and its source line

_ROUTINE = re.compile(r"\b(?:INFO|DEBUG)\b")
_EXPECTED_BY_A_TEST = re.compile(
    r"""['"] (?:not found in|does not match|!=) ['"]|Regex pattern|DID NOT RAISE"""
)
_CODE = re.compile(r"^\s*(?:import|from|def|class|for|with|return) | = |[(),]$")
_LONG_WORD = re.compile(r"[a-z]{5,}")


@dataclass(frozen=True)
class Match:
    failure: Failure
    values: dict[str, str]  # the reader's own, by placeholder
    sure: bool
    score: float


@dataclass(frozen=True)
class _Place:
    """Somewhere in a report that a wording may stand."""

    pasted: Pasted
    type: str | None
    weight: float
    settles: bool
    prose: bool = False


def wording_of(failure: Failure, type: str | None, message: str) -> Message | None:
    """The failure's wording that this error has, whatever stands round the error."""
    place = _Place(Pasted(message[:LONGEST_MESSAGE]), type, 1, True)
    return next((wording for wording in failure.messages if _values(wording, place) is not None), None)


class SignatureIndex:
    def __init__(self, failures: Iterable[Failure]):
        # One look for its longest run of letters rules out nearly every wording.
        self._wordings = [
            (longest_literal(message.text), failure, message)
            for failure in failures
            for message in failure.messages
        ]

    def match(self, report: Report, *, sure_only: bool = False) -> list[Match]:
        """One match a failure, the best first."""
        clues = Clues(report)
        best: dict[str, Match] = {}
        for place in _places(clues):
            if sure_only and not place.settles:
                continue
            letters = place.pasted.letters
            for _, failure, message in [wording for wording in self._wordings if wording[0] in letters]:
                values = _values(message, place)
                if values is None or clues.text.holds_any(message.unless):
                    continue
                match = _judge(failure, message, values, place, clues)
                if match and (failure.id not in best or match.score > best[failure.id].score):
                    best[failure.id] = match
        return sorted((m for m in best.values() if m.sure or not sure_only), key=lambda match: -match.score)


def _places(clues: Clues) -> Iterator[_Place]:
    """Words beside a clear error settle nothing, and neither do the warnings that every log is full of."""
    report = clues.report
    no_root = not report.has_clear_error
    root = [report.error] if report.error and report.error not in report.warnings else []
    # An exception is often re-raised in more helpful words. What follows a kernel's assertion is only debris.
    outer = 0.9 if root and root[0].type else 0.55
    for errors, weight, settles in (
        (root, 1.0, True),
        ([error for error in clues.errors if root and error != report.error], outer, True),
        (report.others, 0.5, no_root),
        (report.warnings, 0.4, not root and _asks_about_a_warning(report)),
    ):
        for error in errors[:MOST_ERRORS]:
            routine = error.guessed and _ROUTINE.search(error.message)
            quoted = error.type in ("AssertionError", "Failed") and _EXPECTED_BY_A_TEST.search(error.message)
            # A bare "Killed" after another error is the clean-up.
            aftermath = error.wrapper and not error.type and not no_root
            yield _Place(
                Pasted(error.message[:LONGEST_MESSAGE]),
                error.type,
                weight,
                settles and not (routine or quoted or aftermath),
            )
    yield _Place(Pasted(report.title), None, 0.35, no_root, prose=True)
    yield _Place(Pasted(report.words[:LONGEST_MESSAGE]), None, 0.3, no_root, prose=True)
    in_a_log = report.warnings or _ROUTINE.search(clues.text.text)
    yield _Place(Pasted(clues.text.text), None, 0.25, no_root and not in_a_log, prose=True)


def _asks_about_a_warning(report: Report) -> bool:
    """Whether the warning is the subject: it was picked out of its log, or the person's words speak of it."""
    said = set(_LONG_WORD.findall(report.words.lower()))
    warned = " ".join(warning.message for warning in report.warnings)
    printed = sum(len(line) for line in report.text.splitlines() if not _CODE.search(line))
    picked_out = printed - len(report.words) <= len(warned) + AROUND_A_WARNING
    echoed = said.intersection(_LONG_WORD.findall(warned.lower()))
    return picked_out or "warn" in report.words.lower() or len(echoed) >= 4


def _values(message: Message, place: _Place) -> dict[str, str] | None:
    """The values in the wording where it stands in this place, or None where it does not."""
    template = compile_template(message.text)
    if not template.literals and place.type is None:
        return None
    found = template.find(place.pasted)
    if found is None or (message.type and place.type and not _same_type(message.type, place.type)):
        return None
    # A title that is little more than the wording is the error, however short.
    if place.prose and template.size < min(
        DISTINCT_IN_PROSE, max(DISTINCT_IN_MESSAGE, len(place.pasted.letters) / 2)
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


def _judge(
    failure: Failure, message: Message, values: dict[str, str], place: _Place, clues: Clues
) -> Match | None:
    if message.context and not clues.text.holds_any(message.context):
        return None
    if message.frames and not clues.frames.holds_any(message.frames):
        return None
    sure = place.settles and not message.weak
    # Of two failures that fit, the one that asked more of the report is the more particular.
    guards = bool(message.context) + bool(message.frames) + bool(message.where)
    demands = 1 - math.exp(-(compile_template(message.text).size + 40 * guards) / 60)
    strength = place.weight * (0.5 + 0.5 * demands)
    return Match(failure, values, sure, round(0.8 + 0.2 * strength if sure else 0.4 + 0.35 * strength, 4))
