"""From what is wanted to the arguments that make pip do it, or to why it cannot be done."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from packaging.requirements import Requirement
from packaging.version import Version

from kb.installing import torch_builds
from kb.installing.arguments import arguments_for
from kb.installing.releases import admits, applying, current_pythons, release_of, usable, version_of
from kb.installing.resolving import TooHard, Unresolvable
from kb.installing.settling import Breaks, Settlement, moves, settle
from kb.installing.setup import Setup, known_setups
from kb.installing.torch_builds import toolkit
from kb.releases.published import published
from kb.releases.release_numbers import numbers

OLDEST_USUAL = (3, 10)  # of the Pythons that a reader who shows none is likely to have


@dataclass(frozen=True)
class Plan:
    arguments: tuple[str, ...]  # for `pip install`, without `-U`
    changes: dict[str, str] = field(default_factory=dict)  # the release that each would end at, where known
    obstacle: str | None = None  # a Markdown sentence on why nothing fits
    # With an obstacle: the nearest Python on which a new environment would do. Without one: the newest on
    # which it fits, where the reader's is not known and may be too new.
    python: str | None = None
    needless: bool = False  # the reader is known to have it all

    @property
    def fits(self) -> bool:
        return self.obstacle is None


@dataclass(frozen=True)
class _Request:
    texts: Sequence[str]
    upgrade: bool
    removed: Collection[str]
    index: str | None


def plan(
    wanted: Sequence[str],
    setup: Setup,
    *,
    upgrade: bool = False,
    removed: Collection[str] = (),
    index: str | None = None,
) -> Plan:
    """How to install the requirements. Where that cannot be told, they come back as they are.

    `removed` names what is uninstalled first, and `index` the one of PyTorch's to install from.
    """
    request = _Request(wanted, upgrade, removed, index)
    pythons = [setup.python] if setup.python else likely_pythons(setup)
    breaks, plans = None, {}
    try:
        for python in pythons:
            try:
                plans[python] = _plan(request, replace(setup, python=python), is_assumed=not setup.python)
            except TooHard:
                raise
            except Unresolvable as error:
                breaks = error if isinstance(error, Breaks) else breaks
                continue
            if set(wanted) <= set(plans[python].arguments) or numbers(python) <= OLDEST_USUAL:
                break
        if not plans:
            return _obstacle(request, replace(setup, python=pythons[0]), breaks, is_assumed=not setup.python)
    except TooHard:
        if not plans:
            return Plan((*wanted, *_index_option(index)))
    # A bound that only a guessed Python narrows is not narrowed: the Python that gets furthest counts.
    names = [each.name for each in applying(wanted, setup)]
    python = max(plans, key=lambda one: [numbers(plans[one].changes.get(name, "")) for name in names])
    return plans[python] if python == pythons[0] else replace(plans[python], python=python)


def _has_a_release(requirement: Requirement, setup: Setup) -> bool:
    releases = usable(requirement.name, setup, yanked=True)
    return not published(requirement.name) or any(
        admits(requirement, version_of(one.version)) for one in releases
    )


def _plan(request: _Request, setup: Setup, is_assumed: bool) -> Plan:
    found = _settled(request, setup, is_assumed)
    changed = [pin for name, pin in found.pins.items() if moves(name, found.pins, setup)]
    wanted = applying(request.texts, setup)
    named = {*setup.installed, *(each.name for each in wanted)}
    if not (setup.folders or any(pin.name in named for pin in changed)):
        changed = []  # what a package that stays needs is there already, though the report does not say so
    # Of a pasted report's packages, what each needs may be missing though the package is not.
    is_bounded = all(each.specifier for each in wanted)
    if not (changed or request.removed or request.index) and (setup.folders or request.upgrade or is_bounded):
        return Plan(tuple(request.texts), needless=True)
    arguments = arguments_for(request.texts, found, setup, upgrade=request.upgrade, is_assumed=is_assumed)
    return Plan(arguments, {pin.name: str(pin.version) for pin in changed if not pin.is_guess})


def _settled(request: _Request, setup: Setup, is_assumed: bool) -> Settlement:
    """The settlement, with the index that torch is to come from."""
    wanted = applying(request.texts, setup)
    afresh = [each.name for each in wanted if request.upgrade or each.name in request.removed]
    plain = settle(wanted, setup, upgrade=request.upgrade, afresh=afresh)
    build = request.index or setup.torch_build
    if not (build and (plain.moves_torch or request.index)) or setup.system == "macos":
        return plain
    choices = _series_by_preference(build, setup, is_given=bool(request.index))
    for rows in filter(None, choices[:1] if is_assumed else choices):
        try:
            found = settle(wanted, setup, upgrade=request.upgrade, afresh=afresh, limits=[_only(rows)])
        except Unresolvable:
            continue
        if "torch" not in found.pins:
            return replace(found, index=request.index)
        torch = found.pins["torch"].version
        index = torch_builds.index_for(str(torch), build, setup.system)
        there = replace(found, index=index, is_newest_there=_is_newest_there(torch, index, setup))
        if request.index:
            return there
        if request.upgrade and torch <= (version_of(setup.installed.get("torch")) or Version("0")):
            continue
        row = torch_builds.series_of(str(torch))
        is_on_pypi = row and index == row.pypi and setup.system != "windows"
        return found if is_on_pypi else there
    if request.index:
        raise Unresolvable
    return _settled(request, setup, is_assumed=False) if is_assumed else plain


def _is_newest_there(torch: Version, index: str | None, setup: Setup) -> bool:
    """Whether that index has no later series for the Python, so that it needs no bound."""
    later = (row for row in torch_builds.series().values() if numbers(row.torch) > torch.release[:2])
    return not any(index in (*row.indexes, "cpu") and row.has_python(setup.python or "") for row in later)


def _series_by_preference(build: str, setup: Setup, is_given: bool) -> list[list[torch_builds.Series]]:
    """The series that have the build or one as good, then those of each other index, the nearest first."""
    by_index: dict[str, list[torch_builds.Series]] = {}
    best = []
    for row in torch_builds.series().values():
        index = torch_builds.index_for(row.torch, build, setup.system)
        if index is None or not row.has_python(setup.python or ""):
            continue
        if index.startswith("cu") and toolkit(index) < toolkit(setup.least_build or ""):
            continue
        if index == build or (not is_given and torch_builds.suits_same_machine(index, build)):
            best.append(row)
        else:
            by_index.setdefault(index, []).append(row)
    higher = sorted((index for index in by_index if toolkit(index) > toolkit(build)), key=toolkit)
    lower = sorted(by_index.keys() - set(higher), key=toolkit, reverse=True)
    return [best, *(by_index[index] for index in (*higher, *lower))]


def _only(rows: Sequence[torch_builds.Series]) -> Requirement:
    """The limit that keeps torch to these series."""
    major, minor = numbers(rows[-1].torch)
    others = "".join(f",!={row.torch}.*" for row in torch_builds.series().values() if row not in rows)
    return Requirement(f"torch>={rows[0].torch},<{major}.{minor + 1}{others}")


def _index_option(index: str | None) -> tuple[str, ...]:
    return ("--index-url", torch_builds.index_url(index)) if index else ()


def likely_pythons(setup: Setup) -> list[str]:
    """The newest first, leaving out those that the reader's releases were never built for."""
    pythons = current_pythons(setup)
    for name in sorted(setup.installed, key=lambda name: name != "torch"):
        release = release_of(name, version_of(setup.installed.get(name)))
        pythons = [python for python in pythons if release and release.has_wheel(python)] or pythons
    return pythons


def _obstacle(request: _Request, setup: Setup, breaks: Breaks | None, is_assumed: bool) -> Plan:
    """Why nothing fits, and what to install in a new environment instead."""
    empty = replace(setup, installed={}, folders=(), present=frozenset())
    own = ".".join(map(str, numbers(setup.python or "")[:2]))
    others = {*current_pythons(setup), *([own] if own in known_setups()["pythons"] else [])}
    nearest = sorted(
        others, key=lambda python: (abs(numbers(python)[1] - numbers(own)[1]), -numbers(python)[1])
    )
    wanted = applying(request.texts, setup)
    culprit = next((each for each in wanted if not _resolves(each, empty)), None)
    named = f"`{culprit or ' '.join(request.texts)}`"
    for python in nearest:
        try:
            found = _plan(request, replace(empty, python=python), is_assumed=False)
        except Unresolvable:
            continue
        if breaks:
            why = f"{named} {breaks}."
        elif python == own or is_assumed:
            why = f"{named} does not fit the other packages that you have."
        elif culprit and _has_a_release(culprit, empty):
            why = f"{named} needs packages that have no wheels for your Python {own}."
        else:
            why = f"{named} has no wheels for your Python {own}."
        return Plan(found.arguments, found.changes, why, python)
    when = f" by {setup.as_of}" if setup.as_of else ""
    where = f" for {setup.system.title().replace('Macos', 'macOS')}" if setup.system else ""
    if request.index:
        return Plan(tuple(request.texts), obstacle=f"PyTorch has no `{request.index}` build{where}{when}.")
    return Plan(tuple(request.texts), obstacle=f"No release that fits {named} was published{where}{when}.")


def _resolves(requirement: Requirement, setup: Setup) -> bool:
    try:
        settle([requirement], setup)
    except Unresolvable:
        return False
    return True
