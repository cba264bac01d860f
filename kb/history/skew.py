"""Explaining a missing name by the releases that have it and the one that the reader has."""

import re
from dataclasses import dataclass

from kb.answer import CauseAnswer
from kb.history import entries as e
from kb.history import replacements
from kb.history.complaints import Complaint, asking_frames, imported_from
from kb.history.explanation import Explanation
from kb.history.implied import possible_releases
from kb.history.import_names import distribution_of
from kb.history.lookup import State, Target, timeline
from kb.history.spans import Span, in_words, requirement, spans
from kb.history.subjects import Subject, subject_of
from kb.history.versions import minor, numbers
from kb.report import Report

_VERSION = re.compile(r"\d{1,5}\.\d{1,5}(\.\d{1,9})?", re.ASCII)
# Few people still run the oldest releases, so a name that only those lack is as likely a broken install.
_OLDEST_SHARE = 0.2


@dataclass(frozen=True)
class Case:
    complaint: Complaint
    subject: Subject
    stated: str | None  # the reader's version
    position: int | None  # of the release read for that minor version
    possible: list[int]  # the releases that the error can have come from
    caller: str | None  # the library that asked for the name; None for the reader's code

    @property
    def library(self) -> str:
        return self.subject.history.distribution

    @property
    def thing(self) -> str:
        if keyword := self.subject.target.keyword:
            return f"The keyword `{keyword}` of `{self.subject.shown}`"
        return f"`{self.subject.shown}`"

    def fact(self, span: Span) -> str:
        yours = f"; you have `{self.stated}`" if self.stated else ""
        history, answers = self.subject.history, self.subject.answers
        returns = [each for each in spans(answers) if each.state is State.PRESENT and each.first > span.last]
        back = f", then back in {minor(history.releases[returns[0].first])}" if returns else ""
        return f"{self.thing} is in {in_words(history, answers, span)}{back}{yours}."


def explain_skew(complaint: Complaint, report: Report) -> Explanation | None:
    subject = subject_of(complaint, report)
    if subject is None:
        return None
    case = _case(complaint, subject, report)
    having = [span for span in spans(subject.answers) if span.state is State.PRESENT]
    if shadowed := _shadowed(case):
        return shadowed
    if not having:
        return _never(case)
    if subject.overridden:
        return _outdated_override(case, having[-1])
    if case.stated:
        return _with_stated_version(case, having, numbers(case.stated))
    states = {subject.answers[position].state for position in case.possible}
    if states == {State.PRESENT} or (
        State.ABSENT not in states and subject.answers[-1].state is State.PRESENT
    ):
        return _broken(case, having[-1]) if states == {State.PRESENT} else None
    lacking = [position for position in case.possible if subject.answers[position].state is not State.PRESENT]
    earlier = [span for span in having if span.last < lacking[-1]]
    if earlier and any(
        subject.answers[each].state is State.ABSENT for each in lacking if each > earlier[-1].last
    ):
        return _removed(case, earlier[-1], lacking[-1])
    span = next((span for span in having if span.first > lacking[-1]), None)
    return _too_old(case, span) if span else _removed(case, having[-1], lacking[-1])


def _case(complaint: Complaint, subject: Subject, report: Report) -> Case:
    history, target = subject.history, subject.target
    version = _VERSION.match(report.versions.get(history.distribution, ""))
    stated = version[0] if version else None
    minors = [minor(release) for release in history.releases]
    position = minors.index(minor(stated)) if stated and minor(stated) in minors else None
    # The message itself shows that the name's owner exists in the reader's release.
    if target.keyword or target.names:
        owner = target._replace(keyword=None) if target.keyword else target._replace(names=target.names[:-1])
    else:
        owner = Target(target.module.rpartition(".")[0] or target.module)
    owners = timeline(history, owner)
    possible = possible_releases(history, complaint.error.frames)
    possible = [each for each in possible if owners[each].state is not State.ABSENT] or possible
    callers = [frame.library for frame in asking_frames(complaint.error)]
    if complaint.kind == "keyword":  # a library's wrappers only hand the keyword on
        callers = [library for library in callers if library != history.package]
    return Case(complaint, subject, stated, position, possible, callers[0] if callers else None)


def _with_stated_version(case: Case, having: list[Span], stated: tuple[int, ...]) -> Explanation | None:
    releases = [numbers(release) for release in case.subject.history.releases]
    for before, span in zip([None, *having], having, strict=False):
        if stated[:2] < releases[span.first][:2]:
            return _removed(case, before, case.position or span.first - 1) if before else _too_old(case, span)
        if stated[:2] <= releases[span.last][:2]:
            # The name may have come in a patch after theirs.
            is_earlier_patch = span.first > 0 and len(stated) > 2 and stated < releases[span.first]
            return _too_old(case, span) if is_earlier_patch else _broken(case, span)
    span = having[-1]
    if span.last < len(releases) - 1:
        return _removed(case, span, len(releases) - 1 if case.position is None else case.position)
    fix = f"Your release is newer than any that was read. `kb api --add {case.library}` reads the new ones."
    return _explanation(
        case, "newer-than-history", "Your release may have removed it", [case.fact(span)], [fix], False
    )


def _removed(case: Case, span: Span, lacks: int) -> Explanation:
    history = case.subject.history
    pin = f'`pip install "{requirement(history, span, upgrade=False)}"`'
    replacement = _replacement(case, span, lacks)
    if dependency := _dependency(case):
        fix = [
            f"{dependency} was written for an older {case.library}: {_upgrade(case)}, rather than edit it."
        ]
        fix.append(f"If no newer one works, pin {case.library}: {pin}.")
    else:
        fix = [*replacement, f"To run the code as it is: {pin}."]
    before = range(span.first) if not case.stated else ()
    if any(each in case.possible and each > len(history.releases) * _OLDEST_SHARE for each in before):
        fix.append(
            f'If yours is older than {minor(history.releases[span.first])}, ask for `"{requirement(history, span, upgrade=True)}"`.'
        )
    facts = [case.fact(span), *(replacement if dependency else ())]
    sure = case.subject.answers[lacks].state is State.ABSENT
    return _explanation(
        case, "removed", f"The code was written for an older {case.library}", facts, fix, sure
    )


def _too_old(case: Case, span: Span) -> Explanation | None:
    history, answers = case.subject.history, case.subject.answers
    if (
        case.complaint.kind == "member"
        and answers[span.first].entry == e.INSTANCE
        and case.caller == history.package
    ):
        return None  # an object pickled by an older release, or a subclass that skips `__init__`
    fix = [f'Upgrade: `pip install "{requirement(history, span, upgrade=True)}"`.']
    if dependency := _dependency(case):
        fix.append(f"{dependency} asks for it, so an older release of that would do too; do not edit it.")
    if case.position is not None:
        sure = answers[case.position].state is State.ABSENT
    else:
        lacking = [
            each for each in case.possible if each < span.first and answers[each].state is State.ABSENT
        ]
        is_settled = case.stated or case.possible[-1] < span.first
        sure = bool(lacking) and (bool(is_settled) or lacking[-1] >= len(answers) * _OLDEST_SHARE)
    return _explanation(
        case, "too-old", f"Your {case.library} is older than the code", [case.fact(span)], fix, sure
    )


def _outdated_override(case: Case, span: Span) -> Explanation:
    keyword, method = case.subject.target.keyword, case.subject.target.names[-1]
    fix = [
        f"{case.library} passes it to an override of `{method}` that lacks it: add `{keyword}=None` there, or upgrade the package that holds the override."
    ]
    if span.first:
        fix.append(
            f'To run the code as it is: `pip install "{case.library}<{minor(case.subject.history.releases[span.first])}"`.'
        )
    return _explanation(
        case,
        "outdated-override",
        "An override has the method's old signature",
        [case.fact(span)],
        fix,
        span.first > 0,
    )


def _broken(case: Case, span: Span) -> Explanation | None:
    history = case.subject.history
    if case.complaint.kind == "member" or (case.stated and case.position is None):
        return None  # an object can lack an attribute for many reasons, and an unread release is unknown
    if case.complaint.kind == "keyword" and case.subject.answers[case.position or -1].entry.startswith(
        e.TOLERATED
    ):
        return None
    fix = []
    if case.complaint.kind == "attribute" and history.module(case.subject.target.dotted):
        fix.append(f"It is a submodule, which may need an `import {case.subject.target.dotted}` of its own.")
    wanted = f"{case.library}=={case.stated}" if case.stated else case.library
    fix += [
        _which_copy(history.package),
        f'If that is the right copy, restart Python, and if need be reinstall it: `pip install --force-reinstall --no-deps "{wanted}"`.',
    ]
    whose = "Your version has it" if case.stated else "Every release that fits this report has it"
    facts = [
        case.fact(span),
        f"{whose}, so the install is broken, or shadowed by a local file or another copy.",
    ]
    return _explanation(
        case, "broken-install", f"Your {case.library} is broken or shadowed", facts, fix, False
    )


def _shadowed(case: Case) -> Explanation | None:
    """The message shows that what Python took for the library is a single file."""
    package, message = case.subject.history.package, case.complaint.error.message
    is_file = (
        case.subject.history.module(package)
        and sum(1 for _ in zip(case.subject.history.modules(), "ab", strict=False)) > 1
    )
    if not (
        is_file
        and re.search(
            rf"'{package}' is not a package|'{package}' (\(|from )[^\n]{{0,400}}[/\\]{package}\.py\b", message
        )
    ):
        return None
    facts = [f"{case.library} is a package, but Python found a file named `{package}.py` first."]
    fix = [f"Rename your `{package}.py`, and run again.", _which_copy(package)]
    return _explanation(case, "shadowed", f"A file of yours hides {case.library}", facts, fix, True)


def _never(case: Case) -> Explanation | None:
    history, target, answers = case.subject.history, case.subject.target, case.subject.answers
    position = case.possible[-1] if case.position is None else case.position
    if answers[position].state is not State.ABSENT:
        return None
    reach = f"{minor(history.releases[0])} to {minor(history.releases[-1])}"
    is_settled = all(answer.state is State.ABSENT for answer in answers)
    facts = [
        f"{case.thing} {'is in no' if is_settled else 'was not found in any'} {case.library} release from {reach}."
    ]
    fix = []
    if home := replacements.defined_elsewhere(history, target, position):
        fix.append(f"It is in another module: `from {home} import {target.names[-1]}`.")
    elif near := replacements.nearest(history, target, position):
        fix.append(f"The nearest name is `{near}`.")
    fix.append(
        "Check the spelling, and whether the project asks for a fork, or for a release outside that range."
    )
    return _explanation(case, "never-released", "It is a typo, or comes from a fork", facts, fix, False)


def _replacement(case: Case, span: Span, lacks: int) -> list[str]:
    history, target = case.subject.history, case.subject.target
    release = f"{case.library} {minor(history.releases[lacks])}"
    if target.keyword:
        if new := replacements.renamed_to(case.subject.answers):
            return [f"It was renamed: pass `{new}`."]
        new = replacements.likely_successor(history, target, span.first, lacks)
        return [f"{release} has `{new}`, which came later and probably replaces it."] if new else []
    module, names = imported_from(case.complaint.error)
    asked = (
        [Target(module, (name,)) for name in names[:4]]
        if module == target.module and not target.names
        else []
    )
    moves = [(each, replacements.moved_to(history, each, span.last, lacks)) for each in asked or [target]]
    homes = {home for _, home in moves}
    if None in homes or len(homes) > 1:
        moves = [(target, replacements.moved_to(history, target, span.last, lacks))] if asked else moves
    if not (home := moves[0][1]):
        return []
    if wanted := ", ".join(each.names[0] for each, _ in moves if each.names):
        return [f"It moved: in {release}, write `from {home} import {wanted}`."]
    return [f"It moved: in {release}, import from `{home}`."]


def _dependency(case: Case) -> str | None:
    if case.caller == "transformers_modules":
        return "The model's own code, downloaded with it,"
    is_other = case.caller and case.caller != case.subject.history.package
    return f"`{case.caller}`" if is_other and re.fullmatch(r"\w{1,80}", case.caller or "", re.ASCII) else None


def _upgrade(case: Case) -> str:
    if case.caller == "transformers_modules":
        return "load a newer revision of the model"
    distribution = distribution_of(case.caller or "")
    return (
        f"upgrade it with `pip install -U {distribution}`"
        if distribution
        else "upgrade the package that provides it"
    )


def _which_copy(package: str) -> str:
    return f'See which copy is imported: `python -c "import {package}; print({package}.__file__)"`.'


def _explanation(
    case: Case, id_: str, title: str, facts: list[str], fix: list[str], sure: bool
) -> Explanation:
    history = case.subject.history
    if case.caller == history.package and id_ in ("removed", "too-old") and case.complaint.kind != "keyword":
        sure = False
        fix = [
            *fix,
            f"As {case.library} itself asked for it, its files may be of two releases: restart Python, or reinstall it.",
        ]
    evidence = (
        f"Read from the source of {len(history.releases)} {case.library} releases "
        f"({minor(history.releases[0])} to {minor(history.releases[-1])}), not run"
    )
    cause = CauseAnswer(id_, title, " ".join(fix), "from_releases", evidence, cue=case.complaint.name)
    return Explanation("api-changed", (*facts, *fix), cause, sure and case.subject.certain)
