"""What the index says of each final release of a distribution: its date, its wheels and its requirements.

    knownfail-published <format>\\n   then compressed JSON, with "texts", "lists" and "releases"

Releases share most of their wheels and requirements, so a release names a list, and a list names its texts.
"""

import json
import lzma
from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from kb import settings
from kb.errors import KbError
from kb.packages import canonical
from kb.releases.release_numbers import numbers

FORMAT = 1
SHIPPED = settings.DATA / "published"
SUFFIX = ".published"
ADDED = "api-history"  # the folder in the home that has the user's own records and histories
_MAGIC = b"knownfail-published"


class Published(NamedTuple):
    version: str
    date: str  # of its first file, as 2024-06-16; empty where the index does not say
    requires_python: str  # a specifier, or empty
    # Each "PYTHON SYSTEM". PYTHON is "3.11", "3.8+" (the stable ABI) or "3" (any). SYSTEM is "any", or
    # linux, macos or windows with a hyphen and x86_64 or arm64.
    wheels: tuple[str, ...]
    has_source: bool
    yanked: bool
    # With their markers, extras for users included. One that only some systems' wheels have is marked with
    # `sys_platform`. None where they are not known.
    requirements: tuple[str, ...] | None

    def has_wheel(self, python: str | None = None, system: str | None = None) -> bool:
        """Whether a wheel fits that Python ("3.12") and system ("linux", "macos-arm64"). None fits any."""
        return _has_wheel(self.wheels, python, system)


@lru_cache(maxsize=20_000)  # most releases have the wheels of the one before
def _has_wheel(wheels: tuple[str, ...], python: str | None, system: str | None) -> bool:
    for wheel in wheels:
        its_python, its_system = wheel.split()
        fits_system = system is None or its_system == "any" or its_system.startswith(system)
        if fits_system and (python is None or _fits(its_python, numbers(python)[:2])):
            return True
    return False


def _fits(built_for: str, python: tuple[int, ...]) -> bool:
    if built_for.endswith("+"):
        return python >= numbers(built_for)
    return built_for == "3" or python == numbers(built_for)


_lent: ContextVar[Mapping[str, tuple[Published, ...]]] = ContextVar("lent")


def lend(distribution: str, releases: Sequence[Published]) -> None:
    """Let a record stand for the stored one in this context. The engine gives each question its own."""
    _lent.set({**_lent.get({}), canonical(distribution): tuple(releases)})


def published(distribution: str) -> tuple[Published, ...]:
    """Every final release, oldest first: the user's own record, unless the shipped one reaches further."""
    name = canonical(distribution)
    if not name.replace("-", "").isalnum():
        return ()
    if lent := _lent.get({}).get(name):
        return lent
    records = map(read, _files(name, settings.home(), SHIPPED))
    return max(filter(None, records), key=lambda record: numbers(record[-1].version), default=())


def date_of(distribution: str, version: str) -> str:
    """When a release was published, as 2024-06-16. Empty where that is not recorded."""
    return next((each.date for each in published(distribution) if each.version == version), "")


@lru_cache(maxsize=1024)
def _files(name: str, home: Path, shipped: Path) -> tuple[Path, Path]:
    """Where a record may lie. One command asks hundreds of times, and joining paths is slow."""
    return home / ADDED / (name + SUFFIX), shipped / (name + SUFFIX)


def read(path: Path) -> tuple[Published, ...]:
    """The releases in one file. Empty where there is no such file."""
    try:
        written = path.stat().st_mtime_ns
    except OSError:
        return ()
    return _decode(path, written)


@lru_cache(maxsize=1024)
def _decode(path: Path, written: int) -> tuple[Published, ...]:
    try:
        first, body = path.read_bytes().split(b"\n", 1)
        if int(first.removeprefix(_MAGIC)) > FORMAT:
            raise KbError(f"{path} was written by a newer knownfail: upgrade, or delete the file")
        fields = json.loads(lzma.decompress(body))
        lists = [tuple(map(fields["texts"].__getitem__, each)) for each in fields["lists"]]
        return tuple(
            Published(
                version, date, python, lists[wheels], source, yanked, None if needs < 0 else lists[needs]
            )
            for version, date, python, wheels, source, yanked, needs in fields["releases"]
        )
    except (OSError, ValueError, LookupError, TypeError, lzma.LZMAError) as error:
        raise KbError(f"{path} cannot be read ({error}): delete it and add the library again") from error


def encode(releases: Sequence[Published]) -> bytes:
    texts: dict[str, int] = {}
    lists: dict[tuple[int, ...], int] = {}

    def number(items: tuple[str, ...] | None) -> int:
        if items is None:
            return -1
        return lists.setdefault(tuple(texts.setdefault(item, len(texts)) for item in items), len(lists))

    rows = [[*each[:3], number(each.wheels), *each[4:6], number(each.requirements)] for each in releases]
    body = json.dumps({"texts": list(texts), "lists": list(lists), "releases": rows}, separators=(",", ":"))
    packed = lzma.compress(body.encode(), filters=[{"id": lzma.FILTER_LZMA2, "dict_size": 1 << 18, "pb": 0}])
    return b"%s %d\n%s" % (_MAGIC, FORMAT, packed)
