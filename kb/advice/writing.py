"""A cause's fix as `Advice`: the action, then why, in sizes that every front end holds."""

import re
from collections.abc import Iterable

from kb.failure_loader.prose import SENTENCE
from kb.model.answer import Advice, Basis, CauseAnswer

LONGEST_ACTION, LONGEST_ADVICE = 300, 700  # characters
LIKELIEST = "This is the likeliest cause, not a certain one."

_PARAGRAPH = re.compile(r"(?:```.*?```|[^\n]|\n(?!\n))+", re.DOTALL)
_WORD = re.compile(r"(?:`[^`]*`|\S)+\s*")
_COMMAND = re.compile(
    r"(?:[%!]?pip3?|python3?|uv|conda|sudo|export|set|unset|apt(?:-get)?|brew|git|hf|docker|ulimit) \S"
)


def advice_from_cause(cause: CauseAnswer, basis: Basis) -> Advice:
    """The cause's fix, cut to size. Where the cause is not sure, it says so and how to tell."""
    text = cause.fix
    if not cause.sure:
        check = f" To tell: {cause.check}" if cause.check else ""
        doubt = f"{LIKELIEST}{check}".replace("\n\n", " ")
        text += f"\n\n{_start_of(doubt, LONGEST_ACTION + 90)}"
    text = within_limits(text, keep_last=not cause.sure)
    return Advice(text, cause.sure, basis, cause.commands, cause.evidence, cause.id)


def within_limits(text: str, *, keep_last: bool = False) -> str:
    """The action, and as many of the next paragraphs as fit. `keep_last` is for one that states a doubt."""
    action, *reasons = paragraphs(text)
    last = [_start_of(reasons.pop(), LONGEST_ADVICE - len(action) - 2)] if keep_last and reasons else []
    kept = [action]
    for reason in reasons:
        if len("\n\n".join([*kept, reason, *last])) > LONGEST_ADVICE:
            break
        kept.append(reason)
    return "\n\n".join([*kept, *last])


def paragraphs(fix: str) -> list[str]:
    """A fix's paragraphs, never none. The first is the action, and is split if it is too long for one."""
    first, *rest = [found.strip() for found in _PARAGRAPH.findall(fix) if found.strip()] or [""]
    action = _start_of(first, LONGEST_ACTION)
    if remainder := first[len(action.removesuffix("…")) :].strip():
        rest.insert(0, remainder)
    return [action, *rest]


def spans_in(text: str) -> list[str]:
    """What stands in the text's code spans."""
    return re.findall(r"`([^`]+)`", text)


def commands_in(fix: str) -> tuple[str, ...]:
    """The code spans of its action that are shell commands. Give it a text with no pasted value in it."""
    return tuple(span for span in spans_in(paragraphs(fix)[0]) if _COMMAND.match(span))


def pip_install(arguments: Iterable[str]) -> str:
    """The plain command that gives pip these requirements and options to install."""
    return f"python -m pip install {quoted(arguments)}"


def install(*arguments: str) -> str:
    """That command as a code span."""
    return f"`{pip_install(arguments)}`"


def quoted(arguments: Iterable[str]) -> str:
    """The arguments on one line, in the quotes that every shell takes."""
    return " ".join(f'"{one}"' if set(one) & set("<>=[ ") else one for one in arguments)


def _start_of(text: str, most: int) -> str:
    """As many whole sentences as fit, or else whole words. A code span is never cut."""
    if len(text) <= most:
        return text
    return _pieces_within(SENTENCE, text, most) or _pieces_within(_WORD, text, most - 1) + "…"


def _pieces_within(piece: re.Pattern[str], text: str, most: int) -> str:
    ends = [found.end() for found in piece.finditer(text) if found.end() <= most]
    return text[: max(ends, default=0)].rstrip()
