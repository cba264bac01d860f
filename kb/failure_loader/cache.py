"""What is worked out from the failure files, kept between runs in the home folder and in the install.

A file is a checksum, marshalled values, and a tail of plain bytes, which are not copied on reading. One that
is missing or damaged is as good as empty.
"""

import marshal
import mmap
import os
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from kb import settings, tables
from kb.failure_loader.corpus import Corpus
from kb.files import write_atomically

BUILT = tables.BUILT

Value = TypeVar("Value")


def own_folder() -> Path:
    return settings.home() / "cache"


def read(path: Path) -> dict[str, Any]:
    """The values that `write` put there, or nothing."""
    return read_with_tail(path)[0]


def read_with_tail(path: Path) -> tuple[dict[str, Any], memoryview]:
    """The values and the tail. That stays mapped, but not on Windows, which cannot replace such a file."""
    with suppress(OSError, EOFError, ValueError, TypeError), path.open("rb") as file:
        if sys.platform == "win32":
            content = memoryview(file.read())
        else:
            content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        if content[:4] == zlib.crc32(content[4:]).to_bytes(4):
            values, length = marshal.loads(content[4:])
            return dict(values), content[len(content) - length :]
    return {}, memoryview(b"")


def write(path: Path, values: dict[str, Any], tail: bytes = b"") -> None:
    content = marshal.dumps((values, len(tail)), tables.MARSHAL_FORMAT) + tail
    with suppress(OSError):  # a read-only home only makes start-up slower
        write_atomically(path, zlib.crc32(content).to_bytes(4) + content)


def derived(name: str, corpus: Corpus, make: Callable[[Corpus], Value], *, save: bool) -> Value:
    """What `make` gives for the corpus. A kept copy serves until a failure or the code of `make` changes."""
    key = f"{corpus.digest} {stamp_of_code(make.__module__)}"
    for folder in (BUILT, own_folder()):
        kept: dict[str, Value] = read(folder / name)
        if key in kept:
            return kept[key]
    value = make(corpus)
    if save:
        write(own_folder() / name, {key: value})
    return value


def stamp_of_file(path: str) -> tuple[str, int, int]:
    """Changes when the file does, and costs no reading."""
    try:
        status = os.stat(path)  # noqa: PTH116 (a Path for each file would double the time)
    except OSError:
        return path, 0, 0
    return path, status.st_size, status.st_mtime_ns


@cache
def stamp_of_code(module: str) -> str:
    """The module's `code_stamp`, whose sources are read again only when one has been touched."""
    path = own_folder() / f"{module}.stamp"
    kept = read(path)
    if kept.get("install") == __file__ and all(stamp_of_file(one[0]) == one for one in kept["files"]):
        return str(kept["stamp"])
    from kb.code_stamps import ROOT, code_stamp, stamped_files

    files = [stamp_of_file(str(ROOT / name)) for name in stamped_files(module)]
    write(path, {"install": __file__, "files": files, "stamp": code_stamp(module)})
    return code_stamp(module)
