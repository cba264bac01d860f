"""What one source has to say about a report."""

from dataclasses import dataclass
from typing import NamedTuple

from kb.model.answer import Advice, CauseAnswer, FailureAnswer, ThreadAnswer


class Suspect(NamedTuple):
    """The package whose release decides whether the error comes."""

    distribution: str
    fails: dict[str, bool | None]  # in each release that was read, oldest first. None: its source cannot say
    certain: bool  # that the error is about this package, and no namesake


@dataclass(frozen=True)
class Finding:
    """Every part is optional. The simplest finding is one piece of advice."""

    advice: Advice | None = None
    cause: CauseAnswer | None = None  # what the advice was written from
    only_cause: bool = False  # its failure's other causes cannot be the reader's

    failure_id: str | None = None  # which failure the report shows
    known: bool = False  # whether that is settled, or only possible
    failure: FailureAnswer | None = None  # that failure in words, which the corpus supplies

    facts: tuple[str, ...] = ()  # Markdown sentences that state something and advise nothing
    suspect: Suspect | None = None
    thread: ThreadAnswer | None = None
    last_resort: bool = False  # its advice leads only where there is no other
    note: str | None = None  # a plain sentence on how the answer was reached, or limited

    # A finding is dropped when another rules out what it assumes. The assumptions in use:
    #   release-change      the name in the error came or went with some release
    #   right-spelling      that name is no typo
    #   root-error          the root error is the one to answer, and not a later one in its chain
    #   no-curated-wording  no failure file knows the error's message
    #   no-computed-step    no step was worked out from the very packages that the reader has
    #   nothing-observed    the program's own tensors do not show the cause
    #   undeclared          neither the project nor its environment shows what to install
    assumes: tuple[str, ...] = ()
    rules_out: tuple[str, ...] = ()
