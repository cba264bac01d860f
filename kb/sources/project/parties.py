"""The installed distributions that an error passes through, and what their own files say of them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cache, cached_property
from pathlib import Path

from kb.installing.installed import installed_in
from kb.installing.releases import release_of, version_of
from kb.model.report import Error, Frame
from kb.packages import canonical
from kb.releases.release_numbers import numbers
from kb.tables import read_table

LONGEST_FILE = 2_000_000  # characters
_BUILDER = re.compile(r"^Generator: ([\w-]+) \(?(\d+\.\d+)", re.MULTILINE)


@dataclass(frozen=True)
class Party:
    name: str
    version: str
    requirements: tuple[str, ...]
    is_from_index: bool
    metadata: Path

    def __str__(self) -> str:
        return f"{self.name} {self.version}"

    @cached_property
    def record(self) -> str:
        """A line for each of its files, which starts with the path."""
        return "\n" + _text(self.metadata / "RECORD")

    @cached_property
    def day(self) -> date | None:
        """When it came out: by the record of releases, or roughly, by the tool that built its wheel."""
        release = release_of(self.name, version_of(self.version))
        if release and release.date:
            return date.fromisoformat(release.date)
        built = _BUILDER.search(_text(self.metadata / "WHEEL"))
        if built is None:
            return None
        months = _builders().get(built[1], {})
        past = [month for version, month in months.items() if numbers(version) <= numbers(built[2])]
        return date.fromisoformat(f"{max(past)}-01") if past else None

    def defines(self, name: str) -> bool:
        """Whether it has a class of this name."""
        paths = re.findall(r"^(\w[^,\n]*\.py),", self.record, re.MULTILINE)
        start = re.compile(rf"^class {re.escape(name)}\b", re.MULTILINE)
        return any(start.search(_text(self.metadata.parent / path)) for path in paths)


class Parties:
    """For one error. A file's owner is read from the lists of files, as several may share a folder."""

    def __init__(self, error: Error, folders: tuple[str, ...]) -> None:
        self.message, self.kind = error.message[:1000], error.type or ""
        self.installed: dict[str, Party] = {}
        known = installed_in(folders)
        for metadata in (path for folder in folders for path in sorted(Path(folder).glob("*.dist-info"))):
            name = canonical(metadata.name.partition("-")[0])
            if name in known and (version := version_of(known[name].version)):
                party = Party(
                    name, str(version), known[name].requirements, known[name].is_from_index, metadata
                )
                self.installed.setdefault(name, party)
        own = [at for at, frame in enumerate(error.frames) if frame.library is None]
        self._own = [error.frames[at] for at in own]
        inner = error.frames[max(own, default=-1) + 1 :]
        # The frames in packages after the reader's last line, the innermost first.
        self.frames = list(self._owned(inner))[::-1]

    @cached_property
    def own_code(self) -> str:
        """The reader's files in the traceback, or their lines where a file cannot be read."""
        files = {frame.path for frame in self._own if frame.path.endswith(".py")}
        return "\n".join([*(frame.code for frame in self._own), *(_text(Path(path)) for path in files)])

    def of_file(self, path: str) -> Party | None:
        """The distribution that installed a file."""
        return self._listing(path.replace("\\", "/").rpartition("-packages/")[2] + ",")

    def of_module(self, module: str) -> Party | None:
        """The distribution that has a module or, if it is gone, the nearest package above it."""
        parts = module.split(".")
        for end in range(len(parts), 0, -1):
            path = "/".join(parts[:end])
            if party := self._listing(f"{path}/__init__.py,") or self._listing(f"{path}.py,"):
                return party
        return None

    def source_of(self, name: str, frame: Frame) -> Party | None:
        """The distribution from which a frame's file imports a name."""
        pattern = rf"^from (\w[\w.]*) import (?:\([^)]*|.*)\b{re.escape(name)}\b"
        found = re.search(pattern, _text(Path(frame.path)), re.MULTILINE)
        return self.of_module(found[1]) if found else None

    def _listing(self, start: str) -> Party | None:
        return next((party for party in self.installed.values() if f"\n{start}" in party.record), None)

    def _owned(self, frames: tuple[Frame, ...]) -> Iterator[tuple[Frame, Party]]:
        owners = {path: self.of_file(path) for path in {frame.path for frame in frames}}
        for frame in frames:
            if party := owners[frame.path]:
                yield frame, party


def _text(path: Path) -> str:
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open(encoding="utf-8", errors="replace") as file:
                return file.read(LONGEST_FILE)
    return ""


@cache
def _builders() -> dict[str, dict[str, str]]:
    return read_table("wheel_builders.toml")
