"""The receipts of `make gpu`. The miniature corpus has a `torch` whose GPU is whatever is not hidden."""

import subprocess
import sys
import venv
from pathlib import Path

import pytest

from gpu import packing
from gpu.receipts import write_receipts

TORCH = """
import os
class Tensor:
    def item(self): pass
def ones(size, device):
    assert os.environ["CUDA_VISIBLE_DEVICES"]
    return Tensor()
"""
LITERAL = {"messages": ["invalid literal for int()"], "needs": ["cuda"]}


@pytest.fixture
def run(corpus, tmp_path, monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    venv.create(tmp_path / "own", symlinks=True)
    (next(tmp_path.glob("own/lib/*/site-packages")) / "torch.py").write_text(TORCH)
    return lambda minutes=9: write_receipts(tmp_path / "own/bin/python", tmp_path / "out", minutes, workers=2)


def test_only_causes_that_need_a_gpu_are_run_and_only_sound_receipts_kept(corpus, run, sound, tmp_path):
    corpus.add(sound)
    corpus.add("-int('x')\n+int('1')", id="literal", **LITERAL)
    corpus.add("idle = 1\n-[].pop()\n+[1].pop()", id="long", messages=["pop from empty list"], needs=["cuda"])
    corpus.add("-chr(-1)\n+chr(1)", id="elsewhere", messages=["arg not in range"], needs=["cuda", "windows"])
    assert run(minutes=0) == {"unreached": 3}
    assert run() == {"ok": 1, "FAIL": 1, "skip": 1}
    assert "(CUDA)" in corpus.evidence("literal").sentence
    assert [corpus.receipts(id) for id in ("odd", "long", "elsewhere")] == [{}, {}, {}]
    assert run() == {"FAIL": 1, "skip": 1}

    (corpus.root / "receipts" / "literal.json").unlink()  # as in the checkout that a pack came from
    assert corpus.verify("--merge", tmp_path / "out").code == 0
    assert (corpus.evidence("literal").status, corpus.verify("--check", "literal").code) == ("verified", 0)


def test_a_script_about_memory_runs_after_the_others(corpus, run, capsys):
    corpus.add("-int('alloc')\n+int('1')", id="a-memory", **LITERAL)
    corpus.add("-[].pop()\n+[1].pop()", id="empty", messages=["pop from empty list"], needs=["cuda"])
    assert run() == {"ok": 2}
    assert [line.split()[1] for line in capsys.readouterr().out.splitlines()] == ["empty/one", "a-memory/one"]


def test_with_no_gpu_it_stops_before_anything_is_run(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    done = subprocess.run([sys.executable, "-m", "gpu"], cwd=packing.ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 2)
    assert done.stderr.startswith("make gpu needs an NVIDIA GPU")


@pytest.mark.skipif(not (packing.ROOT / ".git").exists(), reason="packing needs a git checkout")
def test_the_packed_source_indexes_without_the_release_history(tmp_path, monkeypatch):
    monkeypatch.setenv("KB_MODEL", "none")
    packing.copy_source(tmp_path)
    assert not (tmp_path / "kb/data/releases").exists()
    script = """
import benchmarks.gpu, gpu.receipts, kb
from benchmarks.thread_data import import_file, scratch_home, write_lines
from indexer.indexing import update_index
threads = benchmarks.gpu.threads_of_receipts()[::50]
with scratch_home() as home:
    import_file(write_lines(home / "threads.jsonl", threads))
    assert update_index().read == len(threads) > 0
print(kb.__file__)
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert Path(done.stdout.strip()).is_relative_to(tmp_path), done.stderr
