"""Making sure, just before a bot quotes them, that threads and their comments still stand on GitHub."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import cache

from indexer.github import connection as connections
from indexer.github.connection import Connection, GitHubError, Unavailable
from indexer.github.fetching import fetch_thread, mend
from indexer.github.host import issue_address, web_host
from indexer.github.repository import is_private
from kb.errors import KbError
from kb.model.answer import ThreadAnswer, ThreadFix
from kb.store.database import StoreError
from kb.store.fix_finder.finding import find_outcome
from kb.store.model import Thread
from kb.store.store import Store

_log = logging.getLogger(__name__)


def confirmed(
    threads: Sequence[ThreadAnswer], connect: Callable[[], Connection] = connections.connect
) -> tuple[ThreadAnswer, ...]:
    """Returns the threads that still stand, each with only the fixes that still do, and mends the store.

    A thread that was deleted, has moved or has become private is dropped. So is a fix whose comment was
    deleted, hidden or edited, or that the thread as it now reads would not give. A thread that GitHub
    cannot be asked about keeps its link and loses its fixes. No `KbError` is raised.

    `connect` is called at most once, and its connection is not closed unless it is the default's. It needs
    a token only for discussions. A thread costs two requests, and each repository one more.
    """
    if not threads:
        return ()
    with ExitStack() as stack:
        try:
            store = stack.enter_context(Store())
            connection = connect()
        except KbError as error:
            _log.warning("left out the fixes of related threads: %s", error)
            return tuple(map(unquoted, threads))
        if connect is connections.connect:
            stack.enter_context(closing(connection))
        return tuple(filter(None, map(_Confirmer(connection, store).answer, threads)))


def unquoted(answer: ThreadAnswer) -> ThreadAnswer:
    """Returns the thread with its link, and without its fixes."""
    return replace(answer, fix=None, other_fixes=())


class _Confirmer:
    """For one answer: it asks about each repository and thread once."""

    def __init__(self, connection: Connection, store: Store) -> None:
        self._connection, self._store = connection, store
        self._outage: Unavailable | None = None
        self._thread = cache(self._fetch_thread)
        self._name = cache(self._fetch_name)

    def answer(self, answer: ThreadAnswer) -> ThreadAnswer | None:
        """Returns what still stands of it, or None."""
        thread = None
        try:
            thread = self._thread_at(answer.url)
            if thread is None:
                return None
            fixes = list(self._standing_fixes(answer))
        except KbError as error:
            _log.warning("could not confirm %s, so its fix is left out: %s", answer.url, error)
            if isinstance(error, Unavailable):
                self._outage = error
            if thread is None:
                return unquoted(answer)
            fixes = []
        return replace(
            answer,
            title=thread.title,
            state=thread.state,
            fix=next(iter(fixes), None),
            other_fixes=tuple(fixes[1:]),
        )

    def _standing_fixes(self, answer: ThreadAnswer) -> Iterator[ThreadFix]:
        """Yields those that are found again. Words are compared, as an imported comment may have no id."""
        for fix in filter(None, (answer.fix, *answer.other_fixes)):
            thread = self._thread_at(fix.url)  # it may be a duplicate of the answer's thread
            if thread:
                found = find_outcome(_without_hidden(thread)).fixes.values()
                yield from (again for again in found if again.text == fix.text)

    def _thread_at(self, url: str) -> Thread | None:
        """Returns the thread of today, or None where it may no longer be shown. Raises where unknown."""
        address = issue_address(url)
        if address is None or address.host != web_host():
            raise GitHubError(f"it is not on {web_host()}")
        return self._thread(address.repo, address.number, address.is_discussion)

    def _fetch_thread(self, repo: str, number: int, is_discussion: bool) -> Thread | None:
        if self._outage:  # someone is waiting, and each try may take half a minute
            raise self._outage
        name = self._name(repo)
        if name is None:
            return None
        thread = fetch_thread(self._connection, name, number, is_discussion)
        with suppress(StoreError):  # the answer is right without it, and the next sync mends the store
            mend(self._store, repo, number, thread, is_discussion)
        return thread

    def _fetch_name(self, repo: str) -> str | None:
        """Returns the repository's name of today, or None where it has become private or another."""
        known = self._store.repository(repo)
        if known is None:
            return None
        try:
            details = self._connection.get(f"/repos/{repo}").data
        except GitHubError as error:
            if error.status != 404 or known.private:
                raise
            details = None
        is_namesake = details and known.sync_state and known.sync_state["id"] != details["id"]
        if details is None or is_namesake or (is_private(details) and not known.private):
            with suppress(StoreError):
                self._store.save_repository(repo, private=True)
            return None
        return str(details["full_name"]).lower()


def _without_hidden(thread: Thread) -> Thread:
    return replace(thread, comments=tuple(one for one in thread.comments or () if not one.hidden))
