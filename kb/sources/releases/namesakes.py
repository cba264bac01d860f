"""Whose class or function a message means. A bare name there may be anybody's."""

import re
from collections.abc import Iterator

from kb import packages
from kb.releases.lookup import State, timeline
from kb.releases.storage import History
from kb.sources.releases.complaints import Complaint, asking_frames, is_pythons, sources_of
from kb.sources.releases.situation import Situation
from kb.sources.releases.subjects import Subject, in_library

_IN_EVERY_FRAMEWORK = ("Trainer", "Dataset", "Pipeline", "Callback")
_LONG_NAME = 16  # letters, from which two frameworks seldom hit on the same one
_LONG_FUNCTION = 8  # letters: `resample`, and not `forward`
_LASTING_SHARE = 0.1  # of a library's releases
_REMOTE_CODE = re.compile(r"transformers_modules|trust.remote.code")


def namesakes(complaint: Complaint, situation: Situation) -> Iterator[Subject]:
    """The libraries' classes and functions that a complaint of a member or keyword may be about."""
    for owner, method, named in owners(complaint, situation):
        if is_pythons(owner) or _is_defined_here(owner, situation):
            continue
        shown: list[Subject] = []
        guessed: list[Subject] = []
        for module in sources_of(owner, situation.text)[:1]:
            situation.history(module)  # the report ties the name to that package, which makes it a party
        for history in situation.defining(owner):
            origin = _origin(owner, history, complaint, situation)
            if origin is not False:
                found = list(in_library(history, (owner, *method), complaint, situation))
                if not (origin or situation.shows(history.package) or _is_common(history)):
                    found = [each for each in found if each.history is history]  # a copy's bases say nothing
                (shown if origin else guessed).extend(found)
        for subject in shown:
            if subject.changed or (named and complaint.kind == "keyword"):
                yield subject._replace(certain=named)
        if not shown:
            path = (owner, *method)
            yield from _telling(guessed, path, named, complaint, situation) or _alone_in_losing(
                guessed, path, complaint, situation
            )


def owners(complaint: Complaint, situation: Situation) -> list[tuple[str, tuple[str, ...], bool]]:
    """Top-level names that may own the complaint, each with its method and whether the traceback names it."""
    *path, last = complaint.owner.split(".")
    if complaint.kind == "member":
        return [(last, (), True)]
    if path:
        return [(path[-1], () if last == "__init__" else (last,), True)]
    if last != "__init__":
        # Before Python 3.10 a method's class is not named, and only the call can say.
        code = "\n".join(frame.code for frame in complaint.error.frames[-1:])
        return [
            (last, (), True),
            *[(cls, (last,), True) for cls in re.findall(rf"\b([A-Z]\w+)\.{last}\(", code)[:1]],
        ]
    calls = r"\b([A-Z]\w{1,80})(?:\.from_\w+)?\("
    named = [cls for frame in asking_frames(complaint.error)[:4] for cls in re.findall(calls, frame.code)][:1]
    passing = re.findall(rf"{calls}(?:\*\*|[^()]{{0,2000}}?\b{complaint.name} ?=)", situation.text[:20_000])
    return [(cls, (), True) for cls in named] or [(cls, (), len(set(passing)) == 1) for cls in passing[:1]]


def words_in(name: str) -> list[str]:
    """The words of a name, in either of the usual spellings."""
    return re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)


def _telling(
    guessed: list[Subject], path: tuple[str, ...], named: bool, complaint: Complaint, situation: Situation
) -> list[Subject]:
    """Those that names alone tie to one library: `TrainingArguments` and `eval_strategy`, not `Trainer`."""
    had = [each for each in guessed if any(answer.state is State.PRESENT for answer in each.answers)]
    in_use = [each for each in had if situation.shows(each.history.package)]
    # A model's own code brings classes that a library may have copied, as diffusers did ChatGLM's.
    if not in_use and _REMOTE_CODE.search(situation.text):
        return []
    definers = situation.defining(path[0])
    common = in_use or _having("stated", had)
    if not common and complaint.counts:  # a count says less than a name
        return []
    common = common or _having("named_in_prose", had)
    in_owner, in_name = len(words_in(" ".join(path))), len(words_in(complaint.name or "argument"))
    if common:
        is_unique = sum(map(_is_common, definers)) == 1
        is_anybodys = complaint.kind == "member" and path[0] in _IN_EVERY_FRAMEWORK
        is_telling, certain = (
            in_owner + in_name + is_unique > 2 and not (is_anybodys and len(complaint.name) < _LONG_NAME),
            (in_name > 1 or len(words_in(path[0])) > 2) and not is_anybodys,
        )
    else:  # among a hundred libraries, nearly any short name is somebody's
        is_telling, certain = (
            in_owner > 1 and in_owner + in_name + (len(definers) == 1) > 3,
            in_name > 1 and len(words_in(path[0])) > 2,
        )
    likeliest = common or had
    if not is_telling or len({subject.history.package for subject in likeliest}) != 1:
        return []
    return [each._replace(certain=named and certain, guessed=True) for each in likeliest if each.changed]


def _alone_in_losing(
    guessed: list[Subject], path: tuple[str, ...], complaint: Complaint, situation: Situation
) -> list[Subject]:
    """Those of the one library that long had the name there and dropped it. Shorter names do for that."""
    in_owner, in_name = len(words_in(" ".join(path))), len(words_in(complaint.name))
    if complaint.kind == "member":
        is_telling = in_owner > 1 and in_name > 1
    elif complaint.counts:
        is_telling = len(path[-1]) >= _LONG_FUNCTION
    else:
        is_telling = not complaint.required and (path[0][0].isupper() or in_owner + in_name > 2)
    lost = [each for each in guessed if was_lost(each)]
    if complaint.counts:  # which tell only where the arguments became keyword-only
        lost = [each for each in lost if timeline(each.history, each.target)[-1].state is State.PRESENT]
    elif in_owner + in_name == 2:  # two plain words tell only at the top of a package
        lost = [each for each in lost if each.target.module == each.history.package]
    if not is_telling or path[0] in _IN_EVERY_FRAMEWORK or _REMOTE_CODE.search(situation.text):
        return []
    if len({each.history.package for each in lost}) != 1:
        return []
    return [each._replace(certain=False, guessed=True) for each in lost]


def was_lost(subject: Subject) -> bool:
    """Whether the library had the name for a good while, and its latest release has not."""
    having = sum(answer.state is State.PRESENT for answer in subject.answers)
    return subject.answers[-1].state is State.ABSENT and having >= len(subject.answers) * _LASTING_SHARE


def _is_common(history: History) -> bool:
    return packages.has(history.package, "named_in_prose")


def _having(trait: packages.Trait, subjects: list[Subject]) -> list[Subject]:
    return [each for each in subjects if packages.has(each.history.package, trait)]


def _origin(owner: str, history: History, complaint: Complaint, situation: Situation) -> bool | None:
    """True when the report shows the name coming from this library, False when from elsewhere."""
    top = history.package.partition(".")[0]
    if imports := sources_of(owner, situation.text):
        return top in map(_package, imports)
    code = "\n".join(frame.code for frame in complaint.error.frames)
    prefixes = re.findall(rf"(?<![\w.])(\w+)(?:\.\w+){{0,6}}\.{owner}\b", f"{code}\n{situation.text}")
    if top in map(_package, prefixes) or complaint.owner.startswith(f"{top}."):
        return True
    innermost = complaint.error.frames[-1] if complaint.error.frames else None
    # Every model's calls pass through torch, whoever wrote the model.
    return True if innermost and innermost.library == top != "torch" else None


def _package(module: str) -> str:
    return packages.unaliased(module).partition(".")[0]


def _is_defined_here(owner: str, situation: Situation) -> bool:
    """Whether the report defines it. Notebooks print the lines round a library's frames too."""
    is_in_a_frame = re.search(rf"\b\d+ +(class|def) {owner}\b", situation.text) and any(
        frame.library and frame.function.endswith(owner) for frame in situation.frames
    )
    return bool(re.search(rf"\b(class|def) {owner}\b", situation.text)) and not is_in_a_frame
