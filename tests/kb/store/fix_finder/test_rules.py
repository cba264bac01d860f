"""The finder's data: each phrase on its own example, and the learned weights."""

import math
import re

import pytest

from benchmarks.thread_data import labelled_threads
from benchmarks.thread_training import MORE_LABELS, PENALTIES, fit
from kb.store.fix_finder.comment_text import read_comment
from kb.store.fix_finder.finding import find_outcome
from kb.store.fix_finder.phrases import kinds_of, read_phrases
from kb.store.fix_finder.replies import read_post
from kb.store.fix_finder.scoring import shipped_model
from kb.store.fix_finder.signs import signs_of
from kb.store.fix_finder.wording import wording_of

PHRASES = read_phrases()


@pytest.mark.parametrize(("kind", "example"), [(kind, one) for kind in PHRASES for one in PHRASES[kind]])
def test_a_phrase_is_the_only_one_of_its_kind_to_find_its_example(kind, example):
    assert kind in kinds_of(example)
    assert [one for one, pattern in PHRASES[kind].items() if re.search(pattern, example.lower())] == [example]


def test_wording_counts_what_is_particular_to_a_thread_by_its_kind():
    one = wording_of(read_comment("@ann see #12 or https://a.test/pull/3, and set `x=1` in v1.2!"))
    other = wording_of(read_comment("@bo See #7 or https://b.test/commit/f0 and set `y` in 3.10.1!"))
    assert one == other and {"START NAME", "see NUMBER", "or CHANGE", "set CODE", "in VERSION"} < set(one)
    longer = wording_of(read_comment(" ".join("abcdefghijklmnopqrstuvwxyz")))
    assert sum(share**2 for share in longer.values()) == pytest.approx(1) and longer["a"] < one["see"]
    assert wording_of(read_comment("> quoted\n```\ncode\n```")) == {}


def test_training_finds_the_weights_at_which_the_penalised_loss_is_least():
    fixes = [[0] if number % 4 else [] for number in range(40)]
    rows = {(number, 0): {("sign", "told"): 1.0} for number in range(40)}
    rows[0, 0]["wording", "seen once"] = 1.0
    [(feature, weight)] = fit(rows, fixes).items()
    assert feature == ("sign", "told")
    assert 30 - 40 / (1 + math.exp(-weight)) == pytest.approx(PENALTIES["sign"] * weight, abs=0.05)


def test_the_weights_fit_the_signs_and_the_threads_that_they_were_learned_from(shared):
    labelled = labelled_threads(shared / "data", MORE_LABELS)
    posts = [[read_post(comment) for comment in thread.comments] for thread, _ in labelled]
    signs = [
        found
        for (thread, _), read in zip(labelled, posts, strict=True)
        for found in signs_of(thread, read).values()
    ]
    assert set().union(*signs) == set(shipped_model().weights)
    wording = set().union(*(wording_of(post.text) for read in posts for post in read))
    assert set(shipped_model().wording) <= wording
    shown = [(next(iter(find_outcome(thread).fixes), None), fixes) for thread, fixes in labelled]
    right = [position in fixes for position, fixes in shown if position is not None]
    covered = [position is not None for position, fixes in shown if fixes]
    assert sum(right) / len(right) >= 0.84 and sum(covered) / len(covered) >= 0.75
