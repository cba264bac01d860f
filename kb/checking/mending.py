"""From problems to commands: one for each, and one for them all."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from kb.advice.writing import LONGEST_ADVICE, pip_install
from kb.checking.problems import Problem, Remedy
from kb.checking.windows import Window, tightest
from kb.installing.commands import spelt
from kb.installing.planning import Plan, plan
from kb.installing.setup import Setup
from kb.model.answer import Advice

_EVIDENCE = "Read from the project's and the packages' files, not run"


class Mending(NamedTuple):
    commands: tuple[str, ...] = ()  # an install, after any uninstall
    mended: int = 0  # how many problems they mend


def mend(
    problems: Sequence[Problem], windows: Mapping[str, Window], setup: Setup
) -> tuple[list[Problem], Mending]:
    """The problems with their advice, and the commands that mend as many of them as fit together."""
    remedies = dict.fromkeys(problem.remedy for problem in problems if problem.remedy)
    plans = {remedy: _plan(remedy, windows, setup) for remedy in remedies}
    advised = [
        replace(each, advice=_advice(each, plans.get(each.remedy or Remedy()), setup)) for each in problems
    ]
    possible = [remedy for remedy in remedies if plans[remedy].fits]
    if not possible:
        return advised, Mending()
    kept = possible
    together = plans[kept[0]] if len(kept) == 1 else _plan(_joined(kept), windows, setup)
    if not together.fits:
        kept, together = possible[:1], plans[possible[0]]
        for remedy in possible[1:]:
            attempt = _plan(_joined([*kept, remedy]), windows, setup)
            if attempt.fits:
                kept, together = [*kept, remedy], attempt
    mended = sum(problem.remedy in kept for problem in problems)
    return advised, Mending(_commands(_joined(kept), together, setup), mended)


def _plan(remedy: Remedy, windows: Mapping[str, Window], setup: Setup) -> Plan:
    """The plan for a remedy, in which whatever else it moves stays inside the project's window."""
    found = plan(remedy.wanted, setup, removed=remedy.removed, index=remedy.torch_build)
    moved = [windows[name] for name in found.changes if name in windows]
    outside = [each for each in moved if found.changes[each.name] not in SpecifierSet(each.undated)]
    if not (found.fits and outside) or remedy.torch_build:
        return found
    bounded = _joined([remedy, Remedy(tuple(each.name + each.undated for each in outside))])
    within = plan(bounded.wanted, setup, removed=remedy.removed)
    return within if within.fits else found


def _joined(remedies: Sequence[Remedy]) -> Remedy:
    """One remedy that asks for all that these do."""
    if len(remedies) == 1:
        return remedies[0]
    specifiers: dict[str, list[str]] = {}
    for requirement in (Requirement(text) for remedy in remedies for text in remedy.wanted):
        specifiers.setdefault(requirement.name, []).append(str(requirement.specifier))
    wanted = []
    for name, each in specifiers.items():
        is_exact = any("==" in specifier for specifier in each)  # then the others must be heard, to refuse it
        wanted.append(name + (",".join(filter(None, dict.fromkeys(each))) if is_exact else tightest(*each)))
    removed = tuple(name for remedy in remedies for name in remedy.removed)
    return Remedy(tuple(wanted), removed, next(filter(None, (each.torch_build for each in remedies)), None))


def _commands(remedy: Remedy, found: Plan, setup: Setup) -> tuple[str, ...]:
    """pip takes one copy away each time, so a name that is to be removed twice needs a second command."""
    once = list(dict.fromkeys(remedy.removed))
    twice = [name for name in once if remedy.removed.count(name) > 1]
    steps = [f"python -m pip uninstall -y {' '.join(names)}" for names in (once, twice) if names]
    if found.arguments:
        steps.append(pip_install(found.arguments))
    return tuple(spelt(step, setup) for step in steps)


def _advice(problem: Problem, found: Plan | None, setup: Setup) -> Advice:
    """An edit of the reader's own code goes first. A command is then the other way."""
    commands = _commands(problem.remedy, found, setup) if problem.remedy and found and found.fits else ()
    run = ", then ".join(f"`{command}`" for command in commands)
    other = ""
    if problem.edit:
        action, commands = problem.edit, ()
        other = f"To run the code as it is: {run}." if run else ""
    elif found and found.obstacle:
        python = f" on Python {found.python}" if found.python else ""
        action = f"Make a new environment{python}, with the pins from `kb check --requirements`."
        other = found.obstacle
    else:
        action = f"Run {run}."
    doubt = "" if problem.sure else "This is the likeliest fix: check again after it."
    for why in (f"{problem.message} {other} {doubt}", f"{problem.message} {doubt}"):
        text = f"{action}\n\n{' '.join(why.split())}"
        if len(text) <= LONGEST_ADVICE:
            break
    return Advice(text, problem.sure, "environment", commands, _EVIDENCE)
