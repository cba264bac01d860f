"""The releases that a set of requirements comes to on a setup, found by resolvelib as pip finds them."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import resolvelib
from packaging.requirements import Requirement
from packaging.version import Version

from kb.installing.releases import (
    admits,
    applying,
    current_pythons,
    is_capped,
    requirements_of,
    usable,
    version_of,
)
from kb.installing.setup import Setup, known_setups
from kb.releases.published import published

MOST_TRIED = 1500  # releases, for one command; a whole project may take ten times as many
ANY_LATER = Version("9999")


class Unresolvable(Exception):
    """No set of releases fits. The message is a Markdown sentence."""


class TooHard(Unresolvable):
    """The search was given up, so it is not known whether any fits."""


class Pin(NamedTuple):
    name: str
    version: Version
    is_guess: bool = False  # it stands for some release of which there is no record
    extra: str = ""


def resolve(wanted: Sequence[str], setup: Setup) -> dict[str, str]:
    """The release of every package needed of which there is a record. Raises `Unresolvable`."""
    setup = replace(setup, python=setup.python or current_pythons(setup)[0])
    pins = solve(applying(wanted, setup), setup, whole=True)
    return {name: str(pin.version) for name, pin in pins.items() if not pin.is_guess}


def solve(
    wanted: Sequence[Requirement],
    setup: Setup,
    *,
    limits: Sequence[Requirement] = (),
    afresh: Collection[str] = (),
    whole: bool = False,
) -> dict[str, Pin]:
    """A pin for each package that matters, or with `whole` for all. Raises `Unresolvable`.

    What is installed stays if it can, unless named in `afresh`. `limits` bind a package, but do not add it.
    """
    limits = [*limits, *applying(known_setups()["limits"], setup)]
    provider = _Provider(wanted, setup, limits, afresh, whole)
    roots = [part for requirement in wanted for part in _by_extra(requirement)]
    while True:
        pins = _pins(provider, roots)
        unmet = {
            each.name
            for pin in pins.values()
            for each in provider.needs(pin)
            if each.name in pins and not admits(each, pins[each.name].version)
        }
        if not unmet - provider.heeded:
            return pins
        provider.heeded |= unmet  # one package's floor, which was passed over, is above another's cap


def _pins(provider: "_Provider", roots: Sequence[Requirement]) -> dict[str, Pin]:
    try:
        result = resolvelib.Resolver(provider, resolvelib.BaseReporter()).resolve(roots, max_rounds=100_000)
    except resolvelib.ResolutionImpossible as error:
        asked = dict.fromkeys(_demand(*cause) for cause in error.causes)
        raise Unresolvable(
            f"No release on Python {provider.setup.python} meets {' and '.join(list(asked)[:3])}."
        ) from None
    return {pin.name: pin for pin in result.mapping.values() if not pin.extra}


def _demand(requirement: Requirement, parent: Pin | None) -> str:
    return f"`{requirement}` (for {parent.name} {parent.version})" if parent else f"`{requirement}`"


def _by_extra(requirement: Requirement) -> list[Requirement]:
    """The package itself, then each of its extras as a requirement of its own."""
    if not requirement.extras:
        return [requirement]
    extras = ["", *(f"[{extra}]" for extra in sorted(requirement.extras))]
    return [Requirement(f"{requirement.name}{extra}{requirement.specifier}") for extra in extras]


def _round(bound: Version) -> list[Version]:
    """A version just above the bound, the bound, and one just below it."""
    *head, last = re.sub(r"(\.0)+$", "", bound.base_version).split(".")
    below = [Version(".".join([*head, str(int(last) - 1), "9999"]))] if int(last) else []
    return [Version(f"{bound.base_version}.0.0.1"), bound, *below]


class _Provider(resolvelib.AbstractProvider[Requirement, Pin, tuple[str, str]]):
    def __init__(
        self,
        wanted: Sequence[Requirement],
        setup: Setup,
        limits: Sequence[Requirement],
        afresh: Collection[str],
        whole: bool,
    ) -> None:
        self.order = list(dict.fromkeys(requirement.name for requirement in wanted))
        self.setup, self.limits, self.afresh, self.whole = setup, limits, afresh, whole
        self.heeded = {*setup.installed, *self.order}
        self.tries_left = MOST_TRIED * (10 if whole else 1)
        self.releases: dict[tuple[str, bool], list[Version]] = {}

    def identify(self, requirement_or_candidate: Requirement | Pin) -> tuple[str, str]:
        if isinstance(requirement_or_candidate, Pin):
            return requirement_or_candidate.name, requirement_or_candidate.extra
        return requirement_or_candidate.name, min(requirement_or_candidate.extras, default="")

    def get_preference(
        self, identifier: tuple[str, str], *_: Any, **state: Any
    ) -> tuple[bool, int, tuple[str, str]]:
        """What caused the last conflict goes first, then what was asked for, in its order."""
        name = identifier[0]
        is_cause = any(cause.requirement.name == name for cause in state["backtrack_causes"])
        return not is_cause, [*self.order, name].index(name), identifier

    def find_matches(
        self,
        identifier: tuple[str, str],
        requirements: Mapping[tuple[str, str], Iterator[Requirement]],
        incompatibilities: Mapping[tuple[str, str], Iterator[Pin]],
    ) -> Callable[[], Iterator[Pin]]:
        name, extra = identifier
        asked = [*requirements[identifier], *(limit for limit in self.limits if limit.name == name)]
        refused = {pin.version for pin in incompatibilities[identifier]}
        return lambda: (
            pin._replace(extra=extra)
            for pin in self._candidates(name, asked)
            if pin.version not in refused and all(admits(each, pin.version) for each in asked)
        )

    def is_satisfied_by(self, requirement: Requirement, candidate: Pin) -> bool:
        return admits(requirement, candidate.version)

    def get_dependencies(self, candidate: Pin) -> list[Requirement]:
        self.tries_left -= 1
        if self.tries_left < 0:
            raise TooHard("There are too many releases to try.")
        return [part for each in self.needs(candidate) if self._matters(each) for part in _by_extra(each)]

    def needs(self, candidate: Pin) -> list[Requirement]:
        if candidate.is_guess:
            return []
        needed = requirements_of(candidate.name, candidate.version, self.setup, candidate.extra)
        if candidate.version == self._installed(candidate.name) and candidate.name not in self.order:
            needed = [each for each in needed if not self._is_unmet(each)]  # an old complaint is not ours
        if candidate.extra:
            needed.append(Requirement(f"{candidate.name}=={candidate.version}"))
        return needed

    def _matters(self, requirement: Requirement) -> bool:
        """One with no upper bound, on a package that the reader may lack, can nearly always be met."""
        return self.whole or requirement.name in self.heeded or is_capped(requirement.specifier)

    def _is_unmet(self, requirement: Requirement) -> bool:
        version = self._installed(requirement.name)
        return version is not None and not admits(requirement, version)

    def _installed(self, name: str) -> Version | None:
        return version_of(self.setup.installed.get(name))

    def _candidates(self, name: str, asked: Sequence[Requirement]) -> Iterator[Pin]:
        """In pip's order. The record is read only once the installed release will not do."""
        installed = self._installed(name)
        if installed and name not in self.afresh:
            yield Pin(name, installed)
        is_exact = any(part.operator == "==" for each in asked for part in each.specifier)
        if (name, is_exact) not in self.releases:
            found = (version_of(one.version) for one in usable(name, self.setup, yanked=is_exact))
            self.releases[name, is_exact] = [version for version in found if version]
        bounds = {version_of(part.version.removesuffix(".*")) for each in asked for part in each.specifier}
        edges = sorted(filter(None, bounds), reverse=True)
        if not published(name):
            guesses = (ANY_LATER, *(one for edge in edges for one in _round(edge)))
            yield from (Pin(name, one, True) for one in guesses if one != installed or name in self.afresh)
            return
        if self._is_past_the_record(name, asked):
            yield from (Pin(name, version, True) for version in (ANY_LATER, *edges))
        yield from (Pin(name, version) for version in self.releases[name, is_exact])

    def _is_past_the_record(self, name: str, asked: Sequence[Requirement]) -> bool:
        """Whether the reader has, or is asked for, a release that came out after the record was made."""
        least = [part for each in asked for part in each.specifier if part.operator in (">=", "==", "~=")]
        versions = [self._installed(name), *(version_of(part.version) for part in least)]
        last = version_of(published(name)[-1].version) or ANY_LATER
        return not self.setup.as_of and any(version > last for version in versions if version)
