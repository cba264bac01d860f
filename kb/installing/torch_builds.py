"""PyTorch's published builds, from `data/torch_builds.toml`, whose head explains the fields."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from packaging.specifiers import SpecifierSet

from kb.releases.release_numbers import minor, numbers
from kb.tables import read_table

COMPANIONS = ("torchvision", "torchaudio", "torchcodec")
TRIO = ("torch", "torchvision", "torchaudio")  # usually installed together, from one index
_INDEXES = "https://download.pytorch.org/whl/"


class Series(NamedTuple):
    torch: str  # "2.6"
    torchvision: str  # "==0.21.*"
    torchaudio: str
    pythons: Sequence[str]  # the oldest and the newest
    indexes: Sequence[str]
    pypi: str
    torchcodec: str | None = None

    def has_python(self, python: str) -> bool:
        """Whether it is built for a Python such as "3.12"."""
        return numbers(self.pythons[0]) <= numbers(python)[:2] <= numbers(self.pythons[1])


@cache
def series() -> Mapping[str, Series]:
    """Every series by its number, the oldest first."""
    rows = read_table("torch_builds.toml")
    return {torch: Series(torch, **fields) for torch, fields in rows.items()}


def series_of(torch: str) -> Series | None:
    """The series of a release of torch, or None if the table lacks it."""
    return series().get(minor(torch))


@cache
def torch_for(companion: str, version: str) -> str:
    """The specifier of the torches that a release of one of `COMPANIONS` was built for."""
    rows = list(series().values())
    fitting = [row for row in rows if version in SpecifierSet(getattr(row, companion) or "<0")]
    if not fitting:
        return f"<{rows[0].torch}"
    if fitting[-1] is rows[-1]:
        return f">={fitting[0].torch}"
    return f">={fitting[0].torch},<{rows[rows.index(fitting[-1]) + 1].torch}"


def index_for(torch: str, build: str, system: str | None = None) -> str | None:
    """The index of that release which is nearest to a build, or None if it has none of the kind.

    The next higher goes before a lower one, which may lack the reader's GPU. A build of "cu" means any CUDA.
    """
    row = series_of(torch)
    if row is None or system == "macos" or (system == "windows" and build.startswith("rocm")):
        return None
    if build == "cpu":
        return build
    if build == "cu":
        return row.pypi
    alike = [index for index in row.indexes if index[:2] == build[:2]]
    higher = [index for index in alike if toolkit(index) >= toolkit(build)]
    return next(iter(higher or alike[::-1]), None)


def suits_same_machine(index: str, build: str) -> bool:
    """Whether the driver and GPU that run a build should run that index's too."""
    return toolkit(index) >= toolkit(build) and toolkit(index)[:1] == toolkit(build)[:1]


def toolkit(build: str) -> tuple[int, ...]:
    """The CUDA or ROCm version in a build's name: (12, 1) for "cu121". Empty for "cpu"."""
    if build.startswith("cu") and build[2:].isdigit():
        return divmod(int(build[2:]), 10)
    return numbers(build)


def index_url(index: str) -> str:
    """The address to give pip for an index such as "cu124"."""
    return _INDEXES + index


def index_named(url: str) -> str | None:
    """The name of the index at that address, or None if it is none of the table's kinds."""
    found = re.fullmatch(re.escape(_INDEXES) + r"(cpu|cu\d+|rocm[\d.]+)/?", url)
    return found[1] if found else None
