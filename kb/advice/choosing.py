"""From every source's findings to one answer."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from kb.advice.quoting import advice_from_threads, best_fix
from kb.advice.writing import advice_from_cause, paragraphs
from kb.model.answer import Answer, FailureAnswer, ThreadAnswer, Verdict
from kb.model.finding import Finding

MOST_FAILURES = 3

# Whose advice leads, as its basis and whether it is sure. A cause that a cue picks goes before what the
# releases say, because it names what to write, where they often know only which release to install.
ORDER = (
    ("program", True),
    ("environment", True),
    ("cause", True),
    ("releases", True),
    ("message", True),
    ("thread", True),
    ("model", True),
    ("program", False),
    ("environment", False),
    ("thread", False),
    ("message", False),
    ("cause", False),
    ("releases", False),
    ("model", False),
)


def choose(findings: Sequence[Finding]) -> Answer:
    """The answer that the findings add up to, without what was read from the report."""
    findings = standing(findings)
    named = named_failures(findings)
    first_id = named[0].failure_id if named else None
    advising = [one for one in findings if _may_lead(one, first_id, findings)]
    if any(one.advice and one.advice.basis == "releases" and one.advice.commands for one in advising):
        advising = [one for one in advising if not _leaves_the_release_open(one)]
    lead = min(advising, key=_rank, default=Finding())
    failures = [
        replace(one.failure, score=round(1 / position, 2))
        for position, one in enumerate(named, 1)
        if one.failure
    ]
    if failures:
        failures[0] = _led_by(lead, failures[0], findings)
    answer = Answer(verdict_of(named), advice=lead.advice, failures=tuple(failures))
    not_leading = [one.advice for one in advising if one.advice and one is not lead]
    if lead.advice and lead.advice.sure:  # then a thread that is merely alike only distracts
        findings = [one for one in findings if one.thread is None or is_about(one.thread, answer)]
    return replace(
        answer,
        second_opinion=next((one for one in not_leading if one.basis == "model"), None),
        threads=tuple(one.thread for one in findings if one.thread),
        notes=tuple(dict.fromkeys(one.note for one in findings if one.note)),
    )


def standing(findings: Sequence[Finding]) -> list[Finding]:
    """The findings that no other contradicts."""
    untrue = ruled_out(findings)
    return [one for one in findings if untrue.isdisjoint(one.assumes)]


def ruled_out(findings: Sequence[Finding]) -> set[str]:
    """The assumptions that any of the findings contradicts."""
    return {assumption for one in findings for assumption in one.rules_out}


def named_failures(findings: Sequence[Finding]) -> list[Finding]:
    """One finding for each failure that the answer names, the best first: the known ones, if any are."""
    worded = [one for one in standing(findings) if one.failure]
    best: dict[str | None, Finding] = {}
    for one in [one for one in worded if one.known] or worded:
        best.setdefault(one.failure_id, one)
    return list(best.values())[:MOST_FAILURES]


def verdict_of(named: Sequence[Finding]) -> Verdict:
    """The verdict for what `named_failures` gave."""
    if not named:
        return "unknown"
    return "known" if named[0].known else "possible"


def is_about(thread: ThreadAnswer, answer: Answer) -> bool:
    """Whether a thread has the answer's error or its known failure, and is not merely alike."""
    return thread.same_error or (answer.verdict == "known" and thread.failure == answer.failures[0].id)


def with_threads(answer: Answer, threads: Iterable[ThreadAnswer]) -> Answer:
    """The answer with other threads. Advice that quotes a fix which is no longer among them gives way."""
    before, answer = best_fix(answer.threads, answer.versions), replace(answer, threads=tuple(threads))
    best = best_fix(answer.threads, answer.versions)
    if answer.advice is None or answer.advice.basis != "thread" or best == before:
        return answer
    if answer.verdict == "known" and not (best and best[1].confirmed):
        return replace(answer, advice=advice_from_cause(answer.failures[0].causes[0], "cause"))
    return replace(answer, advice=advice_from_threads(answer.threads, answer.versions))


def _may_lead(finding: Finding, first_id: str | None, findings: Sequence[Finding]) -> bool:
    """Of the curated causes only the first failure's may, and no guess where its cause was worked out."""
    if finding.advice is None or finding.failure is None:
        return finding.advice is not None
    is_worked_out = any(one.only_cause and one.failure_id == first_id for one in findings)
    return finding.failure_id == first_id and (finding.advice.sure or not is_worked_out)


def _leaves_the_release_open(finding: Finding) -> bool:
    """Whether it is a curated guess that sends the reader to pip, and has no command to give it."""
    advice = finding.advice
    if advice is None or advice.basis != "cause" or advice.sure or advice.commands:
        return False
    return "pip" in paragraphs(advice.text)[0].split()


def _rank(finding: Finding) -> int:
    assert finding.advice
    if finding.last_resort:
        return len(ORDER)
    return ORDER.index((finding.advice.basis, finding.advice.sure))


def _led_by(lead: Finding, failure: FailureAnswer, findings: Sequence[Finding]) -> FailureAnswer:
    """The failure with the leading cause first, and with the facts that are settled or are about it."""
    relevant = [one for one in findings if one is lead or one.known or one.failure_id == failure.id]
    failure = replace(failure, facts=tuple(fact for one in relevant for fact in one.facts))
    if lead.cause is None:
        return failure
    others = [cause for cause in failure.causes if cause.id != lead.cause.id]
    if lead.only_cause and lead.failure_id == failure.id:
        others = []
    return replace(failure, causes=(lead.cause, *others))
