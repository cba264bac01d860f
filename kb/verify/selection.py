"""Which failures and which environments the arguments of `kb verify` name."""

import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

from kb.errors import InputError
from kb.failure_loader import load
from kb.failure_loader.extending import draft_causes
from kb.model.failure import Failure
from kb.receipts.stacks import CURRENT, read_lock, stack_names
from kb.verify.output import Remark


def usable_failures() -> dict[str, Failure]:
    """With no warning for a broken file: it is reported if it was asked for, and is otherwise no matter."""
    was_disabled, load.log.disabled = load.log.disabled, True
    try:
        return {failure.id: failure for failure in load.load_corpus()}
    finally:
        load.log.disabled = was_disabled


def chosen_failures(ids: Sequence[str], usable: dict[str, Failure]) -> tuple[list[Failure], list[Remark]]:
    """The failures named, or all of them, and a remark on each unusable file and draft cause."""
    files = load.failure_files()
    failures, remarks = [], []
    for id in dict.fromkeys(ids or files):
        if id not in files:
            near = get_close_matches(id, files, n=1)
            raise InputError(f"there is no failure {id!r}" + (f": did you mean {near[0]}?" if near else ""))
        try:
            failures.append(usable.get(id) or load.read_failure(files[id]))
        except InputError as error:
            remarks.append(Remark("FAIL", id, "", str(error)))
    for failure in failures:
        for cause_id in draft_causes(failure):
            remarks.append(Remark("FAIL", f"{failure.id}/{cause_id}", "", "it is still marked `draft: true`"))
    return failures, remarks


def interpreter_at(python: str) -> Path:
    """The path that the program itself gives: a shim (pyenv's) would choose otherwise inside the sandbox."""
    found = shutil.which(Path(python).expanduser() if python.startswith("~") else python)
    if found is None:
        raise InputError(f"--python names {python}, which is not a program")
    question = "import sys; sys.version_info >= (3, 7) and sys.stdout.write(sys.executable)"
    with suppress(OSError, ValueError, subprocess.TimeoutExpired):
        answer = subprocess.run([found, "-c", question], capture_output=True, input="", text=True, timeout=60)
        if Path(answer.stdout).is_file():
            return Path(answer.stdout).absolute()
    raise InputError(f"--python names {python}, which is not Python 3.7 or later")


def chosen_places(stack: str | None, python: str | None) -> Sequence[str | Path]:
    """Stacks by name, newest first, or an interpreter's path."""
    if python is not None:
        return [interpreter_at(python)]
    if stack == "all":
        return stack_names()[::-1]
    read_lock(stack or CURRENT)
    return [stack or CURRENT]
