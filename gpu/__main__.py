"""Tests and measures embedding on this machine's GPU, and writes the receipts of causes that need one."""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PACKED = ROOT / "packed"  # only in what `gpu.packing` made
RESULTS = ROOT / "build" / "gpu-results"
STEPS = ("tests", "speed", "receipts")
MODULES = (
    *("torch", "sentence_transformers", "charset_normalizer", "click", "faiss", "filelock", "ijson"),
    *("markdown_it", "packaging", "platformdirs", "pydantic", "pytest", "yaml"),
)
TRY_THE_DEVICE = """
import sys, torch
if sys.argv[1] == "cuda" and not torch.cuda.is_available():
    sys.exit(f"torch {torch.__version__} finds no CUDA GPU")
torch.ones(1, device=sys.argv[1]).add(1).item()
print(torch.cuda.get_device_name() if sys.argv[1] == "cuda" else "CPU", "with torch", torch.__version__)
"""


def main() -> None:
    options = _options()
    if sys.version_info < (3, 11):  # noqa: UP036 (this Python is the machine's, and nothing was installed into it)
        sys.exit(
            f"make gpu needs Python 3.11 or later, and {sys.executable} is older. Set PYTHON to another."
        )
    folders = [str(ROOT), *map(str, PACKED.glob("site-packages"))]
    sys.path[:0] = folders
    os.environ |= {"PYTHONPATH": os.pathsep.join(folders), "PYTHONUNBUFFERED": "1", "TQDM_DISABLE": "1"}
    os.environ.pop("KB_FAILURES", None)
    machine = _machine(options.device)
    _refuse_missing_modules()
    if PACKED.is_dir():
        from gpu.model import unpacked

        os.environ |= {"KB_MODEL": str(unpacked(PACKED / "model")), "HF_HUB_OFFLINE": "1"}

    RESULTS.mkdir(parents=True, exist_ok=True)
    commands = _commands(options)
    steps = options.steps or [step for step in STEPS if options.device == "cuda" or step != "receipts"]
    try:
        failed = [step for step in steps if not _passes(step, machine, commands[step])]
    finally:
        archive = shutil.make_archive(str(RESULTS), "gztar", RESULTS.parent, RESULTS.name)
    print(f"\nThe logs and new receipts are in {RESULTS}, and in {archive}.")
    if failed:
        sys.exit(f"Fell short: {', '.join(failed)}.")


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m gpu", description=__doc__)
    parser.add_argument("--only", dest="steps", action="append", choices=STEPS, help="may be given twice")
    parser.add_argument("--minutes", type=float, default=float("inf"), help="begin no repro after this long")
    parser.add_argument("--threads", type=int, default=2000, help="how many to measure on (2000)")
    parser.add_argument("--data", type=Path, help="a folder with threads.jsonl.gz, to measure on")
    parser.add_argument("--device", choices=("cuda", "cpu"), default="cuda", help="cpu rehearses two steps")
    return parser.parse_args()


def _machine(device: str) -> str:
    """The device and torch in words. Exits where torch cannot compute on it."""
    tried = subprocess.run([sys.executable, "-c", TRY_THE_DEVICE, device], capture_output=True, text=True)
    if tried.returncode:
        lines = tried.stderr.strip().splitlines() or [f"torch crashed with exit code {tried.returncode}"]
        reason = next((line for line in reversed(lines) if "Error: " in line), lines[-1])
        sys.exit(
            f"make gpu needs an NVIDIA GPU and a CUDA build of torch. In {sys.executable}: {reason}.\n"
            "Nothing was run. To use another Python: make gpu PYTHON=/path/to/python"
        )
    return tried.stdout.strip()


def _refuse_missing_modules() -> None:
    if missing := [name for name in MODULES if find_spec(name) is None]:
        sys.exit(
            f"{sys.executable} lacks {', '.join(missing)}. "
            f'Run: {shlex.quote(sys.executable)} -m pip install --editable ".[gpu]" pytest\n'
            "For a machine with no network, see `make gpu-pack` in docs/gpu.md."
        )
    if not PACKED.is_dir():
        return
    loaded = subprocess.run([sys.executable, "-c", "import faiss, pydantic_core"], capture_output=True)
    if loaded.returncode:
        version = ".".join(map(str, sys.version_info[:2]))
        sys.exit(
            f"The packed packages do not load in this Python: {loaded.stderr.decode().splitlines()[-1]}\n"
            f'They are for Linux on x86-64. Pack again with: make gpu-pack ARGS="--python-version {version}"'
        )


def _commands(options: argparse.Namespace) -> dict[str, list[object]]:
    """Each step's module and arguments. In a process of its own, a step leaves no memory held."""
    data = options.data.resolve() if options.data else PACKED
    return {
        "tests": [
            "pytest",
            "tests/gpu/test_embedding.py",
            "--noconftest",
            "-v",
            "-k",
            f"on_{options.device}",
        ],
        "speed": ["benchmarks.gpu", "--device", options.device, "--data", data, "--sample", options.threads],
        "receipts": ["gpu.receipts", RESULTS / "receipts", options.minutes],
    }


def _passes(step: str, machine: str, arguments: list[object]) -> bool:
    """Whether the step's module exits 0. What it prints goes to the terminal and to the step's log."""
    command = [sys.executable, "-m", *map(str, arguments)]
    with (
        (RESULTS / f"{step}.log").open("w", encoding="utf-8", buffering=1) as log,
        subprocess.Popen(
            command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
        ) as process,
    ):
        assert process.stdout
        for line in chain([f"\n== {step}, on {machine}\n"], process.stdout):
            print(line, end="", flush=True)
            log.write(line)
    return process.returncode == 0


if __name__ == "__main__":
    main()
