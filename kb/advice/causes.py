"""A curated cause as an answer holds it, with no more claimed for it than its receipts show."""

from kb.model.answer import CauseAnswer
from kb.model.failure import Cause, Failure
from kb.receipts.evidence import evidence


def with_evidence(failure: Failure, cause: Cause, fix: str) -> CauseAnswer:
    """The cause with this fix, its scripts and their status. It is not sure, and has no check or cue."""
    proof = evidence(failure, cause)
    return CauseAnswer(
        id=cause.id,
        title=cause.title,
        fix=fix,
        status=proof.status,
        evidence=proof.sentence,
        diff=None if cause.fix_not_run else cause.diff,
        repro=cause.repro,
        fixed=cause.fixed,
        verified=proof.verified,
        sources=cause.sources,
    )
