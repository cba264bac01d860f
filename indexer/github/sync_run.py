"""What syncing issues and syncing discussions share: the order of the work, its budget, and rechecking."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

from indexer.github.connection import Connection
from indexer.github.fetching import fetch_thread, mend
from indexer.github.rechecking import allowance, most_due
from kb.errors import KbError
from kb.store.store import Store
from kb.wording import counted


@dataclass
class Synced:
    repo: str
    issues: int = 0  # new or changed
    discussions: int | None = None  # None where they were not read
    comments: int = 0
    dropped: int = 0  # threads and comments that GitHub no longer has, or hides
    requests: int = 0
    finished: bool = False  # False where the budget ran out first
    gap: bool = False
    discussions_refused: str = ""  # the reason, where the repository has some that could not be read

    def __str__(self) -> str:
        threads = counted(self.issues, "issue")
        if self.discussions is not None:
            threads += f", {counted(self.discussions, 'discussion')}"
        dropped = f", {self.dropped:,} dropped" if self.dropped else ""
        gap = " GitHub would not list everything from one bulk edit, so some may be missing." * self.gap
        return (
            f"{self.repo}: {threads} and {counted(self.comments, 'comment')} "
            f"new or changed{dropped} ({counted(self.requests, 'request')}).{gap}"
        )


@dataclass
class SyncRun(ABC):
    """For one kind of thread in one repository. The budget and each limit count from `first_request`."""

    of_discussions: ClassVar[bool]
    connection: Connection
    store: Store
    result: Synced
    first_request: int
    budget: int | None
    report: Callable[[], None]

    def sync(self, full: bool) -> bool:
        """Saves what changed, then drops what is gone. Returns whether the budget reached for the first."""
        if full or not self._has_begun():  # a first sync lists everything anyway
            missing = self._pull_everything(self.budget)
            self._recheck(missing or [], self.budget if full else self._recheck_limit())
            return missing is not None
        if not self._pull_changes(self.budget):
            return False
        limit = self._recheck_limit()
        # Listing everything checks many threads a request, and asking for each takes one or two.
        listing_limit = (self._requests() + limit) // 2
        missing = None
        if self._requests() + self._listing_cost() <= listing_limit:
            missing = self._pull_everything(listing_limit)
        if missing is None:
            missing = most_due(self.store, self.result.repo, self.of_discussions)
        self._recheck(missing, limit)
        return True

    @abstractmethod
    def _has_begun(self) -> bool:
        """Returns whether an earlier sync left a position to resume from."""

    @abstractmethod
    def _pull_changes(self, limit: int | None) -> bool:
        """Saves what changed. Returns False where it was cut short at `limit` requests."""

    @abstractmethod
    def _pull_everything(self, limit: int | None) -> list[int] | None:
        """Returns the threads that the listings lacked, or lacked a comment of. None where cut short."""

    @abstractmethod
    def _listing_cost(self) -> int:
        """Returns about how many requests `_pull_everything` makes."""

    @abstractmethod
    def _requests_left(self) -> int | None:
        """Returns how many requests of this kind the rate limit has left, if GitHub has said."""

    def _recheck(self, numbers: list[int], limit: int | None) -> None:
        """Asks for each of these threads, and stores it as it stands or drops it."""
        repo = self.result.repo
        for number in numbers:
            if self._has_spent(limit):
                return
            self.store.note_checked(repo, number)  # first, or one that always fails would hold up the rest
            thread = fetch_thread(self.connection, repo, number, self.of_discussions)
            self.result.dropped += mend(self.store, repo, number, thread, self.of_discussions)
            self.report()

    def _recheck_limit(self) -> int:
        """Returns the count of requests at which rechecking stops."""
        budget_left = None if self.budget is None else self.budget - self._requests()
        return self._requests() + allowance(self._requests_left(), budget_left)

    def _has_spent(self, limit: int | None) -> bool:
        return limit is not None and self._requests() >= limit

    def _requests(self) -> int:
        return self.connection.requests - self.first_request

    def _state(self) -> dict[str, Any]:
        known = self.store.repository(self.result.repo)
        if known is None or known.sync_state is None:
            raise KbError(f"{self.result.repo} was forgotten while it was being synced.")
        return known.sync_state
