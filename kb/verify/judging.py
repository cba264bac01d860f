"""Running one cause's scripts in one environment, and saying what that showed."""

import ast
import re
import signal
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from kb.model.failure import Cause, Failure, Message
from kb.receipts.roles import Role, is_version_fix
from kb.receipts.storage import Outcome
from kb.sources.corpus.signatures import wording_of
from kb.verify.execution import Execution, Raised
from kb.verify.honesty import objection_to_changes, objection_to_error
from kb.verify.interpreter import Interpreter
from kb.verify.syntax import keeps, statement_at
from kb.verify.warming import Layer
from kb.verify.work import objection_to_fix

ANNOUNCED = re.compile(r"(?:^|: |\.)(\w*(?:Warning|Error|Exception)): (.*)")
ABSENT = re.compile(
    r"(ModuleNotFound|Import|Syntax)Error|AttributeError: .*has no attribute"
    r"|TypeError: .*(unexpected keyword|invalid combination of arguments|positional argument)"
)


@dataclass(frozen=True)
class Finding:
    outcome: Outcome
    reason: str = ""  # for the curator, where it is not a reproduction
    error: Raised | None = None
    wording: Message | None = None
    execution: Execution | None = None  # the repro's where it failed as described, or else the one to blame
    seconds: float = 0


def output_lines(execution: Execution) -> Iterator[Raised]:
    """Each line that was printed, alone and then with the few that may continue it."""
    lines = [line for line in f"{execution.stderr}\n{execution.stdout}".splitlines() if line.strip()][-400:]
    for length in (1, 6):
        for start, line in enumerate(lines):
            announced = ANNOUNCED.search(line)
            type, text = announced.groups() if announced else (None, line)
            yield Raised(type, "\n".join([text, *lines[start + 1 : start + length]]).strip())


@dataclass(frozen=True)
class Trial:
    failure: Failure
    cause: Cause
    interpreter: Interpreter
    layers: tuple[Layer, ...]
    overlay: Path | None = None
    seconds: float | None = None
    passing_overlay: Path | None = None  # for a script whose fix is its `fixed_pins`

    def execute(self, script: str | None, pinned: bool = True) -> Execution:
        # A pin's warning may come at import, which a forked script would be spared with or without the pin.
        warns_when_pinned = bool(self.cause.pins) and self.cause.run.expect == "warning"
        return self.interpreter.run(
            script or "",
            self.layers,
            fresh=self.cause.run.fresh or warns_when_pinned,
            overlay=self.overlay if pinned else self.passing_overlay,
            gpu="cuda" in self.cause.needs,
            seconds=self.seconds,
            # Trials of shorter scripts, which have a time of their own, need no probe.
            probe=self.cause.observed is not None and self.seconds is None,
        )

    def judge(self, role: Role) -> Finding:
        found = self.judge_repro()
        if found.outcome != "fails" or role == "pass" or (is_version_fix(self.cause) and not self.cause.pins):
            return found
        return self.judge_fix(found)

    def worded(self, errors: Iterator[Raised]) -> tuple[Raised, Message] | None:
        for error in errors:
            if wording := wording_of(self.failure, error.type, error.message):
                return error, wording
        return None

    def symptom(self, run: Execution) -> tuple[Raised, Message | None] | None:
        """What in this run is the failure described, if anything is."""
        expect, dies_of = self.cause.run.expect, self.cause.run.signal
        if dies_of:
            if run.code != -getattr(signal, dies_of, 0) or run.passed:
                return None
            return self.worded(output_lines(run)) or (Raised(None, f"killed by {dies_of}"), None)
        if expect == "warning":
            return self.worded(output_lines(replace(run, stdout=""))) if run.passed else None
        if expect == "exit":
            return None if run.passed else self.worded(output_lines(run))
        if expect == "assertion":
            return (run.errors[0], None) if self.failed_assertion(run) else None
        return self.worded(reversed(run.errors))

    def failed_assertion(self, run: Execution) -> ast.stmt | None:
        if not (run.errors and run.errors[0].by_script and run.errors[0].type == "AssertionError"):
            return None
        statement = statement_at(ast.parse(self.cause.repro or ""), run.errors[0].script_lines[-1])
        return statement if isinstance(statement, ast.Assert) else None

    def judge_repro(self) -> Finding:
        run = self.execute(self.cause.repro)
        if run.stopped:
            return Finding("stopped", f"the repro was stopped: {run.stopped}", execution=run)
        if symptom := self.symptom(run):
            error, wording = symptom
            objection = objection_to_changes(run)
            if wording and not objection:
                objection = objection_to_error(self.cause.repro or "", error, wording)
            if objection:
                return Finding("rejected", f"the repro is refused: {objection}", execution=run)
            return Finding("fails", "the repro fails as described", error, wording, run, run.seconds)
        if run.passed:
            missed = "gave no such warning" if self.cause.run.expect == "warning" else "did not fail"
            return Finding("passes", f"the repro {missed}", execution=run)
        error = run.errors[0] if run.errors else Raised(None, f"exit code {run.code}")
        if ABSENT.match(str(error)):
            return Finding("cannot_run", "the repro cannot run here", error, execution=run)
        if self.cause.run.expect != "exception":
            return Finding(
                "other_error", f"the repro does not end in its {self.cause.run.expect}", error, None, run
            )
        return Finding("other_error", "the repro raises a wording that its failure lacks", error, None, run)

    def judge_fix(self, found: Finding) -> Finding:
        assert found.execution
        repro, fixed = self.cause.repro or "", self.cause.fixed or ""
        run = self.execute(fixed, pinned=not is_version_fix(self.cause))
        subject = "without its pins, the script" if is_version_fix(self.cause) else "the fixed script"
        if self.cause.fixed_pins:
            subject = "with its `fixed_pins`, the script"
        if run.stopped:
            return Finding("stopped", f"{subject} was stopped: {run.stopped}", execution=run)
        if not run.passed:
            error = run.errors[0] if run.errors else Raised(None, f"exit code {run.code}")
            return Finding("fix_fails", f"{subject} fails", error, execution=run)
        if self.cause.run.expect == "warning" and (symptom := self.symptom(run)):
            return Finding("fix_fails", f"{subject} still gives the warning", symptom[0], execution=run)
        failing = found.execution.errors[0].script_lines if found.execution.errors else []
        objection = objection_to_changes(run) or objection_to_fix(repro, fixed, failing, run.finished)
        assertion = self.failed_assertion(found.execution)
        if assertion and not keeps(assertion, fixed):
            objection = "it does not keep the repro's assertion"
        if objection:
            return Finding("rejected", f"{subject} is refused: {objection}")
        return replace(found, outcome="reproduced", seconds=max(found.seconds, run.seconds))
