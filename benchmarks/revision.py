"""Whole `kb search` commands from new processes: the working tree beside an earlier revision.

Both are built and installed by pip, and use the dependencies of this environment. There are no threads.
"""

import argparse
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.cold import DESCRIPTION
from benchmarks.reading import SHAPES, repeated
from benchmarks.scale_timing import ROOT, row
from benchmarks.synthetic_failures import write_copies
from kb.embedding import download_model
from kb.report_reader.decoding import MAX_INPUT_BYTES

RELEASED = "4ef0ae0"
TIMES_THE_CORPUS = 5
QUESTIONS = {
    "a known error": (ROOT / "examples" / "traceback.txt").read_text(),
    "a description": DESCRIPTION,
}
# Its command is resolved against the record of releases, which the other two have no need of.
NEEDS_PIP = "ImportError: cannot import name 'cached_download' from 'huggingface_hub'"
PARTS = ("cold", "first", "large")


class Install(NamedTuple):
    site: Path
    home: Path
    team: str = ""  # a folder of more failures
    hub: Path | None = None  # an empty cache of models, in place of the user's

    def search(self, question: str) -> None:
        """Raises unless there is an answer, with every failure file read."""
        settings = {
            "PYTHONPATH": self.site,
            "KB_HOME": self.home,
            "KB_FAILURES": self.team,
            "HF_HUB_OFFLINE": 1,
        }
        if self.hub:
            settings["HF_HUB_CACHE"] = self.hub
        done = subprocess.run(
            [sys.executable, "-m", "kb", "search", question],
            cwd=self.site,
            env=os.environ | {name: str(value) for name, value in settings.items()},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0 and done.stdout and "skipped" not in done.stderr, done.stderr


Timer = Callable[[Install, str], float]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("revision", nargs="?", default=RELEASED)
    parser.add_argument("--rounds", type=int, default=9, help="of each short command; the best counts")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, for a machine that is not idle")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="these parts")
    arguments = parser.parse_args()
    timer = partial(seconds, cpu_time if arguments.cpu else time.perf_counter)
    download_model()
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        archive = scratch / "earlier.tar"
        subprocess.run(["git", "archive", "--output", archive, arguments.revision], cwd=ROOT, check=True)
        ours, earlier = installed(ROOT, scratch / "ours"), installed(archive, scratch / "earlier")
        counts = [len(list(each.site.glob("kb/**/failures/*/*.md"))) for each in (ours, earlier)]
        print(f"{counts[0]} failures against {counts[1]} in {arguments.revision}")
        if "cold" in arguments.only:
            write_copies(scratch / "copies", TIMES_THE_CORPUS - 1)
            larger = Install(ours.site, scratch / "larger", str(scratch / "copies"))
            compare_cold(ours, earlier, larger, timer, arguments.rounds)
        if "first" in arguments.only:
            compare_first(ours._replace(hub=scratch / "no-models"), timer, arguments.rounds)
        if "large" in arguments.only:
            compare_large(ours, earlier, scratch / "report.log", timer)


def installed(source: Path, folder: Path) -> Install:
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps"]
    subprocess.run([*pip, "--root-user-action=ignore", "--target", folder / "site", source], check=True)
    return Install(folder / "site", folder / "home")


def cpu_time() -> float:
    """That of all the commands which have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds(clock: Callable[[], float], install: Install, question: str) -> float:
    start = clock()
    install.search(question)
    return clock() - start


def best_in_turns(installs: Sequence[Install], question: str, timer: Timer, rounds: int) -> list[float]:
    """The least time of each. The first turn, which fills the caches, is never the best."""
    turns = [[timer(install, question) for install in installs] for _ in range(rounds + 1)]
    return [min(times) for times in zip(*turns, strict=True)]


def compare_cold(ours: Install, earlier: Install, larger: Install, timer: Timer, rounds: int) -> None:
    for name, question in QUESTIONS.items():
        now, before, grown = best_in_turns([ours, earlier, larger], question, timer, rounds)
        ratio_row(f"Cold, {name}", now, before, 1)
        ratio_row(f"Cold, {name}, {TIMES_THE_CORPUS} times the corpus", grown, now, 1.2)
    now, before = best_in_turns([ours, earlier], NEEDS_PIP, timer, rounds)
    print(f"       an error whose fix is a pip command: {compared(now, before)}")


def compare_first(install: Install, timer: Timer, rounds: int) -> None:
    """Each round starts from an empty home. An install that was never online has no model."""
    for name, question in QUESTIONS.items():
        turns = []
        for _ in range(rounds):
            with TemporaryDirectory() as home:
                turns.append([timer(install._replace(home=Path(home)), question) for _ in range(2)])
        first, later = map(min, zip(*turns, strict=True))
        ratio_row(f"First answer of an install, {name}", first, later, 2)


def compare_large(ours: Install, earlier: Install, file: Path, timer: Timer) -> None:
    best_in_turns([ours, earlier], DESCRIPTION, timer, rounds=0)
    times = []
    for name, unit in SHAPES.items():
        file.write_bytes(repeated(unit, MAX_INPUT_BYTES)[:MAX_INPUT_BYTES])
        times.append((timer(ours, str(file)), timer(earlier, str(file))))
        print(f"       {name}: {compared(*times[-1])}", flush=True)
    now, before = map(max, zip(*times, strict=True))
    ratio_row("The worst 10 MB report of each", now, before, 0.25)


def compared(one: float, other: float) -> str:
    return f"{1000 * one:,.0f} ms against {1000 * other:,.0f} ms, {one / other:.2f} times"


def ratio_row(name: str, one: float, other: float, most: float) -> None:
    row(name, compared(one, other), one <= most * other, f"at most {most}")


if __name__ == "__main__":
    main()
