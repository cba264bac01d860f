"""Real processes, really killed or really out of space. The next run must end as an undisturbed one would."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from indexer.indexing import update_index
from kb.store.store import Store
from kb.store.vector_file import recorded_file
from tests.thread_samples import WordEncoder, index, numbered, thread, traceback

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="forks")

THREADS = [*numbered(range(1, 5)), thread(5, "Crash", traceback("KeyError: 'shards'"), "Fixed in #6")]

# Runs the job in a fork for each home, with a fault that comes later each time, until the job gets through.
FAULTS = """
import itertools, os, pathlib, resource, signal, sys
from indexer import embedding, faiss_file, indexing
from kb.failure_loader.load import load_corpus
from kb.errors import KbError
from kb.store.database import Database
from tests.indexer.test_interruptions import THREADS, WordEncoder, index

def kill(point):
    steps = itertools.count()
    def fatal(function):
        def call(*arguments, **options):
            if next(steps) == 5 * point:
                os.kill(os.getpid(), signal.SIGKILL)
            return function(*arguments, **options)
        return call
    Database.change = fatal(Database.change)
    for _ in range(3):
        pathlib.Path.replace, pathlib.Path.unlink = fatal(pathlib.Path.replace), fatal(pathlib.Path.unlink)

def fill(point):
    resource.setrlimit(resource.RLIMIT_FSIZE, (point * 25_000,) * 2)

load_corpus()
indexing.BATCH = 3
for point in itertools.count():
    os.environ["KB_HOME"] = f"{sys.argv[2]}/{point}"
    if not os.fork():
        globals()[sys.argv[1]](point)
        try:
            index(*THREADS, encoder=WordEncoder())
        except KbError as error:
            os._exit(3 if "full" in str(error) else 4)
        os._exit(0)
    code = os.waitstatus_to_exitcode(os.wait()[1])
    if code != {"kill": -9, "fill": 3}[sys.argv[1]]:
        sys.exit(code)
"""


def state():
    with Store() as store:
        database = store.database
        assert database.value("PRAGMA integrity_check") == "ok"
        database.change("INSERT INTO lexicon (lexicon, rank) VALUES ('integrity-check', 1)")
        file = recorded_file(database)
        assert [path.name for path in database.path.parent.glob("*threads-*")] == [file.name]
        tables = ("repos", "threads", "comments", "derived", "letters", "term_counts", "vectors")
        return [database.rows(f"SELECT * FROM {table}") for table in tables], file.path(database).read_bytes()


@pytest.mark.parametrize("fault", ["kill", "fill"])
def test_the_next_run_ends_as_an_undisturbed_one(fault, tmp_path, monkeypatch):
    index(*THREADS, encoder=WordEncoder())
    undisturbed = state()
    subprocess.run(
        [sys.executable, "-c", FAULTS, fault, tmp_path / "homes"], cwd=Path(__file__).parents[2], check=True
    )
    homes = list((tmp_path / "homes").iterdir())
    assert len(homes) > 5
    for home in homes:
        monkeypatch.setenv("KB_HOME", str(home))
        index(*THREADS, encoder=WordEncoder())
        assert state() == undisturbed


def test_two_writers_index_each_thread_once():
    encoder = WordEncoder()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda start: index(*numbered(range(start, start + 60)), encoder=encoder), (1, 31)))
    assert len(encoder.seen) == len(set(encoder.seen)) == 90
    assert update_index(encoder=encoder).read == 0
