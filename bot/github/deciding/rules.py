"""When the bot keeps quiet. Each `why_` function gives the reason, or None where it may speak."""

import re

from bot.github.deciding.conversation import Conversation, Post
from bot.limits import Limit
from kb.answer import Answer, RootError, ThreadAnswer

ANSWERS_PER_PERSON, ANSWERS_PER_REPOSITORY, LIMIT_SECONDS = 10, 60, 3600

# Whoever writes these knows what the error means, and is asking the project to change.
_TITLE_OF_A_PROPOSAL = re.compile(
    r"^\W*(?:rfc|feature|feat|new model|proposal|enhancement|roadmap|tracking|ci|flaky) ?[]:(]"
    r"|feature request"
    r"|\b(?:ci|unit|build) (?:tests? )?fail|::test_|\btest_\w+\.py fail"
    r"|\b(?:should(?! i\b)|inconsisten|regression in|leak|incorrect|misleading|implement |behav|guide for)"
    r"|^\W*(?:support|add|allow|make|skip|fix)\b(?! me)|\bsupport the\b",
    re.IGNORECASE,
)
_TEXT_OF_A_PROPOSAL = re.compile(
    r"^#+\W*(?:feature(?: request|\s*$)|motivation"
    r"|(?:proposed|suggested|possible) (?:fix|solution)|root cause)"
    r"|\b(?:open|send|submit|make|create) a (?:pr|pull request)\b|\b(?:better|clearer|helpful) error\b"
    r"|\berror message (?:is|should)\b|\bwould be (?:nice|good|great|better)\b",
    re.IGNORECASE | re.MULTILINE,
)
_LIBRARY_OWNERS = ("pytorch", "huggingface", "lightning-ai", "scikit-learn", "numpy")
_SERVERS = ("vllm", "sglang", "lmdeploy", "text_generation_server", "tensorrt_llm")


def why_not_at_all(conversation: Conversation, opt_out_label: str) -> str | None:
    if conversation.locked:
        return "the issue is locked"
    if opt_out_label.lower() in conversation.labels:
        return f"the issue has the label {opt_out_label}"
    if stop := standing_stop(conversation):
        return f"{stop.author} said /kb stop"
    return None


def standing_stop(conversation: Conversation) -> Post | None:
    """The reporter or a maintainer may stop the bot. Only a maintainer lifts a maintainer's stop."""
    stop = None
    for post in conversation.posts:
        by_reporter = post.author == conversation.posts[0].author
        if post.by_maintainer or (by_reporter and not (stop and stop.by_maintainer)):
            stop = post if post.command == "stop" else None if post.command == "resume" else stop
    return stop


def why_not_a_newcomers_issue(conversation: Conversation) -> str | None:
    """Unasked, the bot speaks only to somebody from outside the project who has opened an issue."""
    if conversation.is_pull:
        return "it is a pull request"
    if conversation.posts[0].by_bot:
        return "a bot opened the issue"
    if conversation.posts[0].by_maintainer:
        return "a maintainer opened the issue"
    if _TITLE_OF_A_PROPOSAL.search(conversation.title) or _TEXT_OF_A_PROPOSAL.search(
        conversation.posts[0].text
    ):
        return "it is a proposal, a diagnosis or a test failure"
    return None if conversation.is_open else "the issue is already closed"


def why_not_sure_enough(answer: Answer, conversation: Conversation, repo: str) -> str | None:
    """Whether an answer may be given unasked."""
    if answer.verdict == "known":
        return _why_beside_the_point(answer, conversation, repo)
    if any(map(solves_the_same_error, answer.threads)):
        return None
    if any(thread.same_error for thread in answer.threads):
        return "the threads with the same error are unsolved"
    if answer.error is None:
        return "there is no error message"
    return "the match is only possible" if answer.verdict == "possible" else "the error is not a known one"


def _why_beside_the_point(answer: Answer, conversation: Conversation, repo: str) -> str | None:
    """The failure is known, but its advice is for another kind of reader."""
    # In a library's own tracker, a title that makes a claim of its own reports a bug and quotes the error
    # only as evidence. One that repeats the error is asking what it means.
    if repo.partition("/")[0] in _LIBRARY_OWNERS and not _title_repeats_error(conversation.title, answer):
        return "it reports a bug in the library, and the error is only its evidence"
    text = f"{conversation.title} {conversation.posts[0].text}".lower()
    no_frames = not (answer.raised_in or answer.own_frame)
    serving = answer.raised_in in _SERVERS or (no_frames and any(server in text for server in _SERVERS))
    if serving and answer.failures[0].causes[0].diff:
        return "the mistake is inside a model server, not in the reporter's code"
    return None


def _title_repeats_error(title: str, answer: Answer) -> bool:
    said = " ".join(re.findall(r"\w+", title.lower()))
    error = answer.error or RootError(None, "")
    words = re.findall(r"\w+", f"{error.type or ''} {error.message[:300]}".lower())
    return any(" ".join(words[start : start + 4]) in said for start in range(max(1, len(words) - 3)) if words)


def solves_the_same_error(thread: ThreadAnswer) -> bool:
    return thread.same_error and thread.fix is not None


def limits_for(repo: str, ask: Post | None) -> list[Limit]:
    """A maintainer working through old issues is held only to the repository's limit."""
    limits = [Limit(f"github:{repo}", ANSWERS_PER_REPOSITORY, LIMIT_SECONDS)]
    if ask and not ask.by_maintainer:
        limits.append(Limit(f"github:{ask.author}", ANSWERS_PER_PERSON, LIMIT_SECONDS))
    return limits
