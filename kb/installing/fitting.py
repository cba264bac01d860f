"""The engine's last step: an answer whose every pip command works for its reader."""

import re
from collections.abc import Sequence
from dataclasses import replace
from logging import getLogger
from typing import TYPE_CHECKING

from kb.advice.choosing import choose
from kb.advice.writing import LIKELIEST, paragraphs, within_limits
from kb.errors import KbError
from kb.model.answer import Advice, Answer, CauseAnswer, FailureAnswer
from kb.model.finding import Finding
from kb.model.question import Question
from kb.model.report import Report

if TYPE_CHECKING:
    from kb.installing.rewriting import Rewriter, Rewritten

UNCHECKED = "The record of releases could not be read, so the commands were not checked."
_HAS_PIP = re.compile(r"\bpip3? ")


def choose_and_fit(findings: Sequence[Finding], report: Report, question: Question) -> Answer:
    """The answer that the findings add up to, led by advice that the reader can follow."""
    answer = _as_much_as_asked(choose(findings), question)
    texts = [f"{cause.fix} {cause.check}" for failure in answer.failures for cause in failure.causes]
    texts += [advice.text for advice in (answer.advice, answer.second_opinion) if advice]
    if not any(map(_HAS_PIP.search, texts)):
        return answer
    from kb.installing.rewriting import Rewriter
    from kb.installing.setup import setup_of

    try:
        rewriter = Rewriter(setup_of(report, question))
        return fitted(_as_much_as_asked(_best_that_fits(answer, findings, rewriter), question), rewriter)
    except KbError as error:
        getLogger(__name__).warning("%s", error)
        return replace(answer, notes=(*answer.notes, UNCHECKED))


def _as_much_as_asked(answer: Answer, question: Question) -> Answer:
    """For a brief question, the answer without what the view omits, whose commands are slow to resolve."""
    if not question.brief:
        return answer
    lead = answer.failures[0].causes[0] if answer.failures and answer.advice else None

    def shown(cause: CauseAnswer) -> CauseAnswer:
        return replace(cause, fix=cause.fix if cause is lead else paragraphs(cause.fix)[0], check=None)

    failures = (replace(one, causes=tuple(map(shown, one.causes))) for one in answer.failures)
    return replace(answer, failures=tuple(failures))


def fitted(answer: Answer, rewriter: "Rewriter") -> Answer:
    """The answer with its commands rewritten, and without other causes whose fix the reader has already."""
    failures: list[FailureAnswer] = []
    for failure in answer.failures:
        causes = [(cause, rewriter.rewritten(cause.fix)) for cause in failure.causes]
        leads = answer.advice.cause if answer.advice and not failures else None
        kept = [(cause, new) for cause, new in causes if not new.is_needless or cause.id == leads] or causes
        failures.append(replace(failure, causes=tuple(_cause(*pair, rewriter) for pair in kept)))
    advice = answer.advice and fitted_advice(answer.advice, rewriter)
    opinion = answer.second_opinion and fitted_advice(answer.second_opinion, rewriter)
    return replace(answer, advice=advice, second_opinion=opinion, failures=tuple(failures))


def fitted_advice(advice: Advice, rewriter: "Rewriter") -> Advice:
    """The advice with its commands rewritten. A quotation from a thread stays as it was said."""
    if "pip" not in advice.text or (advice.basis == "thread" and not advice.commands):
        return advice
    new = rewriter.rewritten(advice.text)
    if new.text == advice.text:
        return advice
    sure = advice.sure and not (new.is_needless or (new.has_obstacle and "pip" not in new.text))
    text = within_limits(
        f"{new.text}\n\n{LIKELIEST}" if sure != advice.sure else new.text, keep_last=not sure
    )
    commands = tuple(one for one in _commands(advice.commands, new) if f"`{one}`" in text)
    return replace(advice, text=text, sure=sure, commands=commands, evidence=_evidence(advice.evidence, new))


def _best_that_fits(answer: Answer, findings: Sequence[Finding], rewriter: "Rewriter") -> Answer:
    """Advice to install what the reader has gives way to any other. What cannot be installed, to as sure."""
    lead = answer.advice
    if lead is None or not lead.commands:
        return answer
    new = rewriter.rewritten(lead.text)
    if not (new.is_needless or new.has_obstacle):
        return answer
    rest = [
        replace(one, advice=None, cause=None, only_cause=False) if one.advice is lead else one
        for one in findings
    ]
    other = _best_that_fits(choose(rest), rest, rewriter)
    if other.advice is None or other.advice is lead:
        return answer
    second = rewriter.rewritten(other.advice.text)
    is_a_guess = lead.basis == "cause" and not lead.sure
    is_better = new.is_needless or ((other.advice.sure or is_a_guess) and not second.has_obstacle)
    return other if is_better and not second.is_needless else answer


def _cause(cause: CauseAnswer, new: "Rewritten", rewriter: "Rewriter") -> CauseAnswer:
    cause = replace(cause, check=cause.check and rewriter.spelt(cause.check))
    if not new.commands and "pip" not in cause.fix:
        return cause
    cause = replace(
        cause, fix=new.text, commands=_commands(cause.commands, new), evidence=_evidence(cause.evidence, new)
    )
    if cause.status == "verified" and (new.is_needless or new.has_obstacle):
        cause = replace(cause, status="not_run", verified=(), diff=None)
    return replace(cause, sure=cause.sure and not new.is_needless)


def _commands(commands: Sequence[str], new: "Rewritten") -> tuple[str, ...]:
    each = (one for command in commands for one in new.commands.get(command, (command,)))
    return tuple(one for one in each if f"`{one}`" in new.text)


def _evidence(evidence: str, new: "Rewritten") -> str:
    """No run vouches for a command that was worked out for this reader."""
    if not evidence.startswith("Reproduced") or "was not run" in evidence:
        return evidence
    if new.is_needless or new.has_obstacle:
        return f"{evidence}, but this fix was not run"
    return f"{evidence}. The command was fitted to your packages, and not run" if new.is_altered else evidence
