"""Release numbers. A history holds only final releases, so their digits are enough to order them."""

import re
from collections.abc import Iterable


def numbers(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in re.findall(r"\d{1,9}", version))


def minor(version: str) -> str:
    return ".".join(version.split(".")[:2])


def next_minor(releases: list[str], position: int) -> str:
    """The bound that admits every patch of a release, and no minor version that was not read."""
    major, number = numbers(releases[position])[:2]
    return f"{major}.{number + 1}" if numbers(releases[position + 1])[0] == major else f"{major + 1}.0"


def last_patches(versions: Iterable[str]) -> list[str]:
    """One release for each minor version, oldest first."""
    return list({numbers(version)[:2]: version for version in sorted(versions, key=numbers)}.values())
