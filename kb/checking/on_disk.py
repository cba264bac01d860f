"""One package's files, read as far as a question needs and never imported."""

import hashlib
import json
import mmap
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

from kb.checking.targets import find_in
from kb.code_stamps import code_stamp
from kb.files import write_atomically
from kb.releases import entries as e
from kb.releases.building.namespaces import Namespaces
from kb.releases.building.summary import Summary, summarise
from kb.releases.building.wheels import Sources
from kb.releases.lookup import Found, Release, Target
from kb.releases.storage import History, Life

T = TypeVar("T")

_MODULE_FILE = re.compile(r"(\w+)\.(py|pyi|pyc|(?:[\w-]+\.)?(?:so|pyd))")
_LARGEST_SOURCE = 8_000_000  # bytes


class Package:
    """A top-level package or module. What is read of it is kept until any of its files changes."""

    def __init__(self, package: str, paths: list[Path], cache: Path | None = None) -> None:
        self.package = package
        self.paths = paths  # its folder or file; a namespace package may have several
        self.files: dict[str, str] = {}  # by module. A folder with no `__init__.py` has an empty path
        self.stubs: dict[str, str] = {}
        self.folders: set[str] = set()
        self._stamp = hashlib.sha256(_reader_stamp() if cache else b"")
        for path in paths:
            self._list(str(path), "", path.is_dir())
        name = hashlib.sha256(os.fsencode(os.pathsep.join(map(str, paths)))).hexdigest()[:32]
        self._cache = cache and cache / f"{name}.json"
        self._has_news = False
        self._lives: dict[str, dict[str, Life]] = {}

    def find(self, target: Target) -> Found:
        """Whether these files have the target. They are looked up as a history of one release is."""
        return find_in(Release(cast(History, self), 0), target)

    def holds(self, module: str) -> bool:
        """As `History.holds`."""
        return module.partition(".")[0] == self.package

    def module(self, module: str) -> Life | None:
        """As `History.module`."""
        if module in self.files:
            return [0, self._table(module)[e.MODULE]]
        return [0, e.UNSURE] if module in self.stubs else None

    def names(self, module: str) -> dict[str, Life]:
        """As `History.names`."""
        if module not in self._lives:
            table = self._table(module) if module in self.files else {}
            self._lives[module] = {name: [0, entry] for name, entry in table.items() if name}
        return self._lives[module]

    def modules(self) -> Iterator[str]:
        """As `History.modules`."""
        return iter(self.files)

    def module_of(self, dotted: str) -> str:
        """The longest start of a dotted name that is one of its modules."""
        while dotted and dotted not in self.files:
            dotted = dotted.rpartition(".")[0]
        return dotted

    def source(self, module: str) -> str:
        """A module's text. Empty for one that is compiled, missing or unreadable."""
        file = self.files.get(module, "")
        return _text(file) if file.endswith(".py") else ""

    def contains(self, module: str, text: bytes) -> bool:
        """Whether a compiled module has this text in it."""
        try:
            with Path(self.files[module]).open("rb") as file, _mapped(file.fileno()) as content:
                return content.find(text) >= 0
        except (OSError, ValueError):
            return False

    def remembered(self, key: str, read: Callable[[], T]) -> T:
        """What `read` gave for these very files, in this run or an earlier one. It must be plain JSON."""
        if key not in self._memory:
            self._memory[key] = read()
            self._has_news = True
        return cast(T, self._memory[key])

    def save(self) -> None:
        """Keep what was read. A cache that cannot be written only costs time."""
        if self._cache and self._has_news:
            with suppress(OSError):
                write_atomically(self._cache, json.dumps({self._stamp.hexdigest(): self._memory}).encode())

    @cached_property
    def _memory(self) -> dict[str, Any]:
        with suppress(OSError, ValueError, LookupError, TypeError):
            if self._cache:
                return dict(json.loads(self._cache.read_bytes())[self._stamp.hexdigest()])
        return {}

    def _table(self, module: str) -> e.Table:
        return self.remembered(f"names {module}", lambda: self._namespaces.table_of(module))

    @cached_property
    def _namespaces(self) -> Namespaces:
        code = _Summaries(self.files)
        for module in self.files:  # these bear on every other module
            if re.search(r"wraps\(|ModuleType\)", self.source(module)):
                code.get(module)
        return Namespaces(Sources(code, cast(dict[str, Summary], _Summaries(self.stubs)), self.folders))

    def _list(self, path: str, above: str, is_folder: bool) -> None:
        """Note the modules at a path, and stamp each file by its size and times."""
        name = path.rpartition(os.sep)[2]
        with suppress(OSError):
            if is_folder and name.isidentifier() and name != "__pycache__" and above.count(".") < 20:
                self.folders.add(above + name)
                self.files.setdefault(above + name, "")
                for entry in sorted(os.scandir(path), key=lambda entry: entry.name):
                    self._list(entry.path, f"{above}{name}.", entry.is_dir())
            elif not is_folder and (file := _MODULE_FILE.fullmatch(name)):
                status = os.stat(path)  # noqa: PTH116 - a Path for each of 10,000 files is slow
                self._stamp.update(
                    os.fsencode(f"{path} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}")
                )
                module = (above + file[1]).removesuffix(".__init__")
                if file[2] == "pyi":
                    self.stubs[module] = path
                elif file[1] == "__init__" or not self.files.get(module):
                    self.files[module] = path


class _Summaries(dict[str, Summary | None]):
    """Has every module from the start, and reads each when it is first asked for by name."""

    def __init__(self, files: dict[str, str]) -> None:
        super().__init__(dict.fromkeys(files))
        self._unread = dict(files)

    def __getitem__(self, module: str) -> Summary | None:
        file = self._unread.pop(module, None)
        if file == "":
            self[module] = Summary()
        elif file and file.endswith((".py", ".pyi")):
            self[module] = summarise(_text(file))
        return super().__getitem__(module)

    def get(self, module: str, default: Any = None) -> Any:
        return self[module] if module in self else default  # noqa: SIM401


def paths_of(name: str, folders: tuple[Path, ...]) -> list[Path]:
    """What `import name` would load from these folders: one package or module, or a namespace's parts."""
    parts = []
    for folder in folders:
        try:
            entries = [each for each in os.listdir(folder) if each.partition(".")[0] == name]  # noqa: PTH208
        except OSError:
            continue
        if name in entries and any((folder / name).glob("__init__.*")):
            return [folder / name]
        if files := [each for each in entries if _MODULE_FILE.fullmatch(each) and not each.endswith(".pyi")]:
            return [folder / min(files)]
        if name in entries and (folder / name).is_dir():
            parts.append(folder / name)
    return parts


def _reader_stamp() -> bytes:
    """Changes with the code that reads packages, and with the Python that parses them."""
    return f"{code_stamp('kb.checking.loading')} {sys.version}".encode()


def _mapped(descriptor: int) -> mmap.mmap:
    return mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ)


def _text(file: str) -> str:
    """The source in a file. One that cannot be read gives text that does not parse, so nothing is claimed."""
    with suppress(OSError):
        if Path(file).is_file() and Path(file).stat().st_size <= _LARGEST_SOURCE:
            return Path(file).read_text(encoding="utf-8-sig", errors="replace")
    return "?"
