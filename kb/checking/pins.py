"""A requirements file that fits a project, and the Python for it."""

import datetime
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from kb import packages
from kb.checking.checker import SYSTEM, environment_for, windows_of
from kb.checking.declared.reading import asked_for
from kb.checking.files import root_of
from kb.checking.names import known_package
from kb.checking.survey import Survey, survey
from kb.checking.windows import Window
from kb.errors import KbError, one_line
from kb.installing.releases import current_pythons, is_capped
from kb.installing.resolving import TooHard, Unresolvable, resolve
from kb.installing.setup import Setup
from kb.model.project import Declared, Project
from kb.releases.published import published
from kb.releases.release_numbers import minor, numbers

_PYTHONS_COMPARED = 2


def requirements_for(
    path: Path, python: Path | None = None, exclude: Sequence[str] = ()
) -> tuple[list[str], dict[str, str]]:
    """The lines of the file, and why each skipped file was. Raises `KbError` if no set of releases fits."""
    found = survey(path, exclude)
    environment = environment_for(found.root, python)
    chosen = minor(environment.interpreter.version) if python else None
    asked = asked_for(found.project, chosen or next(iter(_declared_pythons(found.project)), None), SYSTEM)
    windows = windows_of(found, asked, environment)
    wanted, by_hand = _wanted(found, windows, asked)
    version, pins, date = _resolved(wanted, _dates(windows, asked, found.project), found.project, chosen)
    lines = [f"# Python {version}"]
    if date:
        day = (
            "the day of the last commit"
            if date == found.project.last_commit
            else "when the code last fitted the newest"
        )
        lines.append(f"# The releases that were out on {date}, {day}.")
    lines += [f"{name}=={pins[name]}" for name in sorted(pins)]
    if unrecorded := sorted(name + wanted[name] for name in wanted.keys() - pins.keys()):
        day = f" `uv pip install --exclude-newer {date}` takes those of that day." if date else ""
        lines += [f"# There is no record of these packages' releases.{day}", *unrecorded]
    return [*lines, *by_hand], found.skipped


def _wanted(
    found: Survey, windows: Mapping[str, Window], asked: Mapping[str, Declared]
) -> tuple[dict[str, str], list[str]]:
    """The specifier of each package to install from the index, and a comment for each that is not to be."""
    needed = {name: each.specifier for name, each in asked.items() if not each.optional}
    # A notebook, or a folder with requirements of its own, is not the project's main code.
    files = {code.path for code, _ in found.outside if not code.notebook}
    main = {file for file in files if root_of(file, found.root) == found.root}
    for code, use in found.outside:
        package = known_package(use.target.dotted)
        is_optional = package and package.key in asked and asked[package.key].optional
        if package and package.key in windows and use.at_import and code.path in main and not is_optional:
            needed.setdefault(package.key, package.bound)
    wanted, by_hand = {}, []
    for name, specifier in needed.items():
        declared, package = asked.get(name), packages.of_distribution(name)
        if declared and declared.from_source:
            by_hand.append(one_line(f"# {name}: install it as {declared.file}, line {declared.line}, says."))
        elif not declared and not (package and package.requirement):
            by_hand.append(f"# {name}: install it by its makers' own instructions.")
        else:
            wanted[name] = (windows[name].undated if name in windows else "") or specifier
    return wanted, by_hand


def _dates(
    windows: Mapping[str, Window], asked: Mapping[str, Declared], project: Project
) -> list[str | None]:
    """The days whose releases to try. Code that needs an old release is likely to need those of its time."""
    eves = []
    for name, window in windows.items():
        releases = [each for each in published(name) if each.date]
        fitting = [at for at, each in enumerate(releases) if each.version in SpecifierSet(window.undated)]
        is_declared = name in asked and asked[name].specifier
        if fitting and fitting[-1] < len(releases) - 1 and not (is_declared or window.is_torn):
            eve = datetime.date.fromisoformat(releases[fitting[-1] + 1].date) - datetime.timedelta(days=1)
            eves.append(str(eve))
    earlier = sorted(eve for eve in eves if eve < (project.last_commit or "9999"))
    return list(dict.fromkeys([*earlier[:1], project.last_commit, None]))


def _resolved(
    wanted: Mapping[str, str], dates: Sequence[str | None], project: Project, chosen: str | None
) -> tuple[str, dict[str, str], str | None]:
    """The Python, the pins, and the first of the dates on which any fit."""
    # What is capped goes first, or the search tries every release of the rest before it comes to the cap.
    texts = sorted(
        (name + each for name, each in wanted.items()),
        key=lambda text: not is_capped(Requirement(text).specifier),
    )
    reasons = []
    for date in dates:
        current = current_pythons(Setup(as_of=date))
        allowed = [each for each in current if each in _declared_pythons(project)] or current
        results = []
        for python in [chosen] if chosen else allowed:
            try:
                results.append((python, resolve(texts, Setup(python, SYSTEM, as_of=date))))
            except TooHard as error:
                reasons.append(str(error))
                break  # another Python would take as long
            except Unresolvable as error:
                reasons.append(str(error))
            if len(results) == _PYTHONS_COMPARED:
                break
        if results:
            return *max(results, key=lambda result: _newness(result[1], wanted)), date
    raise KbError(f"No set of releases was found that fits this project. {reasons[0]}")


def _newness(pins: Mapping[str, str], names: Iterable[str]) -> int:
    """How many earlier releases these packages' pins leave behind. A new Python can force old ones."""
    return sum(
        numbers(each.version) < numbers(pins[name])
        for name in pins.keys() & names
        for each in published(name)
    )


def _declared_pythons(project: Project) -> list[str]:
    """The Pythons that the project admits, the newest first. None if it does not say."""
    if project.python is None:
        return []
    admitted = SpecifierSet(project.python.specifier)
    exact = [
        minor(part.version) for part in admitted if part.operator == "==" and part.version.count(".") > 1
    ]
    return exact or [
        each for each in current_pythons(Setup()) if f"{each}.99" in admitted or each in admitted
    ]
