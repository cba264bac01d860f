from dataclasses import replace

import pytest

from bot.github.policy.conversation import Conversation, Post
from bot.github.policy.rules import standing_stop, why_not_a_newcomers_issue, why_not_unasked
from kb.model.answer import Advice, Answer, CauseAnswer, FailureAnswer, RootError, ThreadAnswer, ThreadFix
from kb.model.failure import Failure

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
    answer = Answer(verdict, RootError("E", "m"), (failure(),), threads=(thread,) if thread else ())
    answer = replace(answer, advice=Advice("Do this.", True, "cause"))
    failures = {"id": Failure("id", "", "", (), (), ())}
    assert why_not_unasked(answer, Conversation("It stops", (ISSUE,)), "a/b", failures) == reason


def failure():
    return FailureAnswer("id", "", 1.0, "", (CauseAnswer("cause", "", "", "not_run", ""),))


@pytest.mark.parametrize(
    ("title", "text", "speaks"),
    [
        ("[RFC]: another start method", "", False),
        ("[CI Failure]: samplers", "", False),
        ("[Misc] [CI]: samplers", "", False),
        ("CI Build of the docs is broken", "", False),
        ("Implement a half kernel", "", False),
        ("train_dataset does not implement __len__", "", True),
        ("Could we provide a dtype option?", "", False),
        ("Bad rows", "I have a PR for this.", False),
        ("cat should accept half tensors", "", False),
        ("Bad rows", "### Feature request\nSkip them.", False),
        ("Bad rows", "I can open a PR for this.", False),
        ("Error in test_net.py, what should I do?", "", True),
        ("Feature extraction crashes", "### Features I use", True),
        ("Training fails", "", True),
        ("Jenkins test failure on Linux", "", False),
        ("RuntimeError: Input type and weight type should be the same", "", True),
        ("Bad rows", "It would be great if someone could help.", True),
    ],
)
def test_proposals_and_diagnoses_are_left_to_people(title, text, speaks):
    assert (why_not_a_newcomers_issue(Conversation(title, (replace(ISSUE, text=text),))) is None) == speaks


def test_pull_requests_and_closed_issues_are_not_answered_unasked():
    assert why_not_a_newcomers_issue(Conversation("", (ISSUE,))) is None
    assert why_not_a_newcomers_issue(Conversation("", (ISSUE,), is_pull=True)) == "it is a pull request"
    assert (
        why_not_a_newcomers_issue(Conversation("", (ISSUE,), is_open=False)) == "the issue is already closed"
    )
