"""What to write for a name that a release lacks: where it moved, what it became, or what it resembles."""

from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import chain

from kb import packages
from kb.releases import entries as e
from kb.releases.lookup import Found, Release, State, Target
from kb.releases.spans import Span
from kb.releases.storage import History, entry_at

_SAMPLE = 12  # of a module's contents, to see where they went
_MOST_DEFINERS = 3  # beyond that it is a helper that every model has a copy of


def moved_to(history: History, target: Target, had: int, lacks: int) -> str | None:
    """The module of release `lacks` to import `target` from, as it was in release `had`.

    A private module is given only to a reader who was already importing something private.
    """
    before, now = Release(history, had), Release(history, lacks)
    if target.keyword or len(target.names) > 1:
        return None
    old = before.find(target)
    if old.name:
        home = _new_home(now, old)
        return home and _exporter(now, Target(home, (old.name,)), target)
    if old.entry or old.module != target.dotted:  # another library's, or a module that it merely imported
        return None
    contents = _contents(before, old.module)
    home = _majority([_new_home(now, found) for found in contents[:_SAMPLE]])
    if home is None or _may_name(home, target):
        return home
    public = [Target(old.module, (found.name,)) for found in contents if _is_public(found.name)]
    return _majority([moved_to(history, each, had, lacks) for each in public[:_SAMPLE]])


def _contents(release: Release, module: str) -> list[Found]:
    """The classes and functions that a module defines, or for a shim those that it hands on."""
    names = [name for name in list(release.history.names(module))[:400] if "." not in name]
    named = [found for name in names if (found := release.find(Target(module, (name,)))).name == name]
    defined = [found for found in named if found.entry[:1] in (e.CLASS, e.FUNCTION)]
    return [found for found in defined if found.module == module] or defined


def _majority(homes: list[str | None]) -> str | None:
    return next((home for home, count in Counter(homes).items() if count * 2 > len(homes)), None)


def _new_home(now: Release, old: Found) -> str | None:
    """The module that now defines what `old` was."""
    homes = now.history.definers(old.name)
    if old.module in homes and now.entry(old.module, old.name):
        return old.module
    homes = [home for home in homes if home != old.module]
    last = old.module.rpartition(".")[2].strip("_")
    homes = [home for home in homes if home.endswith(last)] or (homes if len(homes) <= _MOST_DEFINERS else [])
    current = [
        home for home in homes[:_MOST_DEFINERS] if (now.entry(home, old.name) or " ")[0] == old.entry[0]
    ]
    # A namesake that stood beside it all along is something else.
    at_birth = Release(now.history, _born(now.history, old))
    newcomers = [home for home in current if not at_birth.entry(home, old.name)]
    return newcomers[0] if len(newcomers) == 1 else None


def _born(history: History, found: Found) -> int:
    """The first release whose module had the name."""
    born: int = history.names(found.module).get(found.name, [0])[0]
    return born


def _exporter(release: Release, definition: Target, asked: Target) -> str | None:
    """The best module from which to import a definition, under the very name that was asked for."""
    wanted = release.find(definition)
    if wanted.state is not State.PRESENT:
        return None
    parts = definition.module.split(".")
    above = [".".join(parts[:end]) for end in range(1, len(parts) + 1)]
    for module in chain(above, _fronts(release, definition.module)):
        if _may_name(module, asked) and release.find(Target(module, asked.names)) == wanted:
            return module
    return None


def _fronts(release: Release, module: str) -> Iterator[str]:
    """The modules beside a private one that define nothing: `numpy.lib.npyio` for `numpy.lib._npyio_impl`."""
    parent, is_private, _ = module.partition("._")
    if not is_private:
        return
    for other in release.history.modules():
        if other.rpartition(".")[0] == parent and _is_public(other):
            entries = (entry_at(life, release.position) for life in release.history.names(other).values())
            if not any(entry and entry[0] in (e.CLASS, e.FUNCTION) for entry in entries):
                yield other


def _may_name(module: str, asked: Target) -> bool:
    return _is_public(module) or not _is_public(asked.dotted)


def _is_public(dotted: str) -> bool:
    """Whether neither an underscore nor the registry marks a name, or a module above it, as private."""
    package = packages.registry().get(dotted.partition(".")[0])
    if package and any(f"{dotted}.".startswith(f"{module}.") for module in package.private):
        return False
    return "._" not in f".{dotted}"


def namesake_beside(history: History, target: Target, had: int, lacks: int) -> str | None:
    """The one public module next to a function's own that has one of its name, with all its parameters."""
    before, now = Release(history, had), Release(history, lacks)
    keywords = keywords_of(before, target) if before.find(target).entry.startswith(e.FUNCTION) else set()
    homes = [
        home
        for home in history.definers(target.names[0])
        if home.rpartition(".")[0] == target.module.rpartition(".")[0] and _is_public(home)
        if keywords and keywords <= keywords_of(now, Target(home, target.names))
    ]
    return homes[0] if len(homes) == 1 else None


def synonym(history: History, target: Target, had: int, lacks: int) -> str | None:
    """Another name for the very same object, which its module still has: `nan` for `numpy.NaN`."""
    if target.keyword or len(target.names) != 1:
        return None
    before, now = Release(history, had), Release(history, lacks)
    old, source = before.find(target), _source(before, target.module, target.names[0])
    names = [name for name in history.names(target.module) if name.isidentifier() and _is_public(name)]
    beside = [
        Target(target.module, (name,)) for name in names if _source(before, target.module, name) == source
    ]
    same = [each for each in beside if before.find(each) == old and now.find(each).state is State.PRESENT]
    return same[0].names[0] if len(same) == 1 else None


def _source(release: Release, module: str, name: str) -> str:
    """The module that a name is imported from, or its own."""
    entry = release.entry(module, name) or ""
    return entry[1:].partition(":")[0] if entry.startswith(e.ALIAS) else module


def renamed_to(answers: list[Found]) -> str | None:
    """A keyword's new name, where a deprecation in some release gave it."""
    return next((answer.entry.partition(">")[2] for answer in reversed(answers) if ">" in answer.entry), None)


def likely_successor(history: History, target: Target, had: Span, lacks: int) -> str | None:
    """A similar name that came while the lost one was still there, or as it went."""
    wanted = target.keyword or "".join(target.names[-1:])
    if not wanted.islower():  # every model's classes are named alike
        return None
    at_first, at_loss, now = (
        _siblings(Release(history, each), target) for each in (had.first, had.last + 1, lacks)
    )
    first = Release(history, had.first)
    newcomers = {  # and not merely new to the stubs
        name
        for name in (at_loss & now) - at_first
        if target.keyword
        or first.find(target._replace(names=(*target.names[:-1], name))).state is State.ABSENT
    }
    longer = [name for name in newcomers if name.startswith(f"{wanted}_") or wanted.endswith(f"_{name}")]
    return longer[0] if len(longer) == 1 else _closest(wanted, newcomers, 0.75 if target.keyword else 0.9)


def was_only_dropped(history: History, target: Target, had: Span) -> bool:
    """Whether a keyword went with nothing in its place, as far as the signatures show."""
    before, after = (_siblings(Release(history, each), target) for each in (had.last, had.last + 1))
    return after <= before and len(before - after) <= 1 and not _became_a_function(history, target, had)


def _became_a_function(history: History, target: Target, had: Span) -> bool:
    """Whether a function took over, as `root_mean_squared_error` did from `squared=False`."""
    function = target._replace(keyword=None)
    at_first, after = (_siblings(Release(history, each), function) for each in (had.first, had.last + 1))
    return any(name.endswith(f"_{function.names[-1]}") and _is_public(name) for name in after - at_first)


def lost_with(history: History, target: Target, had: Span) -> set[str]:
    """The public names that left the target's place in the release that it did, its own included."""
    before, after = Release(history, had.last), Release(history, had.last + 1)
    lost = set(filter(_is_public, _siblings(before, target) - _siblings(after, target)))
    if target.keyword or not target.names:
        return lost
    # What a module merely imported, as `Optional`, was never its to lose.
    return {name for name in lost if before.find(target._replace(names=(*target.names[:-1], name))).name}


def nearest(history: History, target: Target, position: int, cutoff: float = 0.8) -> str | None:
    """The name most like the target's among those that a release has in its place."""
    wanted = target.keyword or (target.names[-1] if target.names else target.module.rpartition(".")[2])
    return _closest(wanted, _siblings(Release(history, position), target), cutoff)


def _closest(wanted: str, names: set[str], cutoff: float) -> str | None:
    by_lower = {
        name.lower(): name for name in sorted(names) if name != wanted and abs(len(name) - len(wanted)) < 8
    }
    close = get_close_matches(wanted.lower(), by_lower, 1, cutoff)
    return by_lower[close[0]] if close else None


def _siblings(release: Release, target: Target) -> set[str]:
    """What the release has in the place where the target is asked for."""
    if target.keyword:
        return keywords_of(release, target._replace(keyword=None))
    history = release.history
    if not target.names:
        parent = target.module.rpartition(".")[0]
        inside = [module for module in history.modules() if module.rpartition(".")[0] == parent]
        return {
            each.rpartition(".")[2] for each in inside if entry_at(history.module(each), release.position)
        }
    owner = release.find(target._replace(names=target.names[:-1]))
    if owner.state is not State.PRESENT:
        return set()
    names = set()
    for each in release.ancestry(owner):
        for name, life in history.names(each.module).items():
            cls, _, own = name.rpartition(".")
            if (
                cls == each.name
                and own.isidentifier()
                and entry_at(life, release.position) not in (None, e.MAYBE)
            ):
                names.add(own)
    return names


def keywords_of(release: Release, target: Target) -> set[str]:
    """The keywords that a function or class is known to take in a release."""
    found = release.find(target)
    entries = [found.entry] if found.entry.startswith(e.FUNCTION) else []
    for cls in release.ancestry(found) if found.entry.startswith(e.CLASS) else ():
        entries += [
            release.entry(cls.module, f"{cls.name}.{member}") or "" for member in ("__init__", e.FIELDS)
        ]
    words = {word for entry in entries for word in entry.split()[1:] if word.isidentifier()}
    return {word for word in words if release.find(target._replace(keyword=word)).state is State.PRESENT}


def defined_elsewhere(history: History, target: Target, position: int) -> str | None:
    """The one module of a release that has a name which was asked of another."""
    if target.keyword or len(target.names) != 1:
        return None
    release, name = Release(history, position), target.names[0]
    definers = history.definers(name)
    homes = (
        [home for home in definers if release.entry(home, name)] if len(definers) <= _MOST_DEFINERS else []
    )
    found = {release.find(Target(home, (name,))) for home in homes}
    one = found.pop() if len(found) == 1 else None
    if one is None or one.entry[:1] not in (e.CLASS, e.FUNCTION):
        return None
    return _exporter(release, Target(one.module, (one.name,)), target)
