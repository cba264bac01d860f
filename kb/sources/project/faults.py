"""What `kb check` can see in an environment, looked for only where it would explain this error."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kb import packages
from kb.checking.knowledge import known
from kb.model.answer import CauseAnswer
from kb.model.finding import Finding
from kb.sources.project.case import Case
from kb.sources.project.declared import advising
from kb.tables import read_table

if TYPE_CHECKING:
    from kb.checking.environment import Environment
    from kb.checking.problems import Problem

_NAME = re.compile(r"(?:import name|attribute) '(\w{1,99})'", re.ASCII)


def explain_by_environment(case: Case) -> Finding | None:
    """The first fault that is there and can be mended. Only for an environment on this machine."""
    codes = _possible_faults(case) if case.question.environment.folders else set()
    if not codes:
        return None
    from kb.checking.mending import mend

    try:
        problem = next((each for each in _problems(case, codes) if each.code in codes), None)
    except OSError:  # a folder that may not be read
        return None
    advice = problem and mend([problem], {}, case.setup)[0][0].advice
    if not (problem and advice and (advice.commands or problem.edit)):
        return None
    title = _faults()[problem.code]["title"]
    cause = CauseAnswer(problem.code, title, advice.text, "not_run", advice.evidence, sure=advice.sure)
    finding = advising(cause, case.failure_id)
    assert finding.advice
    # Its commands are spelt for this environment already, so they do not all look like commands.
    return replace(
        finding, advice=replace(finding.advice, commands=advice.commands), rules_out=("undeclared",)
    )


@cache
def _faults() -> dict[str, Any]:
    return read_table("faults.toml")


def _possible_faults(case: Case) -> set[str]:
    """The kinds of problem that can end in this error."""
    codes = {
        code
        for code, fault in _faults().items()
        if case.is_known and case.failure_id in fault.get("failures", ())
    }
    if case.module and case.error.type in ("AttributeError", "ImportError", "ModuleNotFoundError"):
        codes.add("shadowed")
    accused = packages.key_of(case.module.partition(".")[0] or next(iter(case.libraries), ""))
    is_in_its_import = case.error.type == "ImportError" or case.lacks_a_name
    is_explained = case.fails_in(accused, case.version(accused) or "0") and case.is_settled
    if is_in_its_import and not is_explained and any(accused in group for group in known()["rivals"]):
        codes.add("two-copies")
    return codes


def _problems(case: Case, codes: set[str]) -> Iterator["Problem"]:
    from kb.checking import clashes, gpus
    from kb.checking.environment import Environment
    from kb.checking.interpreters import Interpreter
    from kb.releases.building.wheels import cache_folder

    folders = tuple(map(Path, case.question.environment.folders))
    packaged = tuple(folder for folder in folders if folder.name.endswith("-packages"))
    interpreter = Interpreter(Path(), case.setup.python or "3", packaged)
    environment = Environment(interpreter, cache_folder() / "environments")
    if "shadowed" in codes:
        yield from _shadows(case, environment)
    if "two-copies" in codes:
        yield from clashes.doubles(_loaded(case.libraries[:1], environment), environment)
    if "out-of-step" in codes:
        named = re.findall(r"\b(\w+)::", case.error.message[:300])  # as in "operator torchvision::nms"
        yield from clashes.unmet_requirements(
            _loaded([*case.libraries, *named], environment), environment, case.setup
        )
    if codes & {"cpu-build", "no-kernels"} and (build := gpus.build_of(environment)):
        yield from gpus.gpu_problems(build, gpus.machine_gpus(), environment)


def _loaded(libraries: list[str], environment: "Environment") -> dict[str, None]:
    """The installed distributions behind these import names."""
    return {name: None for library in libraries if (name := environment.owner(library))}


def _shadows(case: Case, environment: "Environment") -> Iterator["Problem"]:
    """A file beside the script that Python took for the package. A notebook's folder is the working one."""
    from kb.checking.own_modules import OwnModules
    from kb.checking.problems import Place, Use
    from kb.releases.lookup import Target

    top = case.module.partition(".")[0]
    found_at = case.error.message.replace("\\", "/")
    if not top or f"-packages/{top}" in found_at or not environment.package(top):
        return
    first = next((Path(frame.path) for frame in case.error.frames if frame.library != "python"), Path())
    folder = first.resolve().parent if first.is_file() else Path.cwd()
    if any(path.exists() for path in (folder / f"{top}.py", folder / top / "__init__.py")):
        use = Use(Target(case.module, tuple(_NAME.findall(case.error.message[:1000])[:1])), Place("", 0))
        yield from OwnModules(folder, []).shadows(use, folder, environment)
