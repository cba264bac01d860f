"""One question from a new process: `kb search` against a plain sentence-transformers + FAISS script.

Both have the model on disk and their index built, and they take turns. There are no threads in the store.
"""

import compileall
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import faiss

from benchmarks.thread_data import scratch_home
from kb import settings
from kb.corpus.load import load_corpus
from kb.encoding import download_model, query_encoder

ROOT = Path(__file__).resolve().parent.parent
ROUNDS = 7
PLAIN = """
import sys, faiss
from sentence_transformers import SentenceTransformer
model, index = SentenceTransformer(sys.argv[1]), faiss.read_index(sys.argv[2])
print(index.search(model.encode([sys.argv[3]], normalize_embeddings=True), 3))
"""


def seconds(command: list[str]) -> float:
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True, env=os.environ | {"HF_HUB_OFFLINE": "1"})
    return time.perf_counter() - started


def main() -> None:
    compileall.compile_dir(ROOT / "kb", quiet=1)  # as pip does on installing
    download_model(with_torch_weights=True)
    error = (ROOT / "examples" / "traceback.txt").read_text()
    with scratch_home():
        encoder = query_encoder()
        assert encoder
        vectors = encoder.encode([f"{failure.title} {failure.meaning}" for failure in load_corpus()])
        index = faiss.IndexFlatIP(vectors.shape[1])
        index.add(vectors)
        index_file = str(settings.home() / "plain.faiss")
        faiss.write_index(index, index_file)
        kb = [str(Path(sys.executable).with_name("kb")), "search"]
        commands = {
            "plain script": [sys.executable, "-c", PLAIN, settings.model(), index_file, error],
            "kb search, a known error": [*kb, error],
            "kb search, a description": [*kb, "my loss turns nan after a few hundred steps"],
        }
        rounds = [{name: seconds(command) for name, command in commands.items()} for _ in range(ROUNDS + 1)]
    medians = {name: statistics.median(times[name] for times in rounds[1:]) for name in commands}
    for name, median in medians.items():
        print(f"{name}: {median:.2f} s, 1/{medians['plain script'] / median:.1f} of the plain script's time")


if __name__ == "__main__":
    main()
