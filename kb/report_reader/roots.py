"""Sorting what a report shows into the root error, its chain and the rest."""

import re
from itertools import islice, pairwise
from typing import NamedTuple

from kb.model.report import Error
from kb.report_reader import root_rules, wrappers
from kb.report_reader.root_rules import Candidate
from kb.report_reader.sightings import TITLE, Scan, Sighting, is_same_error, letters, names
from kb.report_reader.wording import complains, is_a_programs

_MOST_LISTED = 20
_MOST_FRAMES = 200
_GOES_ON = r" (?!(?i:on|in|at|for|with|when|while|after|during|using|from|if)\b)[a-z\d'\"]"


class Errors(NamedTuple):
    root: Error | None
    chain: tuple[Error, ...]
    others: tuple[Error, ...]
    warnings: tuple[Error, ...]


def raised_in_last_frame(scan: Scan) -> list[Sighting]:
    """The error of a traceback that lost its last line, but still shows the `raise`."""
    for frames in scan.loose_frames[:_MOST_LISTED]:
        if match := re.match(r"""raise (?:\w+\.)*(\w+)\( ?["']([^"{]{12,}?)["']\)?$""", frames[-1].code):
            return [Sighting(match[1], match[2], "mention", 0, frames)]
    return []


def asserted_in_last_frame(scan: Scan) -> list[Sighting]:
    """The error of a traceback that stops at an `assert`, which gives a type and no more."""
    ends = (frames for frames in scan.loose_frames if frames[-1].code.startswith("assert "))
    return [Sighting("AssertionError", "", "mention", 0, frames) for frames in islice(ends, 1)]


def has_a_stated_root(sightings: list[Sighting]) -> bool:
    """Whether an error is shown so plainly that nothing needs to be guessed."""
    stated = (s for s in sightings if s.showing == "traceback" or (s.message and s.showing != "log"))
    return any(
        not (s.is_warning or s.left_behind or wrappers.is_wrapper(s) or wrappers.is_abort(s)) for s in stated
    )


def choose(scan: Scan, title: str) -> Errors:
    """The report's errors, each in its place."""
    warnings = [sighting for sighting in scan.sightings if sighting.is_warning]
    chains = _chains([sighting for sighting in scan.sightings if not sighting.is_warning])
    _mark_clean_up(scan.sightings)
    subject = _subject(scan, title)
    candidates = _candidates(chains, subject) + _warning_candidates(warnings, subject, scan.cut_off)
    if not candidates:
        return Errors(None, (), _errors([each for chain in chains for each in chain]), _errors(warnings))
    best = root_rules.best(candidates)
    rest = [sighting for chain in chains if chain is not best.chain for sighting in chain]
    root, chain = _with_consequences(best, rest)
    _complete(root, rest, scan)
    chain = _distinct(chain, keep=root)
    taken = set(map(_key, chain))
    others = [each for each in rest if _key(each) not in taken and not is_same_error(each, root)]
    return Errors(_error(root), tuple(map(_error, chain)), _errors(others), _errors(warnings))


def _mark_clean_up(sightings: list[Sighting]) -> None:
    """Marks `Killed` after a failure, which is a launcher clearing up and not a lack of memory."""
    has_failed = False
    for sighting in sorted(sightings, key=lambda each: each.position):
        if has_failed and sighting.message == "Killed":
            sighting.stands_for_another = True
        if sighting.showing == "traceback" or sighting.message.startswith(("Received sig", "Watchdog")):
            has_failed |= not sighting.left_behind


def _subject(scan: Scan, title: str) -> str:
    """The letters of the title and of the application's verdict, which say what the report is about."""
    verdicts = (f"{each.type or ''}{each.message[:200]}" for each in scan.sightings if each.is_verdict)
    return letters(title) + letters(next(verdicts, ""))


def _chains(sightings: list[Sighting]) -> list[list[Sighting]]:
    """The sightings, grouped as Python chained them. What a wrapper quotes follows it."""
    chains: list[list[Sighting]] = []
    latest: dict[str, list[Sighting]] = {}  # by source: the chain that a link would continue
    for sighting in sightings:
        chain = latest.get(sighting.source)
        if chain is None or not sighting.link:
            chain = []
            chains.append(chain)
        chain.append(sighting)
        if sighting.type and (sighting.showing != "mention" or sighting.link):
            latest[sighting.source] = chain
        if wrappers.is_wrapper(sighting):
            chain += wrappers.carried_by(sighting)
    return chains


def _candidates(chains: list[list[Sighting]], subject: str) -> list[Candidate]:
    """Each chain with its root, but not an error that is shown more fully elsewhere."""
    candidates = [Candidate(_root_of(chain), chain, _names_any(subject, chain)) for chain in chains]
    caused = {_key(each) for candidate in candidates for each in _caused_by_root(candidate)}
    candidates = [each for each in candidates if len(each.chain) > 1 or _key(each.root) not in caused]
    roots = (each.root for each in candidates[:_MOST_LISTED])
    in_body = [root for root in roots if root.position != TITLE and root.type and root.message]
    listed = _only_listed(chains)
    return [c for c in candidates if id(c.chain) not in listed and not _is_title_for(c.root, in_body)]


def _only_listed(chains: list[list[Sighting]]) -> set[int]:
    """The ids of the chains that cannot hold the root: fixed errors, and guesses after the best."""
    runners_up = [chain for chain in chains if chain[0].showing == "guess"][1:]
    return {*map(id, runners_up), *(id(chain) for chain in chains if chain[0].is_fixed)}


def _caused_by_root(candidate: Candidate) -> list[Sighting]:
    root = candidate.root
    return [each for each in candidate.chain if each.position > root.position and _key(each) != _key(root)]


def _is_title_for(sighting: Sighting, in_body: list[Sighting]) -> bool:
    return sighting.position == TITLE and any(is_same_error(sighting, each) for each in in_body)


def _warning_candidates(warnings: list[Sighting], subject: str, cut_off: bool) -> list[Candidate]:
    """The warnings that may be the point. Beside a traceback that was cut short, only one in the title is."""
    candidates = [Candidate(warning, [warning], names(subject, warning)) for warning in warnings]
    return [
        c for c in candidates if c.is_named or (not cut_off and (c.root.type or complains(c.root.message)))
    ]


def _root_of(chain: list[Sighting]) -> Sighting:
    """The first error that is neither a wrapper nor a look-up that was allowed to fail."""
    real = [sighting for sighting in chain if not wrappers.is_wrapper(sighting)] or chain
    for sighting, following in pairwise(real):
        if not wrappers.was_only_a_probe(sighting, following):
            return sighting
    return real[-1]


def _names_any(subject: str, chain: list[Sighting]) -> bool:
    """Whether it names an error of the chain. A title or a verdict does not name itself."""
    shown = (each for each in chain[:_MOST_LISTED] if each.position != TITLE and not each.is_verdict)
    return any(names(subject, each) for each in shown if not wrappers.is_wrapper(each))


def _with_consequences(best: Candidate, rest: list[Sighting]) -> tuple[Sighting, list[Sighting]]:
    """The root and its chain, with the kernel's assertion behind a CUDA error and the wrappers round it."""
    root, chain = best.root, best.chain
    if root.is_warning:
        return root, chain
    assertions = list(filter(wrappers.is_kernel_assertion, rest))
    if assertions and wrappers.may_follow_kernel_assertion(root) and not wrappers.is_kernel_assertion(root):
        root, chain = assertions[0], [assertions[0], *chain]
    chain = [*chain, *(sighting for sighting in rest if _follows_from(root, sighting))]
    return root, sorted(chain, key=lambda sighting: sighting.position)


def _follows_from(root: Sighting, other: Sighting) -> bool:
    if wrappers.is_kernel_assertion(root) and wrappers.may_follow_kernel_assertion(other):
        return True
    return wrappers.is_wrapper(other) and not other.left_behind


def _complete(root: Sighting, rest: list[Sighting], scan: Scan) -> None:
    """Gives the root what was shown apart from it: its type, the rest of its message, its frames."""
    for other in rest:
        if is_same_error(other, root):
            root.type = root.type or other.type
            root.frames = root.frames or other.frames
            if _says_more(other, root):
                root.message = other.message
    if not root.frames and not root.is_warning and scan.loose_frames:
        root.frames = max(scan.loose_frames, key=len)


def _says_more(copy: Sighting, root: Sighting) -> bool:
    """Whether a copy goes on where the root was cut, and not merely with a remark of the person's."""
    if len(copy.message) <= len(root.message):
        return False
    if not root.message and root.showing == "traceback":
        return is_a_programs(copy.message)
    if copy.showing == "line" and root.showing != "traceback":
        return True
    shown = root.message.rstrip(".… ")
    rest = copy.message.removeprefix(shown)
    if rest == copy.message:
        return not shown
    if rest[0].isalpha() or root.message.endswith(("...", "…")):
        return True
    return copy.showing in ("traceback", "line") and re.match(_GOES_ON, rest) is not None


def _key(sighting: Sighting) -> tuple[str | None, str]:
    return sighting.type, letters(sighting.message[:200])


def _distinct(sightings: list[Sighting], keep: Sighting | None = None) -> list[Sighting]:
    """The first few different ones, and `keep` wherever it stands."""
    found: dict[tuple[str | None, str], Sighting] = {}
    for sighting in sightings:
        if sighting is keep or (len(found) < _MOST_LISTED and _key(sighting) not in found):
            found[_key(sighting)] = sighting
    return list(found.values())


def _errors(sightings: list[Sighting]) -> tuple[Error, ...]:
    return tuple(map(_error, _distinct(sightings)))


def _error(sighting: Sighting) -> Error:
    """The sighting as the rest of the program sees it."""
    frames = sighting.frames
    if len(frames) > _MOST_FRAMES:
        frames = frames[: _MOST_FRAMES // 2] + frames[-_MOST_FRAMES // 2 :]
    kind, message = sighting.type, sighting.message
    if kind and "." in kind:  # `cv2.error` says nothing without its module
        kind, message = None, f"{kind}: {message}"
    return Error(
        kind,
        message,
        tuple(frames),
        wrapper=wrappers.is_wrapper(sighting),
        guessed=sighting.showing == "guess" and sighting.type is None,
        label=sighting.label,
        left_behind=sighting.left_behind,
    )
