"""Which threads a change of the curated failures could tag differently.

A wording can only bear on a thread that holds a certain run of its letters. The store keeps each thread's
letters and the wordings that it was tagged by, so it looks for the runs of those that have come or gone.
"""

import hashlib
import json
from collections.abc import Iterator
from typing import NamedTuple

from kb.failure_loader.corpus import Corpus
from kb.store.database import Database
from kb.store.schema import fact, set_fact

_OUTDATED = "an earlier corpus"  # in place of the reader's stamp
_ROWS_A_PAGE = 2_000


class Wording(NamedTuple):
    failure: str
    digest: str  # of its text and its guards
    key: str  # is in the `whole` letters of a thread that has the wording
    opening: str  # is in the `short` letters of one whose message breaks off in it


def wordings_of(corpus: Corpus) -> list[Wording]:
    """Returns every wording, in the order that decides between two failures that fit equally well."""
    return [
        Wording(id, hashlib.sha256(repr(message).encode()).hexdigest()[:16], key, opening)
        for id, entry in corpus.entries.items()
        for message, key, opening in zip(corpus[id].messages, entry.keys, entry.openings.split(), strict=True)
    ]


def save_letters(database: Database, thread: int, whole: str, short: str) -> None:
    """Keeps the letters that a thread's tag was looked for in."""
    database.change("INSERT OR REPLACE INTO letters VALUES (?, ?, ?)", (thread, whole, short))


def in_doubt(database: Database, wordings: list[Wording]) -> set[int]:
    """Returns the threads that these wordings may tag otherwise than the store's own did."""
    recorded = fact(database, "wordings")
    if not recorded:  # its threads, if it has any, all wait for today's reader
        return set()
    changes = _changes([Wording(*one) for one in json.loads(recorded)], wordings)
    return set(_holding(database, {one.key for one in changes}, {one.opening for one in changes}))


def adopt(database: Database, wordings: list[Wording]) -> None:
    """Makes these the store's wordings, and the threads in doubt outdated. For the one indexer only."""
    record = json.dumps(wordings)
    if record == fact(database, "wordings"):
        return
    threads = in_doubt(database, wordings)
    with database.transaction():
        database.change_many(
            "UPDATE derived SET read_by = ? WHERE thread = ? AND read_by != ''",
            [(_OUTDATED, thread) for thread in sorted(threads)],
        )
        set_fact(database, "wordings", record)


def _changes(old: list[Wording], new: list[Wording]) -> set[Wording]:
    """Returns the wordings that came or went, and those of failures that changed places."""
    kept = set(old) & set(new)
    before, after = (dict.fromkeys(one.failure for one in each if one in kept) for each in (old, new))
    moved = {failure for failure, other in zip(before, after, strict=True) if failure != other}
    return {one for one in (*old, *new) if one not in kept or one.failure in moved}


def _holding(database: Database, keys: set[str], openings: set[str]) -> Iterator[int]:
    """Yields the threads whose letters hold any of these."""
    last = 0
    sql = "SELECT thread, whole, short FROM letters WHERE thread > ? ORDER BY thread LIMIT ?"
    while keys and (rows := database.rows(sql, (last, _ROWS_A_PAGE))):
        for thread, whole, short in rows:
            if any(key in whole for key in keys) or any(opening in short for opening in openings):
                yield thread
        last = rows[-1][0]
