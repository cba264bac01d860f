"""The curated failures that a report shows, each in words and with its causes ranked."""

from dataclasses import replace
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING

from kb.advice.choosing import MOST_FAILURES, ruled_out, standing
from kb.advice.writing import advice_from_cause
from kb.embedding.model_files import NO_RUNTIME, can_embed, model_is_wanted
from kb.failure_loader.catalog import Catalog
from kb.model.finding import Finding
from kb.model.report import Report
from kb.sources.context import Context
from kb.sources.corpus.clues import Clues
from kb.sources.corpus.signatures import Match, SignatureIndex, wording_of
from kb.sources.corpus.wording import advise, describe

if TYPE_CHECKING:
    from kb.sources.corpus.likeness import Likeness

NAME = "The corpus"

NO_MODEL = "There is no embedding model here, so only signatures and BM25 were used. `kb index` downloads it."
MODEL_TURNED_OFF = "KB_MODEL is none, so only signatures and BM25 were used."
_MOST_CATALOGS = 40


def find(report: Report, context: Context) -> list[Finding]:
    """The best first: by a wording that settles it, an earlier finding, a loose wording, or likeness."""
    worded = _signatures(context.catalog).match(report)
    worded.sort(key=lambda match: match.failure.id not in context.catalog.project_ids)
    matches = _allowed([*(match for match in worded if match.sure), *_named(worded, context)], context)
    notes = []
    if any(match.sure for match in matches):
        matches = [match for match in matches if match.sure]
    elif context.wants_guesses:
        matches = _allowed([*matches, *_guesses(worded, report, context)], context)
        if not (report.has_clear_error or context.query.encoder() or context.model_is_damaged):
            notes = [Finding(note=_why_no_model())]
    clues = Clues(report)
    findings = [_finding(match, clues, context) for match in matches[:MOST_FAILURES]]
    if matches and matches[0].sure and matches[0] in worded:
        elsewhere = () if _is_about_the_root(matches[0], report) else ("root-error",)
        findings[0] = replace(findings[0], rules_out=("no-curated-wording", *elsewhere))
    if findings and findings[0].advice:
        findings += _fallbacks(matches[0], clues, context)
    return [*findings, *notes]


def warm_up(catalog: Catalog) -> None:
    """Compiles every wording and reads every receipt."""
    for failure in catalog.by_id.values():
        describe(failure)
        for message in failure.messages:
            for pattern in chain.from_iterable(message.where.values()):
                fnmatchcase("", pattern.lower())  # which keeps it compiled


def _named(worded: list[Match], context: Context) -> list[Match]:
    """The failures that other sources named, with the reader's values where a wording fits too."""
    values = {match.failure.id: match.values for match in worded}
    return [
        Match(failure, values.get(failure.id, {}), finding.known, 0)
        for finding in standing(context.findings)
        if (failure := context.catalog.by_id.get(finding.failure_id or ""))
    ]


def _guesses(worded: list[Match], report: Report, context: Context) -> list[Match]:
    """For an error, only loose wordings of that very error: one that is only like a failure seldom is it."""
    if report.has_clear_error:
        return [match for match in worded if _is_about_the_root(match, report)]
    return [*worded, *_likeness(context.catalog).match(context.query)]


def _why_no_model() -> str:
    if not model_is_wanted():
        return MODEL_TURNED_OFF
    return NO_MODEL if can_embed() else f"{NO_RUNTIME}."


def _allowed(matches: list[Match], context: Context) -> list[Match]:
    """The first match of each failure that is neither muted nor contradicted."""
    untrue, muted = ruled_out(context.findings), context.question.scope.muted
    first: dict[str, Match] = {}
    for match in matches:
        if match.failure.id not in muted and untrue.isdisjoint(match.failure.assumes):
            first.setdefault(match.failure.id, match)
    return list(first.values())


def _is_about_the_root(match: Match, report: Report) -> bool:
    """Whether the wording is that of the root error, or of an error that only passes its message on."""
    root = report.error
    if root is None or not report.has_clear_error:
        return True
    errors = [root, *(error for error in report.chain if root.message[:60] in error.message)]
    return any(wording_of(match.failure, error.type, error.message) for error in errors)


def _finding(match: Match, clues: Clues, context: Context) -> Finding:
    """Only a settled failure gives advice. A shipped one gives way to a step computed for this reader."""
    failure = advise(match, clues)
    is_shipped = failure.id not in context.catalog.project_ids
    if not match.sure or (is_shipped and "no-computed-step" in ruled_out(standing(context.findings))):
        return Finding(failure_id=failure.id, known=match.sure, failure=failure)
    cause = failure.causes[0]
    advice, assumes = advice_from_cause(cause, "cause"), ("nothing-observed",)
    return Finding(advice, cause, failure_id=failure.id, known=True, failure=failure, assumes=assumes)


def _fallbacks(match: Match, clues: Clues, context: Context) -> list[Finding]:
    """A released bug's other way out, which leads only where the first cannot be installed."""
    findings = []
    for cause in match.failure.causes:
        if cause.fallback_advice:
            other = replace(cause, advice=cause.fallback_advice, fix_not_run="only the first choice was")
            failure = replace(match.failure, causes=(other,))
            findings.append(_finding(replace(match, failure=failure), clues, context))
    return findings


@lru_cache(_MOST_CATALOGS)
def _signatures(catalog: Catalog) -> SignatureIndex:
    return SignatureIndex(catalog.by_id)


@lru_cache(_MOST_CATALOGS)
def _likeness(catalog: Catalog) -> "Likeness":
    from kb.sources.corpus.likeness import Likeness

    return Likeness(catalog.by_id, save=not catalog.project_ids)
