"""An environment that causes are run in: one of the stacks, or somebody's own Python."""

import ast
import sys
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path

from kb import packages
from kb.errors import KbError
from kb.model.failure import Cause, Failure
from kb.receipts.roles import Role, role_in, with_pins
from kb.receipts.stacks import OWN, read_lock, split_pin
from kb.receipts.storage import Receipt, receipt_hash
from kb.verify import sandbox
from kb.verify.building import ensure_overlay, ensure_stack, stacks_folder
from kb.verify.execution import Limits
from kb.verify.interpreter import Interpreter
from kb.verify.judging import Finding, Trial
from kb.verify.recall import recorded_frames, recorded_message
from kb.verify.syntax import imported_names
from kb.verify.warming import layers_for

PLATFORM = {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)


def versions_that_matter(cause: Cause, versions: Mapping[str, str]) -> dict[str, str]:
    modules = {name.partition(".")[0] for name in imported_names(ast.parse(cause.repro or "")).values()}
    names = set(map(packages.key_of, modules))
    if not all(packages.has(module, "without_torch") for module in modules - sys.stdlib_module_names):
        names.add("torch")
    names |= {"python", *cause.applies, *cause.runs_on, *cause.fixed_in, *with_pins(cause, {})}
    return {name: version for name, version in sorted(with_pins(cause, versions).items()) if name in names}


def device_of(cause: Cause) -> str:
    return "cuda" if "cuda" in cause.needs else "cpu"  # any other script has the GPU hidden from it


class Environment:
    """Nothing is built or started until a script has to run."""

    def __init__(self, where: str | Path, limits: Limits, say: Callable[[str], None]):
        self.where, self.limits, self.say = where, limits, say
        self.name = OWN if isinstance(where, Path) else where

    @cached_property
    def interpreter(self) -> Interpreter:
        if isinstance(self.where, Path):
            return Interpreter(self.where, self.limits, own=True)
        interpreter = Interpreter(ensure_stack(self.where, self.say), self.limits)
        # Receipts quote the lock, so a stack that somebody has installed into must not make any.
        installed = interpreter.versions()
        for name, version in map(split_pin, read_lock(self.where).pip):
            if installed.get(name) != version:
                interpreter.close()
                folder = stacks_folder() / self.where
                raise KbError(f"the {self.where} stack no longer has {name} {version}: remove {folder}")
        return interpreter

    @cached_property
    def versions(self) -> dict[str, str]:
        return self.interpreter.versions() if self.name == OWN else read_lock(self.name).versions

    @cached_property
    def has_cuda(self) -> bool:
        probe = "import torch\ntorch.ones(1, device='cuda').item()"
        return self.name == OWN and self.interpreter.run(probe, gpu=True).passed  # the stacks are CPU builds

    def close(self) -> None:
        if "interpreter" in vars(self):
            self.interpreter.close()

    def lacks(self, cause: Cause) -> list[str]:
        return [need for need in cause.needs if not (self.has_cuda if need == "cuda" else need == PLATFORM)]

    def role(self, cause: Cause) -> Role | None:
        return role_in(cause, with_pins(cause, self.versions))

    def key(self, cause: Cause) -> tuple[str, str, str, str]:
        """The key of the cause's receipt from here."""
        return cause.id, self.name, PLATFORM, device_of(cause)

    def trial(self, failure: Failure, cause: Cause) -> Trial:
        layers = layers_for(cause.repro or "", cause.fixed or "")
        overlay, passing = self.overlay(cause.pins), self.overlay(cause.passing_pins)
        return Trial(failure, cause, self.interpreter, layers, overlay, passing_overlay=passing)

    def overlay(self, pins: tuple[str, ...]) -> Path | None:
        return ensure_overlay(self.interpreter.python, self.versions["python"], pins) if pins else None

    def receipt(self, failure: Failure, cause: Cause, found: Finding) -> Receipt:
        versions = versions_that_matter(cause, self.versions)
        error = found.error
        errors = found.execution.errors if found.execution and found.wording else ()
        return Receipt(
            cause=cause.id,
            stack=self.name,
            hash=receipt_hash(cause, self.name, versions),
            outcome=found.outcome,
            versions=versions,
            device=device_of(cause),
            platform=PLATFORM,
            sandbox="bubblewrap" if sandbox.bubblewrap() else "none",
            type=error.type if error else None,
            message=recorded_message(failure, error) if error else None,
            frames=recorded_frames(failure, errors),
        )
