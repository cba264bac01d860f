"""Where the reader will run a command: their Python, their packages and their tool."""

import os
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from kb import packages
from kb.installing.installed import installed_in, versions_in
from kb.model.question import Question
from kb.model.report import HOSTED, Report
from kb.tables import read_table

_CELL = re.compile(r"<ipython-input-|ipython-input-\d|ipykernel_\d|Cell In ?\[|Input In \[")
# Those that search the whole text open with a literal and not with `\b`, which is ten times as slow.
_UV_PROJECT = re.compile(r"uv(?<!\wuv)(?: run| sync| add|\.lock)\b")
_UV = re.compile(r"uv(?:(?<!\wuv) (?:pip|venv)\b|(?<=[/\\]uv)[/\\]python[/\\])")
_CONDA = re.compile(r"conda\d?/|miniforge\d?/|mamba(?:forge)?/", re.IGNORECASE)
_PYTHON_IN_PATH = re.compile(r"/[Pp]ython(3)\.?(\d{1,2})/")
_TORCH_BUILD = re.compile(
    r"(?i)torch\b[^\n\d]{0,30}\d\.\d+\.\d[\w.]{0,20}\+(cpu|cu\d{2,3}|rocm\d+(?:\.\d+)*)"
)
_NEWEST_GPUS = re.compile(r"sm_(?<!\wsm_)1\d\d\b|RTX ?50[5-9]0|Blackwell")


@dataclass(frozen=True)
class Setup:
    python: str | None = None  # "3.12" or "3.12.4"
    system: str | None = None  # "linux", "windows" or "macos"
    installed: Mapping[str, str] = field(default_factory=dict)  # versions, by canonical name
    folders: tuple[str, ...] = ()  # where given, `installed` is all that there is
    present: frozenset[str] = frozenset()  # installed too, at a version that is not known
    torch_build: str | None = None  # "cu121", "rocm6.2" or "cpu"
    least_build: str | None = None  # the oldest that has the reader's GPU
    tool: str = "pip"  # or "uv", "uv-project", "conda", "notebook"
    interpreter: str = "python"  # as it is to be typed
    folder: str = ""  # in words, where it is to be typed, if that matters
    as_of: str | None = None  # YYYY-MM-DD: no later release is advised


@cache
def known_setups() -> Mapping[str, Any]:
    """The contents of `data/setups.toml`."""
    return read_table("setups.toml")


def setup_of(report: Report, question: Question) -> Setup:
    """What the report and the question show. No pasted word is carried over but version numbers."""
    frames = [frame for error in report.chain or filter(None, [report.error]) for frame in error.frames]
    paths = "\n".join(frame.path for frame in frames)
    folders = question.environment.folders
    if folders:
        installed = versions_in(folders)
    else:
        installed = {name: one for name, one in report.versions.items() if name not in ("python", "cuda")}
    system = "linux" if report.platform in HOSTED else report.platform
    setup = Setup(
        python=question.environment.versions.get("python") or _python(report, paths),
        system=system,
        installed=installed,
        folders=folders,
        present=frozenset(() if folders else {_distribution(frame.library) for frame in frames} - {""}),
        torch_build=_torch_build(question, system),
        least_build="cu128" if _NEWEST_GPUS.search(question.text) else None,
        as_of=question.as_of,
    )
    if report.platform in HOSTED or (question.program is None and _CELL.search(question.text)):
        return replace(setup, tool="notebook")
    if folders:
        return with_local_tool(setup)
    message = report.error.message[:1000].replace("\\", "/") if report.error else ""
    places = paths if any(frame.library for frame in frames) else f"{paths}\n{message}"
    for bundled in known_setups()["bundled"]:
        if re.search(bundled["path"], places):
            return replace(setup, interpreter=bundled["interpreter"], folder=bundled["folder"])
    for tool, sign in (("uv-project", _UV_PROJECT), ("uv", _UV)):
        if sign.search(question.text):
            return replace(setup, tool=tool)
    return replace(setup, tool="conda" if _CONDA.search(paths) else "pip")


def with_local_tool(setup: Setup) -> Setup:
    """The setup with the tool that manages its folders, and its Python's path unless that is `python`."""
    parents = (
        parent
        for folder in setup.folders
        if folder.endswith("-packages")
        for parent in Path(folder).parents[:3]
    )
    root = next(
        (one for one in parents if (one / "pyvenv.cfg").is_file() or (one / "conda-meta").is_dir()), None
    )
    if root is None:
        return setup
    tool = "pip"
    if (root / "conda-meta").is_dir():
        tool = "conda"
    elif root.name == ".venv" and (root.parent / "uv.lock").is_file():
        tool = "uv-project"
    elif "pip" not in setup.installed and b"\nuv = " in (root / "pyvenv.cfg").read_bytes():
        tool = "uv"
    python = shutil.which("python", path=os.pathsep.join(str(root / part) for part in ("bin", "Scripts", "")))
    if python is None or python == shutil.which("python"):
        return replace(setup, tool=tool)
    if Path(python).is_relative_to(Path.cwd()) and Path(python).parent != Path.cwd():
        python = str(Path(python).relative_to(Path.cwd()))
    return replace(setup, tool=tool, interpreter=python)


def _python(report: Report, paths: str) -> str | None:
    """The traceback's own paths are believed before a stated version, which may be another environment's."""
    stated = report.versions.get("python", "")
    shown = _PYTHON_IN_PATH.search(paths)
    if shown and not f"{stated}.".startswith(f"3.{shown[2]}."):
        return f"3.{shown[2]}"
    found = re.search(r"[23]\.\d+(?:\.\d+)?", stated or report.implied_versions.get("python", ""))
    return found[0] if found else None


def _distribution(library: str | None) -> str:
    """Empty unless the registry is sure of the name: `cv2` is any of four."""
    package = packages.registry().get(library or "")
    if package is None or package.requirement is None or "often_broken" in package.traits:
        return ""
    return package.key


def _torch_build(question: Question, system: str | None) -> str | None:
    """On Windows, unless another is shown, the build that suits most GPUs. It runs without one as well."""
    if question.environment.folders:
        torch = installed_in(question.environment.folders).get("torch")
        return (torch and torch.version.partition("+")[2]) or None
    if found := _TORCH_BUILD.search(question.text):
        return found[1].lower()
    return "cu128" if system == "windows" else None
