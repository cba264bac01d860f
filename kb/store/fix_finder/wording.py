"""A comment's words and pairs of words, for the ways of putting things that no phrase foresees."""

import re
from itertools import pairwise

from kb.store.fix_finder.comment_text import CommentText

_MOST_SENTENCES, _LONGEST_READ = 40, 600  # the second in characters of a sentence
_FEWEST = 30  # words and pairs that a comment is taken to have, so that three words cannot decide alone
# What is particular to one thread counts by its kind, which is the name of the group.
_TOKEN = re.compile(
    r"(?P<CODE>`[^`]*`)|(?P<CHANGE>https?://\S*/(?:pull|commit)/\S*)|(?P<LINK>https?://\S*)"
    r"|(?P<NUMBER>#\d+)|(?P<NAME>@[\w-]+)|(?P<VERSION>\bv?\d+(?:\.\d+)+)|[a-z']+|[?!:]"
)


def wording_of(comment: CommentText) -> dict[str, float]:
    """Each word and pair of words in the prose, with a share that is smaller the more of them there are."""
    found: set[str] = set()
    for sentence in comment.sentences[:_MOST_SENTENCES]:
        plain = sentence[:_LONGEST_READ].lower().replace("’", "'")
        words = [token.lastgroup or token[0] for token in _TOKEN.finditer(plain)]
        found.update(words, map(" ".join, pairwise(["START", *words, "END"])))
    return dict.fromkeys(found, max(len(found), _FEWEST) ** -0.5)
