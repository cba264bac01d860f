"""One past issue put through the bot's own rules, as if it had just been opened."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from bot.github.policy import rules
from bot.github.policy.conversation import Conversation, Post
from bot.github.render.comment import answer_comment, failure_named
from kb.advice.choosing import with_threads
from kb.engine import Engine
from kb.errors import InputError
from kb.model.answer import ThreadAnswer
from kb.model.project import Project
from kb.model.question import Question
from kb.model.scope import Scope
from kb.store.model import MAINTAINERS, Thread

Kind = Literal["answered", "linked", "silent"]


@dataclass(frozen=True)
class Outcome:
    number: int
    url: str
    title: str
    kind: Kind
    reason: str = ""  # the failure that was named, or why the bot kept silent
    error: str = ""
    comment: str = ""


def replay(engine: Engine, thread: Thread, project: Project | None = None) -> Outcome:
    silent = Outcome(thread.number, thread.url, thread.title, "silent")
    post = Post(0, thread.author, thread.body, "", by_maintainer=thread.association in MAINTAINERS)
    conversation = Conversation(thread.title, (post,))
    if reason := rules.why_not_a_newcomers_issue(conversation):
        return replace(silent, reason=reason)
    own = frozenset({thread.repo})
    scope = Scope(own, own, before=thread.number)
    opened_on = thread.created_at[:10] if thread.created_at else None
    try:
        answer = engine.answer(Question(thread.body, thread.title, scope, as_of=opened_on, project=project))
    except InputError:
        return replace(silent, reason="the issue has no text that can be read")
    answer = with_threads(answer, (_as_it_was(found, thread.created_at) for found in answer.threads))
    failures = {failure.id: failure for failure in engine.failures}
    if reason := rules.why_not_unasked(answer, conversation, thread.repo, failures):
        return replace(silent, reason=reason)
    failure = failure_named(answer)
    return replace(
        silent,
        kind="answered" if failure else "linked",
        reason=failure or "",
        error=": ".join(filter(None, (answer.error.type, answer.error.message))) if answer.error else "",
        comment=answer_comment(answer, thread.repo, asked=False),
    )


def _as_it_was(found: ThreadAnswer, when: str | None) -> ThreadAnswer:
    """An earlier thread without the fixes that were written only after this issue was opened."""
    fixes = [
        fix
        for fix in (found.fix, *found.other_fixes)
        if fix and not (when and fix.date and fix.date > when[:10])
    ]
    return replace(found, fix=next(iter(fixes), None), other_fixes=tuple(fixes[1:]))


def summary(outcomes: Sequence[Outcome]) -> list[tuple[Kind, str, int]]:
    """A label and a count for each kind, with the silences split by their reason."""
    kinds = Counter(outcome.kind for outcome in outcomes)
    silences = Counter(outcome.reason for outcome in outcomes if outcome.kind == "silent")
    return [
        ("answered", "answered with a known failure", kinds["answered"]),
        ("linked", "linked to a solved thread", kinds["linked"]),
        *(("silent", f"silent: {reason}", count) for reason, count in silences.most_common()),
    ]
