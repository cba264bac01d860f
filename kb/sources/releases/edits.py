"""The change of code that the releases settle for a name that is gone."""

from kb.releases import replacements
from kb.releases.lookup import Release, State, Target
from kb.releases.release_numbers import numbers
from kb.releases.spans import Span
from kb.sources.releases.case import Case
from kb.sources.releases.complaints import imported_beside, imported_from
from kb.sources.releases.subjects import positional

_MOST_LOST = 3  # of the names in one place, in one release


def edit(case: Case, span: Span, lacks: int) -> str | None:
    """The sentence that says what to write, and where. None if only a guess could be given."""
    change = _of_argument(case, span, lacks) if case.subject.target.keyword else _of_name(case, span, lacks)
    return None if change is None or case.caller.kind == "data" else _placed(change, case)


def likeliest(case: Case, span: Span, lacks: int) -> str | None:
    """The same for a name that seems to have been made public, or lengthened as `get_feature_names` was."""
    new = replacements.likely_successor(case.history, case.subject.target, span, lacks)
    old = case.complaint.name
    if not (new and (new.startswith(f"{old}_") or old == f"_{new}") and case.caller.may_be_edited):
        return None
    return _placed(f"write `{new}` instead of `{old}`", case)


def _placed(change: str, case: Case) -> str:
    place = case.caller.place
    return f"{place}: {change}." if place else f"{change[0].upper()}{change[1:]}."


def is_all(case: Case, span: Span, lacks: int) -> bool:
    """Whether the edit is likely all that the code needs: the name was public, and few went along with it."""
    target = case.subject.target
    if any(name.startswith("_") and name != "__init__" for name in target.names):
        return False  # nothing is promised of what it takes or returns
    last, following = (numbers(case.history.releases[each]) for each in (span.last, span.last + 1))
    if following[0] > last[0] and not (
        case.complaint.counts or replacements.renamed_to(case.subject.answers)
    ):
        return False  # a new major version changes much else
    is_unseen = case.caller.kind == "unknown" and not case.moves_torch
    if is_unseen and target.keyword and not (case.complaint.counts or _new_keyword(case, span, lacks)):
        return False  # what the argument did may be wanted, and the code is most often somebody else's
    return len(replacements.lost_with(case.history, target, span)) <= _MOST_LOST


def successor(case: Case, span: Span, lacks: int) -> str:
    """A sentence on a name that may have taken its place, or nothing."""
    new = replacements.likely_successor(case.history, case.subject.target, span, lacks)
    return f"It was probably replaced by `{new}`, which came later." if new else ""


def _of_argument(case: Case, span: Span, lacks: int) -> str | None:
    target, call = case.subject.target, f"the call to `{case.subject.subclass or case.subject.shown}`"
    if case.complaint.counts and Release(case.history, lacks).find(target).state is State.PRESENT:
        takes, given = case.complaint.counts
        names = (positional(Release(case.history, span.last), target._replace(keyword=None)) or [])[
            takes:given
        ]
        return f"pass {', '.join(f'`{name}=`' for name in names)} by name in {call}" if names else None
    new = _new_keyword(case, span, lacks)
    if new and not case.complaint.counts:
        return f"write `{new}=` instead of `{target.keyword}=` in {call}"
    if not replacements.was_only_dropped(case.history, target, span):
        return None
    if case.complaint.counts:
        return f"remove the argument for `{target.keyword}` from {call}"
    return f"remove `{target.keyword}=` from {call}"


def _new_keyword(case: Case, span: Span, lacks: int) -> str | None:
    renamed = replacements.renamed_to(case.subject.answers)
    return renamed or replacements.likely_successor(case.history, case.subject.target, span, lacks)


def _of_name(case: Case, span: Span, lacks: int) -> str | None:
    target = case.subject.target
    if Release(case.history, lacks).find(target).state is State.PRESENT:
        return None  # a submodule that is still there, but is no longer loaded
    if new := replacements.synonym(case.history, target, span.last, lacks):
        return f"write `{target.module}.{new}` instead of `{target.dotted}`"
    home = _new_home(case, span, lacks)
    if home is None:
        return None
    if not target.names:
        module, names = imported_from(case.complaint.error)
        if names and module.startswith(target.module):
            return f"write `from {home} import {', '.join(names[:3])}`{', ...' * (len(names) > 3)} instead"
        return f"import from `{home}` instead of `{target.module}`"
    name = target.names[0]
    if not Release(case.history, span.last).find(target).name:  # it is a module
        return f"write `import {home} as {name}`: it has moved"
    if case.complaint.kind != "import":
        return f"it has moved, so add `import {home}` and write `{home}.{name}` wherever it is used"
    others = _gone_from_its_line(case, lacks)
    if any(replacements.moved_to(case.history, each, span.last, lacks) != home for each in others):
        return None
    listed = ", ".join([name, *(each.names[0] for each in others)])
    return f"write `from {home} import {listed}`: {'they have' if others else 'it has'} moved"


def _gone_from_its_line(case: Case, lacks: int) -> list[Target]:
    """The other names of the failing import that the release lacks too."""
    target, release = case.subject.target, Release(case.history, lacks)
    text = "\n".join([*(frame.code for frame in case.complaint.error.frames[-1:]), case.situation.text])
    names = imported_beside(target.module, target.names[0], text)
    others = (Target(target.module, (name,)) for name in names)
    return [each for each in others if release.find(each).state is State.ABSENT]


def _new_home(case: Case, span: Span, lacks: int) -> str | None:
    """Where the name went. A module's contents may have scattered, so ask first after the names imported."""
    history, target = case.history, case.subject.target
    module, names = imported_from(case.complaint.error)
    is_inside = not target.names and f"{module}.".startswith(f"{target.module}.")
    homes = set()
    for asked in (Target(module, (name,)) for name in names[:4] if is_inside):
        # In its last releases a module is often a shim, whose names cannot be read.
        having = (
            each for each in range(span.last, span.first - 1, -1) if Release(history, each).find(asked).name
        )
        if (had := next(having, None)) is not None:
            moved = replacements.moved_to(history, asked, had, lacks)
            homes.add(moved or replacements.namesake_beside(history, asked, had, lacks))
    if homes:
        return homes.pop() if len(homes) == 1 else None
    return replacements.moved_to(history, target, span.last, lacks)
