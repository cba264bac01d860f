"""An issue or a discussion, and its comments, as plain data.

Times are UTC, written "2024-05-01T09:30:00Z" so that they sort as text. None is a field the source lacked.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

MAX_NUMBER = 2**32 - 1
MAINTAINERS = ("OWNER", "MEMBER", "COLLABORATOR")  # among GitHub's author associations


@dataclass(frozen=True)
class Comment:
    body: str
    id: int | None = None  # GitHub's numeric id
    url: str | None = None
    author: str | None = None
    association: str | None = None  # "OWNER", "MEMBER", "COLLABORATOR", "CONTRIBUTOR", "NONE", ...
    reactions: dict[str, int] = field(
        default_factory=dict
    )  # by REST name: "+1", "-1", "heart", "hooray", ...
    created_at: str | None = None
    updated_at: str | None = None
    hidden: bool = False  # minimized on GitHub. Saving such a comment removes it, and none is ever read back
    is_answer: bool = False  # marked as its discussion's answer, by the asker or a maintainer
    reply_to: int | None = None  # in a discussion, the id of the comment that this stands under


@dataclass(frozen=True)
class Thread:
    repo: str  # "owner/name"; stored in lower case
    number: int  # 1 to MAX_NUMBER
    url: str
    title: str
    body: str = ""
    state: Literal["open", "closed"] = "open"
    state_reason: str | None = None  # "completed", "not_planned", "duplicate" or "reopened"
    labels: tuple[str, ...] = ()
    author: str | None = None
    association: str | None = None
    reactions: dict[str, int] = field(default_factory=dict)
    created_at: str | None = None
    updated_at: str | None = None
    closed_at: str | None = None
    # Oldest first. Saving None leaves the stored comments alone; a thread read from the store has a tuple.
    comments: tuple[Comment, ...] | None = None

    @property
    def is_discussion(self) -> bool:
        return self.url.lower().endswith(f"/discussions/{self.number}")


@dataclass(frozen=True)
class Repository:
    name: str
    private: bool
    threads: int = 0
    sync_state: dict[str, Any] | None = None  # the sync's own; None for a repository that was only imported
