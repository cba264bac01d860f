"""What a person's sentences say of a word: that it is so, that it is not, or that they have tried it."""

import re

_CLAUSE_END = r"(?i)[.!?;:,](?:\s|$)|\n|\b(?:but|however|though|although|yet|because|so)\b"
_SENTENCE_END = r"[.!?](?:\s|$)|\n"
_DENIAL = r"(?i)(?:\b(?:no|not|never|without|neither|nor|ruled out|dont|didnt|isnt)|n['’]t)\b"
# "It does not work on my Mac" denies the working, and not the Mac.
_ENDS_A_DENIAL = (
    r"(?i)\b(?:on|in|with|when|while|after|from|under|and|if|why|how|to|able|sure|know|understand"
    r"|work\w*|run\w*|load\w*|train\w*|start\w*|import|install)\b"
)
_TRIAL = (
    r"(?i)\b(?:(?:tried|attempted)(?! to (?:run|train|load|fine|allocate|import|execute|reproduce))|already"
    r"|even (?:with|after|if|when|though|at|using|setting)|no matter|regardless of|despite)\b"
)
_IN_VAIN = (
    r"(?i)\b(?:(?:does|did|do)(?: not|n['’]?t) (?:help|fix|solve|change)|no (?:effect|luck|difference|avail)"
    r"|still (?:get|got|fail|the same|happen|occur|crash|ha[sv])|persists|same (?:error|problem|issue))"
)
_IT_HELPED = r"(?i)\b(?:that|it|this|which) (?:fixed|solved|helped|works|worked)\b"
_REACH_OF_A_DENIAL = 6  # words
_REACH = 300  # characters


def is_denied(words: str, at: int) -> bool:
    """Whether what stands at this position is denied, as in "there is no NaN"."""
    clause = re.split(_CLAUSE_END, words[max(0, at - _REACH) : at])[-1]
    *before, between = re.split(_DENIAL, clause)
    between = re.sub(r"^ (?:on|in|using|under) ", " ", between)  # "not on a Mac"
    return (
        bool(before) and len(between.split()) < _REACH_OF_A_DENIAL and not re.search(_ENDS_A_DENIAL, between)
    )


def was_tried(words: str, at: int) -> bool:
    """Whether what stands at this position is told of as a remedy that did not help."""
    before = re.split(_SENTENCE_END, words[max(0, at - _REACH) : at])[-1]
    after = re.split(_SENTENCE_END, words[at : at + _REACH])[0]
    if re.search(_IT_HELPED, after) and not re.search(_IN_VAIN, after):
        return False
    return not is_denied(words, at) and bool(re.search(_TRIAL, before) or re.search(_IN_VAIN, after))
