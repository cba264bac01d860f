import json

import pytest

from indexer.github.issue_url import Question, fetch_question
from indexer.github.question import Post, question_in
from kb.errors import InputError
from tests.standins.github import GitHub, Refusal

FIRST = "ValueError: the first thing went wrong"
SECOND = "KeyError: 'the second thing'"
THIRD = "TypeError: a third thing went wrong"


def test_kb_search_answers_an_issue_whose_traceback_came_later(hub, repo, kb):
    issue = repo.open("Training stops", "No idea why.")
    issue.comment(f"Try this: {SECOND}", "guess[bot]")
    issue.comment(FIRST, "reporter")
    answer = json.loads(kb("search", f"{hub.site}/Acme/Trainer/issues/1?x=y", "--json").stdout)
    assert answer["error"] == {"type": "ValueError", "message": "the first thing went wrong"}


def test_a_link_to_a_comment_asks_about_that_comment(hub, repo):
    comment = repo.open(body=FIRST).comment(SECOND)
    assert fetch_question(hub.shapes.page_of(comment)) == Question("", SECOND, "acme/trainer", 1)


def test_a_transferred_issue_is_followed(hub, repo):
    other = hub.repo("acme/other")
    other.open()
    repo.open("Moved", None).transfer(other)
    assert fetch_question(f"{hub.site}/acme/trainer/issues/1") == Question("Moved", "Moved", "acme/other", 2)


@pytest.mark.parametrize(("number", "why"), [(1, "was deleted"), (2, "does not exist, or is private")])
def test_a_missing_issue_is_explained(hub, repo, number, why):
    repo.open().delete()
    with pytest.raises(InputError, match=f"acme/trainer#{number} {why}"):
        fetch_question(f"{hub.site}/acme/trainer/issues/{number}")


def test_a_search_does_not_wait_for_a_rate_limit(hub, repo, kb, waits):
    hub.on("GET", Refusal(429, "Slow down"))
    assert "rate limit" in kb("search", f"{hub.site}/acme/trainer/issues/1", exits=1).stderr
    assert waits == []


def test_nothing_is_fetched_for_another_host_or_for_other_text(hub, repo, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", hub.token())
    repo.open()
    with GitHub() as other:
        for text in (
            f"{other.site.replace('127.0.0.1', 'localhost')}/acme/trainer/issues/1",
            f"{hub.site}/acme/trainer",
            f"{hub.site}/acme/../issues/1",
            f"{hub.site}/acme/trainer/issues/1 shows an error",
        ):
            assert fetch_question(text) is None
    assert hub.calls == other.calls == []


@pytest.mark.parametrize(
    ("posts", "asked_at", "expected"),
    [
        ([("a", FIRST), ("b", SECOND), ("a", "torch 2.1")], 0, ("T", f"{FIRST}\n\ntorch 2.1")),
        ([("a", FIRST), ("b", SECOND), ("b", "help")], 2, ("", f"{SECOND}\n\nhelp")),
        ([("a", FIRST), ("a", SECOND), ("c", THIRD), ("m", "look")], 3, ("", f"{SECOND}\n\nlook")),
        ([("a", "broken"), ("m", "trace?"), ("b", THIRD)], 0, ("T", f"broken\n\n{THIRD}")),
        ([("a", "broken"), ("b", "+1")], 0, ("T", "broken")),
    ],
)
def test_one_persons_error_is_chosen(posts, asked_at, expected):
    assert question_in("T", [Post(*post) for post in posts], asked_at) == expected
