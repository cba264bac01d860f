"""Which releases of an installed package do without a name that it asked for."""

from itertools import groupby
from typing import NamedTuple

from kb.releases.lookup import State
from kb.releases.online.request import Wanted
from kb.releases.release_numbers import first_label, last_label, numbers, position_of, upper_bound
from kb.releases.spans import Span, requirement
from kb.releases.storage import History, entry_at
from kb.releases.usage import users
from kb.sources.releases.breakage import breaks
from kb.sources.releases.callers import Caller
from kb.sources.releases.online import read_caller
from kb.sources.releases.situation import Situation
from kb.sources.releases.traceback_versions import possible_releases

_MOST_TRIED = 4  # releases of one run


class Need(NamedTuple):
    """A name of another package, as a caller's source has it."""

    spellings: tuple[str, ...]
    keyword: str | None = None


class Survey(NamedTuple):
    """What the releases of the caller say. All is empty where they do not show it using the name."""

    distribution: str = ""
    requirement: str = ""  # the releases that work, if any do
    fact: str = ""
    position: int | None = None  # of the reader's release, or the last that it can be
    is_a_leap: bool = False  # those that work are of a later major version


def newer_caller(caller: Caller, need: Need, situation: Situation) -> Survey:
    """The first later releases that no longer use the name, fit the reader's setup and break nothing."""
    history, using, yours = _uses(caller, need, situation)
    if history is None or yours is None:
        return Survey()
    name, releases = history.distribution, history.releases
    last = max(position for position in range(len(releases)) if using[position])
    if last == len(releases) - 1:
        fact = f"No release of {name} does without it: the latest, {releases[-1]}, still uses it."
        return Survey(name, "", fact, yours)
    fact = (
        f"{name} uses it up to {last_label(releases, last)}, and {first_label(releases, last + 1)} does not."
    )
    for run in _runs_to_try(history, last + 1, situation):
        newest = _newest_that_works(history, run, yours, situation)
        if newest is not None:
            bounds = f">={first_label(releases, run[0])}"
            if newest < len(releases) - 1:
                bounds += f",<{upper_bound(releases, newest)}"
            is_a_leap = numbers(releases[run[0]])[0] > numbers(releases[yours])[0]
            return Survey(name, name + bounds, fact, yours, is_a_leap)
    return Survey(name, "", f"{fact} But no such release suits the rest of your setup.", yours)


def _runs_to_try(history: History, first: int, situation: Situation) -> list[list[int]]:
    """The releases from `first` on, by major version where all that is installed can be checked.

    Otherwise by minor version, in ever longer strides: the nearest asks least of packages that are not shown.
    """
    parts = 1 if situation.question.environment.folders else 2
    later = range(first, len(history.releases))
    runs = [list(run) for _, run in groupby(later, key=lambda each: numbers(history.releases[each])[:parts])]
    return [run for at, run in enumerate(runs) if parts == 1 or at.bit_count() < 2 or run is runs[-1]]


def older_caller(caller: Caller, need: Need, situation: Situation) -> Survey:
    """The last earlier release that did not yet use the name, if it fits and breaks nothing."""
    history, using, yours = _uses(caller, need, situation)
    if history is None or yours is None or using[0]:
        return Survey()
    first = using.index(True)
    fact = f"{history.distribution} uses it from {first_label(history.releases, first)} on."
    works = _newest_that_works(history, [first - 1], yours, situation) is not None
    wanted = requirement(history, Span(State.PRESENT, 0, first - 1), upgrade=False) if works else ""
    return Survey(history.distribution, wanted, fact, yours)


def stated_user(need: Need, situation: Situation) -> Caller | None:
    """For an error with no traceback, the one package whose stated release uses the name."""
    found = []
    for name in situation.shown:
        history = situation.history(name) if situation.version_of_import(name) else None
        if history and not history.holds(need.spellings[0]):
            position = position_of(history.releases, situation.version(history.distribution) or "")
            if position is not None and _using(history, need, "")[position]:
                found.append(Caller("package", name))
    return found[0] if len(found) == 1 else None


def _uses(caller: Caller, need: Need, situation: Situation) -> tuple[History | None, list[bool], int | None]:
    """The caller's history, whether each release uses the name, and the reader's release if that does."""
    if caller.kind != "package":
        return None, [], None
    parts = need.spellings[0].split(".")
    wanted = Wanted(caller.module, need.keyword or parts[-1], of=parts[0])
    read_caller(wanted, lambda sample: _using(sample, need, caller.module), situation)
    history = situation.history(caller.module)
    if history is None:
        return None, [], None
    using = _using(history, need, caller.module)
    stated = situation.version(history.distribution)
    candidates = possible_releases(history, situation.frames)
    if stated:
        position = position_of(history.releases, stated)
        candidates = [] if position is None else [position]
    return history, using, max((each for each in candidates if using[each]), default=None)


def _using(history: History, need: Need, failing: str) -> list[bool]:
    """For each release, whether it would fail again. A mention in another module's function would not."""
    using = [False] * len(history.releases)
    life = history.module(failing) if failing else None
    for dotted in need.spellings:
        for position, modules in enumerate(users(history, dotted, need.keyword)):
            if modules and (failing in modules or any(modules.values()) or not entry_at(life, position)):
                using[position] = True
    return using


def _newest_that_works(history: History, run: list[int], yours: int, situation: Situation) -> int | None:
    """The last of these releases that can be installed, and breaks nothing. A long run is only sampled."""
    usable = situation.usable(history.distribution)
    run = [position for position in run if usable is None or history.releases[position] in usable]
    places = {(len(run) - 1) * step // (_MOST_TRIED - 1) for step in range(_MOST_TRIED)} if run else set()
    for position in (run[place] for place in sorted(places, reverse=True)):
        plan = situation.plan(f"{history.distribution}=={history.releases[position]}")
        if plan.fits and not breaks(history, yours, position, plan.changes, situation):
            return position
    return None
