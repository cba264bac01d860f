"""The log-odds that each comment holds a fix.

The weights of its signs and its wording are learned, and shipped in `weights.toml` and `wording.tsv`. Those
here are set by judgement: the labelled threads have no marked answers, reactions, roles or closing times.
"""

import math
import tomllib
from collections.abc import Collection
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import NamedTuple

from kb.store.fix_finder.replies import Post
from kb.store.fix_finder.wording import wording_of
from kb.store.model import Comment, Thread

WEIGHTS_FILE = Path(__file__).with_name("weights.toml")
WORDING_FILE = Path(__file__).with_name("wording.tsv")

_MARKED_ANSWER = 20.0  # outweighs all else
_BY_MAINTAINER = 0.7
# The labelled threads seldom show who is answered, so a bare verdict is learned to count for too little.
_BARE_VERDICTS = {"reply_only_confirms": 0.8, "reply_only_denies": -1.3}
_WORKED_FOR_SOMEONE = {"reply_approves", "states_told", "states_shipped", "solved_and_shows_how"}
_CLOSED_THE_THREAD = 0.4
_APPROVALS = ("+1", "heart", "hooray", "rocket")
_PER_DOUBLING, _MOST_FROM_APPROVALS = 0.6, 3.0
_PER_DISAPPROVAL = 0.4


class Model(NamedTuple):
    enough: float  # the score from which a comment is shown as the fix
    bias: float
    weights: dict[str, float]  # of signs
    wording: dict[str, float]  # of words and pairs of words


@cache
def shipped_model() -> Model:
    """The model in `weights.toml` and `wording.tsv`."""
    lines = (line.split("\t") for line in WORDING_FILE.read_text(encoding="utf-8").splitlines())
    wording = {words: float(weight) for words, weight in lines}
    return Model(**tomllib.loads(WEIGHTS_FILE.read_text(encoding="utf-8")), wording=wording)


def score(thread: Thread, post: Post, signs: Collection[str]) -> float:
    """The log-odds that a comment with these signs holds a fix."""
    model, comment = shipped_model(), post.comment
    total = model.bias + math.fsum(model.weights.get(sign, 0.0) for sign in signs)
    wording = wording_of(post.text).items()
    total += math.fsum(model.wording.get(words, 0.0) * share for words, share in wording)
    if "reply_only_denies" in signs and _WORKED_FOR_SOMEONE.isdisjoint(signs):
        total = min(total, 0.0)  # advice that has only failed is no fix, however well it is put
    total += sum(weight for sign, weight in _BARE_VERDICTS.items() if sign in signs)
    approval = approvals(comment)
    if approval >= 0:
        total += min(_MOST_FROM_APPROVALS, _PER_DOUBLING * math.log2(1 + approval))
    else:
        total += _PER_DISAPPROVAL * approval
    if comment.is_answer:
        total += _MARKED_ANSWER
    if post.by_maintainer:
        total += _BY_MAINTAINER
    if "thread_completed" in signs and _closed_after(thread, comment):
        total += _CLOSED_THE_THREAD
    return total


def approvals(comment: Comment) -> int:
    """The number of approving reactions. A thumb down undoes two."""
    return sum(comment.reactions.get(name, 0) for name in _APPROVALS) - 2 * comment.reactions.get("-1", 0)


def _closed_after(thread: Thread, comment: Comment) -> bool:
    """Whether the thread is known to have been closed within two days of the comment."""
    if not (thread.closed_at and comment.created_at):
        return False
    wait = datetime.fromisoformat(thread.closed_at) - datetime.fromisoformat(comment.created_at)
    return timedelta(minutes=-5) <= wait <= timedelta(days=2)
