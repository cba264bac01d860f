"""Which causes' rules the observed facts fit, and each one's advice in the reader's names and numbers."""

from dataclasses import dataclass

from kb.failure_loader.arithmetic import evaluate
from kb.failure_loader.prose import fill_with_facts
from kb.model.facts import NAMES, Facts
from kb.model.failure import Cause, Fact, Failure, Rule
from kb.safety.redaction import redact
from kb.sources.program.doubts import doubt_about


@dataclass(frozen=True)
class Fit:
    cause: Cause
    rule: Rule
    sure: bool


def fitting(failure: Failure, facts: Facts) -> list[Fit]:
    """The causes whose rules hold, the surest first. Where two would be sure, neither is."""
    values = dict.fromkeys(NAMES, ()) | facts.by_name()

    def holds(conditions: tuple[str, ...]) -> bool:
        return all(evaluate(condition, values) for condition in conditions)

    rules = [(cause, cause.observed) for cause in failure.causes if cause.observed]
    fits = [Fit(cause, rule, rule.sure and holds(rule.sure_if)) for cause, rule in rules if holds(rule.when)]
    fits = [fit for fit in fits if not fit.rule.fallback] or fits
    fits.sort(key=lambda fit: not fit.sure)
    if len(fits) > 1 and fits[1].sure:
        return [Fit(fit.cause, fit.rule, False) for fit in fits]
    return [Fit(fit.cause, fit.rule, fit.sure and not doubt_about(fit.rule, facts)) for fit in fits]


def advice_for(rule: Rule, facts: Facts) -> str:
    """The rule's advice, with whatever stands against it. The likelier of the two comes first."""
    own, doubt = _placed(rule.advice, rule.at, facts), doubt_about(rule, facts)
    if doubt is None:
        return own
    fix, _, reason = own.partition("\n\n")
    if doubt.at:
        return f"{_placed(doubt.advice, (doubt.at,), facts)}\n\nIf you did mean that, see {fix}"
    return "\n\n".join(filter(None, (fix, _filled(doubt.advice, facts), reason)))


def _filled(advice: str, facts: Facts) -> str:
    values = {name: value for name, value in facts.by_name().items() if _is_harmless(value)}
    return fill_with_facts(advice, NAMES, values)


def _placed(advice: str, at: tuple[str, ...], facts: Facts) -> str:
    """The advice, after the file and the line to change."""
    text = _filled(advice, facts)
    place = next(filter(None, (getattr(facts, name) for name in (*at, "here"))), None)
    if place is None:
        return text
    where = fill_with_facts(
        "{file}, line {line}", ("file", "line"), {"file": (redact(place.file),), "line": place.line}
    )
    return f"{where}: {text[:1].lower()}{text[1:]}"


def _is_harmless(value: Fact) -> bool:
    """False for a name or a piece of code that holds a secret."""
    words = value if isinstance(value, tuple) else ()
    return all(redact(word) == word for word in words if isinstance(word, str))
