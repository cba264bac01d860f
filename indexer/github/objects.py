"""GitHub's JSON, as the REST API or `gh --json` spells it, as threads and comments without their secrets."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, TypeVar

from indexer.github.host import IssueAddress, issue_address
from kb.errors import InputError
from kb.safety.redaction import redact
from kb.store.model import Comment, Thread

Json = Mapping[str, Any]
_T = TypeVar("_T")

# How each of the bot's comments begins.
BOT_MARKER = "<!-- knownfail"
# `gh` gives a comment's author without the "[bot]", and some projects' robots have ordinary accounts.
_BOT_LOGIN = re.compile(
    r".*(?:\[bot\]|-bot)|app/.*|github-actions|dependabot|stale|codecov|pytorch(?:merge)?bot"
)
# From either API's name, in lower case, to the REST API's.
REACTIONS = {"thumbs_up": "+1", "thumbs_down": "-1"} | {
    name: name for name in ("+1", "-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes")
}
_KINDS = {str: "text", int: "a whole number", list: "a list", dict: "an object"}


class BadObject(InputError):
    """It is not what GitHub would have written."""


def address_of(item: Json) -> IssueAddress | None:
    """The issue that `item` is, or is a comment on."""
    return issue_address(field(item, str, "html_url", "url") or "")


def is_pull_request(item: Json) -> bool:
    address = address_of(item)
    return item.get("pull_request") is not None or (address is not None and address.is_pull)


def is_in_discussion(item: Json) -> bool:
    """Returns whether `item` is a discussion, or a comment in one."""
    address = address_of(item)
    return address is not None and address.is_discussion


def login_of(item: Json) -> str | None:
    user = item.get("user") or item.get("author")
    return user if isinstance(user, str) else field(user, str, "login") if isinstance(user, dict) else None


def is_by_bot(item: Json) -> bool:
    user = item.get("user") or item.get("author")
    declared = isinstance(user, dict) and (user.get("type") == "Bot" or user.get("is_bot") is True)
    named = _BOT_LOGIN.fullmatch((login_of(item) or "").lower()) is not None
    return declared or named or (field(item, str, "body") or "").startswith(BOT_MARKER)


def is_hidden(item: Json) -> bool:
    """Returns whether a comment is minimized, for whichever reason.

    The REST API and webhooks give `minimized`, an object or null. GraphQL and `gh` give `isMinimized`.
    """
    flag = item.get("isMinimized") or item.get("minimized")
    return isinstance(flag, dict) or str(flag).lower() in ("true", "1")


def to_comment(item: Json) -> Comment:
    url = field(item, str, "html_url", "url") or ""
    anchor = re.search(r"#(?:issue|discussion)comment-([0-9]{1,18})\Z", url)
    number = item.get("id")  # in `gh`'s output it is a GraphQL id, and only the address has the number
    address = address_of(item)
    return Comment(
        id=int(anchor[1]) if anchor else number if type(number) is int and 0 < number < 2**63 else None,
        url=address.url + anchor[0] if address and anchor else None,
        hidden=is_hidden(item),
        is_answer=item.get("is_answer") is True,
        reply_to=field(item, int, "parent_id"),
        **_shared_fields(item),
    )


def to_thread(item: Json, address: IssueAddress | None = None) -> Thread:
    """Its comments are None where `item` only counts them."""
    if not (address := address or address_of(item)):
        raise BadObject('"html_url" is not the address of an issue')
    if (title := field(item, str, "title")) is None:
        raise BadObject('it has no "title"')
    closed_at = _time(item, "closed_at", "closedAt")
    state = (field(item, str, "state") or ("closed" if closed_at else "open")).strip().lower()
    if state not in ("open", "closed"):
        raise BadObject('"state" is neither "open" nor "closed"')
    labels = [
        field(label, str, "name") if isinstance(label, dict) else label
        for label in field(item, list, "labels") or ()
    ]
    return Thread(
        repo=address.repo,
        number=address.number,
        url=address.url,
        title=redact(title),
        state="closed" if state == "closed" else "open",
        state_reason=(field(item, str, "state_reason", "stateReason") or "").lower() or None,
        labels=tuple(label for label in labels if isinstance(label, str)),
        closed_at=closed_at,
        comments=_comments(item),
        **_shared_fields(item),
    )


def field(item: Json, kind: type[_T], *names: str) -> _T | None:
    """The first of these fields that has a value."""
    for name in names:
        if (value := item.get(name)) is not None:
            if not isinstance(value, kind) or isinstance(value, bool):
                raise BadObject(f'"{name}" is not {_KINDS[kind]}')
            return value
    return None


def _comments(item: Json) -> tuple[Comment, ...] | None:
    if isinstance(item.get("comments"), int) or (comments := field(item, list, "comments")) is None:
        return None
    if not all(isinstance(comment, dict) for comment in comments):
        raise BadObject('"comments" holds something other than objects')
    return tuple(to_comment(comment) for comment in comments if not is_by_bot(comment))


def _shared_fields(item: Json) -> dict[str, Any]:
    author = login_of(item)
    return {
        "body": redact(field(item, str, "body") or ""),
        "author": None if author == "ghost" else author or None,  # every deleted account has that name
        "association": field(item, str, "author_association", "authorAssociation"),
        "reactions": _reactions(item),
        "created_at": _time(item, "created_at", "createdAt"),
        "updated_at": _time(item, "updated_at", "updatedAt"),
    }


def _reactions(item: Json) -> dict[str, int]:
    counts = dict(field(item, dict, "reactions") or {})
    for group in field(item, list, "reactionGroups") or ():
        if isinstance(group, dict):
            counts[str(group.get("content")).lower()] = (field(group, dict, "users") or {}).get("totalCount")
    return {
        REACTIONS[name]: n for name, n in counts.items() if name in REACTIONS and type(n) is int and n > 0
    }


def _time(item: Json, *names: str) -> str | None:
    text = (field(item, str, *names) or "").strip()
    if not text or text.startswith("0001-"):  # Go's zero time, from `gh`
        return None
    try:
        time = datetime.fromisoformat(text)
        return f"{time.astimezone(UTC) if time.tzinfo else time:%Y-%m-%dT%H:%M:%SZ}"
    except (ValueError, OverflowError):
        raise BadObject(f'"{names[0]}" is {text[:40]!r}, not a time such as 2024-05-01T09:30:00Z') from None
