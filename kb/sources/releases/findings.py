"""The two shapes of what the releases find: a failure with a fact, or a cause with its fix."""

from dataclasses import replace

from kb.advice.writing import advice_from_cause, commands_in
from kb.model.answer import CauseAnswer
from kb.model.finding import Finding
from kb.releases.release_numbers import first_label, last_label
from kb.releases.storage import History

FROM_THE_PATHS = "Read from the paths in the report, not run"


def stating(failure_id: str, fact: str, known: bool) -> Finding:
    """A finding that names the failure, and leaves the advice to its curated causes."""
    return Finding(failure_id=failure_id, known=known, facts=(fact,))


def advising(failure_id: str, cause: CauseAnswer, fact: str, known: bool) -> Finding:
    """A finding whose advice is a cause that was worked out here."""
    cause = replace(cause, commands=commands_in(cause.fix))
    advice = advice_from_cause(cause, "releases")
    return Finding(advice, cause, failure_id=failure_id, known=known, facts=(fact,))


def from_the_paths(
    id: str, title: str, action: str, fact: str, check: str, sure: bool = False
) -> CauseAnswer:
    """A cause that only the paths in the report point to."""
    return CauseAnswer(id, title, f"{action}\n\n{fact}", "not_run", FROM_THE_PATHS, check, sure=sure)


def doubted(finding: Finding) -> Finding:
    """The same finding, with its advice as only the likeliest."""
    assert finding.cause
    cause = replace(finding.cause, sure=False)
    return replace(finding, cause=cause, advice=advice_from_cause(cause, "releases"))


def read_from(history: History) -> str:
    """The evidence for a cause that a history gave."""
    first, last = first_label(history.releases, 0), last_label(history.releases, -1)
    count = len(history.releases)
    return f"Read from the source of {count} {history.distribution} releases ({first} to {last}), not run"


def which_copy(package: str) -> str:
    """The command that shows where a package is imported from, as a code span."""
    return f'`python -c "import {package}; print({package}.__file__)"`'
