"""The installed torch against this machine's NVIDIA GPUs and driver."""

import os
import platform
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from kb.checking.environment import Environment
from kb.checking.problems import Problem, Remedy
from kb.installing import torch_builds
from kb.installing.torch_builds import Series, toolkit
from kb.releases.release_numbers import numbers
from kb.tables import read_table

_ROW = re.compile(r"^([\w ()./-]+), (\d+(?:\.\d+)+)(?:, (?:(\d+\.\d)|.*))?\s*$", re.MULTILINE)


class Gpu(NamedTuple):
    name: str
    driver: str
    capability: float | None


class Build(NamedTuple):
    version: str  # "2.6.0"
    kind: str  # "cpu", "cu124", "rocm6.2", or empty for another device
    is_official: bool  # and not conda's, NVIDIA's or the reader's own, which have other kernels


def machine_gpus() -> list[Gpu]:
    """What `nvidia-smi` lists. Older drivers refuse the question for a compute capability."""
    program = shutil.which("nvidia-smi")
    for fields in ("name,driver_version,compute_cap", "name,driver_version") if program else ():
        try:
            command = [str(program), f"--query-gpu={fields}", "--format=csv,noheader"]
            ran = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=15)
        except (OSError, subprocess.SubprocessError):
            break
        if rows := _ROW.findall(ran.stdout.decode(errors="replace")):
            return [Gpu(name, driver, float(capability or 0) or None) for name, driver, capability in rows]
    return []


def build_of(environment: Environment) -> Build | None:
    """The installed torch's build, from `torch/version.py`."""
    package = environment.package("torch")
    source = package.source("torch.version") if package and "torch" in environment.installed else ""
    values = dict(re.findall(r"^(\w+)(?::[^=\n]+)? = '?([\w.+-]+)", source, re.MULTILINE))
    if not {"__version__", "cuda"} <= values.keys():
        return None
    version, _, label = values["__version__"].partition("+")
    if values["cuda"] != "None":
        kind = "cu" + "".join(values["cuda"].split(".")[:2])
    elif label.startswith("rocm"):
        kind = label
    else:
        kind = "cpu" if values.get("hip", "None") == values.get("xpu", "None") == "None" else ""
    is_final = bool(re.fullmatch(r"[\d.]+", version))
    return Build(
        version,
        kind,
        is_final and label in ("", kind) and environment.installed["torch"].installer != "conda",
    )


def gpu_problems(build: Build, gpus: Sequence[Gpu], environment: Environment) -> Iterator[Problem]:
    """What keeps this build from using the GPUs, with the build that would."""
    if not gpus or not build.kind.startswith("c"):
        return
    yours = f"torch {build.version}+{build.kind}"
    gpu = gpus[0]
    is_helped = "compat" in os.environ.get("LD_LIBRARY_PATH", "")  # by NVIDIA's forward compatibility package
    if build.kind == "cpu":
        code, message = (
            "cpu-build",
            f"torch {build.version} is a CPU build, so it cannot use your `{gpu.name}`.",
        )
    elif build.is_official and not is_helped and not _driver_runs(gpu, build.kind):
        code = "driver-too-old"
        message = (
            f"{yours} needs NVIDIA's driver {_least_driver(build.kind)} or later, and yours is {gpu.driver}."
        )
    elif build.is_official and not any(_has_kernels(each, build.version, build.kind) for each in gpus):
        code = "no-kernels"
        message = f"{yours} has no kernels for your `{gpu.name}` (compute capability {gpu.capability})."
    else:
        return
    better = _nearest_build(build.version, gpus, environment.interpreter.version)
    if better is None:
        edit = (
            "Update NVIDIA's driver."
            if code == "driver-too-old"
            else "Use an older Python with a torch that has your GPU."
        )
        yield Problem(code, message, edit=edit, sure=code == "driver-too-old")
        return
    series, index = better
    is_same = series == torch_builds.series_of(build.version)
    family = [name for name in torch_builds.TRIO[1:] if name in environment.installed]
    wanted = [f"torch=={build.version if is_same else f'{series.torch}.*'}"]
    wanted += [name + getattr(series, name) for name in family]
    # pip counts another build of the same release as installed.
    yield Problem(code, message, remedy=Remedy(tuple(wanted), ("torch", *family), index))


def _nearest_build(version: str, gpus: Sequence[Gpu], python: str) -> tuple[Series, str] | None:
    """The series nearest to a release that has a build for these GPUs, and that build's index."""
    rows = list(torch_builds.series().values())
    own = sum(numbers(row.torch) < numbers(version)[:2] for row in rows)
    for row in sorted(rows, key=lambda row: abs(rows.index(row) - own)):
        for index in (row.pypi, *reversed(row.indexes)) if row.has_python(python) else ():
            is_known = index.startswith("cu") and _kernels(row.torch, index)
            if is_known and all(
                _driver_runs(each, index) and _has_kernels(each, row.torch, index) for each in gpus
            ):
                return row, index
    return None


def _driver_runs(gpu: Gpu, kind: str) -> bool:
    return numbers(gpu.driver)[0] >= _least_driver(kind)


def _least_driver(kind: str) -> int:
    return int(_tables()["drivers"].get(str(toolkit(kind)[0]), 0))


def _has_kernels(gpu: Gpu, torch: str, kind: str) -> bool:
    """True also where that is not known."""
    row = _kernels(torch, kind)
    if not row or gpu.capability is None or platform.machine().lower() not in ("x86_64", "amd64"):
        return True
    return bool(row["oldest"] <= gpu.capability and int(gpu.capability) <= row.get("newest", gpu.capability))


def _kernels(torch: str, kind: str) -> dict[str, Any]:
    rows = _tables()["kernels"]
    reached = [
        row
        for row in rows
        if numbers(row["cuda"]) <= toolkit(kind) and numbers(row["torch"]) <= numbers(torch)
    ]
    return reached[-1] if reached else {}


@cache
def _tables() -> dict[str, Any]:
    return read_table("gpus.toml")
