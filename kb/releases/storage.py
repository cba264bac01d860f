"""The libraries' histories on disk, one file of rows each.

Rows are "has MODULE" (its life), "names MODULE" (the life of each name in it), "uses PACKAGE" (the life of
each name that it uses of another) and "where NAME" (the modules that ever defined it). A life is
[release, entry, release, entry...]: each change, with null for removal. Format 1 has no uses.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from kb import settings
from kb.packages import has
from kb.releases import entries as e
from kb.releases import rows
from kb.releases.published import ADDED
from kb.releases.release_numbers import numbers

SHIPPED = settings.DATA / "releases"
SUFFIX = ".history"
DEFINERS = "definers.index"  # beside the shipped histories: which of them ever defined each name

Life = list[Any]


def entry_at(life: Life | None, release: int) -> str | None:
    """A name's entry in one release, or None where it was absent."""
    for position in range(len(life) - 2, -1, -2) if life else ():
        if life and life[position] <= release:
            entry: str | None = life[position + 1]
            return entry
    return None


class History(rows.Rows):
    """One library's file. Releases are referred to by their position in `releases`."""

    def __init__(self, path: Path, content: bytes | None = None) -> None:
        super().__init__(path, content)
        try:
            self.package: str = self.header["package"]  # dotted for a part of a namespace: google.protobuf
            self.distribution: str = self.header["distribution"]
            self.releases: list[str] = self.header["releases"]
        except KeyError as error:
            raise self.damaged(error) from error
        self.without_uses = frozenset(self.header.get("without_uses", self.releases))
        self.is_sample = bool(self.header.get("is_sample"))  # some releases only, read for one question

    def holds(self, module: str) -> bool:
        """Whether a module of this name would be a part of the library."""
        return module == self.package or module.startswith(f"{self.package}.")

    def module(self, module: str) -> Life | None:
        """A module's life, or None if no release had it."""
        return self.row(f"has {module}")  # type: ignore[no-any-return]

    def names(self, module: str) -> dict[str, Life]:
        """The life of every name that the module ever had."""
        return (self.row(f"names {module}") or {}) if self.module(module) else {}

    def uses(self, top_level_name: str) -> dict[str, Life]:
        """The life of every use of another package. `kb.releases.usage` reads these."""
        return self.row(f"uses {top_level_name}") or {}

    def definers(self, name: str) -> list[str]:
        """The modules that ever defined a name."""
        return [self.package + module for module in self.row(f"where {name}") or ()]

    def modules(self) -> Iterator[str]:
        """Every module that any release had."""
        return self.keys_of("has")

    def used_packages(self) -> Iterator[str]:
        """The top-level name of every package that any release used."""
        return self.keys_of("uses")


def encode(header: dict[str, Any], lives: dict[str, dict[str, Life]]) -> bytes:
    """The file for `lives`, which is by table and then by name. The header is as `History` reads it."""
    tables: dict[str, dict[str, Any]] = {"has": {}, "names": {}, "uses": {}, "where": {}}
    for module, names in sorted(lives.items()):
        in_order = {name: names[name] for name in sorted(names) if name}
        if module.startswith(e.USES):
            tables["uses"][module.removeprefix(e.USES)] = in_order
            continue
        tables["has"][module] = names[e.MODULE]
        tables["names"][module] = in_order
        for name, life in in_order.items():
            defined = any(entry and entry[0] not in (e.ALIAS, e.MAYBE) for entry in life[1::2])
            if defined and "." not in name and name != "logger" and not name.startswith("__"):
                tables["where"].setdefault(name, []).append(module.removeprefix(header["package"]))
    return rows.encode(header, tables)


def encode_definers(histories: Iterable[History]) -> bytes:
    """The file that says which of these histories have each name."""
    packages: list[str] = []
    where: dict[str, list[int]] = {}
    for history in histories:
        for name in history.keys_of("where"):
            where.setdefault(name, []).append(len(packages))
        packages.append(history.package)
    return rows.encode({"packages": packages}, {"where": where})


def added_folder() -> Path:
    return settings.home() / ADDED


_opened: dict[Path, tuple[int, History]] = {}


def history_of(module: str) -> History | None:
    """The history that a module belongs to: the user's own, unless the shipped one reaches further."""
    parts = module.split(".")[:2]
    if not all(part.isidentifier() and part.isascii() for part in parts):
        return None
    for package in dict.fromkeys((parts[0], ".".join(parts))):
        found = [_open(folder / (package + SUFFIX)) for folder in (added_folder(), SHIPPED)]
        # Some file systems ignore case.
        if own := [history for history in found if history and history.package == package]:
            return max(own, key=lambda history: (numbers(history.releases[-1]), not history.without_uses))
    return None


def _open(path: Path) -> History | None:
    try:
        written = path.stat().st_mtime_ns
    except OSError:
        return None
    if path not in _opened or _opened[path][0] != written:
        _opened[path] = (written, History(path))
    return _opened[path][1]


def all_histories() -> list[History]:
    """The history in use for each library, shipped or added. It opens them all, so no answer calls it."""
    return _histories_named(_packages_in(added_folder()) | _packages_in(SHIPPED))


def histories_defining(name: str) -> list[History]:
    """The histories in which some module ever defined this name, the core libraries first."""
    index = _definers()
    shipped = {index.header["packages"][number] for number in index.row(f"where {name}") or ()}
    found = [each for each in _histories_named(shipped | _packages_in(added_folder())) if each.definers(name)]
    return sorted(found, key=lambda history: not has(history.package, "core"))


@cache
def _definers() -> rows.Rows:
    return rows.Rows(SHIPPED / DEFINERS)


def _packages_in(folder: Path) -> set[str]:
    return {path.stem for path in folder.glob(f"*{SUFFIX}")}


def _histories_named(packages: set[str]) -> list[History]:
    return [history for package in sorted(packages) if (history := history_of(package))]
