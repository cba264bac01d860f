"""Deciding what a missing name comes to: removed, too new, never released, or a broken install."""

import re
from dataclasses import replace
from math import ceil

from kb import packages
from kb.model.finding import Finding
from kb.releases import entries as e
from kb.releases.lookup import ABSENT, Release, State, is_made_at_run_time, last_to_load, may_be_served
from kb.releases.published import published
from kb.releases.release_numbers import last_patches, minor, numbers
from kb.releases.spans import Span, requirement, spans
from kb.sources.releases import wording
from kb.sources.releases.case import Case, case_of
from kb.sources.releases.complaints import Complaint, asking_frames
from kb.sources.releases.copies import explain_checkout, is_local
from kb.sources.releases.missing import hidden_by_a_namesake, is_own_folder
from kb.sources.releases.namesakes import namesakes, words_in
from kb.sources.releases.online import library_subject
from kb.sources.releases.situation import Situation
from kb.sources.releases.subclasses import inherited, overridden, stood_in
from kb.sources.releases.subjects import Subject, as_required, in_module

# Few people still run the oldest releases, so a name that only those lack is as likely a broken install.
_OLDEST_SHARE = 0.2


def explain_skew(complaint: Complaint, situation: Situation) -> Finding | None:
    """None unless a library's history has something to say of the name."""
    subject = None if is_local(complaint) else library_subject(complaint, situation, _subject)
    if subject is None or is_made_at_run_time(subject.history, subject.target):
        return None
    case = _with_unloading(case_of(complaint, subject, situation))
    if complaint.required:
        return _newly_required(case)
    if checkout := explain_checkout(complaint, case.history.package, situation):
        return checkout
    if not case.having:
        return _never_released(case)
    if subject.overridden:
        is_old_news = subject.guessed and not subject.certain and not _came_lately(case, case.having[-1])
        return None if is_old_news else wording.outdated_override(case, case.having[-1])
    if subject.subclass and (outdated := _outdated_subclass(case)):
        return outdated
    return _by_stated_version(case, numbers(case.stated)) if case.stated else _by_possible_releases(case)


def _subject(complaint: Complaint, situation: Situation) -> Subject | None:
    """The library's name that the complaint is most likely about."""
    if complaint.kind not in ("member", "keyword"):
        return in_module(complaint, situation)
    for search in (overridden, namesakes, inherited, stood_in):
        if candidates := list(search(complaint, situation)):
            return max(candidates, key=_rank)
    return None


def _rank(subject: Subject) -> tuple[bool, bool, int]:
    return subject.changed, subject.certain, sum(answer.state is State.PRESENT for answer in subject.answers)


def _with_unloading(case: Case) -> Case:
    """The case with a submodule as gone from the releases whose package lately stopped importing it.

    In the reader's own code an import mends that, and no release is to blame.
    """
    target = case.subject.target
    if case.complaint.kind != "attribute" or case.caller.kind == "own":
        return case
    last = last_to_load(case.history, target.dotted)
    if last is None or last < len(case.history.releases) * (1 - _OLDEST_SHARE):
        return case
    answers = [answer if at <= last else ABSENT for at, answer in enumerate(case.subject.answers)]
    is_loaded = last == len(answers) - 1
    return case if is_loaded else case._replace(subject=case.subject._replace(answers=answers, certain=False))


def _never_released(case: Case) -> Finding | None:
    position = case.possible[-1] if case.position is None else case.position
    if not case.lacking(position) or may_be_served(case.history, case.subject.target):
        return None
    owner = Release(case.history, position).find(case.subject.target._replace(keyword=None))
    if case.complaint.kind == "keyword" and owner.state is not State.PRESENT:
        return None  # the message shows that the reader has the function, so it is another's
    if case.complaint.kind == "keyword" and _is_raised_inside(case):
        return None  # the library unpacked it from a file or a server's reply: nobody typed it
    if case.complaint.kind == "module" and is_own_folder(case.history.package, case.complaint):
        return hidden_by_a_namesake(case.history.package, case.complaint.name)
    unread = [span for span in spans(case.subject.answers) if span.state is State.UNKNOWN]
    if unread and unread[-1].last < position and _is_defined_elsewhere(case):
        return wording.maybe_removed(case, unread[-1])
    return wording.never_released(case, position)


def _is_defined_elsewhere(case: Case) -> bool:
    """Whether a module lacks a name that the library has in another, and so may have handed on unseen."""
    return case.complaint.kind in ("import", "attribute") and bool(case.history.definers(case.complaint.name))


def _outdated_subclass(case: Case) -> Finding | None:
    """The base has it now, so its own methods may expect it of a subclass that was written without."""
    span = case.having[-1]
    position = case.possible[-1] if case.position is None else case.position
    if case.complaint.kind != "member" or not 0 < span.first <= position <= span.last:
        return None
    is_unplaced = case.caller.kind == "unknown" and case.subject.answers[position].entry == e.INSTANCE
    if not (case.is_asked_by_itself or is_unplaced):
        return None
    return wording.outdated_subclass(case, span, case.is_asked_by_itself and _came_lately(case, span))


def _newly_required(case: Case) -> Finding | None:
    """The installed release has the parameter. If an earlier one did not, the call may date from then."""
    if case.subject.overridden:
        return _no_longer_passed(case)
    case = case._replace(subject=as_required(case.subject))
    span = case.having[-1] if case.having else None
    if span is None or span.first == 0 or case.is_asked_by_itself:
        return None
    if case.position is not None and not span.first <= case.position <= span.last:
        return None
    if _passes_an_older_keyword(case, span):
        return wording.newly_required(case._replace(subject=case.subject._replace(certain=True)), span, True)
    # A beginner may simply have left it out; an installed package's call did work once.
    was_absent = case.lacking(span.first - 1)
    is_old_code = was_absent and (not case.caller.may_be_edited or _came_lately(case, span))
    return wording.newly_required(case, span, is_old_code) if was_absent else None


def _no_longer_passed(case: Case) -> Finding | None:
    """An override requires an argument that the library dropped from a method which it kept."""
    if not case.having or case.having[-1].last == len(case.history.releases) - 1:
        return None
    span, method = case.having[-1], case.subject.target._replace(keyword=None)
    is_kept = Release(case.history, span.last + 1).find(method).state is State.PRESENT
    return wording.no_longer_passed(case, span) if is_kept else None


def _passes_an_older_keyword(case: Case, span: Span) -> bool:
    code = " ".join(frame.code[:500] for frame in asking_frames(case.complaint.error)[:1])
    before, since = Release(case.history, span.first - 1), Release(case.history, span.first)
    targets = (case.subject.target._replace(keyword=word) for word in re.findall(r"(\w+)=", code)[:20])
    return any(
        before.find(target).state is State.PRESENT and since.find(target).state is not State.PRESENT
        for target in targets
    )


def _by_stated_version(case: Case, stated: tuple[int, ...]) -> Finding | None:
    releases = [numbers(release) for release in case.history.releases]
    yours = stated[:2] if case.position is None else releases[case.position]
    before = None
    for span in case.having:
        if yours < releases[span.first]:
            lacks = span.first - 1 if case.position is None else case.position
            return (
                _removed(case, before, lacks)
                if before and not _is_a_lapse(case, lacks)
                else _too_old(case, span)
            )
        if yours <= releases[span.last]:
            return None if case.position is None else _broken(case, span)
        before = span
    span = case.having[-1]
    if span.last == len(releases) - 1:
        return wording.newer_than_history(case, span)
    return _removed(case, span, len(releases) - 1 if case.position is None else case.position)


def _by_possible_releases(case: Case) -> Finding | None:
    doubtful = [each for each in case.possible if case.subject.answers[each].state is not State.PRESENT]
    if not doubtful:
        return _broken(case, next(span for span in case.having if span.last >= case.possible[-1]))
    after = [each for each in doubtful if each > case.having[0].last]
    lost = [each for each in after if case.lacking(each)] or [
        each for each in after if each == case.possible[-1]
    ]
    if lost and _is_a_lapse(case, lost[-1]):
        return wording.too_old(case, next(span for span in case.having if span.first > lost[-1]), sure=True)
    if lost:
        return _removed(case, [span for span in case.having if span.last < lost[-1]][-1], lost[-1])
    return _too_old(case, case.having[0]) if doubtful[0] < case.having[0].first else None


def _is_a_lapse(case: Case, position: int) -> bool:
    """Whether a later patch of that very minor version put the name back."""
    releases = case.history.releases
    return any(
        span.first > position and minor(releases[span.first]) == minor(releases[position])
        for span in case.having
    )


def _removed(case: Case, span: Span, lacks: int) -> Finding | None:
    if _is_of_another_era(case, span):
        return None
    may_be_older = not case.stated and _came_lately(case, span)
    # An object can lack an attribute in a release that has it, as before the code that sets it has run.
    is_unplaced = not case.stated and not case.complaint.error.frames
    may_be_unset = is_unplaced and case.subject.answers[span.last].entry == e.INSTANCE
    return wording.removed(case, span, lacks, may_be_older=may_be_older, sure=not may_be_unset)


def _is_of_another_era(case: Case, span: Span) -> bool:
    """Whether a plain word was an attribute only long before the reader's setup: then it is a coincidence."""
    if case.complaint.kind != "member" or len(words_in(case.complaint.name)) > 1 or case.caller.may_be_edited:
        return False
    is_an_instances = case.subject.answers[span.last].entry == e.INSTANCE
    is_brief = span.first > 0 and span.last - span.first < len(case.history.releases) * _OLDEST_SHARE
    wanted = requirement(case.history, span, upgrade=True)
    return (is_an_instances or is_brief) and not case.situation.plan(wanted).fits


def _too_old(case: Case, span: Span) -> Finding | None:
    may_be_unpickled = packages.has(case.history.package, "often_pickled") and not case.complaint.error.frames
    if case.subject.subclass and not (case.subject.certain or case.stated):
        return None  # as likely a class that does not extend this one at all
    if case.subject.subclass and case.subject.answers[span.first].entry == e.INSTANCE:
        return None  # the base may set it only for some of its subclasses
    is_private = case.complaint.kind == "member" and case.complaint.name.startswith("_")
    is_read_inside = case.is_asked_by_itself or may_be_unpickled or (is_private and not case.caller.frame)
    if case.subject.answers[span.first].entry == e.INSTANCE and is_read_inside:
        return _saved_by_older(case, span)  # or else a subclass skips `__init__`
    if case.position is not None:
        return wording.too_old(case, span, sure=case.lacking(case.position))
    is_shown_to_be_old = case.possible[-1] < len(case.history.releases) - 1 and case.lacking(case.possible[0])
    is_settled = bool(case.stated) or case.possible[-1] < span.first or is_shown_to_be_old
    sure = any(map(case.lacking, range(span.first))) if is_settled else _came_lately(case, span)
    return wording.too_old(case, span, sure)


def _saved_by_older(case: Case, span: Span) -> Finding | None:
    is_fitted = case.complaint.name.endswith("_")  # scikit-learn sets these in `fit`, which may not have run
    if is_fitted or case.subject.subclass or not packages.has(case.history.package, "often_pickled"):
        return None
    return wording.saved_by_older(case, span) if _came_lately(case, span) else None


def _came_lately(case: Case, span: Span) -> bool:
    """Whether a release that people still run, and that fits the report, came before the name did."""
    releases = case.history.releases
    minors = last_patches(releases)
    last_old = releases.index(minors[ceil(len(minors) * _OLDEST_SHARE) - 1])
    return any(last_old < each < span.first and case.lacking(each) for each in case.possible)


def _broken(case: Case, span: Span) -> Finding | None:
    entry = case.subject.answers[span.last if case.position is None else case.position].entry
    if case.complaint.kind == "member" and (
        entry == e.INSTANCE or not case.stated or not case.subject.certain
    ):
        return None  # an object can lack an attribute for many reasons
    if case.subject.may_be_overridden and span.first and case.possible[0] < span.first:
        return wording.outdated_override(case, span)
    if case.subject.guessed:
        return None  # the library's has it, so this one is more likely somebody else's
    if case.complaint.kind == "keyword" and (entry.startswith(e.TOLERATED) or not case.subject.certain):
        return None
    if span.first == 0 and _may_predate_the_history(case):
        finding = wording.older_than_history(case, span)
    else:
        finding = wording.broken_install(case, span)
    is_in_every_release = span.first == 0 and span.last == len(case.history.releases) - 1
    return replace(finding, rules_out=("release-change",)) if is_in_every_release else finding


def _may_predate_the_history(case: Case) -> bool:
    """Whether the reader's release may be older than any that was read."""
    first = numbers(case.history.releases[0])
    is_a_name = case.complaint.kind in ("import", "attribute") and not case.complaint.name.startswith("__")
    if case.stated or not is_a_name or case.history.module(case.subject.target.dotted):
        return False
    is_half_loaded = "partially initialized" in case.complaint.error.message or case.is_asked_by_itself
    return not is_half_loaded and any(numbers(each.version) < first for each in published(case.library))


def _is_raised_inside(case: Case) -> bool:
    frames = case.complaint.error.frames
    return len(frames) > 1 and all(frame.library == case.history.package for frame in frames[-2:])
