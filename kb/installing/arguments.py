"""The arguments that lead pip to a settlement. Left alone, it takes the newest of what it is given."""

from collections.abc import Collection, Iterator, Sequence

from packaging.requirements import Requirement

from kb.installing import torch_builds
from kb.installing.releases import (
    admits,
    applying,
    is_built_for_numpy_1,
    offered,
    refuses,
    requirements_of,
    usable,
    version_of,
)
from kb.installing.resolving import Pin
from kb.installing.settling import FAMILY, Settlement, moves, recent
from kb.installing.setup import Setup

MOST_PROTECTED = 3


def arguments_for(
    texts: Sequence[str], found: Settlement, setup: Setup, *, upgrade: bool, is_assumed: bool
) -> tuple[str, ...]:
    """What was asked for, narrowed where need be; what moves with it; and torch's index.

    `is_assumed` says that the setup's Python is a guess.
    """
    pins, index = found.pins, found.index
    words: dict[str, str] = {}
    wanted = [(text, each) for text in texts for each in applying([text], setup)]
    # pip meets these by itself. What a companion needs of torch, it may not know.
    heeded = [
        need
        for _, each in wanted
        for need in requirements_of(each.name, pins[each.name].version, setup)
        if need.name != "torch"
    ]
    for text, each in wanted:
        pin = pins[each.name]
        stays = not moves(each.name, pins, setup)
        if upgrade and stays:
            continue
        is_chosen = (
            (stays and each.name not in found.afresh)
            or (found.is_newest_there and each.name in FAMILY)
            or pin.is_guess
            or _is_newest(pin, [each, *heeded], setup)
        )
        words[each.name] = text if is_chosen else _narrowed(each, pin, setup, is_assumed)
    for name in [*(one.dependant for one in found.complaints), *found.companions]:
        if name not in words and moves(name, pins, setup):
            words[name] = _moved(pins[name], setup, is_assumed)
    for dependant, needed, _ in found.complaints:
        if not moves(dependant, pins, setup) and moves(needed.name, pins, setup):
            if needed.name not in words:
                words[needed.name] = f"{needed.name}{needed.specifier}"
            elif pins[needed.name].is_guess:  # pip will choose, so it must hear the dependant
                words[dependant] = f"{dependant}=={pins[dependant].version}"
    is_old_build = any(is_built_for_numpy_1(name, pins[name].version) for name in words if name in pins)
    if is_old_build and moves("numpy", pins, setup) and not _is_newest(pins["numpy"], [], setup):
        words.setdefault("numpy", "numpy<2")
    if not upgrade:
        bounded = [pins[each.name] for _, each in wanted if each.specifier and not pins[each.name].is_guess]
        words |= {name: name for name in list(_at_risk(bounded, setup, pins))[:MOST_PROTECTED]}
    if index is None:
        return tuple(words.values())
    if words.keys() <= set(torch_builds.TRIO):
        return *words.values(), "--index-url", torch_builds.index_url(index)
    # That index lacks the rest. Between two, pip takes the newer torch, so it is given no choice.
    if "torch" in pins:
        words["torch"] = f"torch=={pins['torch'].version}"
    return *words.values(), "--extra-index-url", torch_builds.index_url(index)


def _is_newest(pin: Pin, bounds: Sequence[Requirement], setup: Setup) -> bool:
    """Whether pip would try this release first."""
    own = [each for each in bounds if each.name == pin.name]
    versions = (version_of(one.version) for one in offered(pin.name, setup) if not one.yanked)
    return pin.version == next(
        (one for one in versions if all(admits(each, one) for each in own)), pin.version
    )


def _narrowed(wanted: Requirement, pin: Pin, setup: Setup, is_assumed: bool) -> str:
    name = wanted.name + (f"[{','.join(sorted(wanted.extras))}]" if wanted.extras else "")
    floors = [str(part) for part in wanted.specifier if ">" in part.operator]
    if floors and version_of(floors[0].lstrip(">=")) != pin.version:
        return f"{name}{floors[0]},<={pin.version}"
    if is_assumed and not floors and pin.name not in setup.installed:  # an older Python gets an older one
        return f"{name}<={pin.version}"
    return f"{name}=={pin.version}"


def _moved(pin: Pin, setup: Setup, is_assumed: bool) -> str:
    """The argument for a package that was not asked for, but must move too."""
    installed = version_of(setup.installed.get(pin.name))
    if pin.is_guess and installed:
        return f"{pin.name}{'>' if pin.version > installed else '<'}{installed}"
    if pin.is_guess or (not installed and _is_newest(pin, [], setup)):
        return pin.name
    return _narrowed(Requirement(pin.name), pin, setup, is_assumed)


def _at_risk(pins: Sequence[Pin], setup: Setup, settled: Collection[str]) -> Iterator[str]:
    """The traceback's packages of unknown version that may refuse a pin. Once named, pip heeds them."""
    if not pins:
        return
    for name in sorted(setup.present - {*setup.installed, *settled}):
        versions = filter(None, (version_of(one.version) for one in recent(usable(name, setup))))
        if any(refuses(name, version, pin.name, pin.version, setup) for version in versions for pin in pins):
            yield name
