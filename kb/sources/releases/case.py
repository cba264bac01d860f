"""A complaint set against the release that the reader has, or the ones they may have."""

import re
from typing import NamedTuple

from kb import packages
from kb.advice.writing import install
from kb.releases.lookup import UNLISTED, State, Target, timeline
from kb.releases.release_numbers import first_label, position_of
from kb.releases.spans import Span, in_words, spans
from kb.releases.storage import History
from kb.sources.releases.callers import Caller, caller_of
from kb.sources.releases.complaints import Complaint
from kb.sources.releases.dependants import Need, stated_user
from kb.sources.releases.situation import Situation
from kb.sources.releases.subjects import Subject
from kb.sources.releases.traceback_versions import possible_releases


class Case(NamedTuple):
    complaint: Complaint
    subject: Subject
    situation: Situation
    caller: Caller
    need: Need  # how a caller's source may spell it
    stated: str | None  # the reader's version
    position: int | None  # of the release that stands for that version
    possible: list[int]  # the releases that the error can have come from, whatever is stated

    @property
    def history(self) -> History:
        return self.subject.history

    @property
    def library(self) -> str:
        return self.history.distribution

    @property
    def having(self) -> list[Span]:
        return [span for span in spans(self.subject.answers) if span.state is State.PRESENT]

    @property
    def moves_torch(self) -> bool:
        """Whether another release of the library means another torch, which is a large step."""
        return packages.has(self.history.package, "moves_with_torch")

    @property
    def is_asked_by_itself(self) -> bool:
        return self.caller.kind == "package" and self.history.holds(self.caller.module)

    @property
    def is_in_the_readers_own(self) -> bool:
        """Whether the failing line is in a cell, or in a program that they ran here, and not in a clone."""
        frame = self.caller.frame
        is_typed = frame is not None and not re.fullmatch(r"(?!.*ipy).*\.py", frame.path)
        return self.caller.kind == "own" and (is_typed or self.situation.question.program is not None)

    @property
    def shows_the_call(self) -> bool:
        """Whether the caller's line is shown and calls something. After an import, the paste was cut."""
        code = self.caller.frame.code if self.caller.frame else ""
        return bool(code) and not re.match(r"(?:from|import)\s", code)

    @property
    def thing(self) -> str:
        keyword = self.subject.target.keyword
        kind = "positional parameter" if self.complaint.counts else "keyword"
        if self.complaint.required and not self.subject.overridden:
            kind = "required parameter"
        return f"The {kind} `{keyword}` of `{self.subject.shown}`" if keyword else f"`{self.subject.shown}`"

    def install(self, requirement: str) -> str:
        """The command for a requirement on the library, as a code span."""
        if packages.has(self.history.package, "compiles_with_torch"):
            return install(requirement, "--no-build-isolation")
        return install(requirement)

    def lacking(self, position: int) -> bool:
        """The error itself says that the name is missing, so a stub's word for it is enough."""
        answer = self.subject.answers[position]
        return answer.state is State.ABSENT or answer == UNLISTED

    def version(self, position: int) -> str:
        """A release as the first of a run."""
        return first_label(self.history.releases, position)

    def fact(self, span: Span) -> str:
        returns = [each for each in self.having if each.first > span.last]
        back = f", then back in {self.version(returns[0].first)}" if returns else ""
        yours = f"; you have `{self.stated}`" if self.stated else ""
        return f"{self.thing} is in {in_words(self.history, self.subject.answers, span)}{back}{yours}."


def case_of(complaint: Complaint, subject: Subject, situation: Situation) -> Case:
    """What the report shows of the reader's release, and of who asked for the name."""
    history = subject.history
    stated = situation.version(history.distribution)
    position = position_of(history.releases, stated) if stated else None
    # The message itself shows that the name's owner exists in the reader's release.
    owners = timeline(history, _owner(subject.target))
    possible = possible_releases(history, complaint.error.frames)
    possible = [each for each in possible if owners[each].state is not State.ABSENT] or possible
    need = Need(_spellings(subject), subject.target.keyword)
    caller = caller_of(complaint, history.package)
    if caller.kind == "unknown":
        caller = stated_user(need, situation) or caller
    return Case(complaint, subject, situation, caller, need, stated, position, possible)


def _spellings(subject: Subject) -> tuple[str, ...]:
    """The name as it was asked for. A function may have been imported from any module above its own."""
    target = subject.target
    found = [target.dotted]
    for module in {answer.module for answer in subject.answers if answer.module and target.keyword}:
        parts = module.split(".")
        found += [".".join((*parts[:end], *target.names)) for end in range(1, len(parts) + 1)]
    return tuple(dict.fromkeys(found))


def _owner(target: Target) -> Target:
    if target.keyword:
        return target._replace(keyword=None)
    if target.names:
        return target._replace(names=target.names[:-1])
    return Target(target.module.rpartition(".")[0] or target.module)
