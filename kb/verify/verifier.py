"""One run of `kb verify`: every chosen cause in every chosen environment, and what fell short."""

import re
import time
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Event
from typing import Literal

from kb.model.failure import Cause, Failure
from kb.receipts.evidence import needs_in_words
from kb.receipts.roles import SHOWN, Role, proof, role_in, role_in_stack
from kb.receipts.stacks import CURRENT, OWN, stack_names
from kb.receipts.storage import Receipt, fresh_receipts, is_fresh, receipts_file, update_receipts
from kb.sources.corpus.signatures import SignatureIndex
from kb.verify.audit import fault_in, objection_to_proof, stacks_left
from kb.verify.building import PinError, is_built
from kb.verify.environments import Environment
from kb.verify.honesty import objection_on_sight
from kb.verify.judging import Finding, Trial
from kb.verify.minimality import removable
from kb.verify.output import Remark
from kb.verify.recall import objection_to_receipt, objection_to_search
from kb.verify.rules import objection_to_rule
from kb.verify.warming import layers_for

# What a run does with the failures' own receipts: writes them, compares with them, or leaves them alone.
Mode = Literal["write", "check", "try"]


@dataclass
class Verifier:
    index: SignatureIndex
    mode: Mode
    out: Path | None = None  # where else to write receipts
    only_missing: bool = False
    stopping: Event = field(default_factory=Event)
    deadline: float = float("inf")  # by `time.monotonic`: no cause is begun after it
    made: dict[tuple[str, str], list[Receipt]] = field(default_factory=dict)
    neighbours: dict[str, Environment] = field(default_factory=dict)

    def verify(
        self, failures: Sequence[Failure], environments: Sequence[Environment]
    ) -> Generator[Remark, None, None]:
        """`environments` come newest first: a cause is first reproduced where its minimality is checked."""
        runnable = []
        for failure in failures:
            honest = []
            for cause in failure.causes:
                if cause.repro is None:
                    yield Remark("skip", f"{failure.id}/{cause.id}", "", f"not run: {cause.not_run}")
                elif objection := objection_on_sight(cause):
                    yield Remark("FAIL", f"{failure.id}/{cause.id}", "", objection)
                else:
                    honest.append(cause)
            self.drop_stale(failure, honest)
            runnable += [(failure, cause) for cause in honest]
        runnable.sort(key=lambda pair: layers_for(pair[1].repro or "", pair[1].fixed or ""))
        try:
            for environment in environments:
                for failure, cause in runnable:
                    if time.monotonic() < self.deadline:
                        yield from self.verify_cause(failure, cause, environment)
                environment.close()
        finally:
            for environment in (*environments, *self.neighbours.values()):
                environment.close()
        if self.mode != "check" and environments[0].name != OWN:
            for failure, cause in runnable:
                yield from self.conclude(failure, cause)

    def known(self, failure: Failure, cause: Cause) -> list[Receipt]:
        receipts = (*fresh_receipts(failure, cause), *self.made.get((failure.id, cause.id), ()))
        return list({receipt.key: receipt for receipt in receipts}.values())

    def drop_stale(self, failure: Failure, honest: Sequence[Cause]) -> None:
        def stands(receipt: Receipt) -> bool:
            causes = (cause for cause in honest if cause.id == receipt.cause)
            return is_fresh(receipt, failure) and any(role_in(cause, receipt.versions) for cause in causes)

        if self.mode == "write":
            update_receipts(receipts_file(failure), [], keep=stands)

    def save(self, failure: Failure, receipt: Receipt) -> None:
        if self.stopping.is_set():  # Ctrl-C has reached the script too, so its result means nothing
            return
        self.made.setdefault((failure.id, receipt.cause), []).append(receipt)
        if self.out:
            update_receipts(
                self.out / f"{failure.id}.json", [receipt], keep=lambda old: is_fresh(old, failure)
            )
        if self.mode == "write":
            update_receipts(receipts_file(failure), [receipt])

    def verify_cause(self, failure: Failure, cause: Cause, environment: Environment) -> Iterator[Remark]:
        subject, role = f"{failure.id}/{cause.id}", environment.role(cause)
        if role is None:
            if environment.name == OWN:  # a stack's versions are known, so there it goes without saying
                yield Remark("skip", subject, environment.name, "does not apply to these versions")
            return
        if lacking := environment.lacks(cause):
            yield Remark("skip", subject, environment.name, f"not run: {needs_in_words(lacking)}")
            return
        key = environment.key(cause)
        earlier = next((each for each in fresh_receipts(failure, cause) if each.key == key), None)
        if self.only_missing and earlier and self.is_settled(failure, cause, earlier):
            return
        try:
            trial = environment.trial(failure, cause)
        except PinError as error:
            yield Remark("FAIL", subject, environment.name, f"{error} (`applies` can leave this stack out)")
            return
        found = trial.judge(role)
        receipt = environment.receipt(failure, cause, found)
        objections = []
        if role == "fail" and found.outcome in SHOWN:
            minimal, objection = self.minimality(trial, found, environment, earlier)
            receipt = replace(receipt, minimal=minimal)
            objections = [self.objection_to_search(trial, found, receipt), objection]
            objections.append(objection_to_rule(failure, cause, found, environment.name in (CURRENT, OWN)))
        remark = _remark(subject, environment.name, cause, role, found)
        if self.mode == "check" and earlier and earlier.outcome != receipt.outcome and remark.level != "FAIL":
            objections.append(f"its receipt says {earlier.outcome}, but now it is {receipt.outcome}")
        self.save(failure, earlier if earlier and _same_but_for_numbers(earlier, receipt) else receipt)
        failed = [
            Remark("FAIL", subject, environment.name, objection) for objection in objections if objection
        ]
        yield from failed if failed and remark.level == "ok" else [remark, *failed]

    def is_settled(self, failure: Failure, cause: Cause, receipt: Receipt) -> bool:
        owes_minimality = receipt.outcome in SHOWN and not self.checked_in_newer(
            failure, cause, receipt.stack
        )
        if owes_minimality and receipt.minimal != (not cause.not_minimal):
            return False
        return fault_in(self.index, failure, receipt) is None

    def objection_to_search(self, trial: Trial, found: Finding, receipt: Receipt) -> str | None:
        if not (found.wording and found.execution):
            return None
        failure, cause = trial.failure, trial.cause
        output = f"{found.execution.stdout}\n{found.execution.stderr}"
        if objection := objection_to_search(self.index, failure, cause, output, found.wording.weak):
            return f"reproduced, but a search for its output {objection}"
        objection = objection_to_receipt(self.index, failure, cause, receipt)
        return objection and f"reproduced, but {objection}"

    def checked_in_newer(self, failure: Failure, cause: Cause, stack: str) -> bool:
        checked = (each for each in self.known(failure, cause) if each.minimal is not None)
        return any(each.stack > stack and each.stack != OWN for each in checked)

    def minimality(
        self, trial: Trial, found: Finding, environment: Environment, earlier: Receipt | None
    ) -> tuple[bool | None, str | None]:
        """Whether the repro is minimal (None where this environment does not check), and any objection."""
        cause = trial.cause
        if self.checked_in_newer(trial.failure, cause, environment.name):
            return None, None
        if self.mode == "write" and earlier and earlier.minimal == (not cause.not_minimal):
            return earlier.minimal, None
        cured = self.curing_trial(trial, environment) if found.outcome == "fails" else None
        if found.outcome == "fails" and cured is None:
            return None, None
        statement = removable(trial, found, cured)
        if statement is None and cause.not_minimal:
            return True, "reproduced, but `not_minimal` is stale: no statement can be removed"
        if statement and not cause.not_minimal:
            return False, f"reproduced, but not minimal: it does as well without `{statement}`"
        return statement is None, None

    def curing_trial(self, trial: Trial, environment: Environment) -> Trial | None:
        """Where a version fix should pass, among the stacks that are built."""
        if environment.name == OWN or self.mode == "check":
            return None
        seen = {each.stack: each.outcome for each in self.known(trial.failure, trial.cause)}
        for name in reversed(stack_names()):
            expected = role_in_stack(trial.cause, name) == "pass" and seen.get(name, "passes") == "passes"
            if expected and is_built(name):
                neighbour = self.neighbours.setdefault(
                    name, Environment(name, environment.limits, environment.say)
                )
                cured = neighbour.trial(trial.failure, trial.cause)
                # Where the whole script does not pass, no shorter one would, and all would look minimal.
                if name in seen or cured.judge("pass").outcome == "passes":
                    return cured
        return None

    def conclude(self, failure: Failure, cause: Cause) -> Iterator[Remark]:
        known, subject = self.known(failure, cause), f"{failure.id}/{cause.id}"
        if objection := objection_to_proof(cause, known):
            yield Remark("FAIL", subject, "", objection)
        elif not proof(cause, known)[0] and (left := stacks_left(cause, known)):
            yield Remark("note", subject, "", f"not verified yet: it has not run in {', '.join(left)}")


def _same_but_for_numbers(one: Receipt, other: Receipt) -> bool:
    """A message may hold a port, a process id or a random value, which is no reason to rewrite a receipt."""
    first, second = (replace(each, message=re.sub(r"-?\d+", "", each.message or "")) for each in (one, other))
    return first == second


def _remark(subject: str, stack: str, cause: Cause, role: Role, found: Finding) -> Remark:
    if role == "pass" and found.outcome == "passes":
        return Remark("ok", subject, stack, "the unchanged repro passes, as it should here")
    if role == "fail" and found.outcome in SHOWN:
        first_line = str(found.error).partition("\n")[0]
        return Remark("ok", subject, stack, f"{found.outcome}: {first_line[:160]}")
    # A script is written for today's releases; what else an old stack makes of it is only recorded.
    strict = stack == OWN or (stack == CURRENT and not cause.pins)
    if strict or found.outcome in ("fails", "rejected", "stopped"):
        reason = found.reason + (
            ", though `fixed_in` or `applies` says it should pass" if role == "pass" else ""
        )
        return Remark("FAIL", subject, stack, reason, found.execution.tail() if found.execution else "")
    return Remark("note", subject, stack, found.reason, str(found.error or "")[:600])
