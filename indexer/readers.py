"""Spreading the reading of a large backlog over processes, as it takes longer than embedding does."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ProcessPoolExecutor

from indexer.deriving import Columns, Task, derive
from kb.failure_loader.corpus import Corpus
from kb.sources.corpus.signatures import SignatureIndex

_THREADS_WORTH_A_PROCESS = 500
_MOST_PROCESSES = 16

_signatures: SignatureIndex  # in a reading process


def processes_for(threads: int) -> int:
    """0 where this process had better do the reading itself."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    processes = min(cores, threads // _THREADS_WORTH_A_PROCESS, _MOST_PROCESSES)
    return processes if processes > 1 else 0


def derive_batches(
    batches: Iterable[list[Task]], corpus: Corpus, processes: int
) -> Generator[tuple[list[Task], list[Columns]], None, None]:
    """In order, and only a few batches ahead of the caller."""
    if not processes:
        signatures = SignatureIndex(corpus)
        yield from ((tasks, derive(tasks, signatures)) for tasks in batches)
        return
    # Not forked: this process may hold threads and a GPU.
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _start, (corpus,))
    ahead: deque[tuple[list[Task], Future[list[Columns]]]] = deque()
    try:
        for tasks in batches:
            ahead.append((tasks, pool.submit(_derive, tasks)))
            if len(ahead) > 2 * processes:
                tasks, found = ahead.popleft()
                yield tasks, found.result()
        yield from ((tasks, found.result()) for tasks, found in ahead)
    finally:
        pool.shutdown(cancel_futures=True)


def _start(corpus: Corpus) -> None:
    """The corpus is handed over, as a failure's file may be edited while the threads are read."""
    global _signatures
    _signatures = SignatureIndex(corpus)
    _live_with_the_parent()


def _derive(tasks: list[Task]) -> list[Columns]:
    return derive(tasks, _signatures)


def _live_with_the_parent() -> None:
    """A pool's workers would wait for ever for a parent that was killed."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
