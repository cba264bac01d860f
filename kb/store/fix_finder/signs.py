"""The signs of a comment, which have learned weights: its phrases, its place, and those round it."""

import re

from kb.store.fix_finder.replies import Post, replied_to
from kb.store.model import Thread

_MANY_COMMENTS = 6
_FURTHEST = 12  # comments before or after one, that say something about it
_QUESTION = re.compile(r"\?|^\W*(?:how|why|what|is|can|does|question)\b", re.I)
_WISH = re.compile(r"feature|request|propos|\brfc\b|^\W*(?:add|support|implement)\b", re.I)
AROUND = ("earlier_", "next_", "later_")  # how the signs of the comments round one are named


def signs_of(thread: Thread, posts: list[Post]) -> dict[int, set[str]]:
    """The names of the signs that each comment has, by its position. One that says nothing is left out."""
    signs = {
        position: {*post.cues.signs, *_place(thread, posts, position)}
        for position, post in enumerate(posts)
        if post.cues.substantial or (post.comment.is_answer and post.text.text)
    }
    for position, post in enumerate(posts):
        if reply := _reply(post):
            target = replied_to(posts, position)
            if target in signs:
                signs[target].add(f"reply_{reply}")
                if reply != "denies":
                    signs[target].add("reply_approves")
                if "short" in post.cues.signs:
                    signs[target].add(f"reply_only_{reply}")
                if _by_reporter(thread, post):
                    signs[target].add(f"reporter_{reply}")
    return signs


def _reply(post: Post) -> str | None:
    """What the post says of the comment that it answers: "confirms", "thanks", "denies" or nothing."""
    cues = post.cues
    # Someone who tells their own fix is not confirming another's, unless they thank them for it.
    if cues.confirms and (cues.thanks or not cues.offers_a_fix):
        return "confirms"
    if cues.thanks:
        return "thanks"
    return "denies" if cues.denies else None


def _long_words(text: str) -> set[str]:
    return set(re.findall(r"[a-z_]{4,}", text.lower()))


def _by_reporter(thread: Thread, post: Post) -> bool:
    return bool(thread.author) and post.comment.author == thread.author


def _place(thread: Thread, posts: list[Post], position: int) -> set[str]:
    """The signs that come from the thread and the comments round this one."""
    later = [post.cues for post in posts[position + 1 :][:_FURTHEST]]
    place = {
        "first": position == 0,
        "last_to_say_something": not any(cues.substantial for cues in later),
        "many_comments": len(posts) >= _MANY_COMMENTS,
        "by_reporter": _by_reporter(thread, posts[position]),
        "thread_completed": thread.state == "closed" and thread.state_reason != "not_planned",
        "thread_went_stale": not posts[-1].cues.signs and position < len(posts) - 1,
        "echoes_the_title": _long_words(thread.title) & _long_words(posts[position].text.text),
        "title_asks": _QUESTION.search(thread.title),
        "title_wishes": _WISH.search(thread.title),
    }
    earlier = [post.cues for post in posts[max(0, position - _FURTHEST) : position]]
    around = zip(AROUND, (earlier, later[:1], later), strict=True)
    theirs = {where + sign for where, others in around for cues in others for sign in cues.signs}
    return {name for name, holds in place.items() if holds} | theirs
