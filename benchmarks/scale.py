"""Speed, memory and recall as the store grows, against raw text, sentence-transformers and IndexFlatIP.

Beyond the real threads the stores are synthetic (see synthetic.py). The questions are real reports, each time
is that of the whole answer, and every file is in the system's cache.
"""

import statistics
import time
from pathlib import Path
from unittest.mock import patch

import faiss

from benchmarks.cold import DESCRIPTION, compare_with_no_threads
from benchmarks.scale_recall import vector_recall
from benchmarks.scale_stores import LARGE, MIDDLE, SMALL, prepare, read_into_cache, stored_vectors
from benchmarks.scale_timing import (
    WORKER,
    Command,
    cold_in_turns,
    kb,
    plain,
    questions_by_kind,
    row,
    row_against_plain,
    run,
    warm_in_turns,
)
from benchmarks.thread_data import Item, argument_parser, read_lines, scratch_home, spread_sample, write_lines
from indexer import faiss_file
from kb.embedding import query_encoder
from kb.report_reader import read_report
from kb.report_reader.distilling import distil
from kb.store import STORE_NAME
from kb.store.store import Store
from kb.store.vector_file import recorded_file

ADDED = 100


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument(
        "--million", action="store_true", help="also the rows for a million threads (4 GB of disk)"
    )
    parser.add_argument(
        "--stores", type=Path, help="keep the stores in this folder, and use those that are there"
    )
    parser.add_argument("--rounds", type=int, default=3, help="of each timing; 0 only makes the stores")
    parser.add_argument("--only", nargs="+", choices=["cold", "adding", "warm", "recall"], help="these parts")
    arguments = parser.parse_args()
    parts, rounds = arguments.only or ["cold", "adding", "warm", "recall"], arguments.rounds
    reports = read_lines(arguments.data / "reports.jsonl")
    threads_file = arguments.data / "threads.jsonl.gz"
    with scratch_home() as scratch:
        sizes = [SMALL, MIDDLE, LARGE] if arguments.million else [SMALL, MIDDLE]
        homes = prepare(arguments.stores or scratch, sizes, threads_file)
        if not rounds:
            return
        print("Beyond the real threads, the stores' threads and vectors are synthetic.")
        plain_file = write_plain_index(homes[MIDDLE], scratch / "plain.faiss")
        if "adding" in parts:  # first, so that the searches meet threads that are not yet in the FAISS file
            compare_adding(homes, read_lines(threads_file), scratch, rounds)
        if "warm" in parts:
            read_into_cache(homes.values())
            compare_warm(homes, plain_file, reports, rounds)
        if "recall" in parts:
            compare_recall(homes, reports)
        if "adding" in parts:
            time_extending(homes)
        if "cold" in parts:
            read_into_cache(homes.values())
            compare_cold(homes, plain_file, rounds)
            compare_with_no_threads(rounds)


def write_plain_index(home: Path, path: Path) -> Path:
    """The store's own vectors stand in for those of the raw text: an exact search takes as long with any."""
    with Store(home / STORE_NAME) as store:
        pages = [vectors for _, vectors in stored_vectors(store.database)]
    index = faiss.IndexFlatIP(pages[0].shape[1])
    for vectors in pages:
        index.add(vectors)
    faiss.write_index(index, str(path))
    return path


def compare_cold(homes: dict[int, Path], plain_file: Path, rounds: int) -> None:
    commands = [kb(home, "search", DESCRIPTION) for home in homes.values()]
    theirs, *ours = cold_in_turns([plain("plain-cold", plain_file, DESCRIPTION), *commands], rounds)
    by_size = dict(zip(homes, ours, strict=True))
    name = f"Cold, a description, {MIDDLE:,} threads"
    row_against_plain(name, 1000 * by_size[MIDDLE].seconds, 1000 * theirs.seconds, "ms", 10)
    row_against_plain(f"{name}, peak memory", by_size[MIDDLE].megabytes, theirs.megabytes, "MB", 2)
    for size, cold in by_size.items():
        print(f"       {size:>9,} threads: {1000 * cold.seconds:,.0f} ms, {cold.megabytes:,.0f} MB")


def compare_warm(homes: dict[int, Path], plain_file: Path, reports: list[Item], rounds: int) -> None:
    questions = questions_by_kind(reports)
    commands = [Command((*WORKER, "warm"), home) for home in homes.values()]
    theirs, *ours = warm_in_turns([plain("plain-warm", plain_file), *commands], questions, rounds)
    by_size = dict(zip(homes, ours, strict=True))
    for kind, some in questions.items():
        name, p95 = (
            f"Warm p95, {len(some)} {kind}",
            {size: 1000 * warm.p95[kind] for size, warm in by_size.items()},
        )
        row_against_plain(f"{name}, {MIDDLE:,} threads", p95[MIDDLE], 1000 * theirs.p95[kind], "ms", 2)
    if LARGE in homes:
        peak = by_size[LARGE].megabytes
        row(f"Warm, {LARGE:,} threads, peak memory", f"{peak:,.0f} MB", peak <= 1500, "1,500 MB")
    for name, warm in {
        **{f"{size:,}": by_size[size] for size in homes},
        f"plain, {MIDDLE:,}": theirs,
    }.items():
        times = (
            f"{kind} {1000 * warm.p50[kind]:.0f} and {1000 * warm.p95[kind]:.0f} ms" for kind in questions
        )
        print(f"       {name:>14} threads, p50 and p95: {', '.join(times)}; {warm.megabytes:,.0f} MB")


def row_against_small(name: str, large: float, small: float, most: int) -> None:
    measured = f"{large:,.0f} ms against {small:,.0f} ms, {large / small:.1f} times"
    row(name, measured, large <= most * small, f"{most} times that at {SMALL:,}")


def compare_recall(homes: dict[int, Path], reports: list[Item]) -> None:
    encoder = query_encoder()
    assert encoder
    questions = [distil(read_report(report["body"], report["title"])) for report in reports]
    queries = encoder.encode([question.summary for question in questions if question.summary])
    for size, home in homes.items():
        with Store(home / STORE_NAME) as store:
            recall = vector_recall(store.database, encoder.model, queries)
        measured = f"{recall:.3f} over {len(queries)} questions"
        row(f"Recall@10 of exact vector search, {size:,} threads", measured, recall >= 0.95, "0.95")


def compare_adding(homes: dict[int, Path], threads: list[Item], scratch: Path, rounds: int) -> None:
    """`kb import` of whole real threads under new addresses: stored, read, embedded and indexed."""
    files = {size: sorted(home.glob("*.faiss")) for size, home in homes.items()}
    seconds: dict[int, list[float]] = {size: [] for size in homes}
    for turn in range(rounds):
        address = f"https://github.com/synthetic/added-{time.time_ns()}/issues"
        added = [
            item | {"html_url": f"{address}/{number}", "number": number}
            for number, item in enumerate(spread_sample(threads[turn:], ADDED), 1)
        ]
        file = write_lines(scratch / "added.jsonl", added)
        for size, home in homes.items():
            before = _embedded(home)
            seconds[size].append(run(kb(home, "import", "--public", str(file))).seconds)
            assert _embedded(home) == before + ADDED
    largest, taken = max(homes), {size: 1000 * statistics.median(some) for size, some in seconds.items()}
    name = f"Adding {ADDED} threads to {largest:,}"
    row_against_small(name, taken[largest], taken[SMALL], 3)
    kept = sorted(homes[largest].glob("*.faiss")) == files[largest]
    row(name, "the FAISS file was not touched" if kept else "the FAISS file was written", kept, "no rebuild")


def _embedded(home: Path) -> int:
    with Store(home / STORE_NAME) as store:
        return int(store.database.value("SELECT max(serial) FROM vectors"))


def time_extending(homes: dict[int, Path]) -> None:
    """What one addition in many pays: moving the vectors that have gathered into the FAISS file."""
    every = faiss_file.MOST_CHANGES_OUTSIDE
    for size, home in homes.items():
        with Store(home / STORE_NAME) as store, patch.object(faiss_file, "MOST_CHANGES_OUTSIDE", 0):
            file, start = recorded_file(store.database), time.perf_counter()
            assert file and faiss_file.refresh_file(store.database, file.model)
            seconds = time.perf_counter() - start
        print(
            f"       {size:>9,} threads: extending the file, once in {every:,} added, takes {seconds:.1f} s"
        )


if __name__ == "__main__":
    main()
