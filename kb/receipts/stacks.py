"""The locked environments, as their locks describe them. Nothing here needs one to be built."""

import hashlib
import re
from functools import cache
from typing import NamedTuple

from kb import packages
from kb.errors import InputError
from kb.settings import DATA

LOCKS = DATA / "stacks"
CURRENT = "current"
OWN = "own"  # in a receipt: somebody's own environment, given with --python


class Lock(NamedTuple):
    conda: tuple[str, ...]  # name=version: what is solved for on a platform that has no list of builds
    builds: tuple[str, ...]  # name=version=build: the whole of that solution on linux-64
    pip: tuple[str, ...]  # name==version: installed with no further dependencies

    @property
    def versions(self) -> dict[str, str]:
        renamed = {package.conda: package.key for package in packages.registry().values() if package.conda}
        conda = {renamed.get(name, name): version for name, version in map(split_pin, self.builds)}
        return conda | dict(map(split_pin, self.pip))


def split_pin(pin: str) -> tuple[str, str]:
    name, version = re.split("=+", pin)[:2]
    return re.sub(r"[_.]", "-", name.strip().lower()), version.strip()


def stack_names() -> list[str]:
    """Oldest first."""
    return sorted(path.stem for path in LOCKS.glob("*.toml"))


@cache
def lock_digest(name: str) -> str | None:
    """Changes with the lock's packages, but not with its comments or line endings."""
    if name not in stack_names():
        return None
    lines = (LOCKS / f"{name}.toml").read_bytes().splitlines()
    return hashlib.sha256(
        b"\n".join(line for line in lines if line and not line.startswith(b"#"))
    ).hexdigest()


@cache
def read_lock(name: str) -> Lock:
    import tomllib

    if name not in stack_names():
        raise InputError(f"there is no stack {name!r}: choose from {', '.join(stack_names())} or all")
    lock = tomllib.loads((LOCKS / f"{name}.toml").read_text(encoding="utf-8"))
    return Lock(tuple(lock["conda"]), tuple(lock["linux-64"]), tuple(lock["pip"]))
