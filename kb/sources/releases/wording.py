"""The advice for each thing that a missing name can come to: one action, then why."""

from dataclasses import replace

from kb.advice.writing import install
from kb.model.answer import CauseAnswer
from kb.model.finding import Finding, Suspect
from kb.packages import canonical, has
from kb.releases import entries, replacements
from kb.releases.lookup import State
from kb.releases.published import published
from kb.releases.release_numbers import last_label, numbers
from kb.releases.spans import Span
from kb.sources.releases import steps
from kb.sources.releases.case import Case
from kb.sources.releases.findings import advising, read_from, stating, which_copy
from kb.sources.releases.steps import Step

_A_SLIP = 0.88  # how alike a mistyped name is. Less alike, it is another model's or a fork's


def removed(case: Case, span: Span, lacks: int, *, may_be_older: bool, sure: bool) -> Finding | None:
    """The step for code that is older than the library."""
    if case.is_asked_by_itself:
        return None if case.complaint.kind == "member" else _mixed(case, span)
    step = steps.for_old_code(case, span, lacks, may_be_older)
    title = f"The code was written for an older {case.library}"
    return _finding(case, "removed", title, step, case.fact(span), sure and case.lacking(lacks))


def maybe_removed(case: Case, unread: Span) -> Finding:
    """The last release whose source leaves open whether the module has the name."""
    step = Step(f"Install the last {case.library} that may have it: {steps.up_to(case, unread).command}.")
    fact = (
        f"{case.thing} is not in {case.library} from {case.version(unread.last + 1)} on. "
        "The source of the releases before that does not settle it."
    )
    return _finding(case, "removed", f"The code was written for an older {case.library}", step, fact, False)


def too_old(case: Case, span: Span, sure: bool) -> Finding:
    """The step for a library that is older than the code."""
    if case.is_asked_by_itself and case.complaint.kind != "member":
        return _mixed(case, span)
    sure = sure and not case.is_asked_by_itself  # then a later release mended its own oversight
    step = steps.for_old_library(case, span, sure and case.subject.certain)
    # Older releases may have set such an attribute in a way that their source does not show.
    step = step._replace(sure=case.subject.answers[span.first].entry != entries.INSTANCE)
    return _finding(
        case, "too-old", f"Your {case.library} is older than the code", step, case.fact(span), sure
    )


def newly_required(case: Case, span: Span, sure: bool) -> Finding:
    """The release before the argument was needed, as the call's result changed too. Or the argument."""
    pin = steps.before(case, span)
    edit = f"pass `{case.subject.target.keyword}` to `{case.subject.shown}`."
    go_back = f"Install the {case.library} that the call was written for: {pin.command}."
    if not case.caller.may_be_edited:
        step = Step(go_back, f"{case.caller.in_words} calls it as it was before, so a newer one may do too.")
    elif sure and pin.is_harmless and not (pin.is_a_gamble or case.is_in_the_readers_own):
        step = Step(go_back, f"Or, if the line is yours to change: {edit}")
    elif case.shows_the_call:
        step = Step(f"P{edit[1:]}", f"To run the code as it is: {pin.command}.")
    elif pin.is_harmless and not pin.is_a_gamble:
        step = Step(go_back, f"Or, if the line is yours to change: {edit}")
    else:
        step = Step(f"If the call is yours, {edit}", f"To run the code as it is: {pin.command}.", sure=False)
    title = f"The code was written for an older {case.library}"
    return _finding(case, "newly-required", title, step, case.fact(span), sure)


def outdated_override(case: Case, span: Span) -> Finding:
    """The parameter to add to an override. A private method or a `forward` may need more, so pin."""
    target = case.subject.target
    method = target.names[-1]
    action = f"Add `{target.keyword}=None, **kwargs` to the parameters of the overriding `{method}`."
    other = "If the override is a package's, upgrade that package."
    pin = steps.before(case, span) if span.first else None
    is_a_copy = method == "forward" and not case.is_in_the_readers_own
    if pin and (method.startswith("_") or (is_a_copy and pin.is_harmless)):
        action = f"Install the {case.library} that the override was written for: {pin.command}."
    elif pin:
        other += f" To run the code as it is: {pin.command}."
    title = "An override has the method's old signature"
    return _finding(case, "outdated-override", title, Step(action, other), case.fact(span), span.first > 0)


def no_longer_passed(case: Case, span: Span) -> Finding:
    """The last release that passed an argument which an override requires."""
    action = (
        f"Install the {case.library} that the override was written for: {steps.up_to(case, span).command}."
    )
    other = (
        f"Or give `{case.subject.target.keyword}`, and any other that it misses, a default in the override."
    )
    title = "An override has the method's old signature"
    return _finding(case, "outdated-override", title, Step(action, other), case.fact(span), True)


def outdated_subclass(case: Case, span: Span, sure: bool) -> Finding:
    """The release from before the library began to expect an attribute that a subclass does not have."""
    cls = f"`{case.subject.subclass}`"
    action = f"Install the {case.library} that {cls} was written for: {steps.before(case, span).command}."
    step = Step(action, f"{cls} stands in for that class, and does not have all that it has gained.")
    return _finding(
        case, "outdated-subclass", "A subclass is older than its base", step, case.fact(span), sure
    )


def saved_by_older(case: Case, span: Span) -> Finding | None:
    """The release from before an attribute came, for an object that was pickled without it."""
    pin = steps.before(case, span)
    if not pin.is_harmless or pin.is_a_gamble:
        return None
    step = Step(
        f"Install a {case.library} as old as the one that saved the object: {pin.command}.",
        "A pickle keeps only the attributes that its release set. Making the object anew also works.",
    )
    title = "The object was saved by an older release"
    return _finding(case, "saved-by-older", title, step, case.fact(span), False)


def newer_than_history(case: Case, span: Span) -> Finding:
    """The last release that is known to have the name."""
    command = install(f"{case.library}=={case.history.releases[span.last]}")
    step = Step(
        f"Go back to the last release that is known to have it: {command}.",
        f"Yours is newer than any that was read. `kb api --add {case.library}` reads the new ones.",
    )
    title = "Your release may have removed it"
    return _finding(case, "newer-than-history", title, step, case.fact(span), False)


def older_than_history(case: Case, span: Span) -> Finding:
    """An upgrade, for a name that even the first release which was read has."""
    step = Step(
        f"Upgrade {case.library}: {install('-U', case.library)}. Then restart Python.",
        "So yours is likely older still. If it is not, reinstall it.",
    )
    return _finding(
        case, "too-old", f"Your {case.library} is older than the code", step, case.fact(span), False
    )


def other_patch(case: Case, span: Span) -> Finding:
    """The patch that was read: a name may come in a patch, or be put back by one."""
    assert case.position is not None
    read = case.history.releases[case.position]
    step = Step(
        f"Install the last patch of your {case.library}: {install(f'{case.library}=={read}')}.",
        f"{read} has it, and yours was not read. This also mends a damaged install.",
    )
    title = f"Your patch of {case.library} may lack it"
    return _finding(case, "other-patch", title, step, case.fact(span), False)


def broken_install(case: Case, span: Span) -> Finding:
    """A reinstall, since the reader's release has the name."""
    package, dotted = case.history.package, case.subject.target.dotted
    if case.complaint.kind == "attribute" and case.history.module(dotted):
        step = Step(f"Add `import {dotted}`: it is a submodule, which `import {package}` may not load.")
        return _finding(case, "broken-install", "A submodule is not loaded", step, case.fact(span), False)
    if case.position is not None and _is_an_earlier_patch(case.stated, case.history.releases[case.position]):
        return other_patch(case, span)
    action = _reinstall(case, f"{case.library}=={case.stated}" if case.stated else case.library)
    whose = "Your version has it" if case.stated else "Every release that fits this report has it"
    fact = (
        f"{case.fact(span)} {whose}, so the install is broken, or shadowed by a local file or another copy."
    )
    other = ""
    if has(package, "optional_backends") and case.complaint.kind in ("import", "attribute"):
        other = "Some of its names also need a working torch, TensorFlow or other optional package."
    title = f"Your {case.library} is broken or shadowed"
    return _finding(case, "broken-install", title, Step(action, other), fact, False)


def never_released(case: Case, position: int) -> Finding:
    """The module that does have the name, the name that is nearest, or a fork. Or else only the fact."""
    history, target = case.history, case.subject.target
    is_settled = all(answer.state is State.ABSENT for answer in case.subject.answers)
    verb = "is in no" if is_settled else "was not found in any"
    fact = f"{case.thing} {verb} {case.library} release {_reach(case)}."
    if history.is_sample:
        read = f"{len(history.releases)} {case.library} releases that were read"
        fact = f"{case.thing} was not found in any of the {read}, {_reach(case)}."
    action = (
        f"Install the project's own copy or fork of {case.library}: {install('-e', '.')} in its folder, as "
        f"the README says. If it has none, install {case.library} from its repository's main branch."
    )
    is_a_slip = False
    if home := replacements.defined_elsewhere(history, target, position):
        action = f"Import it from the module that has it: `from {home} import {target.names[-1]}`."
    elif near := _mistyped(case, position):
        typed = case.complaint.name.rpartition(".")[2]
        action = f"Write `{near}` instead of `{typed}`: it is the nearest name that {case.library} has."
        is_a_slip = near.lower() == typed.lower() and case.caller.kind == "own"
    elif target.keyword or _is_compiled(case.library):  # a fork is then no likelier than a mistake
        return stating("api-changed", fact, False)
    title = "It is a typo, or from a fork or an unread release"
    return _finding(case, "never-released", title, Step(action), fact, is_a_slip)


def _mistyped(case: Case, position: int) -> str | None:
    """The name that was meant. One with other digits is another model's, as `Qwen2` is to `Qwen2_5`."""
    near = replacements.nearest(case.history, case.subject.target, position, _A_SLIP)
    typed = case.complaint.name.rpartition(".")[2]
    return near if near and case.caller.may_be_edited and numbers(near) == numbers(typed) else None


def _is_compiled(distribution: str) -> bool:
    return any(set(release.wheels) - {"3 any"} for release in published(distribution)[-1:])


def _reach(case: Case) -> str:
    return f"from {case.version(0)} to {last_label(case.history.releases, -1)}"


def _is_an_earlier_patch(stated: str | None, read: str) -> bool:
    return stated is not None and len(numbers(stated)) > 2 and numbers(stated) < numbers(read)


def _reinstall(case: Case, wanted: str) -> str:
    """The action for a copy of the library that is damaged, or half loaded."""
    command = install("--force-reinstall", "--no-deps", wanted)
    return f"Restart Python. If it stays, reinstall {case.library}: {command}."


def _mixed(case: Case, span: Span) -> Finding:
    """The library disagrees with itself, so its files are of two releases."""
    reason = f"{case.library} itself asked for it, so your copy may mix two releases."
    step = Step(_reinstall(case, f"{case.library}=={case.stated}" if case.stated else case.library), reason)
    return _finding(
        case, "broken-install", f"Your {case.library} mixes releases", step, case.fact(span), False
    )


def _check(case: Case, id: str) -> str:
    if id == "broken-install":
        return f"{which_copy(case.history.package)} prints a path in the environment that you mean to use."
    return f"`python -m pip show {case.library}` gives your release, to compare with these."


def _finding(case: Case, id: str, title: str, step: Step, fact: str, known: bool) -> Finding:
    known = known and case.subject.certain
    cause = CauseAnswer(
        id=id,
        title=title,
        fix=f"{step.action}\n\n{fact} {step.reason.strip()}".strip(),
        status="from_releases",
        evidence=read_from(case.history),
        check=_check(case, id),
        cue=case.complaint.name or None,
        sure=known and step.sure,
    )
    rules_out = ("no-computed-step",) if cause.sure and step.computed else ()
    finding = advising("api-changed", cause, fact, known)
    return replace(finding, only_cause=True, rules_out=rules_out, suspect=_suspect(case, id))


def _suspect(case: Case, id: str) -> Suspect:
    """Code fails where the name is not or, if it is older than what the library now expects, where it is."""
    fails_without = id not in ("newly-required", "outdated-override", "outdated-subclass", "saved-by-older")
    fails: dict[str, bool | None] = dict.fromkeys(case.history.releases)
    for position, release in enumerate(case.history.releases):
        if case.subject.answers[position].state is State.PRESENT:
            fails[release] = not fails_without
        elif case.lacking(position):
            fails[release] = fails_without
    return Suspect(canonical(case.library), fails, case.subject.certain)
