"""The requirements that hold for one reader, and how to install one of them."""

import re
from dataclasses import replace

from packaging.specifiers import SpecifierSet

from kb import packages
from kb.advice.writing import advice_from_cause, commands_in, install
from kb.checking.declared.reading import asked_for
from kb.checking.knowledge import known
from kb.checking.windows import tightest
from kb.installing.planning import plan
from kb.installing.setup import Setup, setup_of
from kb.model.answer import CauseAnswer
from kb.model.finding import Finding
from kb.model.project import Declared, Project
from kb.model.question import Question
from kb.model.report import Report
from kb.releases.published import published
from kb.store.repo_names import is_named_after

FROM_REQUIREMENTS = "Read from the project's requirements, not run"

_LONGEST_REQUIREMENT = 70  # characters
_PLAIN_PATH = re.compile(r"\w[\w./-]{0,60}", re.ASCII)


def requirements_for(report: Report, project: Project | None, setup: Setup) -> dict[str, Declared]:
    """By distribution. Where the reader's Python is not known, one that depends on it has no bounds."""
    if project is None or _runs_a_release_of(project, report):
        return {}
    asked = asked_for(project, setup.python, setup.system)
    for name, each in asked.items():
        if ("python" in each.marker and not setup.python) or len(each.requirement) > _LONGEST_REQUIREMENT:
            asked[name] = replace(each, specifier="")
    return {name: each for name, each in asked.items() if len(name) <= _LONGEST_REQUIREMENT}


def explain_missing(module: str, report: Report, question: Question) -> Finding | None:
    """None unless the project declares the module's package, and nothing shows that to be installed."""
    setup = setup_of(report, question)
    asked = requirements_for(report, question.project, setup)
    name = packages.key_of(module)
    names = next((group for group in known()["rivals"] if name in group), [name])
    declared = next((asked[each] for each in names if each in asked), None)
    if declared is None or not setup.installed.keys().isdisjoint(names):
        return None
    package = packages.registry().get(module)
    bound = package.bound if package else ""
    wanted = replace(declared, specifier=tightest(declared.specifier, bound) if bound else declared.specifier)
    if wanted.specifier.startswith("==") and wanted.specifier[2:].strip(".*") not in SpecifierSet(bound):
        return None  # that release has no such module
    why = f"This project asks for `{declared.requirement}`{place_of(declared)}, and it is not installed."
    if is_safe_by_name(wanted) and not plan([wanted.requirement], setup).fits:
        wanted = replace(declared, specifier=bound)
        why += " That release does not fit your Python or your other packages, so this takes one that does."
    lacking = [each for each in asked.values() if setup.folders and each.name not in setup.installed]
    cause = CauseAnswer(
        id="declared-not-installed",
        title="The project's requirements are not all installed",
        fix=f"{how_to_install([wanted])}\n\n{why} {the_rest([wanted], lacking, 'missing')}".strip(),
        status="not_run",
        evidence=FROM_REQUIREMENTS,
        sure=True,
    )
    return replace(advising(cause, "missing-package"), known=True, rules_out=("undeclared",))


def advising(cause: CauseAnswer, failure_id: str | None) -> Finding:
    """A finding whose advice is this cause. If that is sure, the failure's other causes are left out."""
    cause = replace(cause, commands=commands_in(cause.fix))
    advice = advice_from_cause(cause, "environment")
    if failure_id is None:
        return Finding(replace(advice, cause=None))
    return Finding(advice, cause, only_cause=cause.sure, failure_id=failure_id)


def is_safe_by_name(declared: Declared) -> bool:
    """Whether pip may be given its name. The project may get an unknown one from an index of its own."""
    if declared.from_source:
        return False
    package = packages.of_distribution(declared.name)
    if package:
        return package.requirement is not None
    return any(declared.name in group for group in known()["rivals"]) or bool(published(declared.name))


def how_to_install(wanted: list[Declared]) -> str:
    """A sentence with the command: by name where that is safe, or else from the project's own file."""
    if all(map(is_safe_by_name, wanted)):
        return f"Run {install(*(each.requirement for each in wanted))}."
    if command := _whole_file(wanted[0]):
        return f"In the project's folder, run {command}."
    return f"Install `{wanted[0].name}` as the project declares it{place_of(wanted[0])}."


def the_rest(wanted: list[Declared], faulty: list[Declared], fault: str) -> str:
    """A sentence on the other requirements of that file with the same fault, if there are any."""
    names = {each.name for each in wanted}
    others = [each for each in faulty if each.file == wanted[0].file and each.name not in names]
    command = _whole_file(wanted[0])
    if not (command and is_safe_by_name(wanted[0]) and any(not each.optional for each in others)):
        return ""
    return f"More of its requirements are {fault}: {command} in its folder installs them all."


def place_of(declared: Declared) -> str:
    """Such as " (`requirements.txt`, line 3)". Empty for a file whose name is not safe to repeat."""
    return f" (`{declared.file}`, line {declared.line})" if _PLAIN_PATH.fullmatch(declared.file) else ""


def _whole_file(declared: Declared) -> str:
    """The command that installs all of a requirement's file, as a code span. Empty where there is none."""
    if declared.file in ("environment.yml", "environment.yaml"):
        return f"`conda env update -f {declared.file}`"
    if declared.file in ("pyproject.toml", "setup.cfg", "setup.py"):
        return "" if declared.optional else install("-e", ".")
    return install("-r", declared.file) if _PLAIN_PATH.fullmatch(declared.file) else ""


def _runs_a_release_of(project: Project, report: Report) -> bool:
    """Whether the project is itself a library in the traceback, and installed.

    Its files then say what its next release needs, which need not suit the release that the reader has.
    """
    required = {each.name for each in project.requirements if not (each.from_source or each.optional)}
    installed = {
        frame.library
        for error in report.chain
        for frame in error.frames
        if frame.library and "-packages/" in frame.path
    }
    return any(
        is_named_after(name, project.name) and packages.key_of(name) not in required for name in installed
    )
