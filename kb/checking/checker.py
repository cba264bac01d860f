"""A whole check: read the project and its environment, find the problems, and say what mends them."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from kb import packages
from kb.checking import clashes, gpus
from kb.checking.declared.reading import asked_for
from kb.checking.environment import Environment
from kb.checking.imports import follow
from kb.checking.interpreters import Interpreter, interpreter_for
from kb.checking.mending import Mending, mend
from kb.checking.names import distribution_of, missing_names, missing_packages
from kb.checking.problems import Place, Problem, Use
from kb.checking.survey import Survey, survey
from kb.checking.windows import Window, window_of
from kb.installing.installed import versions_in
from kb.installing.setup import Setup, with_local_tool
from kb.model.project import Declared
from kb.releases.building import wheels
from kb.releases.lookup import Target
from kb.releases.storage import history_of

SYSTEM = {"win32": "windows", "darwin": "macos"}.get(sys.platform, "linux")


@dataclass(frozen=True)
class Checked:
    problems: list[Problem]
    windows: dict[str, Window]  # by distribution
    mending: Mending
    interpreter: Interpreter
    installed: Mapping[str, str]  # versions, by distribution
    files: int
    skipped: dict[str, str]  # why, by file
    last_commit: str | None


def check(path: Path, python: Path | None = None, exclude: Sequence[str] = ()) -> Checked:
    """What will break in a folder or file. Raises `InputError` for a path or interpreter that cannot be used.

    Nothing of the project or of the environment is run or imported, so both paths may come from anybody.
    """
    found = survey(path, exclude)
    environment = environment_for(found.root, python)
    setup = _setup(environment)
    asked = asked_for(found.project, setup.python, setup.system)
    windows = windows_of(found, asked, environment)
    problems = list(dict.fromkeys(_problems(found, windows, asked, environment, setup)))
    environment.save()
    problems.sort(
        key=lambda each: (each.place.file, each.place.cell or 0, each.place.line) if each.place else ("",)
    )
    problems, mending = mend(problems, windows, setup)
    return Checked(
        problems,
        windows,
        mending,
        environment.interpreter,
        setup.installed,
        found.files,
        found.skipped,
        found.project.last_commit,
    )


def environment_for(root: Path, python: Path | None) -> Environment:
    """The chosen environment, or the project's default one."""
    return Environment(interpreter_for(root, python), wheels.cache_folder() / "environments")


def windows_of(found: Survey, asked: Mapping[str, Declared], environment: Environment) -> dict[str, Window]:
    """The window of each package that the code uses."""
    uses: dict[str, list[Use]] = {}
    names: dict[tuple[str, ...], str | None] = {}
    for _, use in found.outside:
        start = tuple(use.target.dotted.split(".")[:2])
        if start not in names:
            names[start] = distribution_of(use.target.dotted, asked, environment)
        if name := names[start]:
            uses.setdefault(name, []).append(use)
    windows = {}
    for name, its in sorted(uses.items()):
        history = history_of(its[0].target.dotted)
        own = history if history and history.distribution == name else None
        held = [use for use in its if own and own.holds(use.target.dotted)]
        windows[name] = window_of(name, own, held, asked.get(name), found.project.last_commit)
    return windows


def _problems(
    found: Survey,
    windows: Mapping[str, Window],
    asked: Mapping[str, Declared],
    environment: Environment,
    setup: Setup,
) -> Iterator[Problem]:
    # A notebook that installs its own packages will run with other releases than these.
    here = [(code, use) for code, use in found.outside if not (code.notebook and code.notebook.installs)]
    uses = [use for _, use in here]
    yield from missing_packages(
        [use for use in uses if not found.own.is_named(use.target)], windows, asked, environment
    )
    yield from missing_names(
        [use for use in uses if not found.own.may_mean(use, environment)], windows, environment
    )

    loaded = follow(_imports(found, uses, environment), environment)
    starts = {name: start for top, start in loaded.starts.items() if (name := environment.owner(top))}
    yield from clashes.failing_imports(loaded.needs, environment)
    yield from clashes.unmet_requirements(starts, environment, setup)
    yield from clashes.numpy_1_builds(loaded, environment)
    yield from clashes.doubles(starts, environment)

    shadows = [each for code, use in here for each in found.own.shadows(use, code.path.parent, environment)]
    shadows += [
        each for need in loaded.needs for each in found.own.shadows(need.use, found.root, environment)
    ]
    for code, use in found.inside:
        for folder in (code.path.parent, found.root):
            shadows += found.own.hidden(use, folder, environment)
    yield from {each.edit: each for each in reversed(shadows)}.values()

    if "torch" in starts and (build := gpus.build_of(environment)):
        yield from gpus.gpu_problems(build, gpus.machine_gpus(), environment)


def _imports(
    found: Survey, uses: Sequence[Use], environment: Environment
) -> list[tuple[Target, Place | None]]:
    """What to follow. Where there is no code to go by, that is every installed package in the registry."""
    if found.files:
        first: dict[Target, Place | None] = {}
        for use in uses:
            first.setdefault(use.target._replace(keyword=None), use.place)
        return list(first.items())
    return [
        (Target(name), None)
        for name, each in packages.registry().items()
        if each.requirement and environment.owner(name)
    ]


def _setup(environment: Environment) -> Setup:
    build = gpus.build_of(environment)
    setup = Setup(
        python=environment.interpreter.version,
        system=SYSTEM,
        installed=versions_in(environment.folders),
        folders=environment.folders,
        torch_build=build.kind if build and build.is_official and build.kind else None,
    )
    return with_local_tool(setup)
