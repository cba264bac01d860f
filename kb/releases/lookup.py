"""Whether one release has a module, name, member or keyword, following re-exports and inheritance."""

import abc
import builtins
import collections
import enum
import sys
from bisect import bisect_right
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from kb import packages
from kb.releases import entries as e
from kb.releases.release_numbers import numbers
from kb.releases.storage import History, Life, entry_at, history_of

_MAX_HOPS = 30
_EMPTY_BASES = {"object", "Generic", "Protocol", e.COMPUTED_INIT, e.FROM_STUB}
_STANDARD_BASES = {
    **{f"builtins.{name}": value for name, value in vars(builtins).items() if isinstance(value, type)},
    "abc.ABC": abc.ABC,
    "enum.Enum": enum.Enum,
    "collections.OrderedDict": collections.OrderedDict,
    "collections.UserDict": collections.UserDict,
}
_COMPILED = f"{e.FUNCTION} {e.ANY_KEYWORD}"


class State(enum.Enum):
    PRESENT = "present"
    ABSENT = "absent"
    UNKNOWN = "unknown"


class Target(NamedTuple):
    """What can be asked about: a module, a path of names under it, and a keyword of what those name."""

    module: str
    names: tuple[str, ...] = ()
    keyword: str | None = None

    @property
    def dotted(self) -> str:
        return ".".join((self.module, *self.names))


class Found(NamedTuple):
    state: State
    module: str = ""  # where it is defined
    name: str = ""  # empty for a module
    entry: str = ""  # see `kb.releases.entries`; for a keyword, its word in the function's entry
    inherited: Target | None = None  # the class of another library whose version decides


ABSENT, UNKNOWN = Found(State.ABSENT), Found(State.UNKNOWN)
UNLISTED = Found(State.UNKNOWN, name="unlisted")  # by a stub: absent, most likely


class Release:
    def __init__(self, history: History, position: int, foreign: dict[Target, Found] | None = None) -> None:
        self.history = history
        self.position = position
        self._foreign = {} if foreign is None else foreign
        self.next_change = sys.maxsize  # the first later release to differ in what was looked at

    def find(self, target: Target) -> Found:
        """Whether this release has the target, and where it is defined."""
        return self._in_registry(target, self._in_source(target))

    def _in_source(self, target: Target) -> Found:
        found = self._walk(target.module, target.names, 0)
        if target.keyword is None or found.state is not State.PRESENT:
            return found
        if found.entry.startswith(e.CLASS):
            return self._keyword_of_class(found, target.keyword)
        if found.name.endswith(".__init__"):  # a dataclass on the way may have made a new one
            return self._keyword_of_class(self._walk(target.module, target.names[:-1], 0), target.keyword)
        return _keyword(found, target.keyword) if found.entry.startswith(e.FUNCTION) else UNKNOWN

    def ancestry(self, cls: Found) -> list[Found]:
        """The class and its bases in the order of look-up. One that cannot be read has no class entry."""
        order = list(self._ancestry(cls, 0))
        return list(reversed(dict.fromkeys(reversed(order))))  # a shared base comes after all its heirs

    def entry(self, module: str, name: str) -> str | None:
        """What the module's own table says of a name, with nothing followed."""
        return self._in_life(self.history.names(module).get(name))

    def _in_life(self, life: Life | None) -> str | None:
        """The entry of this release, noting when it next changes."""
        if not life:
            return None
        changes = bisect_right(life[::2], self.position)
        if 2 * changes < len(life):
            self.next_change = min(self.next_change, life[2 * changes])
        return life[2 * changes - 1] if changes else None

    def _in_registry(self, target: Target, found: Found) -> Found:
        """The registry's word on what the source does not show, such as `numpy.float`. Or else `found`."""
        package = packages.registry().get(self.history.package)
        if package is None or not (package.served_until or package.made_at_run_time):
            return found
        if until := package.served_until.get(_registry_name(self.history, target)):
            self.next_change = self.position + 1
            if numbers(self.history.releases[self.position])[:2] > numbers(until):
                return ABSENT
            if found.state is not State.PRESENT:
                return Found(State.PRESENT, target.module, ".".join(target.names), e.VALUE)
        is_unseen = found.state is not State.PRESENT and is_made_at_run_time(self.history, target)
        return UNKNOWN if is_unseen else found

    def _module(self, module: str) -> Found:
        if not self.history.holds(module):
            return Found(State.PRESENT, module, "", e.VALUE)
        if kind := self._in_life(self.history.module(module)):
            return UNKNOWN if kind == e.UNSURE else Found(State.PRESENT, module)
        parent = module.rpartition(".")[0]
        return UNKNOWN if parent and self._module(parent).state is State.UNKNOWN else ABSENT

    def _walk(self, module: str, names: tuple[str, ...], hops: int) -> Found:
        """What a path of names under a module leads to."""
        found = self._module(module)
        for name in names:
            if found.state is not State.PRESENT:
                break
            if not found.entry:
                found = self._in_module(found.module, name, hops)
            elif found.entry.startswith(e.CLASS):
                found = self._in_class(found, name)
            elif hops and not found.name:  # inside another library, where only the path is known
                found = found._replace(module=f"{found.module}.{name}")
            else:
                found = UNKNOWN
        return found

    def _in_module(self, module: str, name: str, hops: int) -> Found:
        entry = self.entry(module, name)
        if entry is None or entry in (e.MAYBE, f"={module}:{name}"):
            submodule = self._module(f"{module}.{name}")
            if submodule.state is not State.ABSENT:
                return submodule
            return UNKNOWN if entry else self._not_in_module(module, name)
        if not entry.startswith(e.ALIAS):
            return Found(State.PRESENT, module, name, entry)
        return self._follow(module, name, entry, hops)

    def _follow(self, module: str, name: str, alias: str, hops: int) -> Found:
        """What a re-export or another name leads to."""
        source, _, path = alias[1:].partition(":")
        if packages.is_unpublished(source):  # a history may be older than the registry's word on it
            return ABSENT
        found = UNKNOWN
        if hops < _MAX_HOPS:
            found = self._walk(source, tuple(path.split(".")) if path else (), hops + 1)
        if found.state is State.PRESENT:
            return found
        if found.state is State.ABSENT and source != module:
            return UNKNOWN  # an import of what is not there either failed in a `try`, or was misread
        return Found(State.PRESENT, module, name, e.VALUE)

    def _not_in_module(self, module: str, name: str) -> Found:
        """What it means that a module's table lacks a name."""
        kind, *endings = (self._in_life(self.history.module(module)) or e.OPEN).split()
        is_new = name not in self.history.names(module)
        if is_new and self.history.module(f"{module}.{name}"):  # only ever a submodule
            return ABSENT
        if (
            kind == e.OPEN
            or name.endswith((*endings, "__"))
            or (kind == e.REPLACED and name[0] == "_" and is_new)
        ):
            return UNKNOWN
        return self._not_in_stub(module, name) if kind == e.STUBBED else ABSENT

    def _not_in_stub(self, module: str, name: str) -> Found:
        """Stubs grow more complete, so a name that left one is gone, but one that came late may be older."""
        life = self.history.names(module).get(name, [])
        was_listed = any(
            entry not in (None, e.MAYBE)
            for at, entry in zip(life[::2], life[1::2], strict=True)
            if at < self.position
        )
        is_python = any(entry and entry[0] == e.FUNCTION and entry != _COMPILED for entry in life[1::2])
        return ABSENT if was_listed or is_python else UNLISTED

    def _ancestry(self, cls: Found, depth: int) -> Iterator[Found]:
        yield cls
        for base in cls.entry.split()[1:] if cls.entry.startswith(e.CLASS) else ():
            if base.rpartition(".")[2] in _EMPTY_BASES:
                continue
            found = self._walk(cls.module, tuple(base.split(".")), 1)
            if found.state is State.ABSENT and hasattr(builtins, base):
                yield Found(State.PRESENT, f"builtins.{base}", "", e.VALUE)
            elif found.state is State.PRESENT and found != cls and depth < _MAX_HOPS:
                yield from self._ancestry(found, depth + 1)
            else:
                yield UNKNOWN

    def _in_class(self, cls: Found, member: str) -> Found:
        """The member, from the first class in the order of look-up that has it."""
        missing = ABSENT
        for each in self.ancestry(cls):
            if not each.entry.startswith(e.CLASS):
                found = self._in_foreign(each, (member,), None)
                if found.state is State.PRESENT:
                    return found
                missing = found if found.state is State.UNKNOWN else missing
            elif entry := self.entry(each.module, f"{each.name}.{member}"):
                return Found(State.PRESENT, each.module, f"{each.name}.{member}", entry)
            elif member == "__init__" and self.entry(each.module, f"{each.name}.{e.FIELDS}"):
                return Found(State.PRESENT, each.module, f"{each.name}.__init__", e.VALUE)
            # torch.nn.Module's serves only what was set on the instance.
            elif self.entry(each.module, f"{each.name}.__getattr__") and each.name != "Module":
                missing = UNKNOWN
            elif e.FROM_STUB in each.entry and missing is ABSENT:
                missing = self._not_in_stub(each.module, f"{each.name}.{member}")
        return UNKNOWN if missing is ABSENT and member.startswith("__") else missing

    def _keyword_of_class(self, cls: Found, keyword: str) -> Found:
        """Whether calling the class takes the keyword, by its `__init__` or its dataclass fields."""
        is_dataclass = computed = False
        missing = ABSENT
        for each in self.ancestry(cls):
            if not each.entry.startswith(e.CLASS):
                if is_dataclass and self._in_foreign(each, (e.FIELDS,), None) == ABSENT:
                    continue  # a mixin, which adds no fields
                found = self._in_foreign(each, (), keyword)
                if found.state is State.PRESENT or not (is_dataclass or each.module == "abc.ABC"):
                    return found
                missing = found if found.state is State.UNKNOWN else missing
                continue
            init = self.entry(each.module, f"{each.name}.__init__")
            fields = self.entry(each.module, f"{each.name}.{e.FIELDS}")
            if init and not is_dataclass:
                found = _keyword(Found(State.PRESENT, each.module, each.name, init), keyword)
                return UNKNOWN if computed or not init.startswith(e.FUNCTION) else found
            if fields and keyword in fields.split()[1:]:
                return Found(State.PRESENT, each.module, each.name, keyword)
            is_dataclass |= bool(fields)
            computed |= (
                e.COMPUTED_INIT in each.entry
                or e.FROM_STUB in each.entry
                or bool(self.entry(each.module, f"{each.name}.__init_subclass__"))
            )
        return missing if is_dataclass and not computed else UNKNOWN

    def _in_foreign(self, base: Found, names: tuple[str, ...], keyword: str | None) -> Found:
        """A base from elsewhere settles a question only if all of its own releases agree."""
        if base.name or not base.module:
            return UNKNOWN
        if standard := _STANDARD_BASES.get(base.module):
            if not names:
                return ABSENT if standard is abc.ABC else UNKNOWN
            has = any(names[0] in vars(each) for each in standard.__mro__)
            return Found(State.PRESENT, base.module, names[0], e.VALUE) if has else ABSENT
        package, *path = base.module.split(".")
        target = Target(package, (*path, *names), keyword)
        if target not in self._foreign:
            self._foreign[target] = UNKNOWN  # should two libraries inherit from each other
            if package != self.history.package and (other := history_of(package)):
                with_base = timeline(other, Target(package, tuple(path)))
                answers = zip(timeline(other, target, self._foreign), with_base, strict=True)
                found = [answer for answer, cls in answers if cls.state is not State.ABSENT]
                agree = len({each.state for each in found}) == 1
                self._foreign[target] = found[-1] if agree else Found(State.UNKNOWN, inherited=target)
        return self._foreign[target]


def _keyword(function: Found, keyword: str) -> Found:
    """Whether a function takes the keyword."""
    words = function.entry.split()[1:]
    for word in words:
        if word.lstrip(e.TOLERATED).partition(">")[0] == keyword:
            return function._replace(entry=word)
    return UNKNOWN if e.ANY_KEYWORD in words or e.MAYBE + keyword in words else ABSENT


def timeline(history: History, target: Target, foreign: dict[Target, Found] | None = None) -> list[Found]:
    """The answer in each release, oldest first."""
    foreign = {} if foreign is None else foreign
    answers: list[Found] = []
    while len(answers) < len(history.releases):
        release = Release(history, len(answers), foreign)
        found = release.find(target)
        answers += [found] * (min(release.next_change, len(history.releases)) - release.position)
    return answers


def target_named(history: History, dotted: str, keyword: str | None = None) -> Target:
    """Split a dotted name after the longest part of it that was ever a module."""
    parts = dotted.split(".")
    ends = (end for end in range(len(parts) - 1, 0, -1) if history.module(".".join(parts[:end])))
    end = next(ends, history.package.count(".") + 1)
    return Target(".".join(parts[:end]), tuple(parts[end:]), keyword)


def may_be_served(history: History, target: Target) -> bool:
    """Whether some release's module mentions the name among those that it may make at run time."""
    return e.MAYBE in history.names(target.module).get(".".join(target.names), ())


def is_made_at_run_time(history: History, target: Target) -> bool:
    """Whether the registry says that no source shows the name, and does not say when it went."""
    package = packages.registry().get(history.package)
    name = _registry_name(history, target)
    if package is None or name in package.served_until:
        return False
    return any(fnmatchcase(name, pattern) for pattern in package.made_at_run_time)


def _registry_name(history: History, target: Target) -> str:
    if target.keyword:
        return f"{'.'.join(target.names)}({target.keyword})"
    return target.dotted.removeprefix(f"{history.package}.")


def last_to_load(history: History, module: str) -> int | None:
    """The last release in which a module's own package takes a name from it. None if none ever does."""
    if not history.module(module):
        return None
    lives = history.names(module.rpartition(".")[0]).values()
    taken = (f"{e.ALIAS}{module}:", f"{e.ALIAS}{module}.")
    for position in reversed(range(len(history.releases))):
        if any((entry_at(life, position) or "").startswith(taken) for life in lives):
            return position
    return None
