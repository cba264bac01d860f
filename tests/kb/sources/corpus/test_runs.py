from hypothesis import given
from hypothesis import strategies as st

from kb.sources.corpus.runs import Runs


@given(st.lists(st.text("ab", max_size=9)), st.text("ab", max_size=80))
def test_it_finds_what_a_look_for_each_run_would(runs, text):
    assert Runs(runs).within(text) == [place for place, run in enumerate(runs) if run in text]
