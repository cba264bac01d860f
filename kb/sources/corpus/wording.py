"""A failure put into words for one reader: their values, their versions, where they are."""

from dataclasses import replace

from kb.advice.causes import with_evidence
from kb.advice.writing import commands_in, install
from kb.failure_loader.prose import fill
from kb.failure_loader.templates import compile_template
from kb.model.answer import FailureAnswer
from kb.model.failure import Cause, Failure
from kb.model.report import HOSTED, Report
from kb.packages import has
from kb.sources.corpus import version_ranges
from kb.sources.corpus.causes import RankedCause, rank_causes
from kb.sources.corpus.clues import Clues
from kb.sources.corpus.signatures import Match

LONGEST_CUE = 80


def advise(match: Match, clues: Clues) -> FailureAnswer:
    """The failure with the causes that can be this reader's, the likeliest first."""
    return _worded(match, rank_causes(match.failure, match.values, clues), clues.report)


def describe(failure: Failure) -> FailureAnswer:
    """The failure with every cause, for no reader in particular, as `kb show` and `kb list` give it."""
    is_alone = len(failure.causes) == 1
    causes = [RankedCause(cause, sure=is_alone and cause.sure is not False) for cause in failure.causes]
    return _worded(Match(failure, {}, True, 1.0), causes, Report())


def _worded(match: Match, ranking: list[RankedCause], report: Report) -> FailureAnswer:
    failure = match.failure
    names = {name for message in failure.messages for name in compile_template(message.text).names}
    names.add("last_package")
    match = replace(match, values=_last_package(report) | match.values)
    causes = []
    for ranked in ranking:
        cause = _for_platform(ranked.cause, report)
        advice = _with_upgrade(cause, report)
        fix = fill(advice, names, match.values)
        causes.append(
            replace(
                with_evidence(failure, cause, fix),
                check=fill(cause.check or "", names, match.values) or None,
                cue=ranked.cue and ranked.cue[:LONGEST_CUE],
                sure=ranked.sure,
                # From the file's own words, so that nothing pasted is ever a command.
                commands=tuple(command for command in commands_in(advice) if f"`{command}`" in fix),
            )
        )
    meaning = fill(failure.meaning, names, match.values)
    return FailureAnswer(failure.id, failure.title, match.score, meaning, tuple(causes))


def _last_package(report: Report) -> dict[str, str]:
    """The traceback's innermost package, other than those that raise for their callers, as a value."""
    libraries = [frame.library for frame in report.error.frames] if report.error else []
    names = [name for name in libraries if name and not has(name, "beneath")]
    return {"last_package": names[-1]} if names else {}


def _for_platform(cause: Cause, report: Report) -> Cause:
    """The cause with the advice for Colab or Kaggle, if it has any and the reader is there."""
    if report.platform not in HOSTED or not cause.hosted_advice:
        return cause
    return replace(cause, advice=cause.hosted_advice, fix_not_run=f"it is for {report.platform.title()}")


def _with_upgrade(cause: Cause, report: Report) -> str:
    """The advice, with the upgrade that `fixed_in` implies unless the advice has an install of its own."""
    newer = {
        name: first
        for name, first in cause.fixed_in.items()
        if not version_ranges.within(report, name, f">={first}")
    }
    advice = cause.advice
    if python := newer.pop("python", None):
        advice += f"\n\nIt does not happen from Python {python} on."
    if not newer or "pip install" in advice:
        return advice
    how = install(*(f"{name}>={first}" for name, first in newer.items()))
    return f"{advice}\n\nOr upgrade: {how}." if cause.diff else f"Upgrade: {how}.\n\n{advice}"
