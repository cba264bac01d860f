"""The stored threads that are most like a report."""

import os
from functools import cached_property
from typing import TYPE_CHECKING

from kb import settings
from kb.model.answer import ThreadAnswer
from kb.model.scope import Scope
from kb.sources.query import Query
from kb.store import STORE_NAME

if TYPE_CHECKING:
    from kb.sources.threads.reopening import KeptStore
    from kb.sources.threads.vectors import VectorSearch


class ThreadFinder:
    """Thread-safe: each search sees the store as it then is. With no store it imports nothing."""

    def related(
        self, query: Query, scope: Scope, failure_id: str | None = None, sure: bool = True
    ) -> tuple[ThreadAnswer, ...]:
        """A few threads, the best first. Raises `KbError` for a store that cannot be read.

        `failure_id` is the curated failure that the report is or, with `sure` false, most likely is.
        """
        if not os.path.exists(settings.home() / STORE_NAME):  # noqa: PTH110 (Path's raises if forbidden)
            return ()
        from kb.sources.threads.answers import show_threads
        from kb.sources.threads.candidates import Candidates
        from kb.sources.threads.ranking import rank
        from kb.store.visibility import visible_threads

        with self._store.reading() as database:
            visible = visible_threads(database, scope)
            if not visible:
                return ()
            found = Candidates(database, query, visible).gather(failure_id, self._vectors)
            return show_threads(database, rank(found, query.report, failure_id, sure), visible, scope.muted)

    def awaits_a_sync(self, repo: str) -> bool:
        """Whether the repository was synced by a release that did not record which comments are hidden."""
        from kb.store.fixes import awaiting_sync

        with self._store.reading() as database:
            return repo in awaiting_sync(database)

    @cached_property
    def _store(self) -> "KeptStore":
        from kb.sources.threads.reopening import KeptStore

        return KeptStore()

    @cached_property
    def _vectors(self) -> "VectorSearch":
        from kb.sources.threads.vectors import VectorSearch

        return VectorSearch()
