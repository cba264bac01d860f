"""A check as lines for a terminal, as annotations for GitHub Actions, and as JSON."""

from collections.abc import Iterator
from typing import Any

from packaging.specifiers import SpecifierSet

from kb.checking.checker import Checked
from kb.checking.code import shown
from kb.checking.problems import Problem
from kb.checking.windows import Window
from kb.errors import one_line
from kb.wording import counted

_LONGEST_LINE = 4000


def as_json(checked: Checked) -> dict[str, Any]:
    """The whole check, ready for `json.dumps`."""
    return {
        "problems": [_problem_as_json(problem) for problem in checked.problems],
        "fits": {name: window.specifier for name, window in checked.windows.items()},
        "conflicts": {
            name: [
                pull.place._asdict() | {"uses": pull.what, "needs": pull.specifier} for pull in window.pulls
            ]
            for name, window in checked.windows.items()
            if window.is_torn
        },
        "commands": list(checked.mending.commands),
        "python": checked.interpreter.version,
        "environment": str(checked.interpreter.prefix),
        "last_commit": checked.last_commit,
        "skipped": [{"file": file, "reason": reason} for file, reason in checked.skipped.items()],
    }


def as_text(checked: Checked) -> list[str]:
    """Each problem with its fix, then the windows, then the closing command."""
    lines = []
    for problem in checked.problems:
        place = problem.place or shown(checked.interpreter.prefix)
        lines += [f"{place}: {problem.code} {problem.message}", f"  help: {_help(problem)}"]
    lines += [""] * bool(lines)
    return [one_line(line, _LONGEST_LINE) for line in (*lines, *_windows(checked), *_ending(checked))]


def as_github(checked: Checked) -> list[str]:
    """An annotation for each problem, then the closing command."""
    lines = []
    for problem in checked.problems:
        properties, place = {"title": f"kb check ({problem.code})"}, problem.place
        if place:  # GitHub knows no cells, so the message has the whole place
            properties |= {"file": place.file, "line": str(place.line if place.cell is None else 1)}
        listed = ",".join(f"{key}={_escaped(value, '%:,')}" for key, value in properties.items())
        message = f"{f'{place}: ' if place else ''}{problem.message} {_help(problem)}"
        lines.append(f"::error {listed}::{_escaped(message, '%')}")
    return [*lines, *(one_line(line, _LONGEST_LINE) for line in _ending(checked))]


def _problem_as_json(problem: Problem) -> dict[str, Any]:
    place = problem.place._asdict() if problem.place else dict.fromkeys(("file", "line", "cell"))
    advice = problem.advice and {
        "text": problem.advice.text,
        "sure": problem.advice.sure,
        "basis": problem.advice.basis,
        "commands": list(problem.advice.commands),
    }
    return {**place, "code": problem.code, "message": problem.message, "advice": advice}


def _help(problem: Problem) -> str:
    """The advice's action and, where no command could be given, why not."""
    action, _, why = problem.advice.text.partition("\n\n") if problem.advice else ("", "", "")
    if problem.edit:
        return action
    return f"{action}{why.removeprefix(problem.message)}"


def _windows(checked: Checked) -> Iterator[str]:
    bounded = [window for window in checked.windows.values() if window.specifier]
    if not bounded:
        return
    dated = any(window.specifier != window.undated for window in bounded)
    yield f"Releases that fit the code{f' and its last commit ({checked.last_commit})' if dated else ''}:"
    width = min(40, max(len(window.name + window.specifier) for window in bounded))
    for window in bounded:
        yield f"  {window.name + window.specifier:<{width}}  {_beside(window, checked)}".rstrip()
        if window.is_torn:
            yield "    No release suits all of these:"
            yield from (f"    {pull.place}: `{pull.what}` needs {pull.specifier}" for pull in window.pulls)
    yield ""


def _beside(window: Window, checked: Checked) -> str:
    version = checked.installed.get(window.name)
    if version is None:
        return "not installed"
    return "" if SpecifierSet(window.specifier).contains(version, prereleases=True) else f"you have {version}"


def _ending(checked: Checked) -> Iterator[str]:
    where = f"Python {checked.interpreter.version} in {shown(checked.interpreter.prefix)}"
    read = f"{counted(checked.files, 'file')}, {where}"
    count, (commands, mended) = len(checked.problems), checked.mending
    yield f"Found {counted(count, 'problem')} ({read})." if count else f"All checks passed ({read})."
    if commands:
        yield f"To mend {'it' if count == 1 else 'them all' if mended == count else f'{mended} of them'}:"
        yield from (f"  {command}" for command in commands)


def _escaped(text: str, special: str) -> str:
    """Text that cannot end an annotation or start another."""
    return "".join(f"%{ord(each):02X}" if each in special else each for each in one_line(text, _LONGEST_LINE))
