"""Rerunning what a change touches and a sample of the rest, in a limited time."""

import hashlib
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from threading import Event

from kb.model.failure import Failure
from kb.receipts.roles import role_in_stack
from kb.receipts.storage import receipts_file
from kb.sources.corpus.signatures import SignatureIndex
from kb.verify import changes, worker_pool
from kb.verify.building import ensure_stack
from kb.verify.environments import PLATFORM, Environment
from kb.verify.execution import Limits
from kb.verify.honesty import objection_on_sight
from kb.verify.output import Remark
from kb.verify.verifier import Verifier

# A verifier sorts its scripts by the libraries that they load. Were it handed all at once, the time limit
# would always fall on the same libraries, and on changed failures as much as on the sample.
BATCH = 30


def repros(failures: Iterable[Failure], stack: str) -> set[tuple[str, str]]:
    """The failure and cause of each script that this stack can run on this machine."""
    return {
        (failure.id, cause.id)
        for failure in failures
        for cause in failure.causes
        if set(cause.needs) <= {PLATFORM} and role_in_stack(cause, stack)
    }


def shuffled(failures: Iterable[Failure], seed: str) -> list[Failure]:
    """The failures in an order that depends on the seed and their ids alone."""
    return sorted(failures, key=lambda failure: hashlib.sha256(f"{seed} {failure.id}".encode()).digest())


@dataclass
class Sample:
    """One stack's reruns."""

    stack: str
    since: str | None
    changed: list[Failure]
    drawn: list[Failure]
    refused: list[Remark]  # of scripts that need no run to be refused, whether drawn or not
    total: int  # of repros, drawn or not
    rerun: set[tuple[str, str]] = field(default_factory=set)
    timed_out: bool = False

    def run(
        self, index: SignatureIndex, minutes: float, limits: Limits, say: Callable[[str], None]
    ) -> Iterator[Remark]:
        """The remarks on all that is rerun. The minutes begin once the stack is built."""
        yield from self.refused
        ensure_stack(self.stack, say)
        deadline = time.monotonic() + 60 * minutes

        def job(share: Sequence[Failure], stopping: Event) -> Generator[Remark, None, None]:
            verifier = Verifier(index, "check", stopping=stopping, deadline=deadline)
            for start in range(0, len(share), BATCH):
                batch, environment = share[start : start + BATCH], Environment(self.stack, limits, say)
                with closing(verifier.verify(batch, [environment])) as remarks:
                    yield from (one for one in remarks if one.level != "skip" and one not in self.refused)
            self.rerun.update(verifier.made)

        yield from worker_pool.share_out([*self.changed, *self.drawn], job)
        self.timed_out = time.monotonic() >= deadline

    def summary(self) -> Iterator[str]:
        """Lines that say how much was rerun, and how much was not."""
        changed, drawn = repros(self.changed, self.stack), repros(self.drawn, self.stack)
        done, left = len(self.rerun), self.total - len(self.rerun)
        yield f"Of the {self.stack} stack's {self.total} repros, {done} were rerun and {left} were not."
        if self.since is None:
            yield "  Changed: not known, as there is no commit to compare with."
        else:
            yield f"  Changed since {self.since}: {len(changed & self.rerun)} of {len(changed)} rerun."
        yield f"  In the sample: {len(drawn & self.rerun)} of {len(drawn)} rerun."
        if self.timed_out and (changed | drawn) - self.rerun:
            yield "  The time ran out."
        if left:
            yield "  Every receipt was checked against its scripts. `kb verify --check` reruns every repro."


def draw(failures: Sequence[Failure], stack: str, size: int, since: str | None) -> Sample:
    """The failures changed since that commit, and `size` others. The same commit draws the same ones."""
    seed = changes.commit_of("HEAD") or date.today().isoformat()
    runnable = shuffled((failure for failure in failures if repros([failure], stack)), seed)
    files = set() if since is None else changes.changed_files(since)
    # A changed receipt is a new claim, so it goes before a changed wording or piece of advice.
    claimed = [failure for failure in runnable if receipts_file(failure).resolve() in files]
    edited = [failure for failure in runnable if Path(failure.path).resolve() in files]
    changed = {failure.id: failure for failure in (*claimed, *edited)}
    others = [failure for failure in runnable if failure.id not in changed]
    refused = [
        Remark("FAIL", f"{failure.id}/{cause.id}", "", objection)
        for failure in failures
        for cause in failure.causes
        if cause.repro is not None and (objection := objection_on_sight(cause))
    ]
    return Sample(stack, since, list(changed.values()), others[:size], refused, len(repros(failures, stack)))
