"""The stored threads that are most like a report."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from kb import settings
from kb.answer import ThreadAnswer
from kb.report import Report
from kb.scope import EVERYTHING, Scope
from kb.threads import STORE_NAME

if TYPE_CHECKING:
    from kb.encoding import Encoder
    from kb.threads.ranking import Ranker


class ThreadFinder:
    """Thread-safe: each call sees the store as it then is. With no store it imports nothing."""

    def __init__(self, get_encoder: Callable[[], "Encoder | None"]) -> None:
        self._get_encoder = get_encoder
        self._ranker: Ranker | None = None

    def related(
        self, report: Report, failure_id: str | None = None, scope: Scope = EVERYTHING, sure: bool = True
    ) -> tuple[ThreadAnswer, ...]:
        """A few threads, the best first. `failure_id` is the curated failure that the report is,
        or with `sure` false, most likely is.

        Raises `KbError` for a store that cannot be read.
        """
        if not os.path.exists(settings.home() / STORE_NAME):  # noqa: PTH110 (Path.exists raises if forbidden)
            return ()
        from kb.threads.ranking import Ranker
        from kb.threads.store import Store

        self._ranker = self._ranker or Ranker(self._get_encoder)
        with Store() as store, store.database.transaction(write=False):
            return self._ranker.related(store.database, report, failure_id, sure, scope)
