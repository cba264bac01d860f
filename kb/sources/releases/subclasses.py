"""A complaint about a class that no library has, as one about the library's class that it extends."""

import re
from collections.abc import Iterator

from kb import packages
from kb.releases import entries as e
from kb.releases.changes import changes_of
from kb.releases.lookup import Release, State, Target, target_named
from kb.releases.storage import History
from kb.sources.releases.complaints import Complaint, asking_frames, is_pythons
from kb.sources.releases.namesakes import owners, was_lost, words_in
from kb.sources.releases.situation import Situation
from kb.sources.releases.subjects import Subject, in_library, in_owner
from kb.sources.releases.traceback_versions import module_of

_WIDE_REACH = 40  # classes


def overridden(complaint: Complaint, situation: Situation) -> Iterator[Subject]:
    """A library calling `self.method(new)`, and meeting an override written before the argument came."""
    frame = complaint.error.frames[-1] if complaint.error.frames else None
    module = module_of(frame) if frame and complaint.kind == "keyword" else None
    method = complaint.owner.rpartition(".")[2]
    if not (frame and module and f"self.{method}(" in frame.code and (history := situation.history(module))):
        return
    for member in history.names(module):
        if member.endswith(f".{method}") and method != e.FIELDS:
            subject = in_owner(history, Target(module, tuple(member.split("."))), complaint)
            if subject and subject.changed:
                yield subject._replace(overridden=True)


def inherited(complaint: Complaint, situation: Situation) -> Iterator[Subject]:
    """The bases that gained or lost the name: those that the report declares, or else the usual ones."""
    named = owners(complaint, situation)
    cls, method, _ = named[0] if named else ("", (), True)
    if cls[:1].islower():  # before Python 3.10, all that is named of a method
        cls, method = "", (cls,)
    if is_pythons(cls) or _is_a_librarys(cls, situation):
        return
    declared = re.search(rf"\bclass {cls}\(([\w., ]{{1,200}})\)", situation.text) if cls else None
    if declared:
        bases = re.findall(r"(\w+) *(?:,|$)", declared[1])
        found = [each._replace(certain=True) for each in _by_name(bases, method, complaint, situation)]
    else:
        found = [each for each in _usual(cls, method, complaint, situation) if each.changed]
        found = found or list(_widely_changed(cls, method, complaint, situation))
    found = [each for each in found if each.changed]
    if cls and complaint.kind == "keyword" and not method:  # else the `__init__` that refused is its own
        found = [each for each in found if _is_a_dataclass(each)]
    found = [each for each in found if each.certain] or found
    if len({each.history.package for each in found}) == 1:
        yield from (each._replace(subclass=cls, overridden=bool(method), guessed=True) for each in found)


def stood_in(complaint: Complaint, situation: Situation) -> Iterator[Subject]:
    """A library's own line meeting a patch, a copy or a configuration that stands in for one of its classes.

    The classes near that line which gained the name say what the stand-in was written before.
    """
    frame = next((each for each in asking_frames(complaint.error) if each.library != "torch"), None)
    module = frame and module_of(frame)
    history = situation.history(module) if module else None
    if not (module and history) or complaint.counts or complaint.required or _is_passed_on(complaint):
        return
    *path, last = complaint.owner.split(".")
    cls = last if complaint.kind == "member" else ""
    method: tuple[str, ...] = () if cls else ("forward" if "forward" in last else last,)
    if is_pythons(cls) or method == ("__init__",) or (path and history.definers(path[-1])):
        return
    for home in _beside(history, module) if cls else [module]:
        for name in history.names(home):
            base, _, member = name.partition(".")
            if member == (complaint.name if cls else method[0]) and (not cls or _ends_alike(cls, base)):
                subject = in_owner(history, Target(home, (base, *method)), complaint)
                if subject and _was_gained(subject):
                    yield subject._replace(certain=False, subclass=cls, overridden=not cls)


def _is_passed_on(complaint: Complaint) -> bool:
    """Whether the reader's own lines give the keyword, so that the library only handed it on."""
    own = (frame.code for frame in complaint.error.frames if frame.library is None)
    return any(f"{complaint.name}=" in code for code in own)


def _beside(history: History, module: str) -> list[str]:
    """The modules of one model's folder, or else the module alone."""
    folder = module.rpartition(".")[0]
    if folder.count(".") < 2:
        return [module]
    return [each for each in history.modules() if each.rpartition(".")[0] == folder]


def _was_gained(subject: Subject) -> bool:
    """Whether the class or method was there for a time before it had the name."""
    first = next((at for at, answer in enumerate(subject.answers) if answer.state is State.PRESENT), 0)
    target = subject.target
    owner = target._replace(keyword=None) if target.keyword else target._replace(names=target.names[:-1])
    return first > 0 and Release(subject.history, first - 1).find(owner).state is State.PRESENT


def _is_a_librarys(cls: str, situation: Situation) -> bool:
    """Whether a package in use has the class itself. torch is in use even where a report does not show it."""
    return any(each.package == "torch" or situation.shows(each.package) for each in situation.defining(cls))


def _by_name(
    bases: list[str], method: tuple[str, ...], complaint: Complaint, situation: Situation
) -> Iterator[Subject]:
    for base in bases:
        for history in situation.defining(base):
            if situation.shows(history.package):
                yield from in_library(history, (base, *method), complaint, situation)


def _usual(
    cls: str, method: tuple[str, ...], complaint: Complaint, situation: Situation
) -> Iterator[Subject]:
    """The registry's classes, where enough ties the complaint to one: a frame, a mention, a likeness."""
    asker = next((frame.library for frame in asking_frames(complaint.error)), None)
    for package in packages.registry().values() if _words(method, complaint) > 1 else ():
        for dotted in package.classes if not package.plugins else ():
            is_shown = situation.shows(package.name)
            is_alike = _ends_alike(cls, dotted) if is_shown else _is_named_after(cls, dotted)
            signs = is_alike + _signs(package.name, method, complaint, situation)
            may_extend = "often_extended" in package.traits and _ends_alike(cls, dotted)
            may_extend = may_extend and not situation.defining(cls)
            history = situation.history(package.name) if signs >= 3 or may_extend else None
            subject = history and _in_base(history, f"{package.name}.{dotted}", method, complaint)
            if subject and (signs >= 3 or was_lost(subject)):
                yield subject._replace(certain=signs >= 5 or (is_alike and asker == package.name))


def _widely_changed(
    cls: str, method: tuple[str, ...], complaint: Complaint, situation: Situation
) -> Iterator[Subject]:
    """The classes that show a library gaining or losing the name throughout. It takes one more sign."""
    if situation.defining(cls):  # then more likely that library's own than a subclass
        return
    if complaint.kind == "member":
        changes = changes_of(complaint.name)
    else:
        changes = changes_of("".join(method) or "__init__", complaint.name) if complaint.name else []
    for change in changes:
        signs = _signs(change.package, method, complaint, situation) + _ends_alike(cls, change.cls)
        is_rare = complaint.name.startswith("_") or bool(method)  # in anybody's own code
        reach = max(each.reach for each in changes if each.package == change.package)
        is_telling = signs + (reach >= _WIDE_REACH) + is_rare >= 4
        history = situation.history(change.package) if is_telling else None
        if history and (subject := _in_base(history, f"{change.module}.{change.cls}", method, complaint)):
            yield subject._replace(certain=False)


def _signs(package: str, method: tuple[str, ...], complaint: Complaint, situation: Situation) -> int:
    """How much says that a name is this package's: it is in use, it is running, and the name is long."""
    is_running = package != "torch" and any(frame.library == package for frame in complaint.error.frames)
    return situation.shows(package) + is_running + min(_words(method, complaint), 3)


def _words(method: tuple[str, ...], complaint: Complaint) -> int:
    """The words of the name, and what its method's name adds to them."""
    return len(words_in(complaint.name)) + sum(name.count("_") for name in method)


def _in_base(history: History, dotted: str, method: tuple[str, ...], complaint: Complaint) -> Subject | None:
    base = target_named(history, dotted)
    return in_owner(history, base._replace(names=(*base.names, *method)), complaint)


def _ends_alike(cls: str, base: str) -> bool:
    """Whether the names end in one word, as `MyTrainer` and `Trainer` do. `...ForCausalLM` is a model."""
    ending = ["Model"] if "For" in words_in(cls)[1:] else words_in(cls)[-1:]
    return ending == words_in(base)[-1:]


def _is_named_after(cls: str, base: str) -> bool:
    """As `MyGRPOTrainer` is. A base of one word is anybody's."""
    name = base.rpartition(".")[2]
    return cls.endswith(name) and len(words_in(name)) > 1


def _is_a_dataclass(subject: Subject) -> bool:
    release = Release(subject.history, len(subject.answers) - 1)
    cls = release.find(subject.target._replace(keyword=None))
    return bool(release.entry(cls.module, f"{cls.name}.{e.FIELDS}"))
