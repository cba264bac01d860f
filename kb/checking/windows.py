"""For each package, the releases that fit a project."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from packaging.specifiers import Specifier, SpecifierSet
from packaging.version import Version

from kb.checking.knowledge import is_gone
from kb.checking.problems import Place, Use
from kb.checking.targets import find_in, named
from kb.installing.releases import is_capped
from kb.model.project import Declared
from kb.releases.lookup import Found, Release, State, Target
from kb.releases.published import published
from kb.releases.release_numbers import first_label, minor, upper_bound
from kb.releases.storage import History


class Pull(NamedTuple):
    """A line that admits only some releases."""

    place: Place
    what: str  # the name that it uses, or the requirement that it states
    specifier: str


@dataclass(frozen=True)
class Window:
    name: str  # the distribution's
    specifier: str  # empty for any release
    undated: str  # the same without the bound that only the last commit sets
    pulls: tuple[Pull, ...] = ()  # the lines that set its bounds, or that disagree
    is_torn: bool = False  # no release suits them all; the specifier then suits as many as any does


def window_of(
    name: str, history: History | None, uses: Sequence[Use], declared: Declared | None, date: str | None
) -> Window:
    """The releases that have all that is used, within what is declared, and not after the date.

    The date counts only where nothing declared sets an upper bound.
    """
    versions = [each.version for each in published(name)] or (history.releases if history else [])
    specifier, pulls, is_torn = _by_code(history, uses, _newest(name, date)) if history else ("", [], False)
    asked = declared.specifier if declared else ""
    if declared and asked:
        pulls.append(Pull(Place(declared.file, declared.line), declared.requirement, asked))
        admitted = list(SpecifierSet(asked).filter(versions))
        if admitted and not any(
            SpecifierSet(specifier).filter(admitted)
        ):  # its authors ran what they declared
            against = [each for each in pulls[:-1] if not any(SpecifierSet(each.specifier).filter(admitted))]
            return Window(name, asked, asked, (*against, pulls[-1]), is_torn=True)
        specifier = tightest(specifier, asked)
    dated = specifier
    newest = _newest(name, date)
    if newest and not is_capped(SpecifierSet(asked)):
        dated = tightest(specifier, f"<={newest}")
    if not any(SpecifierSet(dated).filter(versions)):  # the code is newer than its last commit
        dated = specifier
    return Window(name, dated, specifier, tuple(pulls), is_torn)


def having(history: History, target: Target) -> frozenset[int]:
    """The positions of the releases that may have the target, provided that any is known to."""
    states = _states(history, target)
    if State.PRESENT not in states:
        return frozenset()
    first = states.index(State.PRESENT)
    start = max((at for at in range(first) if states[at] is State.ABSENT), default=0)  # it was yet to come
    return frozenset(at for at in range(start, len(states)) if states[at] is not State.ABSENT)


def surely_having(history: History, target: Target) -> frozenset[int]:
    """The positions of the releases that are known to have the target."""
    return frozenset(at for at, state in enumerate(_states(history, target)) if state is State.PRESENT)


@lru_cache(maxsize=20_000)
def _states(history: History, target: Target) -> tuple[State, ...]:
    foreign: dict[Target, Found] = {}
    return tuple(
        State.ABSENT if is_gone(target, version) else find_in(Release(history, at, foreign), target).state
        for at, version in enumerate(history.releases)
    )


def specifier_of(history: History, positions: frozenset[int]) -> str:
    """The specifier that admits those releases, with the patches that each stands for."""
    releases, first, last = history.releases, min(positions), max(positions)
    parts = []
    if first:
        parts.append(f">={first_label(releases, first)}")
    if last < len(releases) - 1:
        parts.append(f"<{upper_bound(releases, last)}")
    kept = {minor(releases[position]) for position in positions}
    for hole in (releases[position] for position in range(first, last) if position not in positions):
        parts.append(f"!={hole}" if minor(hole) in kept else f"!={minor(hole)}.*")
    return ",".join(dict.fromkeys(parts))


def tightest(*specifiers: str) -> str:
    """What they all admit, without the parts that others make needless."""
    parts = list(dict.fromkeys(Specifier(part) for each in specifiers for part in each.split(",") if part))
    if exact := [part for part in parts if part.operator == "==" and "*" not in part.version]:
        return str(exact[0])
    lower = sorted(
        (part for part in parts if part.operator[0] == ">"),
        key=lambda part: (_edge(part), "=" not in part.operator),
    )
    upper = sorted(
        (part for part in parts if part.operator[0] == "<"), key=lambda part: (_edge(part), part.operator)
    )
    bounds = [*lower[-1:], *upper[:1]]
    holes = [part for part in parts if part.operator == "!=" and all(_edge(part) in each for each in bounds)]
    return ",".join(map(str, [*bounds, *(part for part in parts if part.operator in ("==", "~=")), *holes]))


def _by_code(history: History, uses: Sequence[Use], newest: str | None) -> tuple[str, list[Pull], bool]:
    """The specifier, the lines behind it, and whether they disagree. What no release has is left out."""
    everything = frozenset(range(len(history.releases)))
    needs: dict[Target, tuple[Use, frozenset[int]]] = {}
    for use in uses:
        positions = having(history, use.target)
        if positions and positions != everything:
            needs.setdefault(use.target, (use, positions))
    suited = [
        sum(position in positions for _, positions in needs.values()) for position in sorted(everything)
    ]
    best = frozenset(position for position in everything if suited[position] == max(suited))
    is_torn = max(suited) < len(needs)
    if is_torn:
        best = _last_run(history, best, newest)
    unmet = [need for need in needs.values() if not best <= need[1]]
    bounding = [
        next((need for need in needs.values() if edge in everything - need[1] and best <= need[1]), None)
        for edge in (min(best) - 1, max(best) + 1)
    ]
    pulls = [
        Pull(use.place, named(use.target), specifier_of(history, positions))
        for use, positions in dict.fromkeys([*filter(None, bounding), *unmet])
    ]
    return specifier_of(history, best), pulls, is_torn


def _last_run(history: History, positions: frozenset[int], newest: str | None) -> frozenset[int]:
    """Of equally good runs of releases, the last that had begun when `newest` was the newest."""
    starts = sorted(position for position in positions if position - 1 not in positions)
    begun = [
        each for each in starts if not newest or Version(minor(history.releases[each])) <= Version(newest)
    ]
    end = start = (begun or starts[:1])[-1]
    while end in positions:
        end += 1
    return frozenset(range(start, end))


def _newest(name: str, date: str | None) -> str | None:
    """The highest release that was out on a date. None where that bounds nothing."""
    out = [each for each in published(name) if date and "" < each.date <= date]
    return out[-1].version if out and out[-1] != published(name)[-1] else None


def _edge(part: Specifier) -> Version:
    return Version(part.version.removesuffix(".*"))
