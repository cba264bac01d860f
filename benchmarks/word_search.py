"""What word search finds in a large store, and what a warm answer then takes against one in a small store.

Beyond the real threads the stores are synthetic (see synthetic.py). The questions are real reports.
"""

from pathlib import Path

from benchmarks.scale_recall import word_recall
from benchmarks.scale_stores import LARGE, MIDDLE, SMALL, prepare, read_into_cache
from benchmarks.scale_timing import WORKER, Command, questions_by_kind, row, warm_in_turns
from benchmarks.thread_data import argument_parser, read_lines, scratch_home
from kb.report_reader import read_report
from kb.report_reader.distilling import distil
from kb.store import STORE_NAME
from kb.store.store import Store

RECALL, MOST_TIMES = 0.9, 2.5


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--million", action="store_true", help="also a million threads (3 GB of disk)")
    parser.add_argument("--stores", type=Path, help="keep the stores here, and use those that are there")
    parser.add_argument("--rounds", type=int, default=1, help="of the timing; 0 leaves it out")
    arguments = parser.parse_args()
    reports = read_lines(arguments.data / "reports.jsonl")
    sizes = [SMALL, MIDDLE, LARGE] if arguments.million else [SMALL, MIDDLE]
    with scratch_home() as scratch:
        homes = prepare(arguments.stores or scratch, sizes, arguments.data / "threads.jsonl.gz")
        read_into_cache(homes.values())
        terms = [distil(read_report(report["body"], report["title"])).terms for report in reports]
        for size, home in homes.items():
            print_recall(size, home, terms)
        if arguments.rounds:
            print_times(homes, questions_by_kind(reports), arguments.rounds)


def print_recall(size: int, home: Path, terms: list[dict[str, float]]) -> None:
    with Store(home / STORE_NAME) as store:
        found = word_recall(store.database, terms)
    measured = f"{found.at_10:.3f} over {len(terms)} questions"
    row(f"Recall@10, {size:,} threads", measured, found.at_10 >= RECALL, f"{RECALL:.2f}")
    print(
        f"       recall@1 {found.at_1:.3f}; p95 {1000 * found.pruned_p95:.0f} ms, "
        f"against {1000 * found.whole_p95:.0f} ms with no term left out"
    )


def print_times(homes: dict[int, Path], questions: dict[str, list[tuple[str, str]]], rounds: int) -> None:
    commands = [Command((*WORKER, "warm"), home) for home in homes.values()]
    by_size = dict(zip(homes, warm_in_turns(commands, questions, rounds), strict=True))
    small = by_size.pop(SMALL)
    for size, warm in by_size.items():
        for kind, some in questions.items():
            times = warm.p95[kind] / small.p95[kind]
            row(
                f"Warm p95, {len(some)} {kind}, {size:,} threads",
                f"{1000 * warm.p95[kind]:.0f} ms against {1000 * small.p95[kind]:.0f} ms, {times:.1f} times",
                times <= MOST_TIMES,
                f"{MOST_TIMES} times that at {SMALL:,}",
            )
        print(f"       peak memory {warm.megabytes:,.0f} MB")


if __name__ == "__main__":
    main()
