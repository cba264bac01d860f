"""What git knows of the checkout in the current folder."""

import os
import subprocess
from pathlib import Path

from kb.errors import InputError


def _git(*arguments: str) -> str | None:
    """Its output, or None where it fails or is not installed."""
    try:
        done = subprocess.run(["git", *arguments], capture_output=True, check=False)
    except OSError:
        return None
    return None if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")


def commit_of(name: str) -> str | None:
    """The full hash of that commit, or None."""
    return _git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")


def changed_files(since: str) -> set[Path]:
    """The files that differ from that commit, whether committed, edited or new."""
    top, commit = _git("rev-parse", "--show-toplevel"), commit_of(since)
    if top is None or commit is None:
        raise InputError(f"--since names {since}, which git does not know as a commit in this folder")
    edited = _git("-C", top, "diff", "--name-only", "--no-renames", "-z", commit, "--")
    new = _git("-C", top, "ls-files", "--others", "--exclude-standard", "-z")
    if edited is None or new is None:
        raise InputError(f"git could not compare {top} with {since}")
    return {(Path(top) / name).resolve() for name in (edited + new).split("\0") if name}
