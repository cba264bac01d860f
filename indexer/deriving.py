"""Working out what a thread is about and what solved it, and saving that."""

import json
from dataclasses import asdict, dataclass

from indexer.describing import describe
from kb.sources.corpus.signatures import SignatureIndex
from kb.store.fix_finder.finding import find_outcome
from kb.store.model import Thread
from kb.store.rows import storable
from kb.store.store import Store
from kb.store.tagging import save_letters

Columns = dict[str, str | None]  # of the tables `derived` and `letters`


@dataclass(frozen=True)
class Task:
    key: int
    revision: int
    thread: Thread
    versions: dict[str, str]  # those that are out of date, as they will be


def load_tasks(store: Store, keys: list[int], versions: dict[str, str]) -> list[Task]:
    tasks = []
    with store.database.transaction(write=False):
        for key, revision, *stored in store.database.rows(
            f"SELECT thread, revision, {', '.join(versions)} FROM derived "
            "WHERE thread IN (SELECT value FROM json_each(?))",
            (json.dumps(keys),),
        ):
            due = {
                column: new for (column, new), old in zip(versions.items(), stored, strict=True) if new != old
            }
            if due and (thread := store.thread_by_id(key)):
                tasks.append(Task(key, revision, thread, due))
    return tasks


def derive(tasks: list[Task], signatures: SignatureIndex) -> list[Columns]:
    """Touches no store, so it may run in another process."""
    found = []
    for task in tasks:
        columns: Columns = dict(task.versions)
        if "read_by" in task.versions:
            columns |= describe(task.thread, signatures)
        if "solved_by" in task.versions:
            columns |= _solve(task.thread)
        found.append(columns)
    return found


def save_derived(store: Store, tasks: list[Task], found: list[Columns]) -> None:
    """A thread that was edited meanwhile is left waiting."""
    database = store.database
    with store.transaction():
        for task, columns in zip(tasks, found, strict=True):
            rows = database.rows("SELECT revision, summary FROM derived WHERE thread = ?", (task.key,))
            if not rows or rows[0][0] != task.revision:
                continue
            if "read_by" in columns:
                save_letters(database, task.key, columns.pop("whole") or "", columns.pop("short") or "")
            if columns.get("summary", rows[0][1]) != rows[0][1]:
                columns["embedded_by"] = ""
                database.change("DELETE FROM vectors WHERE thread = ?", (task.key,))
            database.change(
                f"UPDATE derived SET {', '.join(f'{name} = ?' for name in columns)} WHERE thread = ?",
                (*(text and storable(text) for text in columns.values()), task.key),
            )


def _solve(thread: Thread) -> Columns:
    outcome = find_outcome(thread)
    return {
        "fixes": json.dumps([asdict(fix) for fix in outcome.fixes.values()]) if outcome.fixes else None,
        "duplicate_of": "{}#{}".format(*outcome.duplicate_of) if outcome.duplicate_of else None,
    }
