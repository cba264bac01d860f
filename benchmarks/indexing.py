"""Import plus index, against `SentenceTransformer.encode` on the same threads' raw text.

Both models are loaded and warmed before the clock starts. The plain side only embeds; ours also parses,
redacts and stores the threads, reads and tags them, finds their fixes, and writes FTS5 and FAISS.
With `--every`, the plain side's time is scaled up from evenly spaced batches of those that it would make.
"""

import os
import time

from benchmarks.thread_data import (
    Item,
    argument_parser,
    import_file,
    raw_text,
    read_lines,
    scratch_home,
    spread_sample,
    write_lines,
)
from indexer.devices import bulk_encoder, find_gpu
from indexer.indexing import update_index
from kb.embedding import download_model
from kb.failure_loader.load import load_corpus

PLAIN_BATCH = 32  # the default of `encode`, which also sorts by length


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--sample", type=int, help="use only this many threads")
    parser.add_argument("--every", type=int, default=1, help="time only one in so many of the plain batches")
    arguments = parser.parse_args()
    threads = spread_sample(read_lines(arguments.data / "threads.jsonl.gz"), arguments.sample)
    compare(threads, "cpu", arguments.every, goal=8)
    if gpu := find_gpu():
        compare(threads, gpu, arguments.every, goal=3)
    else:
        print("GPU: not measured (there is none)")


def compare(threads: list[Item], device: str, every: int, goal: int) -> None:
    import torch  # not at the top: reading processes import this file
    from sentence_transformers import SentenceTransformer

    torch.set_num_threads(os.cpu_count() or 1)  # as ours uses every core, whatever OMP_NUM_THREADS says
    texts = sorted(map(raw_text, threads), key=len, reverse=True)
    timed = [text for place, text in enumerate(texts) if place // PLAIN_BATCH % every == every // 2]
    plain = SentenceTransformer(str(download_model(with_torch_weights=True).folder), device=device)
    encoder = bulk_encoder(device)
    plain.encode(texts[:4])
    encoder.encode(texts[:4])
    with scratch_home() as home:
        file = write_lines(home / "threads.jsonl", threads)
        load_corpus()
        start, cpu_start = time.perf_counter(), cpu_seconds()
        import_file(file)
        imported = time.perf_counter() - start
        run = update_index(print, encoder)
        ours, our_cpu = time.perf_counter() - start, cpu_seconds() - cpu_start
    assert run.embedded == len(threads)
    start, cpu_start = time.perf_counter(), cpu_seconds()
    plain.encode(timed, batch_size=PLAIN_BATCH)
    scale = len(texts) / len(timed)
    theirs, their_cpu = scale * (time.perf_counter() - start), scale * (cpu_seconds() - cpu_start)
    print(f"{len(threads):,} threads on {encoder.runs_on}")
    print(f"  SentenceTransformer.encode, raw text {theirs:7.1f} s, from {len(timed):,} threads")
    print(f"  import and index                     {ours:7.1f} s, of which import {imported:.1f} s")
    print(f"  {theirs / ours:.1f} times as fast (goal: {goal}); {their_cpu / our_cpu:.1f} times by CPU time")


def cpu_seconds() -> float:
    """Returns those of this process and of the reading processes that have ended."""
    return sum(os.times()[:4])


if __name__ == "__main__":
    main()
