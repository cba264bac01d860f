"""What benchmarks/scale.py runs in fresh processes, so that each has its own time and peak memory."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path


def measure(*command: str) -> None:
    """From a small process, as a child's peak memory starts at its parent's."""
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    assert child.stdout
    output = child.stdout.read()
    _, status, usage = os.wait4(child.pid, 0)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(json.dumps({"seconds": time.perf_counter() - start, "megabytes": megabytes, "output": output}))
    sys.exit(os.waitstatus_to_exitcode(status))


def plain_search(model: str, index_file: str) -> Callable[[str, str], object]:
    """The plain design: raw text, sentence-transformers and IndexFlatIP."""
    import faiss
    from sentence_transformers import SentenceTransformer

    network, index = SentenceTransformer(model), faiss.read_index(index_file)
    return lambda body, title: index.search(
        network.encode([f"{title}\n{body}"], normalize_embeddings=True), 3
    )


def print_p95(answer: Callable[[str, str], object], questions_file: str) -> None:
    p95 = {}
    for kind, questions in json.loads(Path(questions_file).read_bytes()).items():
        seconds = []
        for body, title in questions[:5] + questions:  # the first five warm it up
            start = time.perf_counter()
            answer(body, title)
            seconds.append(time.perf_counter() - start)
        p95[kind] = sorted(seconds[-len(questions) :])[int(0.95 * len(questions))]
    print(json.dumps(p95))


if __name__ == "__main__":
    job, *arguments = sys.argv[1:]
    if job == "measure":
        measure(*arguments)
    elif job == "plain-cold":
        plain_search(*arguments[:2])(arguments[2], "")
    elif job == "plain-warm":
        print_p95(plain_search(*arguments[:2]), arguments[2])
    else:
        from kb.engine import Engine

        print_p95(Engine().answer, arguments[0])
