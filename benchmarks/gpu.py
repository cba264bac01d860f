"""Embedding on one device, against plain `SentenceTransformer.encode` on the same device."""

import statistics
import time
from collections.abc import Callable
from functools import partial

from benchmarks import indexing
from benchmarks.thread_data import Item, argument_parser, raw_text, read_lines, spread_sample
from indexer.devices import bulk_encoder
from kb.embedding import download_model
from kb.failure_loader.load import load_corpus
from kb.receipts.storage import fresh_receipts
from kb.verify.recall import recorded_output

ROUNDS = 3


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--device", choices=("cuda", "mps", "cpu"), default="cuda")
    parser.add_argument("--sample", type=int, help="use only this many threads")
    arguments = parser.parse_args()
    file = arguments.data / "threads.jsonl.gz"
    threads = spread_sample(read_lines(file) if file.is_file() else threads_of_receipts(), arguments.sample)
    print("Real threads." if file.is_file() else "Threads made of the corpus's repros and recorded errors.")
    compare_encoders([raw_text(thread) for thread in threads], arguments.device)
    indexing.compare(threads, arguments.device, every=1, goal=3)


def threads_of_receipts() -> list[Item]:
    """A thread for each recorded error, for a machine that has no real ones."""
    reports = [
        (cause.title, f"```python\n{cause.repro}```\n\n```\n{recorded_output(cause, receipt)}\n```")
        for failure in load_corpus()
        for cause in failure.causes
        for receipt in fresh_receipts(failure, cause)
        if receipt.message
    ]
    return [
        {"html_url": f"https://github.com/acme/app/issues/{number}", "title": title, "body": body}
        for number, (title, body) in enumerate(reports, 1)
    ]


def compare_encoders(texts: list[str], device: str) -> None:
    """Both on the very same texts, by turns, after one round that is not timed."""
    from sentence_transformers import SentenceTransformer  # reading processes import this file

    plain = SentenceTransformer(str(download_model(with_torch_weights=True).folder), device=device)
    encoder = bulk_encoder(device, "torch")
    sides = partial(plain.encode, texts, normalize_embeddings=True), partial(encoder.encode, texts)
    agreement = (sides[0]() * sides[1]()).sum(axis=1).min()
    rounds = [[_seconds(side) for side in sides] for _ in range(ROUNDS)]
    theirs, ours = map(statistics.median, zip(*rounds, strict=True))
    print(f"{len(texts):,} texts on {encoder.runs_on}, the median of {ROUNDS} rounds")
    print(f"  SentenceTransformer.encode {theirs:7.2f} s, in {plain.dtype}")
    print(f"  our encoder                {ours:7.2f} s")
    print(f"  {theirs / ours:.1f} times as fast; the least cosine between the two is {agreement:.5f}")


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()  # it returns NumPy arrays, so the device has finished
    return time.perf_counter() - start


if __name__ == "__main__":
    main()
