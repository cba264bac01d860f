"""The contents of `data/checks.toml`, whose comments explain them."""

from fnmatch import fnmatchcase
from functools import cache
from typing import Any

from packaging.specifiers import SpecifierSet

from kb.releases.lookup import Target
from kb.tables import read_table


@cache
def known() -> dict[str, Any]:
    return read_table("checks.toml")


def is_gone(target: Target, version: str) -> bool:
    """Whether that release is known to lack the name, whatever its source shows."""
    releases = known()["names"].get(target.dotted, {}).get("gone")
    return bool(releases) and SpecifierSet(releases).contains(version, prereleases=True)


def is_injected(target: Target) -> bool:
    """Whether the name is known to be set at run time."""
    return any(fnmatchcase(target.dotted, pattern) for pattern in known()["injected"])


def successor(target: Target) -> str | None:
    """What to write for a name that is gone, if that is listed."""
    return None if target.keyword else known()["names"].get(target.dotted, {}).get("write")
