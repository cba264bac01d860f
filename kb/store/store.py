"""Repositories, threads and comments: the truth from which everything else about threads is derived."""

import json
import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Self

from kb import settings
from kb.errors import InputError
from kb.store import STORE_NAME
from kb.store.model import MAX_NUMBER, Comment, Repository, Thread
from kb.store.rows import COMMENT_FIELDS, THREAD_FIELDS, columns, read_comments, read_thread
from kb.store.schema import IS_DISCUSSION, open_database, split_id, thread_id
from kb.store.scrubbing import is_scrubbed, note_scrubbed, redacted


def _upsert(table: str, key: str, conflict: str, fields: tuple[str, ...]) -> str:
    """Writes a row unless the stored one is the same or newer. An undated copy is older than a dated one."""
    stored, offered = ", ".join(fields), ", ".join(f"excluded.{name}" for name in fields)
    return (
        f"INSERT INTO {table} ({key}, {stored}) VALUES (?{', ?' * len(fields)}) "
        f"ON CONFLICT ({conflict}) DO UPDATE SET ({stored}) = ({offered}) "
        f"WHERE ({stored}) IS NOT ({offered}) "
        "AND coalesce(excluded.updated_at, '') >= coalesce(updated_at, '')"
    )


_BY_THREAD = ("comments", "hidden_comments", "checks")  # tables whose rows go with their thread
_SAVE_THREAD = _upsert("threads", "id", "id", THREAD_FIELDS)
_SAVE_COMMENT = _upsert("comments", "thread", "thread, id", COMMENT_FIELDS)


def store_path() -> Path:
    return settings.home() / STORE_NAME


class Store:
    """Opens the store, creating it if need be. For one thread at a time; any number may be open at once.

    Each method is all or nothing, and `with store.transaction():` makes several so. Repository names may
    be in any letter case. A store that cannot be used raises `StoreError`, a `KbError`.
    """

    def __init__(self, path: Path | None = None) -> None:
        self.database = open_database(path or store_path())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    def transaction(self) -> AbstractContextManager[None]:
        """Other writers wait for it, so do no network or other slow work inside."""
        return self.database.transaction()

    def repositories(self) -> list[Repository]:
        rows = self.database.rows("SELECT name, private, threads, sync_state FROM repos ORDER BY name")
        return [
            Repository(name, bool(private), threads, json.loads(state) if state else None)
            for name, private, threads, state in rows
        ]

    def repository(self, repo: str) -> Repository | None:
        return next((known for known in self.repositories() if known.name == repo.lower()), None)

    def save_repository(
        self, repo: str, *, private: bool | None = None, sync_state: dict[str, Any] | None = None
    ) -> None:
        """What is None stays as it was. A repository is private until it is said not to be."""
        with self.transaction():
            self.database.change(
                "UPDATE repos SET private = coalesce(?, private), sync_state = coalesce(?, sync_state) "
                "WHERE id = ?",
                (private, None if sync_state is None else json.dumps(sync_state), self._add_repo(repo)),
            )

    def forget(self, repo: str) -> bool:
        """Removes a repository and all that came from it. False if it was not there."""
        with self.transaction():
            self.database.change("DELETE FROM threads WHERE id BETWEEN ? AND ?", self.span(repo))
            for table in _BY_THREAD:
                self.database.change(f"DELETE FROM {table} WHERE thread BETWEEN ? AND ?", self.span(repo))
            if not self.database.change("DELETE FROM repos WHERE name = ?", (repo.lower(),)):
                return False
            # FTS5 keeps deleted words until it merges.
            self.database.change("INSERT INTO lexicon (lexicon) VALUES ('optimize')")
            return True

    def save_thread(self, thread: Thread) -> bool:
        """True if anything changed. A copy older than the stored one can only hide comments.

        An issue can become a discussion but never the reverse, so of the two with one number that one stays.
        """
        with self.transaction():
            key = self._add_key(thread.repo, thread.number)
            if thread.is_discussion != self._is_discussion(key):
                if not thread.is_discussion:
                    return False
                self.delete_thread(thread.repo, thread.number)
            changes = self._hide(key, thread.comments or ())
            stored_at = self.database.value("SELECT updated_at FROM threads WHERE id = ?", (key,))
            if (thread.updated_at or "") < (stored_at or ""):
                return bool(changes)
            changes += self.database.change(_SAVE_THREAD, (key, *columns(thread, THREAD_FIELDS)))
            if thread.comments is not None:
                # Only an issue's comments are also saved one by one, and so may be newer than this list.
                as_of = None if thread.is_discussion else thread.updated_at
                changes += self._replace_comments(key, self._visible(key, thread.comments), as_of)
            return bool(changes)

    def save_comment(self, repo: str, number: int, comment: Comment) -> bool:
        """Adds or updates an issue's comment by its id; its thread may come later. True if anything changed.

        The thread's imported comments without ids go, as they would otherwise be there twice.
        """
        if comment.id is None:
            raise ValueError("a comment saved on its own needs an id")
        with self.transaction():
            key = self._add_key(repo, number)
            if self._is_discussion(key):
                return False
            self.database.change("DELETE FROM comments WHERE thread = ? AND id IS NULL", (key,))
            if not self._visible(key, [comment]):
                return bool(self._hide(key, [comment]))
            return bool(self.database.change(_SAVE_COMMENT, (key, *columns(comment, COMMENT_FIELDS))))

    def unhide_comments(self, repo: str, number: int, comment_ids: Iterable[int | None]) -> None:
        """Lets these be saved again. Hiding changes no date, so only GitHub itself can say that it ended."""
        key = self._key(repo, number)
        self.database.change_many(
            "DELETE FROM hidden_comments WHERE thread = ? AND id = ?", [(key, one) for one in comment_ids]
        )

    def note_checked(self, repo: str, number: int) -> None:
        """Records that GitHub has just been asked about this thread."""
        if key := self._key(repo, number):
            self.database.change("INSERT OR REPLACE INTO checks VALUES (?, ?)", (key, time.time()))

    def delete_thread(self, repo: str, number: int) -> bool:
        with self.transaction():
            key = self._key(repo, number)
            for table in _BY_THREAD:
                self.database.change(f"DELETE FROM {table} WHERE thread = ?", (key,))
            return bool(self.database.change("DELETE FROM threads WHERE id = ?", (key,)))

    def numbers(self, repo: str) -> list[int]:
        rows = self.database.rows(
            "SELECT thread FROM derived WHERE thread BETWEEN ? AND ? ORDER BY thread", self.span(repo)
        )
        return [split_id(key)[1] for (key,) in rows]

    def discussion_numbers(self, repo: str) -> set[int]:
        """Returns those of `numbers` that are discussions."""
        rows = self.database.rows(
            f"SELECT id FROM threads WHERE id BETWEEN ? AND ? AND {IS_DISCUSSION}", self.span(repo)
        )
        return {split_id(key)[1] for (key,) in rows}

    def comment_ids(self, repo: str) -> dict[int, int]:
        """The id of each comment that has one, and its thread's number."""
        rows = self.database.rows(
            "SELECT id, thread FROM comments WHERE thread BETWEEN ? AND ? AND id NOT NULL", self.span(repo)
        )
        return {comment_id: split_id(key)[1] for comment_id, key in rows}

    def numbers_with_unknown_comments(self, repo: str) -> set[int]:
        """Returns the threads that hold an imported comment with no id."""
        rows = self.database.rows(
            "SELECT thread FROM comments WHERE thread BETWEEN ? AND ? AND id IS NULL", self.span(repo)
        )
        return {split_id(key)[1] for (key,) in rows}

    def span(self, repo: str) -> tuple[int | None, int | None]:
        """Returns the lowest and the highest id that a thread of this repository can have."""
        return self._key(repo, 1), self._key(repo, MAX_NUMBER)

    def thread(self, repo: str, number: int) -> Thread | None:
        key = self._key(repo, number)
        return None if key is None else self.thread_by_id(key)

    def comments(self, repo: str, number: int) -> tuple[Comment, ...]:
        """An issue's stored comments, which may have come before the issue itself."""
        repo_id = self._repo_id(repo)
        return read_comments(self.database, thread_id(repo_id, number)) if repo_id else ()

    def threads(self, repo: str) -> Iterator[Thread]:
        """A repository's threads with their comments, lowest number first, read one at a time."""
        return filter(None, (self.thread(repo, number) for number in self.numbers(repo)))

    def thread_by_id(self, key: int) -> Thread | None:
        """Returns the thread with its comments, or None. It holds no secret, even before a scrub."""
        thread = read_thread(self.database, key)
        if thread and not is_scrubbed(self.database):
            return redacted(thread)
        return thread

    def _is_discussion(self, key: int) -> bool:
        return bool(self.database.value(f"SELECT {IS_DISCUSSION} FROM threads WHERE id = ?", (key,)))

    def _hide(self, key: int, comments: Iterable[Comment]) -> int:
        """Returns how many stored comments went. Their ids stay, or an older copy would bring them back."""
        rows = [(key, comment.id) for comment in comments if comment.hidden and comment.id is not None]
        self.database.change_many("INSERT OR IGNORE INTO hidden_comments VALUES (?, ?)", rows)
        return self.database.change_many("DELETE FROM comments WHERE thread = ? AND id = ?", rows)

    def _visible(self, key: int, comments: Iterable[Comment]) -> tuple[Comment, ...]:
        """Returns those that are not known to be hidden."""
        rows = self.database.rows("SELECT id FROM hidden_comments WHERE thread = ?", (key,))
        return tuple(comment for comment in comments if not comment.hidden and (comment.id,) not in rows)

    def _replace_comments(self, key: int, comments: tuple[Comment, ...], as_of: str | None) -> int:
        """A stored comment that was written or edited after this list was taken stays as it is."""
        stored = read_comments(self.database, key)
        by_id = {comment.id: comment for comment in stored if comment.id is not None}
        wanted = []
        for comment in comments:
            old = by_id.pop(comment.id, comment) if comment.id is not None else comment
            wanted.append(old if (old.updated_at or "") > (comment.updated_at or "") else comment)
        wanted += [comment for comment in by_id.values() if as_of and (comment.created_at or "") > as_of]
        rows = [(key, *columns(comment, COMMENT_FIELDS)) for comment in wanted]
        if rows == [(key, *columns(comment, COMMENT_FIELDS)) for comment in stored]:
            return 0
        self.database.change("DELETE FROM comments WHERE thread = ?", (key,))
        self.database.change_many(_SAVE_COMMENT, rows)
        return not stored or read_comments(self.database, key) != stored

    def _repo_id(self, repo: str) -> int | None:
        found: int | None = self.database.value("SELECT id FROM repos WHERE name = ?", (repo.lower(),))
        return found

    def _add_repo(self, repo: str) -> int:
        if not self.database.value("SELECT 1 FROM sqlite_sequence WHERE name = 'repos'"):
            note_scrubbed(self.database)  # it has never held anything, and writers redact what they save
        return self._repo_id(repo) or int(
            self.database.value(
                "INSERT INTO repos (name, private) VALUES (?, 1) RETURNING id", (repo.lower(),)
            )
        )

    def _key(self, repo: str, number: int) -> int | None:
        repo_id = self._repo_id(repo)
        return thread_id(repo_id, number) if repo_id and 1 <= number <= MAX_NUMBER else None

    def _add_key(self, repo: str, number: int) -> int:
        if not 1 <= number <= MAX_NUMBER:
            raise InputError(f"{number} is not an issue number: those run from 1 to {MAX_NUMBER}")
        return thread_id(self._add_repo(repo), number)
