"""A missing name as one library's, with the answer that each of its releases gives."""

from collections.abc import Iterator
from typing import NamedTuple

from kb.releases import entries as e
from kb.releases.lookup import ABSENT, Found, Release, State, Target, target_named, timeline
from kb.releases.storage import History
from kb.sources.releases.complaints import Complaint
from kb.sources.releases.situation import Situation

_MOST_CANDIDATES = 6


class Subject(NamedTuple):
    history: History
    target: Target
    answers: list[Found]  # in each release
    shown: str  # as the reader wrote it
    certain: bool = True  # that the complaint is about this, and not a namesake
    guessed: bool = False  # nothing but the names ties it to the library
    overridden: bool = False  # the library passed the keyword to somebody's override of its method
    subclass: str = ""  # the class in the message, where that only extends the library's

    @property
    def may_be_overridden(self) -> bool:
        """The keyword of a method: a subclass often keeps its base's name, so it may be either's."""
        return bool(self.target.keyword) and len(self.target.names) > 1

    @property
    def changed(self) -> bool:
        """Whether some releases have it, and not all."""
        states = {answer.state for answer in self.answers}
        return State.PRESENT in states and len(states) > 1


def in_module(complaint: Complaint, situation: Situation) -> Subject | None:
    """The subject of a complaint that names its module."""
    module = complaint.module
    history = situation.history(module)
    if history is None or (complaint.kind != "module" and not history.module(module)):
        return None
    target = Target(module) if complaint.kind == "module" else Target(module, (complaint.name,))
    shown = complaint.name if module == history.package else target.dotted
    return Subject(history, target, timeline(history, target), shown)


def in_library(
    history: History, path: tuple[str, ...], complaint: Complaint, situation: Situation
) -> Iterator[Subject]:
    """The complaint as one about the library's class or function of this name, wherever it has one."""
    definers = history.definers(path[0])
    # A re-export may come and go, or hide the signature, so it serves only to follow a move.
    modules = definers if len(definers) == 1 else _shortest_paths(history, definers, path[0])
    for module in modules:
        if subject := in_owner(history, Target(module, path), complaint):
            yield _inherited(subject, situation) or subject


def in_owner(history: History, owner: Target, complaint: Complaint) -> Subject | None:
    """The complaint as one about a member of this class, or an argument of this function."""
    if complaint.counts:
        return _argument_too_many(history, owner, *complaint.counts)
    target = owner._replace(keyword=complaint.name)
    if complaint.kind == "member":
        target = owner._replace(names=(*owner.names, complaint.name))
    return Subject(history, target, timeline(history, target), ".".join(target.names))


def positional(release: Release, owner: Target) -> list[str] | None:
    """The parameters that a function or class takes by position, as Python counts them. None if not known."""
    found = _called(release, owner)
    parameters = e.parameters(found.entry)
    if parameters is None or parameters.takes_more:
        return None
    return ["self", *parameters.positional] if "." in found.name else list(parameters.positional)


def as_required(subject: Subject) -> Subject:
    """The subject with its parameter as absent from the releases in which a call may leave it out."""
    owner = subject.target._replace(keyword=None)
    answers = list(subject.answers)
    for position in range(len(answers)):
        parameters = e.parameters(_called(Release(subject.history, position), owner).entry)
        if parameters and subject.target.keyword not in parameters.required:
            answers[position] = ABSENT
    return subject._replace(answers=answers)


def _called(release: Release, owner: Target) -> Found:
    """The function that a call to this reaches: a class's `__init__`."""
    found = release.find(owner)
    is_a_class = found.entry.startswith(e.CLASS)
    return release.find(owner._replace(names=(*owner.names, "__init__"))) if is_a_class else found


def _argument_too_many(history: History, owner: Target, takes: int, given: int) -> Subject | None:
    """The parameter that a release which takes the call has, and the one that refused it has not."""
    signatures = [positional(Release(history, each), owner) for each in range(len(history.releases))]
    known = {position: names for position, names in enumerate(signatures) if names is not None}
    refusing = [position for position in known if len(known[position]) == takes]
    taking = [position for position in known if len(known[position]) >= given]
    if not (refusing and taking):
        return None
    nearest = min(taking, key=lambda position: abs(position - refusing[-1]))
    lacking = [name for name in known[nearest] if name and name not in known[refusing[-1]]]
    if not lacking:
        return None
    target = owner._replace(keyword=lacking[0])
    answers = [
        answer if names is None or target.keyword in names else ABSENT
        for answer, names in zip(timeline(history, target), signatures, strict=True)
    ]
    return Subject(history, target, answers, ".".join(target.names))


def _shortest_paths(history: History, modules: list[str], name: str) -> list[str]:
    """Where to ask about a name so as to follow it through its moves: the highest package that exports it."""
    paths = []
    for module in sorted(modules, key=len)[:_MOST_CANDIDATES]:
        parts = module.split(".")
        above = (".".join(parts[:end]) for end in range(1, len(parts) + 1))
        paths.append(next(path for path in above if path == module or _exports(history, path, name, modules)))
    # Of `torch.nn.Linear` and its quantised namesakes, a bare `Linear` is the first.
    obscurity = {path: ("._" in path, path.count(".")) for path in paths}
    return [path for path in obscurity if obscurity[path] == min(obscurity.values())]


def _exports(history: History, package: str, name: str, definers: list[str]) -> bool:
    if name not in history.names(package):
        return False
    return any(answer.module in definers for answer in timeline(history, Target(package, (name,))))


def _inherited(subject: Subject, situation: Situation) -> Subject | None:
    """The same question of another library's base class, where that library's version decides it."""
    target = None if subject.changed else subject.answers[-1].inherited
    target = target or _foreign_method(subject)
    if target is None or not (history := situation.history(target.module)):
        return None
    target = target_named(history, target.dotted, target.keyword)
    shown = ".".join(target.names)
    return subject._replace(history=history, target=target, answers=timeline(history, target), shown=shown)


def _foreign_method(subject: Subject) -> Target | None:
    """The method whose keyword is in question, where only another library ever defined it."""
    found = [answer for answer in subject.answers if answer.state is State.PRESENT]
    if not (found and subject.may_be_overridden) or any(subject.history.holds(each.module) for each in found):
        return None
    return Target(found[-1].module, tuple(found[-1].name.split(".")), subject.target.keyword)
