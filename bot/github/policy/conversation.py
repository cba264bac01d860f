"""An issue or a pull request as the bot sees it."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.github.policy.mentions import Command, command_in, without_mentions
from indexer.github import question
from indexer.github.objects import Json, is_by_bot, is_hidden, is_pull_request, login_of
from kb.store.model import MAINTAINERS


@dataclass(frozen=True)
class Post:
    id: int
    author: str | None
    text: str
    written_at: str
    by_bot: bool = False
    by_maintainer: bool = False
    command: Command | None = None
    has_eyes: bool = False  # somebody has reacted with 👀


@dataclass(frozen=True)
class Conversation:
    title: str
    posts: tuple[Post, ...]  # the issue's own, then the comments that people wrote
    labels: frozenset[str] = frozenset()  # in lower case
    is_pull: bool = False
    is_open: bool = True
    locked: bool = False

    def question(self, ask: Post | None, name: str) -> tuple[str, str]:
        """The title and the text to answer."""
        posts = [
            question.Post(post.author, without_mentions(post.text, name) if post.command else post.text)
            for post in self.posts
        ]
        title = without_mentions(self.title, name)
        return question.question_in(title, posts, self.posts.index(ask) if ask else 0)


def to_conversation(issue: Json, comments: Sequence[Json], name: str) -> Conversation:
    return Conversation(
        title=issue["title"],
        posts=tuple(to_post(item, name) for item in (issue, *(c for c in comments if not is_by_bot(c)))),
        labels=frozenset(
            (label if isinstance(label, str) else label["name"]).lower() for label in issue["labels"]
        ),
        is_pull=is_pull_request(issue),
        is_open=issue["state"] == "open",
        locked=issue["locked"],
    )


def to_post(item: Json, name: str) -> Post:
    text, by_bot = item.get("body") or "", is_by_bot(item)
    return Post(
        id=item["id"],
        author=login_of(item),
        text="" if is_hidden(item) else text,  # its command still counts: maintainers hide those to tidy up
        # Any comment moves an issue's own `updated_at`.
        written_at=item["created_at" if "title" in item else "updated_at"],
        by_bot=by_bot,
        by_maintainer=item.get("author_association") in MAINTAINERS,
        command=None if by_bot else command_in(text, name) or command_in(item.get("title", ""), name),
        has_eyes=bool((item.get("reactions") or {}).get("eyes")),
    )
