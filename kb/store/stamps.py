"""Which threads wait to be worked on, because they changed or because what works on them did."""

from collections.abc import Iterable

from kb.code_stamps import code_stamp
from kb.store.database import Database
from kb.store.fixes import finder_stamp

READER_MODULE = "indexer.describing"


def current_versions() -> dict[str, str]:
    """Returns the versions of the reader and the fix finder, by the column of `derived` that records each."""
    return {"read_by": code_stamp(READER_MODULE), "solved_by": finder_stamp()}


def waiting(database: Database, versions: dict[str, str]) -> set[int]:
    return changed(database, versions) | outdated(database, versions)


def changed(database: Database, columns: Iterable[str]) -> set[int]:
    """New and edited threads."""
    return {
        thread
        for column in columns
        for (thread,) in database.rows(f"SELECT thread FROM derived WHERE {column} = ''")
    }


def outdated(database: Database, versions: dict[str, str], most: int | None = None) -> set[int]:
    """Those that another version worked on. Two ranges of an index, where `!=` would read every row."""
    found: set[int] = set()
    for column, version in versions.items():
        for side in (f"{column} > '' AND {column} < ?", f"{column} > ?"):
            room = -1 if most is None else most - len(found)
            rows = database.rows(f"SELECT thread FROM derived WHERE {side} LIMIT ?", (version, room))
            found.update(thread for (thread,) in rows)
    return found
