"""The smallest change to a setup that gives the reader what is wanted and breaks nothing that they have."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import NamedTuple

from packaging.requirements import Requirement

from kb.installing import torch_builds
from kb.installing.installed import installed_in
from kb.installing.releases import admits, is_capped, requirements_of, usable, version_of
from kb.installing.resolving import Pin, TooHard, Unresolvable, solve
from kb.installing.setup import Setup, known_setups
from kb.releases.published import Published, published
from kb.releases.release_numbers import minor

# How far to look back from the newest release within a bound. Much older ones fit by declaring too little.
# Further is only for the sake of a package that the reader has.
NEAR, FAR = timedelta(days=180), timedelta(days=730)
FAMILY = ("torch", *torch_builds.COMPANIONS, "xformers")


class Breaks(Unresolvable):
    """What is wanted can be installed, but not beside a package that the reader has."""


class Complaint(NamedTuple):
    dependant: str
    requirement: Requirement  # its own, which the change would leave unmet
    is_too_new: bool  # the required package would be too new for it, and not too old


@dataclass
class Settlement:
    pins: dict[str, Pin]
    afresh: Collection[str]  # pip installs these though the reader has them
    complaints: list[Complaint] = field(default_factory=list)  # that it avoids
    moves_torch: bool = False
    companions: list[str] = field(default_factory=list)  # of torch, which the reader may have
    index: str | None = None  # PyTorch's, to take torch from
    is_newest_there: bool = False


def settle(
    wanted: Sequence[Requirement],
    setup: Setup,
    *,
    upgrade: bool = False,
    afresh: Collection[str] = (),
    limits: Sequence[Requirement] = (),
) -> Settlement:
    """Raises `Unresolvable`. The setup must have a Python."""
    near = [*limits, *_not_much_older(wanted, setup, NEAR), *_before_the_python(wanted, setup)]
    found = Settlement(solve(wanted, setup, limits=near, afresh=afresh), afresh)
    limits = [*limits, *_not_much_older(wanted, setup, FAR)]
    risen = [
        Requirement(f"{each.name}>{version}")
        for each in wanted
        if upgrade
        and moves(each.name, found.pins, setup)
        and (version := version_of(setup.installed.get(each.name)))
    ]
    ceilings = [] if upgrade else _ceilings(wanted, setup)

    def gentlest(roots: Sequence[Requirement]) -> dict[str, Pin]:
        if ceilings:
            with suppress(Unresolvable):
                return solve(roots, setup, limits=[*limits, *ceilings], afresh=afresh)
        return solve(roots, setup, limits=limits, afresh=afresh)

    if any(each.name in found.pins and not admits(each, found.pins[each.name].version) for each in ceilings):
        found.pins = gentlest(wanted)
    if _moves_torch(wanted, found, setup):
        likely = () if setup.folders else (*torch_builds.TRIO[1:], *setup.present)
        known = {*found.pins, *setup.installed}
        found.companions = [name for name in FAMILY if name in likely and name not in known]
    roots = [*wanted, *risen, *map(Requirement, found.companions)]
    if found.companions:
        found.pins = gentlest(roots)
    while complaints := [one for one in _complaints(found.pins, setup) if one not in found.complaints]:
        found.complaints += complaints
        for attempt in _attempts(found.complaints, setup):
            try:
                found.pins = gentlest([*roots, *attempt])
                break
            except TooHard:
                raise
            except Unresolvable:
                continue
        else:
            stuck = {each.name for each in attempt if "==" in str(each.specifier)}
            name, requirement, _ = max(complaints, key=lambda one: one.dependant in stuck)
            raise Breaks(f"would break your `{name}` {setup.installed[name]}, which needs `{requirement}`")
    found.moves_torch = _moves_torch(wanted, found, setup)
    return found


def _moves_torch(wanted: Sequence[Requirement], found: Settlement, setup: Setup) -> bool:
    """Where the reader's torch is not known: whether the command asks for some release of it, and not any."""
    if "torch" not in found.pins or "torch" in setup.installed or setup.folders:
        return moves("torch", found.pins, setup) or ("torch" in found.pins and "torch" in found.afresh)
    if any(each.name in FAMILY and (each.specifier or each.name in found.afresh) for each in wanted):
        return True
    others = (pin for pin in found.pins.values() if pin.name not in FAMILY)
    needs = (each for pin in others for each in requirements_of(pin.name, pin.version, setup))
    return any(each.name == "torch" and "==" in str(each.specifier) for each in needs)


def moves(name: str, pins: dict[str, Pin], setup: Setup) -> bool:
    """Whether the pins have the package at a release that the reader is not known to have."""
    return name in pins and pins[name].version != version_of(setup.installed.get(name))


def recent(releases: Sequence[Published], span: timedelta = FAR) -> list[Published]:
    """Those that are not much older than the first."""
    if not (releases and releases[0].date):
        return list(releases)
    since = str(date.fromisoformat(releases[0].date) - span)
    return [release for release in releases if release.date >= since]


def _not_much_older(wanted: Sequence[Requirement], setup: Setup, span: timedelta) -> Iterator[Requirement]:
    for name, within in _within_caps(wanted, setup):
        yield Requirement(f"{name}>={recent(within, span)[-1].version}")


def _before_the_python(wanted: Sequence[Requirement], setup: Setup) -> Iterator[Requirement]:
    """Where a Python is too new for a release, an earlier one would only seem to fit, so none is tried."""
    came_out = known_setups()["pythons"].get(minor(setup.python or ""), "")
    for name, (newest, *_) in _within_caps(wanted, setup):
        if "" < newest.date < came_out:
            yield Requirement(f"{name}>={newest.version}")


def _within_caps(wanted: Sequence[Requirement], setup: Setup) -> Iterator[tuple[str, list[Published]]]:
    """Each package that is to go under a cap, with its usable releases there, the newest first."""
    for each in wanted:
        if is_capped(each.specifier) and not admits(each, version_of(setup.installed.get(each.name))):
            within = [one for one in usable(each.name, setup) if admits(each, version_of(one.version))]
            if within and not any(part.operator == "==" for part in each.specifier):
                yield each.name, within


def _ceilings(wanted: Sequence[Requirement], setup: Setup) -> list[Requirement]:
    """Limits to meet if they can be: an upgrade raises nothing else, and a companion fits the torch there."""
    names = {each.name for each in wanted}
    free = names if names.isdisjoint(FAMILY) else {*names, *FAMILY}
    has = {name: version for name, text in setup.installed.items() if (version := version_of(text))}
    floors = [
        (each.name, version_of(part.version))
        for each in wanted
        for part in each.specifier
        if ">" in part.operator
    ]
    if any(floor and (name not in has or has[name] <= floor) for name, floor in floors):
        return [Requirement(f"{name}<={version}") for name, version in has.items() if name not in free]
    if "torch" in has and names <= set(FAMILY) and not any(each.specifier for each in wanted):
        return [Requirement(f"torch=={has['torch']}")]
    return []


def _complaints(pins: dict[str, Pin], setup: Setup) -> Iterator[Complaint]:
    """What `pip check` would newly say. pip heeds only the packages that its command leads it to."""
    changed = {name: pin.version for name, pin in pins.items() if moves(name, pins, setup)}
    for name, text in setup.installed.items() if changed else ():
        version = version_of(text)
        if version is None or name in pins:
            continue
        for each in requirements_of(name, version, setup):
            if each.name not in changed or admits(each, changed[each.name]):
                continue
            before = version_of(setup.installed.get(each.name))
            if before is None or admits(each, before):
                floors = (
                    version_of(part.version.removesuffix(".*"))
                    for part in each.specifier
                    if "<" not in part.operator and part.operator != "!="
                )
                yield Complaint(name, each, all(changed[each.name] > floor for floor in floors if floor))


def _attempts(complaints: Sequence[Complaint], setup: Setup) -> list[list[Requirement]]:
    """Requirements to add: that the dependants stay, that those on record may move, that all may.

    A dependant moves only the way that its dependency does, and never if it did not come from an index.
    """
    held, on_record, moving = [], [], []
    for name, _, is_too_new in complaints:
        version = version_of(setup.installed[name])
        local = installed_in(setup.folders).get(name)
        stays = Requirement(f"{name}=={version}")
        follows = Requirement(f"{name}{'>=' if is_too_new else '<='}{version}")
        held.append(stays)
        on_record.append(follows if published(name) else stays)
        moving.append(follows if published(name) or (local and local.is_from_index) else stays)
    return [held, on_record, moving]
