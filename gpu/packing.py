"""Packs all that `make gpu` needs beside torch and sentence-transformers, for a machine with no network."""

import argparse
import gzip
import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from benchmarks.thread_data import read_lines, spread_sample
from gpu import model
from kb.embedding import download_model
from kb.errors import KbError

ROOT = Path(__file__).resolve().parents[1]
ARCHIVE = ROOT / "build" / "knownfail-gpu.tar.xz"
MIB = 1 << 20
SOURCE = ("Makefile", "pyproject.toml", "benchmarks/*.py", "gpu", "indexer", "kb", "tests/gpu")
LEFT_BEHIND = ("kb/data/releases",)
# With what they need. sentence-transformers brings the rest: NumPy, PyYAML, filelock and packaging.
PACKAGES = (
    *("charset-normalizer", "click", "faiss-cpu", "ijson", "markdown-it-py", "mdurl", "platformdirs"),
    *("pydantic", "pydantic-core", "annotated-types", "typing-extensions", "typing-inspection"),
    *("pytest", "iniconfig", "pluggy", "pygments"),
)
PLATFORMS = ("manylinux_2_28_x86_64", "manylinux_2_27_x86_64", "manylinux2014_x86_64")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m gpu.packing", description=__doc__)
    parser.add_argument("--python-version", default="3.12", help="the other machine's (3.12)")
    parser.add_argument("--data", type=Path, help="a folder with threads.jsonl.gz, to measure on")
    parser.add_argument("--threads", type=int, default=2000, help="how many of those to take (2000)")
    parser.add_argument("--most", type=float, default=64, metavar="MIB", help="fail if it is larger (64)")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch, "knownfail-gpu")
        copy_source(top)
        try:
            model.pack(download_model(with_torch_weights=True).folder, top / "packed" / "model")
        except (KbError, FileNotFoundError) as error:
            sys.exit(f"Cannot pack the model: {error}")
        install_packages(top / "packed" / "site-packages", options.python_version)
        if options.data and (options.data / "threads.jsonl.gz").is_file():
            threads = spread_sample(read_lines(options.data / "threads.jsonl.gz"), options.threads)
            # Level 0 leaves the compressing to xz, which does better.
            with gzip.open(top / "packed" / "threads.jsonl.gz", "wt", 0, encoding="utf-8") as file:
                file.writelines(json.dumps(thread) + "\n" for thread in threads)
        print("Compressing, which takes about two minutes.", flush=True)
        ARCHIVE.parent.mkdir(exist_ok=True)
        with tarfile.open(ARCHIVE, "w:xz") as archive:
            archive.add(top, top.name)
    size = ARCHIVE.stat().st_size / MIB
    print(f"{ARCHIVE} is {size:.1f} MiB. There, run: tar xf {ARCHIVE.name} && make -C {top.name} gpu")
    if size > options.most:
        sys.exit(f"That is more than {options.most:g} MiB. Take fewer --threads.")


def copy_source(target: Path) -> None:
    """Copies the code and the corpus as they stand, committed or not, without the release history."""
    paths = (*SOURCE, *(f":!{path}" for path in LEFT_BEHIND))
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *paths]
    listed = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    if listed.returncode:
        sys.exit(f"Packing needs a git checkout: {listed.stderr.strip()}")
    for name in listed.stdout.split("\0"):
        if (ROOT / name).is_file():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(ROOT / name, target / name)


def install_packages(target: Path, python_version: str) -> None:
    """Unpacks their wheels for Linux on x86-64 and that Python, at the versions of `constraints.txt`."""
    options = ["--quiet", "--no-deps", "--no-compile", "--only-binary=:all:", f"--target={target}"]
    options += [f"--constraint={ROOT / 'constraints.txt'}", f"--python-version={python_version}"]
    options += [f"--platform={platform}" for platform in PLATFORMS]
    if subprocess.run([sys.executable, "-m", "pip", "install", *options, *PACKAGES]).returncode:
        sys.exit(f"pip could not fetch the packages for Python {python_version}.")


if __name__ == "__main__":
    main()
