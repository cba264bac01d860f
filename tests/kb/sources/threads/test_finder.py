import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from indexer import faiss_file
from kb.embedding import download_model, query_encoder
from kb.model.scope import EVERYTHING
from kb.sources.threads.finder import ThreadFinder
from kb.sources.threads.lexical import WordSearch
from kb.store.model import Comment
from kb.store.store import Store, store_path
from kb.store.visibility import visible_threads
from tests.thread_samples import WordEncoder, ask, index, made_up_title, numbered, numbers, thread, traceback

SHARDS = "ValueError: Shard manifest lists 4 pieces but the archive has 3"
OOM = "RuntimeError: CUDA out of memory. Tried to allocate 20.00 MiB"
FIX = "I fixed it by deleting the stale manifest."


@pytest.fixture(autouse=True)
def no_model(monkeypatch):
    monkeypatch.setenv("KB_MODEL", "none")


def test_with_no_store_nothing_heavy_is_imported_and_nothing_is_made(kb_home):
    script = (
        "import sys; from kb.sources.threads.finder import ThreadFinder; from kb.model.report import Report\n"
        "from kb.model.scope import EVERYTHING; from kb.sources.query import Query\n"
        "assert ThreadFinder().related(Query(Report('crash'), print), EVERYTHING) == ()\n"
        "assert not {'numpy', 'faiss', 'sqlite3'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
    assert not kb_home.exists()


def test_the_real_model_finds_a_thread_in_other_words_and_leaves_out_the_unrelated(monkeypatch):
    monkeypatch.delenv("KB_MODEL")
    download_model()
    index(thread(1, "Training freezes forever on multiple GPUs"), thread(2, "Typo in the licence file"))
    question = "training hangs with several graphics cards"
    assert numbers(ask(question, query_encoder())) == [1]
    assert ask(question) == ()
    assert ask("how do I bake sourdough bread", query_encoder()) == ()


def test_with_no_model_an_error_finds_its_thread_and_the_fix():
    fix = Comment(FIX, 77, created_at="2024-05-01T09:30:00Z")
    index(
        thread(1, "Cannot resume", traceback(SHARDS), "same here", fix, state="closed"),
        *numbered(range(2, 9)),
    )
    (found,) = ask(traceback(SHARDS.replace("4", "16")))
    assert (found.repo, found.number, found.state, found.same_error) == ("acme/vision", 1, "closed", True)
    assert (found.fix.text, found.fix.url, found.fix.date) == (
        FIX,
        f"{found.url}#issuecomment-77",
        "2024-05-01",
    )


@pytest.mark.parametrize(
    ("stored", "asked"),
    [
        (traceback(OOM), traceback(OOM)),
        (traceback(SHARDS), SHARDS),
        (traceback(SHARDS), traceback(SHARDS, function="resume")),
        (traceback(SHARDS), traceback(SHARDS.replace("archive", "bucket"))),
    ],
)
def test_a_related_thread_is_not_the_same_error_without_a_distinctive_message_and_frame(stored, asked):
    index(thread(1, "Crash", stored))
    assert [found.same_error for found in ask(asked)] == [False]


@pytest.mark.parametrize("solved", [1, 2])
def test_a_solved_thread_ranks_above_its_unsolved_twin(solved):
    index(*(thread(n, "Crash", traceback(SHARDS), FIX if n == solved else "me too") for n in (1, 2)))
    assert numbers(ask(traceback(SHARDS))) == [solved, 3 - solved]


def test_a_thread_is_tagged_and_found_by_its_curated_failure():
    index(thread(1, "Crash", traceback("IndexError: index out of range in self")))
    (found,) = ask("IndexError: index out of range in self")
    assert found.failure
    reworded = "Tried to access row 9 of the table"
    assert ask(reworded) == ()
    assert numbers(ask(reworded, failure_id=found.failure)) == [1]
    assert ask("IndexError: index out of range in self", muted={found.failure})[0].failure is None


def test_a_failure_that_is_only_likely_needs_some_likeness_too():
    index(thread(1, "Embedding lookup fails", traceback("IndexError: index out of range in self")))
    failure = ask("IndexError: index out of range in self")[0].failure
    description = "embedding lookup breaks after adding special tokens"
    assert ask(description) == ask("adding special tokens", failure_id=failure, sure=False) == ()
    assert numbers(ask(description, failure_id=failure, sure=False)) == [1]


def test_a_failure_that_is_only_likely_does_not_crowd_out_nearly_the_same_title():
    error = "IndexError: index out of range in self"
    guessed = [thread(n, "Pinned lookup breaks badly", error, FIX) for n in (1, 2, 3)]
    index(*guessed, thread(9, "Pinned lookup unbind twice"))
    found = ask("pinned lookup breaks badly after unbind twice", failure_id=ask(error)[0].failure, sure=False)
    assert numbers(found) == [3, 2, 9]


def test_beside_a_known_failure_a_thread_needs_more_than_some_shared_words():
    index(thread(1, "Shard manifest is stale"))
    assert ask("shard manifest stale cluster upgrade", failure_id="stale-manifest") == ()
    assert numbers(ask("shard manifest stale cluster upgrade")) == [1]


def test_one_projects_unsolved_reports_of_a_general_failure_do_not_fill_every_place():
    error = "IndexError: index out of range in self"
    index(thread(9, "Crash", error, repo="acme/audio"), *(thread(n, "Crash", error) for n in (1, 2, 3)))
    assert sorted(numbers(ask(error))) == [2, 3, 9]
    index(*(thread(n, "Crash", error, FIX) for n in (1, 2, 3)))
    assert numbers(ask(error)) == [3, 2, 1]


@pytest.mark.parametrize("search", ["words", "exact", "approximate", "newer than the file"])
def test_the_scope_applies_before_the_cut(search, monkeypatch):
    encoder = None if search == "words" else WordEncoder()
    if encoder:  # leave the finding to the vectors
        monkeypatch.setattr(WordSearch, "candidates", lambda *_: [])
    if search == "approximate":
        monkeypatch.setattr(faiss_file, "MOST_EXACT", 10)
    if search == "newer than the file":
        index(thread(1, "Unrelated", repo="acme/first"), encoder=encoder)
    title = "shard manifest missing pieces"
    index(
        thread(5, f"{title} again", repo="acme/audio"),
        *(thread(number, title, repo="acme/secret") for number in range(1, 81)),
        thread(2, f"{title} today"),
        *(thread(number, title) for number in range(100, 180)),
        encoder=encoder,
        private={"acme/secret"},
    )

    def found(**scope):
        return {(one.repo, one.number) for one in ask(title, encoder, **scope)}

    assert found(repos={"acme/audio"}) == {("acme/audio", 5)}
    assert found(private_repos=set(), before=100) == {("acme/audio", 5), ("acme/vision", 2)}
    assert found(private_repos=set(), before=100, exclude=("acme/audio", 5)) == {("acme/vision", 2)}
    assert found(repos={"acme/secret"}, private_repos=set()) == found(repos=set()) == found(before=1) == set()
    assert found(repos={"acme/secret"}, private_repos={"acme/secret"}, before=2) == {("acme/secret", 1)}


def test_a_duplicate_leads_to_its_original_only_for_those_who_may_see_it():
    index(
        thread(9, "Crash", traceback(SHARDS), "Duplicate of acme/secret#30", state="closed"),
        thread(30, "Cache is stale", "", FIX, repo="acme/secret"),
        private={"acme/secret"},
    )
    (original,) = ask(SHARDS)
    assert (original.repo, original.number, original.fix.text) == ("acme/secret", 30, FIX)
    for scope in (
        {"private_repos": set()},
        {"repos": {"acme/vision"}},
        {"before": 10},
        {"exclude": ("acme/secret", 30)},
    ):
        assert [(found.number, found.fix) for found in ask(SHARDS, **scope)] == [(9, None)]


def test_duplicates_of_one_original_show_once_and_a_circle_or_a_missing_original_is_no_harm():
    originals = {1: 2, 2: 1, 3: 404}
    index(*(thread(n, SHARDS, "", f"Duplicate of #{to}", state="closed") for n, to in originals.items()))
    assert sorted(numbers(ask(SHARDS))) == [1, 2, 3]
    index(thread(404, "Cache is stale"), thread(2, SHARDS, "", "Duplicate of #404", state="closed"))
    assert numbers(ask(SHARDS)) == [404]


def test_one_finder_sees_additions_deletions_and_a_new_store():
    encoder = WordEncoder()
    finder = ThreadFinder()
    assert ask(made_up_title(1), encoder, finder=finder) == ()
    for number in (1, 2):
        index(*numbered([number]), encoder=encoder)
        assert numbers(ask(made_up_title(number), encoder, finder=finder)) == [number]
    with Store() as store:
        store.delete_thread("acme/vision", 1)
    assert ask(made_up_title(1), encoder, finder=finder) == ()
    store_path().unlink()
    index(*numbered([3]), encoder=encoder)
    assert numbers(ask(made_up_title(3), encoder, finder=finder)) == [3]


def test_one_finder_serves_many_threads_while_the_store_grows():
    encoder = WordEncoder()
    finder = ThreadFinder()
    index(*numbered(range(1, 41)), encoder=encoder)
    with ThreadPoolExecutor(6) as pool:
        growing = pool.submit(index, *numbered(range(41, 99)), encoder=encoder)
        found = list(
            pool.map(lambda n: ask(made_up_title(n), encoder, finder=finder)[0].number, range(1, 41))
        )
    assert (found, growing.result().embedded) == (list(range(1, 41)), 58)


def test_common_terms_are_not_read_but_still_find_what_has_them_all():
    index(*(thread(n, "cuda" if n % 2 else "kernel") for n in range(2, 60)), thread(1, "cuda kernel zebra"))
    with Store() as store:
        visible = visible_threads(store.database, EVERYTHING)
        search = WordSearch(store.database, {"cuda": 1.0, "kernel": 1.0}, visible)
        assert len(search.candidates(100)) == 59
        assert [key & 0xFFFF for key in search.candidates(100, postings=10)] == [1]


def test_any_text_stays_text_in_a_query():
    index(thread(1, 'NEAR("a" b) OR * ^col: 显存不足 größer'))

    @settings(suppress_health_check=list(HealthCheck))
    @given(st.text() | st.text("\"'*^:()-+ANDORE_ \0\ud800é显", max_size=30))
    def search(text):
        assert numbers(ask(text)) in ([], [1])

    search()
    assert numbers(ask("显存不足")) == numbers(ask("Größer")) == [1]


def test_a_common_term_that_is_not_read_still_decides_among_those_found():
    index(thread(1, "zebra cuda"), thread(2, "zebra"), *(thread(n, "cuda") for n in range(3, 40)))
    with Store() as store:
        visible = visible_threads(store.database, EVERYTHING)
        search = WordSearch(store.database, {"cuda": 1.0, "zebra": 1.0}, visible)
        assert [key & 0xFFFF for key in search.candidates(1, postings=10)] == [1]


def test_an_encoder_that_fails_beside_the_word_search_is_heard_of(monkeypatch):
    encoder = WordEncoder()
    index(*numbered([1]), encoder=encoder)
    monkeypatch.setattr(encoder, "encode", lambda texts: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        ask(made_up_title(1), encoder)


def test_the_best_by_words_come_first_and_the_newest_among_equals():
    index(thread(1, "zebra okapi"), *(thread(n, "zebra") for n in range(2, 9)), thread(9, "Other"))
    with Store() as store:
        visible = visible_threads(store.database, EVERYTHING)
        search = WordSearch(store.database, {"okapi": 1.0, "zebra": 1.0}, visible)
        assert [key & 0xFFFF for key in search.candidates(3)] == [1, 8, 7]
