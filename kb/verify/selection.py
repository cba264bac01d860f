"""Which failures and which places the arguments of `kb verify` name."""

import os
import shutil
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from kb.corpus import load
from kb.corpus.model import Failure
from kb.errors import InputError
from kb.verify.remarks import Remark
from kb.verify.stacks import CURRENT, read_lock, stack_names


def usable_failures() -> dict[str, Failure]:
    """With no warning for a broken file: it is reported if it was asked for, and is otherwise no matter."""
    was_disabled, load.log.disabled = load.log.disabled, True
    try:
        return {failure.id: failure for failure in load.load_corpus()}
    finally:
        load.log.disabled = was_disabled


def chosen_failures(ids: Sequence[str], usable: dict[str, Failure]) -> tuple[list[Failure], list[Remark]]:
    """The failures named, or all of them, and a remark on each whose file cannot be used."""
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
    return failures, remarks


def chosen_places(stack: str | None, python: str | None) -> Sequence[str | Path]:
    """Stacks by name, newest first, or an interpreter's path."""
    if python is not None:
        found = shutil.which(os.fspath(Path(python).expanduser()) if python.startswith("~") else python)
        if found is None:
            raise InputError(f"--python names {python}, which is not a program")
        return [Path(found).absolute()]  # not resolved: a virtual environment's Python is a link out of it
    if stack == "all":
        return stack_names()[::-1]
    read_lock(stack or CURRENT)
    return [stack or CURRENT]
