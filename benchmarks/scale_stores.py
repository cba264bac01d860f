"""The stores that benchmarks/scale.py measures: made once, and fit to be measured again."""

import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.scale_timing import kb, run
from benchmarks.synthetic import Grower
from kb.files import write_atomically
from kb.sources.threads.vectors import Vectors, unpack
from kb.store import STORE_NAME
from kb.store.database import Database
from kb.store.scrubbing import note_scrubbed
from kb.store.stamps import current_versions, outdated
from kb.store.store import Store
from kb.store.vector_file import checksum

SMALL, MIDDLE, LARGE = 10_000, 100_000, 1_000_000
_PAGE = 50_000
_GUARD = """CREATE TRIGGER IF NOT EXISTS made_up_threads_are_not_read BEFORE UPDATE OF terms ON derived
WHEN (SELECT url FROM threads WHERE id = old.thread) LIKE 'https://example.com/%'
BEGIN SELECT RAISE(ABORT, 'the reader changed during the benchmark: start it again'); END"""


def prepare(folder: Path, sizes: list[int], threads_file: Path) -> dict[int, Path]:
    """A KB_HOME of each size. Each grows from a copy of the last, and the first from the real threads."""
    homes: dict[int, Path] = {}
    for size in sizes:
        start, home = time.perf_counter(), folder / str(size)
        smaller = next(reversed(homes.values()), None)
        if not home.exists():
            _start(home, smaller, threads_file)
        elif smaller:  # or each would embed the curated failures for itself
            for vectors in smaller.glob("cache/*.faiss"):
                write_atomically(home / "cache" / vectors.name, vectors.read_bytes())
        with Store(home / STORE_NAME) as store:
            _count_as_current(store.database)
            if sum(repository.threads for repository in store.repositories()) < size:
                Grower(store).grow_to(size)
        run(kb(home, "index", "--device", "cpu"))
        print(f"{size:,} threads are ready after {time.perf_counter() - start:.0f} s", file=sys.stderr)
        homes[size] = home
    return homes


def _start(home: Path, smaller: Path | None, threads_file: Path) -> None:
    draft = home.with_suffix(".draft")
    if smaller:
        shutil.copytree(smaller, draft, dirs_exist_ok=True)
    else:
        run(kb(draft, "import", "--public", str(threads_file)))
    draft.rename(home)


def _count_as_current(database: Database) -> None:
    """A made-up thread has no text to read again, so a kept store keeps what an earlier reader derived."""
    database.change(_GUARD)
    note_scrubbed(database)
    versions = current_versions()
    stale = {column: new for column, new in versions.items() if outdated(database, {column: new}, most=1)}
    if stale:
        database.change("PRAGMA cache_size = -200000")
        database.change("PRAGMA secure_delete = OFF")
        assignments = ", ".join(f"{column} = ?" for column in stale)
        database.change(f"UPDATE derived SET {assignments} WHERE terms NOT NULL", list(stale.values()))


def read_into_cache(homes: Iterable[Path]) -> None:
    """The plain design holds its index in memory, and the system may have dropped a kept store from it."""
    for home in homes:
        for path in home.glob("threads*"):
            checksum(path)


def stored_vectors(database: Database) -> Iterator[tuple[NDArray[np.int64], Vectors]]:
    for first in range(0, database.value("SELECT max(serial) FROM vectors") + 1, _PAGE):
        sql = "SELECT thread, vector FROM vectors WHERE serial >= ? AND serial < ?"
        if rows := database.rows(sql, (first, first + _PAGE)):
            threads, blobs = zip(*rows, strict=True)
            yield np.array(threads, np.int64), unpack(blobs)
