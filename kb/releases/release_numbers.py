"""Release numbers. A history holds only final releases, so their digits are enough to order them."""

import re
from collections.abc import Iterable
from functools import lru_cache


@lru_cache(maxsize=20_000)
def numbers(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in re.findall(r"\d{1,9}", version))


def minor(version: str) -> str:
    return ".".join(version.split(".")[:2])


def label(releases: list[str], position: int) -> str:
    """A release goes by its minor version, unless other patches of that were read too."""
    version = releases[position]
    return version if len(_patches(releases, version)) > 1 else minor(version)


def first_label(releases: list[str], position: int) -> str:
    """The name of a release that begins a run: its minor version, unless an earlier patch was read."""
    is_first = releases[_patches(releases, releases[position])[0]] == releases[position]
    return minor(releases[position]) if is_first else releases[position]


def last_label(releases: list[str], position: int) -> str:
    """The name of a release that ends a run: its minor version, unless a later patch was read."""
    is_last = releases[_patches(releases, releases[position])[-1]] == releases[position]
    return minor(releases[position]) if is_last else releases[position]


def position_of(releases: list[str], version: str) -> int | None:
    """The release that stands for a version: that very patch, or the nearest read of its minor version."""
    patches = _patches(releases, version)
    if not patches:
        return None
    if len(numbers(version)) < 3:
        return patches[-1]
    earlier = [each for each in patches if numbers(releases[each])[:3] <= numbers(version)[:3]]
    return earlier[-1] if earlier else patches[0]


def upper_bound(releases: list[str], position: int) -> str:
    """The bound that admits every patch a release stands for, and no later one that was not read."""
    major, number = numbers(releases[position])[:2]
    following = numbers(releases[position + 1])
    if following[:2] == (major, number):
        patch = (*numbers(releases[position]), 0)[2]
        return min(releases[position + 1], f"{major}.{number}.{patch + 1}", key=numbers)
    return f"{major}.{number + 1}" if following[0] == major else f"{major + 1}.0"


def last_patches(versions: Iterable[str]) -> list[str]:
    """One release for each minor version, oldest first."""
    return list({numbers(version)[:2]: version for version in sorted(versions, key=numbers)}.values())


def _patches(releases: list[str], version: str) -> list[int]:
    wanted = minor(version)
    return [position for position, release in enumerate(releases) if minor(release) == wanted]
