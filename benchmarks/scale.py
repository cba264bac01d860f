"""Speed, memory and recall as the store grows, against raw text, sentence-transformers and IndexFlatIP.

Beyond the real threads the store is synthetic (see synthetic.py). The questions are real reports, and each
time is that of the whole answer.
"""

import json
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import faiss
import numpy as np

from benchmarks.synthetic import Grower
from benchmarks.thread_data import (
    Item,
    argument_parser,
    import_file,
    read_lines,
    scratch_home,
    spread_sample,
    write_lines,
)
from indexer.indexing import update_index
from kb.corpus.load import load_corpus
from kb.encoding import Encoder, download_model, query_encoder
from kb.matching.semantic import build_index
from kb.reading import read_report
from kb.scope import EVERYTHING
from kb.threads.distilling import Distilled, distil
from kb.threads.lexical import WordSearch
from kb.threads.model import Thread
from kb.threads.store import Store
from kb.threads.vectors import VectorSearch, unpack
from kb.threads.visibility import visible_threads

DESCRIPTION = "my model predicts the same class for every picture after fine-tuning"
KNOWN_ERROR = "IndexError: index out of range in self"
WORKER = (sys.executable, "-m", "benchmarks.scale_workers")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[10_000, 100_000], help="threads in the store")
    parser.add_argument("--sample", type=int, help="start from only this many of the real threads")
    parser.add_argument("--from-home", type=Path, help="start from a copy of a KB_HOME that has them indexed")
    parser.add_argument("--questions", type=int, default=60, help="of each kind")
    parser.add_argument("--no-plain", action="store_true", help="leave out the plain design")
    arguments = parser.parse_args()
    threads, reports = (read_lines(arguments.data / name) for name in ("threads.jsonl.gz", "reports.jsonl"))
    kinds = {
        "errors": [one for one in reports if one["error"]],
        "descriptions": [one for one in reports if not one["error"]],
    }
    questions = {
        kind: [(one["body"], one["title"]) for one in spread_sample(some, arguments.questions)]
        for kind, some in kinds.items()
    }
    model = str(download_model(with_torch_weights=not arguments.no_plain).folder)
    encoder = query_encoder()
    assert encoder
    with scratch_home() as home:
        if not arguments.no_plain:
            compare_known_error(home, model, encoder)
        if arguments.from_home:
            shutil.copytree(arguments.from_home, home, dirs_exist_ok=True)
        import_file(write_lines(home / "sample.jsonl", spread_sample(threads, arguments.sample)))
        update_index(encoder=encoder)
        build_index(load_corpus(), encoder)
        (home / "questions.json").write_text(json.dumps(questions))
        distilled = [distil(read_report(*one)) for some in questions.values() for one in some]
        with Store() as store:
            grower, first = Grower(store), None
            for size in sorted(arguments.sizes):
                grower.grow_to(size)
                start = time.perf_counter()
                update_index(encoder=encoder)
                print(
                    f"\n{size:,} threads, synthetic; FAISS file in {time.perf_counter() - start:.0f} s",
                    flush=True,
                )
                compare_recall(store, encoder, distilled, home / "plain.faiss")
                times = compare_speed(home, None if arguments.no_plain else model)
                times["adding 100"] = time_adding(store, encoder, spread_sample(threads, 100), size)
                first = first or times
                if times is not first:
                    ratios = ", ".join(f"{name} {times[name] / first[name]:.1f}x" for name in times)
                    print(f"  against {min(arguments.sizes):,} threads: {ratios}")


def run(*command: str | Path) -> dict[str, Any]:
    done = subprocess.run([*WORKER, "measure", *command], check=True, stdout=subprocess.PIPE)
    return dict(json.loads(done.stdout))


def compare_known_error(home: Path, plain_model: str, encoder: Encoder) -> None:
    vectors = encoder.encode([failure.title for failure in load_corpus()])
    index = faiss.IndexFlatIP(vectors.shape[1])
    index.add(vectors)
    faiss.write_index(index, str(home / "plain.faiss"))
    ours = statistics.median(
        run(sys.executable, "-m", "kb", "search", KNOWN_ERROR)["seconds"] for _ in range(5)
    )
    plain = run(*WORKER, "plain-cold", plain_model, home / "plain.faiss", KNOWN_ERROR)["seconds"]
    print("No threads")
    line("cold search of a known error", "ms", 1000 * ours, 1000 * plain)


def line(name: str, unit: str, ours: float, plain: float | None) -> None:
    against = f"   plain {plain:8.0f} {unit}   ratio {ours / plain:.3f}" if plain else ""
    print(f"  {name:28} {ours:6.0f} {unit}{against}", flush=True)


def compare_speed(home: Path, plain_model: str | None) -> dict[str, float]:
    colds = [run(sys.executable, "-m", "kb", "search", DESCRIPTION) for _ in range(3)]
    warm = run(*WORKER, "warm", home / "questions.json")
    plain_cold, plain_p95 = {}, {}
    if plain_model:
        plain = plain_model, home / "plain.faiss"
        plain_cold = run(*WORKER, "plain-cold", *plain, DESCRIPTION)
        plain_p95 = json.loads(run(*WORKER, "plain-warm", *plain, home / "questions.json")["output"])
    seconds = statistics.median(cold["seconds"] for cold in colds)
    line("cold search, time", "ms", 1000 * seconds, 1000 * plain_cold.get("seconds", 0))
    line(
        "cold search, peak memory",
        "MB",
        max(cold["megabytes"] for cold in colds),
        plain_cold.get("megabytes"),
    )
    p95 = json.loads(warm["output"])
    for kind, seconds in p95.items():
        line(f"warm p95, {kind}", "ms", 1000 * seconds, 1000 * plain_p95.get(kind, 0))
    line("warm, peak memory", "MB", warm["megabytes"], None)
    return {f"p95 of {kind}": seconds for kind, seconds in p95.items()}


def compare_recall(store: Store, encoder: Encoder, questions: list[Distilled], plain_file: Path) -> None:
    """Also writes the exact index that the plain design searches."""
    database = store.database
    visible = visible_threads(database, EVERYTHING)
    assert visible
    queries = encoder.encode([question.summary for question in questions])
    exact, keys = faiss.IndexFlatIP(queries.shape[1]), []
    for first in range(0, database.value("SELECT max(serial) FROM vectors") + 1, 50_000):
        if rows := database.rows(
            "SELECT thread, vector FROM vectors WHERE serial BETWEEN ? AND ?", (first, first + 49_999)
        ):
            keys += [key for key, _ in rows]
            exact.add(unpack([vector for _, vector in rows]))
    faiss.write_index(exact, str(plain_file))
    search, by_meaning, by_words = VectorSearch(), [], []
    for query, nearest in zip(queries, np.array(keys)[exact.search(queries, 10)[1]].tolist(), strict=True):
        by_meaning += map(
            search.candidates(database, encoder.model, query, visible, 30).__contains__, nearest
        )
    for question in questions:
        words = WordSearch(database, question.terms, visible)
        by_words += map(words.candidates(30).__contains__, words.candidates(10, postings=10**12))
    print(f"  recall@10 of exact vector search {np.mean(by_meaning):.3f}")
    print(f"  recall@10 of word search with no term left out {np.mean(by_words):.3f}")


def time_adding(store: Store, encoder: Encoder, threads: list[Item], size: int) -> float:
    start = time.perf_counter()
    with store.transaction():
        for number, item in enumerate(threads, 1):
            store.save_thread(
                Thread(f"added/{size}", number, item["html_url"], item["title"], item["body"] or "")
            )
    added = update_index(encoder=encoder)
    seconds = time.perf_counter() - start
    print(f"  adding {added.embedded} threads {1000 * seconds:16.0f} ms   file rewritten: {added.wrote_file}")
    return seconds


if __name__ == "__main__":
    main()
