"""Whether the release that the project asks for, or was written with, is the cure for an error."""

from dataclasses import replace
from datetime import date, timedelta
from typing import NamedTuple

from packaging.specifiers import SpecifierSet

from kb.installing.planning import plan
from kb.installing.releases import is_capped, usable, version_of
from kb.installing.torch_builds import TRIO
from kb.model.finding import Finding
from kb.model.project import Declared
from kb.releases.published import published
from kb.releases.release_numbers import numbers
from kb.sources.project import wording
from kb.sources.project.case import Case
from kb.sources.project.declared import is_safe_by_name, requirements_for

_LONG_AGO = timedelta(days=180)  # a project that changed since then was probably run with recent releases


class Mismatch(NamedTuple):
    declared: Declared
    sure: bool  # that installing it ends the error


def explain_by_project(case: Case) -> Finding | None:
    """A requirement that the reader does not meet, a step that keeps to them, or else the project's age."""
    project = case.question.project
    if project is None or not case.report.has_clear_error:
        return None
    asked = requirements_for(case.report, project, case.setup)
    bounded = {name: each for name, each in asked.items() if each.specifier and not each.from_source}
    broken = next((bounded[name] for name in case.moves if _is_broken_by_lead(bounded.get(name), case)), None)
    names = [name for name in dict.fromkeys([*case.parties, *case.applies, *case.offers]) if name in bounded]
    found = [each for name in names if (each := _mismatch(bounded[name], broken is not None, case))]
    if best := max(found, key=lambda each: each.sure, default=None):
        if _yields_to_lead(best, broken is not None, case):
            return wording.stating(wording.mismatch(best.declared, case), case)
        unmet = [each for each in bounded.values() if _is_met(each, case) is False]
        return wording.pinned(_with_parties(best.declared, unmet, case), unmet, best.sure, case)
    if broken:
        return _within_the_pin(broken, bounded, case)
    if project.last_commit and (asked or not project.requirements):
        return _by_age(project.last_commit, asked, case)
    return None


def _mismatch(declared: Declared, lead_breaks_a_pin: bool, case: Case) -> Mismatch | None:
    """None unless the reader's release differs, or must differ, and the declared one may end the error."""
    name, yours, admitted = declared.name, case.version(declared.name), _admitted(declared, case)
    if _is_met(declared, case) or not admitted:
        return None
    # pip takes the newest. But a reader whose release is not shown may have any of them already.
    candidates = admitted[-1:] if yours else admitted
    fails = {case.fails_in(name, version) for version in candidates}
    if True in fails or (yours and case.fails_in(name, yours) is False):
        return None
    if fails == {False}:
        is_shown = case.is_settled
        if case.suspect and case.suspect.distribution == name:
            is_shown = case.suspect.certain and (case.is_known or bool(yours and case.fails_in(name, yours)))
        return Mismatch(declared, is_shown and not declared.optional)
    if offered := case.offers.get(name):
        is_offered = all(version in offered for version in candidates)
        return Mismatch(declared, case.is_settled and not declared.optional) if is_offered else None
    if name in case.offers and yours:  # the lead is to upgrade it
        return Mismatch(declared, False) if numbers(admitted[-1]) > numbers(yours) else None
    is_accused = name in case.parties[:1]
    is_deduced = _is_capped(declared) and not declared.optional and (is_accused or lead_breaks_a_pin)
    return Mismatch(declared, False) if case.lacks_a_name and (yours or is_deduced) else None


def _yields_to_lead(mismatch: Mismatch, lead_breaks_a_pin: bool, case: Case) -> bool:
    """Whether sure advice stays: for a guess, a mere lower bound, or a pin that is the larger step."""
    if case.lead is None:
        return False
    found = plan([mismatch.declared.requirement], case.setup)
    if not case.is_settled:
        return not (found.fits or mismatch.sure)  # a guess is not worth a new environment
    may_overrule = mismatch.sure or (lead_breaks_a_pin and case.lead.basis == "releases")
    if not (may_overrule and _is_capped(mismatch.declared)) or len(case.lead.commands) > 1:
        return True
    moves_torch = mismatch.declared.name in TRIO or ("torch" in found.changes and case.version("torch"))
    if moves_torch and case.moves.keys().isdisjoint(TRIO):
        return True  # gigabytes, and a build that must suit the GPU
    return not found.fits


def _with_parties(declared: Declared, unmet: list[Declared], case: Case) -> list[Declared]:
    """The requirement, with that of the other party: the project tried them together."""
    others = [each for each in unmet if each.name in case.parties and each != declared]
    together = [declared, *(each for each in others if is_safe_by_name(each) and not each.optional)][:2]
    if len(together) > 1 and plan([each.requirement for each in together], case.setup).fits:
        return together
    return [declared]


def _within_the_pin(kept: Declared, bounded: dict[str, Declared], case: Case) -> Finding | None:
    """The lead's other way, where its first would take a package off the project's release."""
    assert case.lead
    if case.lead.basis == "releases" and case.is_settled and _is_met(kept, case) is not False:
        for name, specifier in case.offers.items():
            is_free = name not in case.moves and not _is_broken_by_lead(bounded.get(name), case)
            if is_free and specifier and plan([f"{name}{specifier}"], case.setup).fits:
                return wording.keeping(kept, name, specifier, case)
    return wording.stating(wording.no_cure(kept), case)


def _by_age(changed: str, asked: dict[str, Declared], case: Case) -> Finding | None:
    """The release that was the newest when the project last changed, of a party that it sets no limit to."""
    then = replace(case.setup, as_of=changed)
    for name in case.parties if case.lacks_a_name else ():
        declared = asked.get(name) or Declared(name, "", "", 0)
        releases = [each.version for each in usable(name, then) if each.version in _specifier(declared)]
        if _is_capped(declared) or not (releases and is_safe_by_name(declared)):
            continue
        release, yours = max(releases, key=numbers), case.version(name)
        if case.fails_in(name, release) or (yours and case.fails_in(name, yours) is False):
            continue
        dates = {each.version: each.date for each in published(name)}
        if dates.get(yours or "", max(dates.values())) < str(date.fromisoformat(changed) + _LONG_AGO):
            continue
        if case.is_settled:
            return wording.stating(wording.age(name, release, changed), case)
        return wording.of_its_time(name, release, changed, case)
    return None


def _admitted(declared: Declared, case: Case) -> list[str]:
    """The releases that a requirement admits, oldest first. Of an unknown package, those that it names."""
    until, history = case.question.as_of, published(declared.name)
    releases = [each.version for each in history if not until or each.date <= until]
    if case.suspect and case.suspect.distribution == declared.name:
        releases = releases or list(case.suspect.fails)
    named = [part.version.removesuffix(".*") for part in _specifier(declared) if "=" in part.operator]
    for versions in (releases,) if history and until else (releases, named):
        if admitted := [each for each in versions if version_of(each) and each in _specifier(declared)]:
            return sorted(admitted, key=numbers)
    return []


def _is_met(declared: Declared, case: Case) -> bool | None:
    """None where the reader's release is not shown. A stated "4.37" may be any of its patches."""
    yours = case.version(declared.name)
    if yours is None:
        return None
    is_a_patch = any(each.startswith(f"{yours}.") for each in _admitted(declared, case))
    return yours in _specifier(declared) or is_a_patch


def _is_broken_by_lead(declared: Declared | None, case: Case) -> bool:
    """Whether no release suits both the project and the leading advice."""
    if declared is None or declared.optional or not _is_capped(declared):
        return False
    admitted = _admitted(declared, case)
    return bool(admitted) and not any(each in case.offers[declared.name] for each in admitted)


def _is_capped(declared: Declared) -> bool:
    return is_capped(_specifier(declared))


def _specifier(declared: Declared) -> SpecifierSet:
    return SpecifierSet(declared.specifier, prereleases=True)
