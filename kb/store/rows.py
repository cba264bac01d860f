"""Threads and comments as rows of their tables, and back."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from kb.store.database import Database
from kb.store.model import Comment, Thread
from kb.store.schema import split_id

THREAD_FIELDS = (
    *("url", "title", "body", "state", "state_reason", "labels", "author", "association", "reactions"),
    *("created_at", "updated_at", "closed_at"),
)
_FIRST_COMMENT_FIELDS = (
    "body",
    "id",
    "url",
    "author",
    "association",
    "reactions",
    "created_at",
    "updated_at",
)
COMMENT_FIELDS = (*_FIRST_COMMENT_FIELDS, "is_answer", "reply_to")


def read_thread(database: Database, key: int) -> Thread | None:
    """Returns the thread with this id and its comments, or None."""
    repo_id, number = split_id(key)
    with database.transaction(write=False):
        rows = database.rows(f"SELECT {', '.join(THREAD_FIELDS)} FROM threads WHERE id = ?", (key,))
        if not rows:
            return None
        repo = database.value("SELECT name FROM repos WHERE id = ?", (repo_id,))
        return Thread(repo, number, comments=read_comments(database, key), **_fields(rows[0], THREAD_FIELDS))


def read_comments(database: Database, key: int) -> tuple[Comment, ...]:
    """Returns a thread's comments as they are stored, oldest first."""
    names: tuple[str, ...] = COMMENT_FIELDS
    if database.value("PRAGMA user_version") == 1:  # read-only, so it could not be migrated
        names = _FIRST_COMMENT_FIELDS
    rows = database.rows(
        f"SELECT {', '.join(names)} FROM comments WHERE thread = ? ORDER BY position", (key,)
    )
    comments = [Comment(**_fields(row, names)) for row in rows]
    if all(comment.id is not None for comment in comments):  # a sync brings them in order of last edit
        comments.sort(key=lambda comment: (comment.created_at or "", comment.id))
    return tuple(comments)


def columns(item: Thread | Comment, fields: Iterable[str]) -> Iterator[Any]:
    """Yields these fields' values as SQLite takes them."""
    for name in fields:
        value = getattr(item, name)
        if isinstance(value, tuple | dict):
            value = json.dumps(value, sort_keys=True)
        elif isinstance(value, str):
            value = storable(value)
        yield value


def storable(text: str) -> str:
    """Returns the text itself, or a copy without the halves of surrogate pairs that JSON can carry."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return text.encode(errors="replace").decode()
    return text


def _fields(row: Iterable[Any], names: Iterable[str]) -> dict[str, Any]:
    fields = dict(zip(names, row, strict=True))
    fields["reactions"] = json.loads(fields["reactions"])
    if "labels" in fields:
        fields["labels"] = tuple(json.loads(fields["labels"]))
    if "is_answer" in fields:
        fields["is_answer"] = bool(fields["is_answer"])
    return fields
