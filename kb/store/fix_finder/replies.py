"""Which earlier comments a reply is about."""

from dataclasses import dataclass

from kb.store.fix_finder.comment_text import CommentText, read_comment
from kb.store.fix_finder.cues import Cues, read_cues
from kb.store.model import MAINTAINERS, Comment

_FURTHEST_BACK = 50  # comments


@dataclass(frozen=True)
class Post:
    """A comment, read."""

    comment: Comment
    text: CommentText
    cues: Cues

    @property
    def by_maintainer(self) -> bool:
        return self.comment.association in MAINTAINERS


def read_post(comment: Comment) -> Post:
    """The comment with its text taken apart and its cues found."""
    text = read_comment(comment.body)
    return Post(comment, text, read_cues(text))


def replied_to(posts: list[Post], position: int) -> int | None:
    """The comment that is quoted, or whose author is named, or else the likelier of the two just before.

    For a reply in a discussion, those two are of the comment that it stands under and its other replies.
    """
    earlier = [other for other in _by_others(posts, position) if posts[other].cues.substantial]
    near = [other for other in earlier if other >= position - 2]
    if parent := posts[position].comment.reply_to:
        near = [other for other in earlier if _is_under(posts[other], parent)][:2]
    near = _addressed(posts, position, earlier)[:2] or near
    return max(near, key=lambda other: posts[other].cues.offers_a_fix, default=None)


def reported_as_abuse(posts: list[Post]) -> set[int]:
    """The comments that a later one calls malware or spam.

    A warning that does not say which it means counts against the comment before it, and against each
    stranger's that holds a link or code: leaving out a good fix costs less than repeating a bad one.
    """
    reported: set[int] = set()
    for position, post in enumerate(posts):
        if post.cues.reports_abuse:
            earlier = _by_others(posts, position)
            suspects = [other for other in earlier if _is_suspect(posts[other], other == position - 1)]
            if parent := post.comment.reply_to:
                reported.update(other for other in earlier if posts[other].comment.id == parent)
            reported.update(_addressed(posts, position, earlier) or suspects)
    return reported


def _is_under(post: Post, parent: int) -> bool:
    return parent in (post.comment.id, post.comment.reply_to)


def _is_suspect(post: Post, just_before: bool) -> bool:
    return not post.by_maintainer and (just_before or "://" in post.text.text or "`" in post.text.text)


def _by_others(posts: list[Post], position: int) -> list[int]:
    """The positions of other people's earlier comments, the nearest first."""
    author = posts[position].comment.author
    earlier = reversed(range(max(0, position - _FURTHEST_BACK), position))
    return [other for other in earlier if not author or posts[other].comment.author != author]


def _addressed(posts: list[Post], position: int, earlier: list[int]) -> list[int]:
    """The earlier comment that the reply quotes or links, or else those whose author it names."""
    reply = posts[position].text
    opening = reply.quoted[:40]
    for other in earlier:
        quoted = opening and opening in " ".join(posts[other].text.text.lower().split())
        if quoted or f"comment-{posts[other].comment.id}" in reply.text:
            return [other]
    named = {word.strip("@,.:!").lower() for word in reply.text.split() if word.startswith("@")}
    return [other for other in earlier if (posts[other].comment.author or "").lower() in named]
