"""Choosing the comments to quote as a thread's fixes."""

from dataclasses import dataclass

from kb.model.answer import ThreadFix
from kb.safety.untrusted_commands import untrusted_source
from kb.store.fix_finder.comment_text import excerpt
from kb.store.fix_finder.gist import gist
from kb.store.fix_finder.references import duplicate_of, fixed_in, only_names_an_original
from kb.store.fix_finder.replies import Post, read_post, reported_as_abuse
from kb.store.fix_finder.scoring import approvals, score, shipped_model
from kb.store.fix_finder.signs import signs_of
from kb.store.model import Thread

_ENOUGH_FOR_ANOTHER = -0.5  # log-odds
_APPROVALS_THAT_CONFIRM = 2
_MOST_FIXES = 2
_SHARED_WORDS = 0.6  # the share from which two fixes are one


@dataclass(frozen=True)
class Outcome:
    fixes: dict[int, ThreadFix]  # by the comment's position, the likeliest first
    duplicate_of: tuple[str, int] | None


def find_outcome(thread: Thread) -> Outcome:
    """The thread's fixes that may be repeated, and the thread that it duplicates."""
    posts = [read_post(comment) for comment in thread.comments or ()]
    signs = signs_of(thread, posts)
    scores = {position: score(thread, posts[position], signs[position]) for position in signs}
    reported = reported_as_abuse(posts)
    fixes: dict[int, ThreadFix] = {}
    for position in sorted(scores, key=lambda position: -scores[position]):
        enough = _ENOUGH_FOR_ANOTHER if fixes else shipped_model().enough
        if len(fixes) == _MOST_FIXES or scores[position] < enough:
            break
        fix = _quote(thread, posts[position], signs[position])
        # A second fix must be more than advice that nobody answered.
        if fixes and not (fix.confirmed or signs[position] & {"solved_and_shows_how", "states_told"}):
            continue
        if position in reported or not _is_safe(thread, posts[position], fix):
            continue
        if only_names_an_original(posts[position]):
            continue
        if not any(_say_the_same(fix, other) for other in fixes.values()):
            fixes[position] = fix
    return Outcome(fixes, duplicate_of(thread, posts))


def _quote(thread: Thread, post: Post, signs: set[str]) -> ThreadFix:
    """The comment as a fix: its excerpt, its link and its date."""
    comment = post.comment
    return ThreadFix(
        text=excerpt(post.text, post.cues.key_sentence),
        url=comment.url or (f"{thread.url}#issuecomment-{comment.id}" if comment.id else thread.url),
        date=comment.created_at[:10] if comment.created_at else None,
        fixed_in=fixed_in(post, thread),
        gist=gist(post.text, post.cues.key_sentence),
        confirmed=_is_confirmed(post, signs),
    )


def _is_confirmed(post: Post, signs: set[str]) -> bool:
    """Whether it is known to have worked: for its writer, for someone who replied, or in the project."""
    if post.comment.is_answer or approvals(post.comment) >= _APPROVALS_THAT_CONFIRM:
        return True
    if signs & {"reply_confirms", "reporter_thanks"}:
        return True
    if "reply_denies" in signs:
        return False
    if post.cues.mended:
        return post.by_maintainer or "thread_completed" in signs
    return "states_change_worked" in signs or {"states_told", "says_i"} <= signs


def _is_safe(thread: Thread, post: Post, fix: ThreadFix) -> bool:
    """Whether a maintainer wrote it, or it runs no stranger's code.

    The excerpts are judged as well as the comment, since cutting out markup can join a command together.
    """
    texts = (post.comment.body, fix.text, " ".join(fix.gist))
    return post.by_maintainer or not any(untrusted_source(text, thread.repo) for text in texts)


def _say_the_same(one: ThreadFix, other: ThreadFix) -> bool:
    """Whether two fixes point to one place, or share most of their words."""
    words, other_words = set(one.text.lower().split()), set(other.text.lower().split())
    same_place = one.fixed_in is not None and one.fixed_in == other.fixed_in
    return same_place or len(words & other_words) > _SHARED_WORDS * min(len(words), len(other_words))
