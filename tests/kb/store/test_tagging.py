"""Reading only the threads in doubt must give the tags that reading all of them would."""

import random
from dataclasses import replace

import pytest

from indexer import indexing
from indexer.indexing import update_index
from kb.failure_loader.corpus import as_corpus
from kb.model.failure import Failure, Message
from kb.report_reader import read_report
from kb.sources.corpus.signatures import SignatureIndex
from kb.store.store import Store
from tests.thread_samples import index, save, thread, traceback

WORDS = "shard manifest archive tensor stale pieces expected missing loader 显存不足".split()  # noqa: SIM905
TYPES = ("ValueError", "KeyError", "acme.ShardError")
SHARDS = "Shard manifest lists 4 pieces but the archive has 3"


@pytest.fixture
def use(monkeypatch):
    """Makes these wordings, by failure, the corpus."""
    monkeypatch.setenv("KB_MODEL", "none")

    def use(wordings):
        corpus = as_corpus(Failure(id, id, "", tuple(each), (), ()) for id, each in wordings.items())
        monkeypatch.setattr(indexing, "open_corpus", lambda: corpus)
        return SignatureIndex(corpus)

    return use


def stored_tags():
    with Store() as store:
        return [tag for (tag,) in store.database.rows("SELECT failure FROM derived ORDER BY thread")]


def made_up_wording(dice, sentences):
    words = dice.choice(sentences).split()
    words[dice.randrange(len(words))] = dice.choice(["{value}", *WORDS[:2]])
    message = Message(" ".join(words[dice.choice([0, 0, 0, 2]) :]))
    return dice.choice(
        [
            message,
            Message(dice.choice(sentences)),
            Message("{anything}", dice.choice(TYPES)),
            replace(message, type=dice.choice(TYPES)),
            replace(message, unless=(dice.choice(WORDS),)),
            replace(message, weak=True),
        ]
    )


def made_up_thread(dice, number, sentences):
    sentence = dice.choice(sentences)
    sentence = dice.choice([sentence, sentence[: dice.randrange(25, 50)], sentence.replace(" ", "_", 1)])
    error, other = (f"{dice.choice(TYPES)}: {one}" for one in (sentence, dice.choice(sentences)))
    chained = f"{traceback(other)}\nDuring handling of the above exception, another exception occurred:\n\n"
    title, body = dice.choice(
        [
            ("Crash", traceback(error)),
            ("Crash", chained + traceback(error)),
            ("Crash", "\n".join(f"[rank0]: {line}" for line in traceback(error).splitlines())),
            ("Crash", f"\x1b[31m{error}\x1b[0m".replace(" ", "&nbsp;", 2)),
            ("Warning", f"train.py:3: UserWarning: {sentence}"),
            (sentence, "Any idea?"),
            ("Help", f"It says {sentence} whenever I resume."),
        ]
    )
    return thread(number, title, body)


def edit(dice, wordings, sentences):
    """One wording or failure is added, changed, removed or moved."""
    id, wording = dice.choice(list(wordings)), made_up_wording(dice, sentences)
    match dice.randrange(6):
        case 0:
            wordings[id].append(wording)
        case 1:
            wordings[id][0] = wording
        case 2:
            wordings[id][0] = replace(wordings[id][0], weak=not wordings[id][0].weak)
        case 3:
            wordings[f"added-{dice.random()}"] = [dice.choice([wording, wordings[id][0]])]
        case 4:
            wordings[id] = wordings.pop(id)
        case 5 if len(wordings) > 2:
            del wordings[id]


@pytest.mark.parametrize("seed", range(5))
def test_any_edits_leave_the_tags_of_a_full_pass(seed, use):
    dice = random.Random(seed)
    starts = [" ".join(dice.sample(WORDS, 5)) for _ in range(5)]
    sentences = [f"{dice.choice(starts)} {' '.join(dice.sample(WORDS, 4))}" for _ in range(8)]
    threads = [made_up_thread(dice, number, sentences) for number in range(1, 41)]
    reports = [read_report(one.body, one.title) for one in threads]
    wordings = {f"failure-{number}": [made_up_wording(dice, sentences)] for number in range(6)}
    save(*threads)
    outcomes, read = set(), 0
    for _ in range(30):
        signatures = use(wordings)
        read += update_index().read
        matches = [signatures.match(report, sure_only=True) for report in reports]
        assert stored_tags() == [found[0].failure.id if found else None for found in matches]
        outcomes.add(tuple(stored_tags()))
        edit(dice, wordings, sentences)
    assert len(outcomes) > 5 and read < 30 * len(threads) / 2


def test_only_a_thread_that_holds_the_wording_or_its_start_is_read_again(use):
    use({})
    cut = traceback(f"ValueError: {SHARDS[:40]}")
    index(thread(1, "Whole", traceback(f"ValueError: {SHARDS}")), thread(2, "Cut", cut), thread(3, "Other"))
    use({"stale": [Message("Shard manifest lists {listed} pieces but the archive has {found}")]})
    assert (update_index().read, stored_tags()) == (2, ["stale", "stale", None])
    assert update_index().read == 0
    use({})
    assert (update_index().read, stored_tags()) == (2, [None, None, None])


def test_of_two_equal_failures_the_tag_follows_their_order(use):
    wording = [Message(SHARDS)]
    use({"one": wording, "other": wording})
    index(thread(1, "Crash", traceback(f"ValueError: {SHARDS}")))
    use({"other": wording, "one": wording})
    update_index()
    assert stored_tags() == ["other"]


def test_threads_left_over_from_one_change_are_not_forgotten_at_the_next(use, monkeypatch):
    use({})
    index(*(thread(number, "Crash", traceback(f"ValueError: {SHARDS}")) for number in (1, 2, 3)))
    monkeypatch.setattr(indexing, "MOST_OUTDATED_IN_PASSING", 1)
    use({"stale": [Message(SHARDS)]})
    assert update_index().read == 1
    use({"stale": [Message(SHARDS)], "another": [Message("Nothing of the kind was found")]})
    assert (update_index(thorough=True).read, stored_tags()) == (2, ["stale"] * 3)
