"""Indexing after one wording changes, against reading every thread again. Both in CPU time, with no model."""

import os
import statistics
from dataclasses import replace
from unittest.mock import patch

from benchmarks.scale_timing import row
from benchmarks.thread_data import (
    argument_parser,
    import_file,
    read_lines,
    scratch_home,
    spread_sample,
    write_lines,
)
from indexer import indexing
from kb.failure_loader.corpus import Corpus, entry_of
from kb.failure_loader.load import open_corpus
from kb.store.store import Store

GOAL = 0.02


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--sample", type=int, help="use only this many threads")
    parser.add_argument("--wordings", type=int, default=100, help="how many to change, one at a time")
    arguments = parser.parse_args()
    os.environ["KB_MODEL"] = "none"
    threads = spread_sample(read_lines(arguments.data / "threads.jsonl.gz"), arguments.sample)
    corpus = open_corpus()
    wordings = [(id, number) for id in corpus for number in range(len(corpus[id].messages))]
    with scratch_home() as home:
        import_file(write_lines(home / "threads.jsonl", threads))
        index_with(corpus)
        first, changes = tags(), []
        for id, number in spread_sample(wordings, arguments.wordings):
            corpus = with_one_change(corpus, id, number)
            changes.append((*index_with(corpus), id))
        kept = tags()
        with Store() as store:
            store.database.change("UPDATE derived SET read_by = 'an earlier reader'")
        whole, read = index_with(corpus)
        assert read == len(threads) and tags() == kept

    seconds, counts, _ = zip(*changes, strict=True)
    print(f"{len(changes)} of {len(wordings):,} wordings changed in turn, over {len(threads):,} threads")
    print(f"{len(set(kept) - set(first))} tags changed, and a full pass gave the same in {whole:.1f} s")
    mean = statistics.mean(seconds) / whole
    measured = f"{mean:.2%} of a full pass, reading {statistics.mean(counts):.1f} threads"
    row("One wording, on average", measured, mean < GOAL, f"under {GOAL:.0%}")
    print(f"       median {statistics.median(seconds) / whole:.2%}")
    print(f"       {sum(taken < GOAL * whole for taken in seconds)} of {len(changes)} are under the target")
    for taken, count, id in sorted(changes, reverse=True)[:3]:
        print(f"       slowest: {taken / whole:.2%} for {id}, reading {count} threads")


def with_one_change(corpus: Corpus, id: str, number: int) -> Corpus:
    """Returns the corpus with a wording that settled the question only suggesting, or the reverse."""
    messages = list(corpus[id].messages)
    messages[number] = replace(messages[number], weak=not messages[number].weak)
    return Corpus([*corpus.entries.values(), entry_of(replace(corpus[id], messages=tuple(messages)))])


def index_with(corpus: Corpus) -> tuple[float, int]:
    """Returns the CPU seconds, the reading processes' too, and how many threads were read."""
    start = sum(os.times()[:4])
    with patch.object(indexing, "open_corpus", lambda: corpus):
        run = indexing.update_index(thorough=True)
    return sum(os.times()[:4]) - start, run.read


def tags() -> list[tuple[int, str | None]]:
    with Store() as store:
        return store.database.rows("SELECT thread, failure FROM derived ORDER BY thread")


if __name__ == "__main__":
    main()
