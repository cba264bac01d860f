from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from indexer.github.connection import connect
from indexer.github.listing import Position, walk
from tests.standins.github import Refusal

ALL = {"state": "all"}


@pytest.fixture
def connection():
    with closing(connect()) as connection:
        yield connection


@pytest.fixture
def small_pages(monkeypatch):
    monkeypatch.setattr("indexer.github.listing.PAGE_SIZE", 5)


def pages(connection, repo, start=None, listing="issues"):
    return list(walk(connection, f"/repos/{repo.name}/{listing}", ALL, start or Position()))


def ids(pages):
    return {item["id"] for page in pages for item in page.items}


def test_cursors_are_followed_past_the_depth_limit(hub, repo, connection):
    hub.issue_depth = 100
    opened = {repo.open().id for _ in range(250)}
    assert ids(pages(connection, repo)) == opened
    assert [call.path.split("/")[1] for call in hub.calls] == ["repos", "repositories", "repositories"]


def test_numbered_pages_are_not_followed_to_their_depth_limit(hub, repo, connection):
    hub.comment_depth = 100
    issue = repo.open()
    written = {issue.comment("same here").id for _ in range(250)}
    assert ids(pages(connection, repo, listing="issues/comments")) == written
    assert [call.status for call in hub.calls] == [200] * 3


def test_a_refused_cursor_restarts_from_a_later_time(hub, repo, connection, small_pages):
    opened = {repo.open().id for _ in range(18)}
    hub.on("GET /repositories/", Refusal(422, "Pagination is limited"), skip=1)
    assert ids(pages(connection, repo)) == opened


def test_a_bulk_edit_deeper_than_the_limit_is_reported_and_passed(hub, repo, connection, small_pages):
    hub.cursors, hub.issue_depth, hub.clock.held = False, 10, True
    for _ in range(18):
        repo.open()
    hub.clock.held = False
    later = repo.open()
    found = pages(connection, repo)
    assert later.id in ids(found)
    assert any(page.gap for page in found)


def test_an_unchanged_listing_costs_a_304(hub, repo, connection):
    repo.open()
    position = pages(connection, repo, pages(connection, repo)[-1].position)[-1].position
    assert pages(connection, repo, position) == []
    assert hub.calls[-1].status == 304
    assert repo.open().id in ids(pages(connection, repo, position))


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    seconds=st.lists(st.integers(1, 13), min_size=1, max_size=4),
    changes=st.lists(st.tuples(st.integers(0, 8), st.integers(0, 99), st.booleans()), max_size=4),
    cursors=st.booleans(),
    killed_after=st.integers(1, 6),
)
def test_nothing_is_missed_whatever_is_edited_or_deleted_meanwhile(
    hub, connection, small_pages, seconds, changes, cursors, killed_after
):
    repo = hub.repo(f"acme/case-{len(hub.repos)}")
    hub.cursors, hub.hooks = cursors, []
    for together in seconds:
        hub.clock.now += 1
        hub.clock.held = True
        for _ in range(together):
            repo.open()
    hub.clock.held = False

    def change(which, deleted):
        if issues := list(repo.issues.values()):
            issue = issues[which % len(issues)]
            issue.delete() if deleted else issue.edit("edited")

    for request, which, deleted in changes:
        hub.on("GET", lambda which=which, deleted=deleted: change(which, deleted), skip=request)
    walking = walk(connection, f"/repos/{repo.name}/issues", ALL, Position())
    found = [page for _, page in zip(range(killed_after), walking, strict=False)]
    found += pages(connection, repo, found[-1].position)
    hub.hooks = []
    found += pages(connection, repo, found[-1].position)
    bodies = {item["id"]: item["body"] for page in found for item in page.items}
    assert {issue.id: issue.body for issue in repo.issues.values()}.items() <= bodies.items()
