from dataclasses import replace

import pytest

from bot.github.deciding.conversation import Conversation, Post
from bot.github.deciding.rules import standing_stop, why_not_a_newcomers_issue, why_not_sure_enough
from kb.answer import Answer, RootError, ThreadAnswer, ThreadFix

ISSUE = Post(1, "reporter", "", "")
SOLVED = ThreadAnswer("url", "title", 1.0, "a/b", 1, "closed", ThreadFix("fix", "url"), same_error=True)


@pytest.mark.parametrize(
    ("said", "stopped_by"),
    [
        ("stranger stop", None),
        ("reporter stop, stranger resume, reporter ask", "reporter"),
        ("reporter stop, owner resume", None),
        ("owner stop, reporter stop, reporter resume", "owner"),
    ],
)
def test_who_may_stop_and_resume(said, stopped_by):
    turns = [turn.split() for turn in said.split(", ")]
    posts = [Post(2, who, "", "", by_maintainer=who == "owner", command=word) for who, word in turns]
    stop = standing_stop(Conversation("", (ISSUE, *posts)))
    assert (stop and stop.author) == stopped_by


@pytest.mark.parametrize(
    ("verdict", "thread", "reason"),
    [
        ("known", None, None),
        ("unknown", SOLVED, None),
        ("possible", None, "the match is only possible"),
        ("unknown", replace(SOLVED, same_error=False), "the error is not a known one"),
        ("unknown", replace(SOLVED, fix=None), "the threads with the same error are unsolved"),
    ],
)
def test_what_is_sure_enough_to_say_unasked(verdict, thread, reason):
    answer = Answer(verdict, RootError("E", "m"), threads=(thread,) if thread else ())
    assert why_not_sure_enough(answer) == reason


def test_pull_requests_and_closed_issues_are_not_answered_unasked():
    assert why_not_a_newcomers_issue(Conversation("", (ISSUE,))) is None
    assert why_not_a_newcomers_issue(Conversation("", (ISSUE,), is_pull=True)) == "it is a pull request"
    assert (
        why_not_a_newcomers_issue(Conversation("", (ISSUE,), is_open=False)) == "the issue is already closed"
    )
