from hypothesis import given
from hypothesis import strategies as st

from kb.sources.corpus.runs import Runs


@given(st.lists(st.text("ab", max_size=9)), st.text("ab", max_size=80))
def test_it_finds_what_a_look_for_each_run_would(runs, text):
    index = Runs(runs)
    for _ in range(20):  # before it has made its index, and after
        assert index.within(text) == [place for place, run in enumerate(runs) if run in text]
    assert "_by_start" in vars(index)
