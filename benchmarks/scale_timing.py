"""Timing commands and warm processes in turns, so that a slow minute falls on all of them alike."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.thread_data import Item
from kb.embedding import download_model

ROOT = Path(__file__).resolve().parent.parent
WORKER = (sys.executable, str(ROOT / "benchmarks" / "scale_workers.py"))
_QUESTIONS_A_TURN = 20
_SECONDS_TO_SETTLE = 0.05  # the last one's idle threads spin for a while

Question = tuple[str, str]  # body and title


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    home: Path | None = None

    def environment(self) -> dict[str, str]:
        quiet = {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_PROGRESS_BARS": "1"}
        return os.environ | quiet | ({"KB_HOME": str(self.home)} if self.home else {})


@dataclass(frozen=True)
class Cold:
    seconds: float
    megabytes: float
    output: str


@dataclass(frozen=True)
class Warm:
    p50: dict[str, float]  # seconds, by kind of question
    p95: dict[str, float]
    megabytes: float


def kb(home: Path, *words: str) -> Command:
    return Command((str(Path(sys.executable).with_name("kb")), *words), home)


def plain(job: str, index_file: Path, *words: str) -> Command:
    model = download_model(with_torch_weights=True).folder
    return Command((*WORKER, job, str(model), str(index_file), *words))


def run(command: Command) -> Cold:
    done = subprocess.run(
        [*WORKER, "measure", *command.words], env=command.environment(), check=True, stdout=subprocess.PIPE
    )
    return Cold(*json.loads(done.stdout))


def cold_in_turns(commands: list[Command], rounds: int) -> list[Cold]:
    """The median time and the highest memory of each, after one turn that fills the caches."""
    turns = [[run(command) for command in commands] for _ in range(rounds + 1)][1:]
    return [
        Cold(
            statistics.median(one.seconds for one in runs), max(one.megabytes for one in runs), runs[0].output
        )
        for runs in zip(*turns, strict=True)
    ]


def questions_by_kind(reports: list[Item]) -> dict[str, list[Question]]:
    """Returns the reports that hold an error, and those that only describe one."""
    questions: dict[str, list[Question]] = {"errors": [], "descriptions": []}
    for report in reports:
        questions["errors" if report["error"] else "descriptions"].append((report["body"], report["title"]))
    return questions


def warm_in_turns(commands: list[Command], questions: dict[str, list[Question]], rounds: int) -> list[Warm]:
    """Each round starts new processes and asks each of them every question once."""
    seconds: list[dict[str, list[float]]] = [defaultdict(list) for _ in commands]
    peaks = [0.0] * len(commands)
    for _ in range(rounds):
        with ExitStack() as stack:
            servers = [stack.enter_context(_started(command)) for command in commands]
            for server in servers:
                _ask(server, [])  # until all have loaded
            for kind, some in questions.items():
                for start in range(0, len(some), _QUESTIONS_A_TURN):
                    for place, server in enumerate(servers):
                        time.sleep(_SECONDS_TO_SETTLE)
                        taken, peak = _ask(server, some[start : start + _QUESTIONS_A_TURN])
                        seconds[place][kind] += taken
                        peaks[place] = max(peaks[place], peak)
    return [
        Warm(_percentile(times, 50), _percentile(times, 95), peak)
        for times, peak in zip(seconds, peaks, strict=True)
    ]


def _percentile(seconds: dict[str, list[float]], at: int) -> dict[str, float]:
    return {kind: float(np.percentile(some, at)) for kind, some in seconds.items()}


def _started(command: Command) -> "subprocess.Popen[str]":
    pipe = subprocess.PIPE
    return subprocess.Popen(
        [*WORKER, "forked", *command.words], env=command.environment(), stdin=pipe, stdout=pipe, text=True
    )


def _ask(server: "subprocess.Popen[str]", questions: list[Question]) -> tuple[list[float], float]:
    assert server.stdin and server.stdout
    print(json.dumps(questions), file=server.stdin, flush=True)
    seconds, peak = json.loads(server.stdout.readline() or sys.exit("a worker ended early"))
    return seconds, peak


def row(name: str, measured: str, met: bool, target: str) -> None:
    print(f"{'met   ' if met else 'MISSED'} {name}: {measured} (target: {target})", flush=True)


def row_against_plain(name: str, ours: float, theirs: float, unit: str, times_less: int) -> None:
    measured = f"{ours:,.0f} {unit} against {theirs:,.0f} {unit}, 1/{theirs / ours:.1f}"
    row(name, measured, ours * times_less <= theirs, f"1/{times_less} of the plain design's")
