"""The stored threads that are most like a report, as findings."""

from kb.advice.choosing import named_failures, verdict_of
from kb.advice.quoting import advice_from_threads, best_fix
from kb.model.answer import ThreadAnswer
from kb.model.finding import Finding
from kb.model.report import Report
from kb.sources.context import Context
from kb.sources.threads.finder import ThreadFinder

NAME = "The stored threads"
AWAITING_SYNC = "Fixes in threads are quoted again once `kb sync` has checked for hidden comments."

_finder = ThreadFinder()


def find(report: Report, context: Context) -> list[Finding]:
    """A finding for each related thread, and the advice of one that solved the very same error."""
    named = named_failures(context.findings)
    known = verdict_of(named) == "known"
    if not (known or context.wants_guesses):
        return []
    failure_id = named[0].failure_id if named else None
    threads = _finder.related(context.query, context.question.scope, failure_id, known)
    findings = []
    for thread in threads:
        note = AWAITING_SYNC if _finder.awaits_a_sync(thread.repo) else None
        findings.append(Finding(thread=thread, note=note))
    return findings + _advice(threads, report)


def _advice(threads: tuple[ThreadAnswer, ...], report: Report) -> list[Finding]:
    """The advice of the best fix that the reader still lacks, if there is one."""
    best = best_fix(threads, report.versions)
    if best is None:
        return []
    return [Finding(advice_from_threads(threads, report.versions), last_resort=not best[1].confirmed)]
