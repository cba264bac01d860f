"""Where in a report a wording may stand, and how much it counts there."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kb.failure_loader.templates import Pasted
from kb.model.report import Error, Report
from kb.sources.corpus.clues import Clues

LONGEST_MESSAGE = 8_000
MOST_ERRORS = 12
AROUND_A_WARNING = 300  # characters: its path and its source line

_ROUTINE = re.compile(r"\b(?:INFO|DEBUG)\b")
_EXPECTED_BY_A_TEST = re.compile(
    r"""['"] (?:not found in|does not match|!=) ['"]|Regex pattern|DID NOT RAISE"""
)
_CODE = re.compile(r"^\s*(?:import|from|def|class|for|with|return) | = |[(),]$")
_NOTE = re.compile(r"^- This IS (?:NOT )?expected if ")  # transformers prints these under its warning
_LONG_WORD = re.compile(r"[a-z]{5,}")


class Part(NamedTuple):
    """Somewhere in a report that a wording may stand."""

    pasted: Pasted
    type: str | None
    weight: float
    settles: bool
    prose: bool = False


def parts_of(clues: Clues) -> Iterator[Part]:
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
            pasted = Pasted(error.message[:LONGEST_MESSAGE])
            yield Part(pasted, error.type, weight, settles and not _is_beside_the_point(error, report))
    words_settle = no_root and not _has_moved_on(report)
    yield Part(Pasted(report.title), None, 0.35, words_settle, prose=True)
    yield Part(Pasted(report.words[:LONGEST_MESSAGE]), None, 0.3, words_settle, prose=True)
    in_a_log = report.warnings or _ROUTINE.search(clues.text.text)
    yield Part(Pasted(clues.text.text), None, 0.25, words_settle and not in_a_log, prose=True)


def _is_beside_the_point(error: Error, report: Report) -> bool:
    """Whether it is a routine log record, what a test expected, the clean-up after the root, or over."""
    if error.guessed and _ROUTINE.search(error.message):
        return True
    if error.type in ("AssertionError", "Failed") and _EXPECTED_BY_A_TEST.search(error.message):
        return True
    if error.wrapper and not error.type and report.has_clear_error:  # a bare "Killed" after another error
        return True
    return error.left_behind and _has_moved_on(report)


def _has_moved_on(report: Report) -> bool:
    """Whether the title and the text still show an error that was survived or fixed, and is not the root."""
    return any(error.left_behind for error in report.others) and not (
        report.error and report.error.left_behind
    )


def _asks_about_a_warning(report: Report) -> bool:
    """Whether the warning is the subject: it was picked out of its log, or the person's words speak of it."""
    said = set(_LONG_WORD.findall(report.words.lower()))
    warned = " ".join(warning.message for warning in report.warnings)
    lines = report.text.splitlines()
    printed = sum(len(line) for line in lines if not (_CODE.search(line) or _NOTE.match(line)))
    picked_out = printed - len(report.words) <= len(warned) + AROUND_A_WARNING
    echoed = said.intersection(_LONG_WORD.findall(warned.lower()))
    return picked_out or "warn" in report.words.lower() or len(echoed) >= 4
