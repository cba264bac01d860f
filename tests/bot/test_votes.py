import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from bot.votes import Tally, Votes, tallies, voted_down
from kb.errors import KbError


def test_both_bots_votes_add_up_by_failure_and_a_voter_may_change_their_mind():
    with closing(Votes()) as votes:
        votes.cast("discord:1", "10", "ann", "oom", True)
        votes.cast("discord:1", "10", "ann", "oom", False)
        votes.recount("github:a/b", "10", "oom", {"ann": True, "bob": False})
        votes.recount("github:a/b", "11", "nan", {"ann": True})
    assert tallies() == [Tally("oom", 1, 2), Tally("nan", 1, 0)]
    assert tallies("discord:1") == [Tally("oom", 0, 1)]
    assert voted_down() == [Tally("oom", 1, 2)]


def test_a_vote_stays_with_the_failure_it_was_given_for_until_it_is_withdrawn():
    with closing(Votes()) as votes:
        votes.recount("github:a/b", "10", "wrong", {"ann": False, "bob": False})
        votes.recount("github:a/b", "10", "right", {"ann": False, "cy": True})
    assert tallies() == [Tally("wrong", 0, 1), Tally("right", 1, 0)]


def test_many_writers_at_once_lose_no_vote():
    def vote(voter):
        with closing(Votes()) as votes:
            votes.cast("discord:1", "10", str(voter), "oom", True)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(vote, range(24)))
    assert tallies() == [Tally("oom", 24, 0)]


def test_reading_creates_nothing_and_a_newer_format_is_refused(kb_home):
    assert voted_down() == []
    assert not kb_home.exists()
    Votes().close()
    with closing(sqlite3.connect(kb_home / "votes.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(KbError, match="format 99"):
        tallies()
