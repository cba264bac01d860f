"""Every install command of the corpus and of the labelled reports' answers, resolved by uv on the real index.

uv shares no code or data with our planner. It builds nothing, and sees no release later than our record.
PyTorch's own index is stood in for by its published table, over the same releases on PyPI.
"""

import json
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from uv import find_uv_bin

from kb.engine import Engine
from kb.installing import torch_builds
from kb.installing.planning import likely_pythons
from kb.installing.rewriting import Rewriter
from kb.installing.setup import Setup, setup_of
from kb.model.question import Question
from kb.releases.published import SHIPPED, published, read
from kb.report_reader import read_report

pytestmark = pytest.mark.slow

DATA = Path(__file__).parents[2] / "data"
LABELLED = (DATA / "reports.jsonl", *sorted(DATA.glob("wild*.jsonl")), DATA / "wrong-advice.jsonl")
READERS = (Setup("3.9", "linux"), Setup("3.13", "windows", torch_build="cu126"), Setup())
PLATFORMS = {"linux": "x86_64-manylinux_2_35", "windows": "windows", "macos": "macos"}
# These publish only source, which uv would have to build to learn what it needs.
SOURCE_ONLY = (
    "antlr4-python3-runtime basicsr deepspeed docopt filterpy flash-attn gym llama-cpp-python openai-whisper"
    " wget"
)
SOURCE_ONLY_ON_3_7 = "torch-geometric"  # its wheels begin at 2.4, which needs Python 3.8
LINUX_ONLY = {"vllm", "sglang", "nvidia-nccl-cu12"}  # whoever has their errors on Windows runs them in WSL
WINDOWS_ONLY = {"triton-windows"}  # the advice that names it says so
UNREACHABLE = "Failed to fetch|Request failed|error sending request|timed out"

COMMAND = re.compile(r"(?:pip install|uv add) (.+)")
OTHER_PYTHON = re.compile(r"with Python (3\.\d+)|Python (3\.\d+) or older")


def is_only_source(text):
    """Whether the newest release that meets a requirement was published with no wheel at all."""
    wanted = Requirement(text)
    meeting = [release for release in published(wanted.name) if release.version in wanted.specifier]
    return bool(meeting) and meeting[-1].has_source and not meeting[-1].wheels


def installs(text, setup):
    """Each command that names its packages, as its requirements, PyTorch's index, Python and system."""
    for paragraph in text.split("\n\n"):
        other = OTHER_PYTHON.search(paragraph)
        python = setup.python or likely_pythons(setup)[0]
        if other and (other[1] or not setup.python):
            python = other[1] or other[2]
        for arguments in COMMAND.findall("\n".join(re.findall(r"`([^`]+)`", paragraph))):
            if re.search(r"-[ref] |(?:^| )\.(?:[ /]|$)|-env |git\+", arguments):
                continue  # files, a repository, or an environment of its own
            index = re.search(r"(?:/whl/|backend=)(?!auto)(\S+)", arguments)
            words = shlex.split(re.sub(r"(?:-P|--python|--(?:extra-)?index-url) \S+", "", arguments))
            wanted = tuple(
                sorted(word for word in words if not word.startswith("-") and not is_only_source(word))
            )
            if python.startswith("3.7"):
                wanted = tuple(word for word in wanted if not word.startswith(SOURCE_ONLY_ON_3_7))
            system = "linux" if set(wanted) & LINUX_ONLY else setup.system or "linux"
            if set(wanted) & WINDOWS_ONLY:
                system = "windows"
            yield wanted, index and index[1], ".".join(python.split(".")[:2]), system


def is_shown_on(cause, python):
    """With a script, `applies` may bound only the example, so then every Python is tried."""
    return not (python and cause.not_run) or python in SpecifierSet(cause.applies.get("python", ""))


def corpus_commands(engine):
    for setup in READERS:
        rewriter = Rewriter(setup)
        for failure in engine.failures:
            for cause in failure.causes:
                if is_shown_on(cause, setup.python):
                    yield from installs(rewriter.rewritten(cause.advice).text, setup)
    notebook = Rewriter(Setup("3.12", "linux", tool="notebook"))
    for cause in (cause for failure in engine.failures for cause in failure.causes if cause.hosted_advice):
        yield from installs(notebook.rewritten(cause.hosted_advice).text, notebook.setup)


def report_commands(engine):
    for path in LABELLED:
        for case in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            question = Question(case["body"], case.get("title", ""))
            answer = engine.answer(question)
            fixes = [cause.fix for failure in answer.failures for cause in failure.causes]
            text = "\n\n".join([answer.advice.text if answer.advice else "", *fixes])
            if COMMAND.search(text):
                yield from installs(text, setup_of(read_report(question.text, question.title), question))


@pytest.fixture(scope="module")
def complaint(tmp_path_factory):
    """What uv has against a command, or None."""
    excluded = tmp_path_factory.mktemp("uv") / "source-only.txt"
    excluded.write_text("\n".join(SOURCE_ONLY.split()))
    day = max(release.date for path in SHIPPED.iterdir() for release in read(path)) + "T23:59:59Z"

    def resolve(wanted, index, python, system, networks=(["--offline"], [])):
        rows = [row for row in torch_builds.series().values() if index in (*row.indexes, "cpu")]
        rows = [row for row in rows if row.has_python(python)]
        if index and not rows:
            return f"{index} has no build for Python {python}"
        if index:
            wanted = (*wanted, f"torch>={rows[0].torch},<={rows[-1].torch}.99")
        options = f"--python-version {python}.99 --python-platform {PLATFORMS[system]} --exclude-newer {day}"
        options += " --no-build --no-python-downloads --no-header --no-annotate --quiet"
        command = [find_uv_bin(), "pip", "compile", "-", "--python", sys.executable, "--excludes", excluded]
        # What uv has fetched once is usually enough, and asking the index again is most of the time taken.
        for network in networks:
            done = subprocess.run(
                [*command, *options.split(), *network],
                input="\n".join(wanted),
                capture_output=True,
                text=True,
            )
            if not done.returncode:
                return None
        if "No solution found" not in done.stderr and re.search(UNREACHABLE, done.stderr):
            pytest.skip(f"the package index does not answer: {done.stderr[:200]}")
        return " ".join(done.stderr.split())[:500]

    if resolve(("six",), None, "3.12", "linux", networks=[["--refresh"]]):
        pytest.skip("no package index can be reached")
    return resolve


@pytest.mark.timeout(900)
def test_every_command_resolves_for_its_python(complaint, monkeypatch):
    monkeypatch.setenv("KB_MODEL", "none")
    engine = Engine()
    distinct = list(dict.fromkeys([*corpus_commands(engine), *report_commands(engine)]))
    with ThreadPoolExecutor(4) as pool:
        complaints = dict(zip(distinct, pool.map(lambda one: complaint(*one), distinct), strict=True))
    failed = [f"{command}: {text}" for command, text in complaints.items() if text]
    print(len(distinct), "distinct commands")
    assert len(distinct) > 150
    assert not failed, "\n".join(failed)


@pytest.mark.parametrize(
    "command",
    [
        (("torch<2.0",), None, "3.12", "linux"),
        (("numpy<2",), None, "3.13", "linux"),
        (("huggingface-hub<1.0", "transformers>=5"), None, "3.12", "linux"),
        (("torch==2.6.0",), "cu121", "3.12", "windows"),
    ],
)
def test_a_harmful_command_is_caught(complaint, command):
    assert complaint(*command)
