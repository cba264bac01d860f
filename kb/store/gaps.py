"""Errors that the stored threads keep showing and nothing answers."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from itertools import groupby

from kb.model.answer import ThreadFix
from kb.report_reader import read_report
from kb.store.counts import Unanswered, unanswered
from kb.store.fix_finder.comment_text import read_comment
from kb.store.fix_finder.phrases import kinds_of
from kb.store.store import Store

MOST_THREADS_ASKED = 25  # of one gap, which in a large store has thousands

IsAnswered = Callable[[str, str], bool]  # of a report's text and title

_ASKS = re.compile(r"\W*(?:@\S+ )*(?:can|could|would|will|do|are) you\b", re.IGNORECASE)
_TELLS_A_FIX = {"told", "shipped", "advice", "action", "pointer"}


@dataclass(frozen=True)
class Gap:
    fingerprint: str
    error: str
    threads: tuple[Unanswered, ...]  # solved ones first


def find_gaps(store: Store, repos: Collection[str] = ()) -> list[Gap]:
    """The errors that match no curated failure, commonest first."""
    threads = (thread for thread in unanswered(store) if not repos or thread.repo in repos)
    gaps = []
    for fingerprint, group in groupby(threads, key=lambda thread: thread.fingerprint):
        alike = tuple(sorted(group, key=lambda thread: not quoted_fix(thread)))
        gaps.append(Gap(fingerprint, alike[0].error, alike))
    return sorted(gaps, key=_rank)


def worth_writing(store: Store, gaps: Iterable[Gap], limit: int, is_answered: IsAnswered) -> list[Gap]:
    """The commonest of these gaps, without the errors and threads that get an answer some other way."""
    kept: list[Gap] = []
    for gap in filter(_may_have_one_cause, gaps):
        if len(kept) == limit and _rank(kept[-1]) <= _rank(gap):  # a gap can only shrink
            break
        if left := _unanswered_part(store, gap, is_answered):
            kept = sorted([*kept, left], key=_rank)[:limit]
    return kept


def quoted_fix(thread: Unanswered) -> str | None:
    """The words and code of the thread's likeliest fix that does more than ask, or None."""
    return next(filter(None, map(_without_questions, thread.fixes)), None)


def _without_questions(fix: ThreadFix) -> str | None:
    words, *code = fix.gist or (fix.text,)
    sentences = read_comment(words).sentences
    told = [one for one in sentences if "question" not in kinds_of(one) and not _ASKS.match(one)]
    if len(told) == len(sentences):
        return " ".join([words, *code])
    if any(kinds_of(one) & _TELLS_A_FIX for one in told):
        return " ".join([*told, *code])
    return None


def _rank(gap: Gap) -> tuple[int, bool]:
    return -len(gap.threads), not quoted_fix(gap.threads[0])


def _may_have_one_cause(gap: Gap) -> bool:
    """False for a type with no words, such as `AssertionError: 3`, and for "something else failed"."""
    error = read_report(gap.error).error
    has_words = any(letter.isalpha() for letter in gap.error.partition(" ")[2])
    return has_words and not (error and error.wrapper)


def _unanswered_part(store: Store, gap: Gap, is_answered: IsAnswered) -> Gap | None:
    """The gap without its answered threads. None if its error alone is answered, or all that were asked."""
    left = []
    for one in gap.threads[:MOST_THREADS_ASKED]:
        thread = store.thread(one.repo, one.number)
        if thread and not is_answered(thread.body, thread.title):
            left.append(one)
    if not left or is_answered(left[0].error, ""):
        return None
    return replace(gap, error=left[0].error, threads=(*left, *gap.threads[MOST_THREADS_ASKED:]))
