"""Runs each cause that needs CUDA and has no receipt from a GPU yet, in this Python."""

import os
import re
import sys
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from kb.failure_loader.load import load_corpus
from kb.model.failure import Cause, Failure
from kb.receipts.roles import proof
from kb.receipts.storage import fresh_receipts, is_fresh, receipts_file, update_receipts
from kb.sources.corpus.signatures import SignatureIndex
from kb.verify import sandbox
from kb.verify.environments import Environment
from kb.verify.execution import Limits
from kb.verify.honesty import objection_on_sight
from kb.verify.output import Remark
from kb.verify.verifier import Verifier

LIMITS = Limits(memory=16 << 30)  # CUDA's own libraries take gigabytes
MOST_WORKERS = 12
MEMORY_A_WORKER = 4 << 30  # of the GPU's
# Beside other scripts, such a repro could take their memory, or fail for want of its own and seem reproduced.
ABOUT_MEMORY = re.compile(r"out.?of.?memory|alloc|mem_get_info|total_memory|max_memory", re.IGNORECASE)


@dataclass(frozen=True)
class Run:
    python: Path
    out: Path
    index: SignatureIndex
    deadline: float

    def verify(self, job: tuple[Failure, Cause]) -> list[Remark]:
        """The remarks on a cause, or none after the deadline. Only a receipt with no objection is kept."""
        failure, cause = job
        if time.monotonic() >= self.deadline:
            return []
        if objection := objection_on_sight(cause):
            return [Remark("FAIL", f"{failure.id}/{cause.id}", "", objection)]
        verifier = Verifier(self.index, "try")
        with closing(Environment(self.python, LIMITS, print)) as environment:
            remarks = list(verifier.verify_cause(failure, cause, environment))
        if _level(remarks) == "ok":
            for path in (receipts_file(failure), self.out / f"{failure.id}.json"):
                made = verifier.made[failure.id, cause.id]
                update_receipts(path, made, keep=lambda old: is_fresh(old, failure))
        return remarks


def write_receipts(python: Path, out: Path, minutes: float, workers: int) -> Counter[str]:
    """How many causes were "ok", fell short ("FAIL"), could not run here ("skip") or "unreached"."""
    failures = load_corpus()
    run = Run(python, out, SignatureIndex(failures), time.monotonic() + 60 * minutes)
    jobs = [(failure, cause) for failure in failures for cause in failure.causes if _is_due(failure, cause)]
    alone = [job for job in jobs if workers == 1 or _is_about_memory(*job)]
    together = [job for job in jobs if job not in alone]
    counts: Counter[str] = Counter()

    def report(remarks: Sequence[Remark]) -> None:
        counts[_level(remarks)] += 1
        for remark in remarks:
            print(remark, flush=True)

    again = []
    with ThreadPoolExecutor(workers) as pool:
        for job, remarks in zip(together, pool.map(run.verify, together), strict=True):
            if _level(remarks) == "FAIL":  # perhaps through a neighbour's fault
                again.append((job, remarks))
            else:
                report(remarks)
    for job in alone:
        report(run.verify(job))
    for job, remarks in again:
        report(run.verify(job) or remarks)
    return counts


def _is_due(failure: Failure, cause: Cause) -> bool:
    if cause.repro is None or "cuda" not in cause.needs:
        return False
    return not proof(cause, fresh_receipts(failure, cause))[0]


def _is_about_memory(failure: Failure, cause: Cause) -> bool:
    wordings = (message.text for message in failure.messages)
    return any(map(ABOUT_MEMORY.search, (*wordings, cause.repro or "", cause.fixed or "")))


def _level(remarks: Sequence[Remark]) -> str:
    levels = {remark.level for remark in remarks}
    return next((level for level in ("FAIL", "skip", "ok") if level in levels), "unreached")


def _workers(python: Path) -> int:
    """How many scripts the cores and the GPU's free memory allow at once. Exits if none can use the GPU."""
    script = "import torch\nprint(torch.cuda.mem_get_info()[0])"
    with closing(Environment(python, LIMITS, print)) as environment:
        asked = environment.interpreter.run(script, gpu=True)
    if not asked.passed:
        sys.exit(f"A script cannot use the GPU, so none was run: {asked.stopped or asked.tail(1)}")
    return max(1, min(int(asked.stdout.split()[-1]) // MEMORY_A_WORKER, os.cpu_count() or 1, MOST_WORKERS))


def main() -> None:
    python, out, minutes = Path(sys.executable), Path(sys.argv[1]), float(sys.argv[2])
    if sandbox.bubblewrap() is None:
        print("No working bubblewrap: scripts run as plain processes, with your rights.")
    counts = write_receipts(python, out, minutes, _workers(python))
    print(
        f"Of {counts.total()} causes that were waiting for a GPU, {counts['ok']} have a receipt now, "
        f"{counts['FAIL']} fell short, {counts['skip']} cannot run here, "
        f"and time ran out before {counts['unreached']}."
    )
    if counts["FAIL"]:
        sys.exit(1)


if __name__ == "__main__":
    main()
