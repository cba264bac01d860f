"""Walking a repository's issues or comments from the least recently updated to the most, missing none.

Page numbers cannot be trusted. They end at a depth limit, and an item edited during the walk moves to the
end, which slides another back onto a page already read. So a cursor is followed where GitHub gives one, and
otherwise each request asks afresh for what was updated since the last item seen.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from indexer.github.connection import PAGE_SIZE, Connection, GitHubError


@dataclass(frozen=True)
class Position:
    since: str = ""  # all that was last updated before this time has been seen
    etag: str | None = None  # of the only page that asking from `since` gave


@dataclass(frozen=True)
class Page:
    items: list[dict[str, Any]]
    position: Position  # where to resume once the items are saved
    gap: bool = False  # GitHub would not list all that was updated in one second


def walk(connection: Connection, path: str, query: Mapping[str, str], start: Position) -> Iterator[Page]:
    """An item may come more than once."""
    since, etag = start.since, start.etag
    met: set[int] = set()
    while True:
        reply = connection.get(path, {**query, **_from(since)}, etag)
        if reply.data is None:
            return
        etag, newest, known, by_number = None, since, len(met), False
        only_page = len(reply.data) < PAGE_SIZE and reply.next_page is None
        while True:
            newest = max([newest, *(item["updated_at"] for item in reply.data)])
            if by_number or newest == since:
                met.update(item["id"] for item in reply.data)
            # An earlier numbered page may yet have lost an item, so the position waits for a clean walk.
            reached = since if by_number else newest
            yield Page(reply.data, Position(reached, reply.etag if only_page and newest == since else None))
            if reply.next_page is None:
                break
            if "after=" not in reply.next_page:
                if newest > since:
                    break
                by_number = True  # more than a page was updated in one second, as by a bulk edit
            try:
                reply = connection.get(reply.next_page)
            except GitHubError as error:
                if error.status != 422:
                    raise
                if newest == since:
                    newest, known = shifted(since, 2), len(met)
                    yield Page([], Position(since), gap=True)
                break
        if by_number and len(met) > known:
            continue  # again, until a walk through that second meets nothing new
        if reply.next_page is None:
            if by_number:
                yield Page([], Position(newest))
            return
        since = newest
        met.clear()


def shifted(time: str, seconds: int) -> str:
    return f"{datetime.fromisoformat(time) + timedelta(seconds=seconds):%Y-%m-%dT%H:%M:%SZ}"


def _from(since: str) -> dict[str, Any]:
    query = {"sort": "updated", "direction": "asc", "per_page": PAGE_SIZE}
    # GitHub describes `since` as "after", so the same second is asked for by naming the one before.
    return query | ({"since": shifted(since, -1)} if since else {})
