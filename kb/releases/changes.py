"""The members and keywords that a library's classes gained or lost all at once, looked up by that name alone.

An error about a subclass, a copy or a patch of a library's class names none of the library's own. A row of
the index is "where member" or "where method(keyword)", with the class that shows each such change best.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from kb.releases import entries as e
from kb.releases import rows
from kb.releases.storage import SHIPPED, History, Life, entry_at

INDEX = "changes.index"
_LEAST_REACH = 4


class Change(NamedTuple):
    package: str
    module: str
    cls: str
    reach: int  # how many of the library's classes it touched, their direct subclasses included


class _Holder(NamedTuple):
    """A class that had a name."""

    module: str
    cls: str
    reach: int
    life: Life  # of the class
    having: Life  # of the name in it


def changes_of(member: str, keyword: str = "") -> list[Change]:
    """The changes of a member, or of a method's keyword, in the libraries that ship. The widest first."""
    found = _index().row(f"where {member}({keyword})" if keyword else f"where {member}") or ()
    return sorted((Change(*row) for row in found), key=lambda change: -change.reach)


@cache
def _index() -> rows.Rows:
    return rows.Rows(SHIPPED / INDEX)


def encode(histories: Iterable[History]) -> bytes:
    """The index of these histories."""
    where: dict[str, list[Change]] = defaultdict(list)
    for history in histories:
        for key, holders in _holders(history).items():
            if found := _first_changes(history.package, holders):
                where[key] += found
    return rows.encode({}, {"where": where})


def _holders(history: History) -> dict[str, list[_Holder]]:
    """By each key of the index, the classes that ever had it."""
    tables = {module: history.names(module) for module in history.modules()}
    heirs = Counter(base for names in tables.values() for life in names.values() for base in _bases(life))
    found = defaultdict(list)
    for module, names in tables.items():
        for name, life in names.items():
            cls, _, member = name.rpartition(".")
            for key, having in _keys(member, life) if cls in names else ():
                found[key].append(_Holder(module, cls, 1 + heirs[cls], names[cls], having))
    return found


def _bases(life: Life) -> set[str]:
    classes = (entry for entry in life[1::2] if entry and entry.startswith(e.CLASS))
    return {base.rpartition(".")[2] for entry in classes for base in entry.split()[1:]}


def _keys(member: str, life: Life) -> Iterator[tuple[str, Life]]:
    """The member and each of its keywords, with their lives. A plain word would be anybody's."""
    if "_" in member.strip("_"):
        yield member, life
    taken: list[list[str]] = [
        entry.split()[1:] if entry and entry.startswith(e.FUNCTION) else [] for entry in life[1::2]
    ]
    for keyword in sorted({word for words in taken for word in words if word.isidentifier() and "_" in word}):
        having = list(life)
        having[1::2] = [e.VALUE if keyword in words else None for words in taken]
        yield f"{'__init__' if member == e.FIELDS else member}({keyword})", having


def _first_changes(package: str, holders: list[_Holder]) -> list[Change]:
    """The first gain and the first loss that touched many classes, and more than kept the name through it."""
    flips = defaultdict(list)
    for holder in holders:
        for at in holder.having[::2]:
            had, has = (entry_at(holder.having, each) is not None for each in (at - 1, at))
            if had != has and all(
                (entry_at(holder.life, each) or " ")[0] == e.CLASS for each in (at - 1, at)
            ):
                flips[at, has].append(holder)
    found: dict[bool, Change] = {}
    for (at, is_gain), touched in sorted(flips.items()):
        reach = sum(holder.reach for holder in touched)
        if reach < _LEAST_REACH or is_gain in found:
            continue
        kept = [each for each in holders if entry_at(each.having, at - 1) and entry_at(each.having, at)]
        if reach > sum(holder.reach for holder in kept):
            best = max(touched, key=lambda holder: holder.reach)
            found[is_gain] = Change(package, best.module, best.cls, reach)
    return list(found.values())
