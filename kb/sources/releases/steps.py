"""The smallest safe step that brings code and library together: an edit, another caller, or else a pin."""

from datetime import date, timedelta
from typing import TYPE_CHECKING, NamedTuple

from kb import packages
from kb.advice.writing import install
from kb.releases.lookup import Release, State, may_be_served
from kb.releases.published import date_of, published
from kb.releases.release_numbers import minor, numbers
from kb.releases.spans import Span, requirement, spans
from kb.sources.releases import dependants, edits
from kb.sources.releases.breakage import last_that_serves
from kb.sources.releases.case import Case
from kb.sources.releases.complaints import sources_of
from kb.sources.releases.dependants import Survey

if TYPE_CHECKING:
    from kb.installing.planning import Plan

_RECENT_YEARS = 2
_UPGRADE_REACH = timedelta(days=365)
_USUAL_PYTHON = (3, 12)
_ANOTHER_WAY = {
    "package": "{} was written for an older {}, so a newer release of it may do too.",
    "plugin": "{} was written for an older {}, so updating it may do too.",
    "model": "{} was written for an older {}, so a newer revision of the model may do too.",
    "data": "{} was made with an older {}.",
}


class Step(NamedTuple):
    action: str
    reason: str = ""  # what else to know, with at most one other way
    sure: bool = True
    computed: bool = False  # it was chosen for the very package that fails, which no curated cue can do


class Pin(NamedTuple):
    command: str
    fits: bool  # the reader's Python and other packages
    is_harmless: bool  # and moves no other package that the report shows in use
    is_a_gamble: bool  # the reader's Python is not known, and most are too new for it


def for_old_code(case: Case, span: Span, lacks: int, may_be_older: bool) -> Step:
    """For code that uses a name which the reader's library no longer has, or perhaps does not have yet."""
    survey = dependants.newer_caller(case.caller, case.need, case.situation)
    pin, edit = _pin(case, span, survey, may_be_older), edits.edit(case, span, lacks)
    go_back = f"Install a release of {case.library} that has it: {pin.command}."
    if edit and case.caller.may_be_edited:
        is_whole = not may_be_older and (case.is_in_the_readers_own or edits.is_all(case, span, lacks))
        is_doubtful = not (is_whole or pin.is_a_gamble) or _may_be_a_strangers(case, span)
        if pin.is_harmless and is_doubtful:
            return Step(go_back, f"Or, if the line is yours to change: {edit[0].lower()}{edit[1:]}")
        other = f"To run the code as it is: {pin.command}." if pin.is_harmless else ""
        is_an_import = case.complaint.kind in ("module", "import")
        return Step(edit, other, sure=is_whole or (is_an_import and not may_be_older))
    if survey.is_a_leap and pin.is_harmless and not (pin.is_a_gamble or case.moves_torch):
        other = f"Or move to its next major version: {install(survey.requirement)}."
        return Step(go_back, f"{survey.fact} {other}", computed=True)
    if survey.requirement:
        other = f"If the project pins {survey.distribution}: {pin.command}." if pin.is_harmless else ""
        action = f"Upgrade {survey.distribution}: {install(survey.requirement)}."
        return Step(action, f"{survey.fact} {other}", computed=True)
    is_a_package = case.caller.kind == "package"
    reason = survey.fact or _ANOTHER_WAY.get(case.caller.kind, "").format(case.caller.in_words, case.library)
    if edit and pin.is_a_gamble:
        return Step(edit, f"{reason} To run the code as it is: {pin.command}.")
    if pin.is_a_gamble and (guess := edits.likeliest(case, span, lacks)):
        return Step(guess, f"To run the code as it is: {pin.command}.", sure=False)
    if pin.is_harmless:
        reason = reason or edits.successor(case, span, lacks)
        return Step(go_back, reason, computed=is_a_package and not pin.is_a_gamble)
    no_fit = f"No {case.library} that has it suits the rest of your setup."
    gone = date_of(case.library, case.history.releases[span.last + 1])
    upgrade = None if survey.fact else case.situation.upgrade_of(case.caller.module, since=gone)
    if upgrade:
        return Step(f"Upgrade {upgrade}: {install('-U', upgrade)}.", no_fit, sure=False)
    if edit and not pin.fits:
        return Step(edit, f"{reason} {no_fit}", computed=is_a_package)
    return Step(go_back, reason)  # the engine adds what must move along, or names the obstacle


def for_old_library(case: Case, span: Span, is_settled: bool) -> Step:
    """For code that uses a name which came after the reader's release."""
    wanted = _least_upgrade(case, span, is_settled)
    fits, is_a_package = case.situation.plan(wanted).fits, case.caller.kind == "package"
    survey = dependants.older_caller(case.caller, case.need, case.situation)
    if survey.requirement and not fits:
        action = f"Install an earlier {survey.distribution}: {install(survey.requirement)}."
        return Step(action, f"{survey.fact} No {case.library} that has it fits your setup.", computed=True)
    reason = ""
    if survey.requirement:
        reason = f"{survey.fact} To keep your {case.library}: {install(survey.requirement)}."
    elif case.subject.may_be_overridden:
        reason = f"If the method is an override, just give it `{case.subject.target.keyword}=None`."
    elif is_a_package:
        reason = f"{case.caller.in_words} asks for it, so an older release of that may do too."
    return Step(f"Upgrade {case.library}: {case.install(wanted)}.", reason, computed=fits and is_a_package)


def before(case: Case, span: Span) -> Pin:
    """The last release from before the name came."""
    return up_to(case, Span(State.ABSENT, 0, span.first - 1))


def up_to(case: Case, span: Span) -> Pin:
    """The last release of a span."""
    wanted = requirement(case.history, span, upgrade=False)
    return _weighed(wanted, case.situation.plan(wanted), case)


def _pin(case: Case, span: Span, survey: Survey, may_be_older: bool) -> Pin:
    """The releases that have the name and, where the caller's uses are known, the rest of what it needs."""
    situation = case.situation
    user = situation.history(case.caller.module)
    if user and survey.position is not None:
        span = span._replace(
            last=last_that_serves(Release(user, survey.position), case.history, span, situation)
        )
    if case.caller.kind == "model" or case.subject.subclass:
        span = _in_the_major_it_came_in(case, span)
    # With both bounds, since a release from before the name came may well install.
    plan = situation.plan(requirement(case.history, span, upgrade=True))
    if (not plan.fits or plan.python) and (served := _still_served(case, span)):
        span, plan = served, situation.plan(requirement(case.history, served, upgrade=True))
    is_bounded = may_be_older or not plan.fits or (plan.python is not None and _falls_short(case, span))
    return _weighed(requirement(case.history, span, upgrade=is_bounded), plan, case)


def _falls_short(case: Case, span: Span) -> bool:
    """Whether with no lower bound a newer Python would get a release from before the span."""
    changes = case.situation.plan(requirement(case.history, span, upgrade=False)).changes
    picked = changes.get(packages.canonical(case.library))
    return picked is not None and numbers(picked) < numbers(case.history.releases[span.first])[:2]


def _weighed(wanted: str, plan: "Plan", case: Case) -> Pin:
    """The command for a requirement, and what its plan would cost the reader."""
    situation = case.situation
    bystanders = [name for name in situation.shown if not packages.has(name, "moves_with_torch")]
    moved = [
        name
        for name in map(packages.key_of, bystanders)
        if name in plan.changes and name != packages.canonical(case.library) and situation.version(name)
    ]
    is_a_gamble = plan.fits and plan.python is not None and numbers(plan.python) < _USUAL_PYTHON
    return Pin(case.install(wanted), plan.fits, plan.fits and not moved, is_a_gamble)


def _in_the_major_it_came_in(case: Case, span: Span) -> Span:
    """The span without a new major version, which code that leans on a library's insides seldom survives."""
    releases = case.history.releases
    major = numbers(releases[span.last])[0]
    earlier = [each for each in range(span.first, span.last) if numbers(releases[each])[0] < major]
    if earlier and _is_recent(case, earlier[-1]):
        return span._replace(last=earlier[-1])
    return span


def _still_served(case: Case, span: Span) -> Span | None:
    """The span with the releases after it whose `__getattr__` kept the name, deprecated, until it went."""
    following = [each for each in spans(case.subject.answers) if each.first > span.last][:2]
    is_a_grace = [each.state for each in following] == [State.UNKNOWN, State.ABSENT]
    if is_a_grace and may_be_served(case.history, case.subject.target):
        return span._replace(last=following[0].last)
    return None


def _may_be_a_strangers(case: Case, span: Span) -> bool:
    """Whether nothing shows the import to be the reader's, and the release that has it is not an old one."""
    complaint, situation = case.complaint, case.situation
    if (
        case.caller.kind != "unknown"
        or complaint.kind != "import"
        or sources_of(complaint.name, situation.text)
    ):
        return False
    return _is_recent(case, span.last)


def _is_recent(case: Case, position: int) -> bool:
    then, now = (date_of(case.library, case.history.releases[each]) for each in (position, -1))
    return bool(then and now) and int(now[:4]) - int(then[:4]) <= _RECENT_YEARS


def _least_upgrade(case: Case, span: Span, is_settled: bool) -> str:
    """The releases that have the name, short of those so much later that they would break other things.

    Unless it is settled that the reader's release is older, only the next major version is left out.
    """
    releases = case.history.releases
    major = numbers(releases[span.first])[0]
    same = [each for each in range(span.first, span.last + 1) if numbers(releases[each])[0] == major]
    soon = same
    if is_settled and packages.has(case.history.package, "named_in_prose"):  # these change the fastest
        soon = _within_a_year(case, same)
    near = requirement(case.history, span._replace(last=soon[-1]), upgrade=True)
    if not case.situation.plan(near).fits:
        near = requirement(case.history, span._replace(last=same[-1]), upgrade=True)
    plan = case.situation.plan(near)
    if not plan.fits:
        return requirement(case.history, span, upgrade=True)
    if len(plan.arguments) == 1:
        return near
    # Another package would have to move along, which the first release that has the name may spare.
    patches = [each for each in same if minor(releases[each]) == minor(releases[span.first])]
    first = requirement(case.history, span._replace(last=patches[-1]), upgrade=True)
    least = case.situation.plan(first)
    return first if least.fits and len(least.arguments) == 1 else near


def _within_a_year(case: Case, positions: list[int]) -> list[int]:
    """Those of the minor versions that began within a year of the first. All, where it has no date."""
    releases = case.history.releases
    dates = {each.version: each.date for each in published(case.library)}
    if not (first := dates.get(releases[positions[0]])):
        return positions
    limit = (date.fromisoformat(first) + _UPGRADE_REACH).isoformat()
    begun = {minor(version) for version, day in dates.items() if day <= limit}
    return [each for each in positions if minor(releases[each]) in begun]
