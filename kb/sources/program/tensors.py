"""The cause that the tensors, layers and source of a watched program show."""

from dataclasses import replace
from typing import TYPE_CHECKING

from kb.advice.causes import with_evidence
from kb.advice.choosing import named_failures
from kb.advice.writing import advice_from_cause, paragraphs
from kb.model.answer import CauseAnswer
from kb.model.failure import Failure
from kb.model.finding import Finding
from kb.model.report import Report
from kb.sources.context import Context

if TYPE_CHECKING:  # a pasted error needs none of the probe
    from kb.model.facts import Facts

NAME = "What the program's frames held"


def find(report: Report, context: Context) -> list[Finding]:
    """Advice for the failure that the corpus has named, in place of what the message alone suggests."""
    observed = context.question.observed
    named = named_failures(context.findings)
    if not (observed and report.error and named and named[0].known):
        return []
    from kb.probe.facts import facts_of
    from kb.sources.program.rules import fitting

    failure = context.catalog.by_id[named[0].failure_id or ""]
    facts = facts_of(observed)
    fits = fitting(failure, facts)
    if not fits:
        return _doubted(named[0], failure, facts)
    causes = [_worded(failure, fit.cause.id, fit.sure, facts) for fit in fits[:2]]
    lead = causes[0]
    advice = advice_from_cause(lead, "program")
    if len(causes) > 1 and not lead.sure:
        both = f"{lead.fix}\n\nThe facts also fit another cause. {paragraphs(causes[1].fix)[0]}"
        advice = advice_from_cause(replace(lead, fix=both, check=None), "program")
    described = named[0].failure
    assert described
    shown = {cause.id for cause in causes}
    others = [*causes[1:], *(cause for cause in described.causes if cause.id not in shown)]
    described = replace(described, causes=(lead, *(replace(cause, sure=False) for cause in others)))
    finding = Finding(advice, lead, failure_id=failure.id, known=True, failure=described)
    return [replace(finding, only_cause=lead.sure, rules_out=("nothing-observed",))]


def _worded(failure: Failure, cause_id: str, sure: bool, facts: "Facts") -> CauseAnswer:
    from kb.sources.program.rules import advice_for

    cause = next(cause for cause in failure.causes if cause.id == cause_id)
    assert cause.observed
    worded = with_evidence(failure, cause, advice_for(cause.observed, facts))
    return replace(worded, check=None if "{" in (cause.check or "") else cause.check, sure=sure)


def _doubted(named: Finding, failure: Failure, facts: "Facts") -> list[Finding]:
    """The corpus's sure advice as only the likeliest, if the operands were seen and do not fit its rule."""
    has_rule = any(cause.observed for cause in failure.causes if named.cause and cause.id == named.cause.id)
    if not (named.cause and named.cause.sure and has_rule and facts.x is not None and facts.x_code):
        return []
    cause = replace(named.cause, sure=False)
    advice = advice_from_cause(cause, "cause")
    return [replace(named, advice=advice, cause=cause, assumes=(), rules_out=("nothing-observed",))]
