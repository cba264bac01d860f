"""One run of `kb verify`: every chosen cause in every chosen place, and what fell short."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from kb.corpus.model import Cause, Failure
from kb.matching.signatures import SignatureIndex
from kb.verify.building import InstallError, is_built
from kb.verify.evidence import needs_in_words
from kb.verify.honesty import objection_on_sight
from kb.verify.judging import Finding, Trial
from kb.verify.minimality import removable
from kb.verify.places import Place, role_in_stack
from kb.verify.recall import objection_to_receipt, objection_to_search
from kb.verify.receipts import Receipt, fresh_receipts, is_fresh, receipts_file, update_receipts
from kb.verify.roles import Role, is_version_fix, proof
from kb.verify.stacks import CURRENT, OWN, stack_names
from kb.verify.warming import layers_for

Mode = Literal["write", "check", "try"]  # with receipts: write them, compare with them, or leave them alone
SHOWN = ("reproduced", "fails")


@dataclass(frozen=True)
class Remark:
    level: Literal["ok", "note", "skip", "FAIL"]
    subject: str
    stack: str
    text: str
    detail: str = ""


class Verifier:
    def __init__(self, index: SignatureIndex, mode: Mode, out: Path | None = None):
        self.index, self.mode, self.out = index, mode, out
        self.made: dict[tuple[str, str], list[Receipt]] = {}
        self.neighbours: dict[str, Place] = {}

    def verify(self, failures: Sequence[Failure], places: Sequence[Place]) -> Iterator[Remark]:
        """`places` come newest first, so that a cause is first reproduced where its minimality is checked."""
        runnable = []
        for failure in failures:
            self.save(failure, [])
            for cause in failure.causes:
                if cause.repro is None:
                    yield Remark("skip", f"{failure.id}/{cause.id}", "", f"not run: {cause.not_run}")
                elif objection := objection_on_sight(cause):
                    yield Remark("FAIL", f"{failure.id}/{cause.id}", "", objection)
                else:
                    runnable.append((failure, cause))
        runnable.sort(key=lambda pair: layers_for(pair[1].repro or "", pair[1].fixed or ""))
        try:
            for place in places:
                for failure, cause in runnable:
                    yield from self.verify_cause(failure, cause, place)
                place.close()
        finally:
            for place in (*places, *self.neighbours.values()):
                place.close()
        if places[0].name != OWN:
            for failure, cause in runnable:
                yield from self.conclude(failure, cause)

    def known(self, failure: Failure, cause: Cause) -> list[Receipt]:
        receipts = (*fresh_receipts(failure, cause), *self.made.get((failure.id, cause.id), ()))
        return list({receipt.key: receipt for receipt in receipts}.values())

    def save(self, failure: Failure, made: list[Receipt]) -> None:
        """Adds these to the failure's receipts, and drops the stale."""
        if self.out or self.mode == "write":
            path = self.out / f"{failure.id}.json" if self.out else receipts_file(failure)
            update_receipts(path, lambda old: [*(each for each in old if is_fresh(each, failure)), *made])

    def verify_cause(self, failure: Failure, cause: Cause, place: Place) -> Iterator[Remark]:
        subject = f"{failure.id}/{cause.id}"
        role = place.role(cause)
        if role is None or (lacking := place.lacks(cause)):
            why = "does not apply" if role is None else f"not run: {needs_in_words(lacking)}"
            yield Remark("skip", subject, place.name, why)
            return
        place.interpreter  # noqa: B018 - a stack that cannot be built ends the run, unlike a pin
        try:
            trial = place.trial(failure, cause)
            found = trial.judge(role)
        except InstallError as error:
            yield Remark("FAIL", subject, place.name, f"{error} (leave such a stack out with `applies`)")
            return
        receipt = place.receipt(failure, cause, found)
        earlier = next((each for each in fresh_receipts(failure, cause) if each.key == receipt.key), None)
        remark = _remark(subject, place.name, cause, role, found)
        objections = []
        if role == "fail" and found.outcome in SHOWN:
            objections.append(self.objection_to_search(trial, found, receipt))
            minimal, objection = self.minimality(trial, found, place, earlier)
            receipt = replace(receipt, minimal=minimal)
            objections.append(objection)
        if self.mode == "check" and earlier and earlier.outcome != receipt.outcome:
            objections.append(f"its receipt says {earlier.outcome}, but now it is {receipt.outcome}")
        self.made.setdefault((failure.id, cause.id), []).append(receipt)
        self.save(failure, [receipt])
        failed = [Remark("FAIL", subject, place.name, objection) for objection in objections if objection]
        yield from failed if failed and remark.level == "ok" else [remark, *failed]

    def objection_to_search(self, trial: Trial, found: Finding, receipt: Receipt) -> str | None:
        if not (found.wording and found.execution):
            return None
        output = f"{found.execution.stdout}\n{found.execution.stderr}"
        if objection := objection_to_search(
            self.index, trial.failure, trial.cause, output, found.wording.weak
        ):
            return f"reproduced, but a search for its output {objection}"
        objection = objection_to_receipt(self.index, trial.failure, trial.cause, receipt)
        return objection and f"reproduced, but {objection}"

    def minimality(
        self, trial: Trial, found: Finding, place: Place, earlier: Receipt | None
    ) -> tuple[bool | None, str | None]:
        """Whether the repro is minimal (None where it is not checked in this place), and any objection."""
        failure, cause = trial.failure, trial.cause
        known = self.known(failure, cause)
        stacks = stack_names()
        if place.name != OWN and any(
            each.outcome in SHOWN and each.minimal is not None and each.stack in stacks
            for each in known
            if each.stack > place.name
        ):
            return None, None
        statement, cured = None, None
        minimal = earlier.minimal if earlier and self.mode == "write" else None
        if minimal is None or minimal == bool(cause.not_minimal):
            if found.outcome == "fails" and (cured := self.curing_trial(trial, place)) is None:
                return earlier.minimal if earlier else None, None
            statement = removable(trial, found, cured)
            minimal = statement is None
        if minimal and cause.not_minimal:
            return minimal, "reproduced, but `not_minimal` is stale: no statement can be removed"
        if not minimal and not cause.not_minimal:
            return minimal, f"reproduced, but not minimal: it does as well without `{statement}`"
        return minimal, None

    def curing_trial(self, trial: Trial, place: Place) -> Trial | None:
        """Where a version fix should pass, among the stacks that are to hand."""
        seen = {each.stack: each.outcome for each in self.known(trial.failure, trial.cause)}
        for name in reversed(stack_names() if place.name != OWN else []):
            expected = role_in_stack(trial.cause, name) == "pass" and seen.get(name, "passes") == "passes"
            if expected and self.mode == "write" and is_built(name):
                neighbour = self.neighbours.setdefault(name, Place(name, place.limits, place.say))
                return neighbour.trial(trial.failure, trial.cause)
        return None

    def conclude(self, failure: Failure, cause: Cause) -> Iterator[Remark]:
        known = self.known(failure, cause)
        if cause.needs or proof(cause, known)[0]:
            return
        tried = {receipt.stack for receipt in known}
        left = [name for name in stack_names() if role_in_stack(cause, name) and name not in tried]
        subject = f"{failure.id}/{cause.id}"
        if left:
            yield Remark("note", subject, "", f"not verified yet; it has not run in {', '.join(left)}")
        elif is_version_fix(cause) and any(receipt.outcome == "fails" for receipt in known):
            yield Remark(
                "FAIL", subject, "", "not verified: it passes in no stack past `fixed_in` or `applies`"
            )
        else:
            yield Remark("FAIL", subject, "", "not verified: it reproduces in no stack that it applies to")


def _remark(subject: str, stack: str, cause: Cause, role: Role, found: Finding) -> Remark:
    first_line = str(found.error).partition("\n")[0][:160] if found.error else ""
    if role == "pass" and found.outcome == "passes":
        return Remark("ok", subject, stack, "the unchanged repro passes, as it should here")
    if role == "fail" and found.outcome in SHOWN:
        return Remark("ok", subject, stack, f"{found.outcome}: {first_line}")
    still_fails = role == "pass" and found.outcome == "fails"
    strict = stack in (CURRENT, OWN) and not (cause.pins and stack == CURRENT)
    if strict or still_fails or found.outcome in ("rejected", "stopped"):
        reason = found.reason + (
            ", though `fixed_in` or `applies` says it should pass" if role == "pass" else ""
        )
        return Remark("FAIL", subject, stack, reason, found.execution.tail() if found.execution else "")
    return Remark("note", subject, stack, found.reason, str(found.error or "")[:600])
