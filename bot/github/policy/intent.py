"""What a reporter wants, going by their own words: help, or a change to the project.

`words` is a report's prose, title first, without its code and logs.
"""

import re


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE | re.MULTILINE)


_TITLE_OF_A_PROPOSAL = _any_of(
    r"^\W*(?:rfc|feature|feat|new model|proposal|enhancement|roadmap|tracking|docs?) ?[]:(]",
    r"feature request|\bci\b|\bflaky\b",
    r"\b(?:unit|build|jenkins|nightly) (?:tests? |is )?fail|\btests (?:are )?fail|\bfailing tests?\b",
    r"::test_|\btest_\w+\.py fail",
    r"\b(?:should(?! i\b)|inconsisten|regression in|leak|incorrect|misleading|behav|guide for)",
    r"^\W*(?:support|add|implement|allow|make|skip|fix|ensure|restrict|handle|handling|remove|pin|bump)"
    r"\b(?! me)",
    r"\b(?:can|could) we (?:add|provide|have|support)\b|\bsupport the\b|\bsupport$",
)
_TEXT_OF_A_PROPOSAL = _any_of(
    r"^#{1,6}\W{0,9}(?:feature(?: request|\s*$)|motivation|root cause|(?:proposed|suggested|possible) "
    r"(?:fix|solution))",
    r"\b(?:open|send|submit|make|create|start|put up|added|opened|made|created|have) "
    r"(?:a |the )?(?:pr|pull request)\b",
    r"\b(?:better|clearer|helpful|informative) error|\berror message (?:is|should)\b",
    r"\b(?:would|it'd)(?: \w+){0,3} be (?:nice|good|great|better)\b(?! if (?:some|any))",
)
_TITLE_OF_A_TIP = _any_of(
    r"\b(?:(?<!be )(?:re)?solved|fixed\W*$|tips?\b|psa\b|fyi\b)",
    r"^\W*(?:solution|fixed\])|已解决|解决方[法案]\W*$",
)
_HAS_THE_CURE = _any_of(
    r"\b(?:i|we)(?:'ve| have| could| can| just| finally| managed to| was able to)* "
    r"(?:fix|solv|resolv|work(?:ed)? around)"
    r"e?d? (?:it|this|that|the \w+)(?: \w+)? (?:by|with|using|myself)\b",
    r"\b(?:i|we)(?:'ve| have| just| finally)* (?:fixed|solved|resolved|figured (?:it )?out)\b",
    r"\b(?:the|a|my|one|easy|simple|quick|possible|temporary|current) "
    r"(?:fix|solution|work-?around)(?: is| was| would|:)",
    r"(?:^|\. )(?:solution|work-?around|fix)(?: is |:)",
    r"\b(?:as a work-?around|(?:easy|simple|trivial) (?:to )?fix)",
    r"\b(?:can|could) be (?:easily )?(?:fixed|solved|resolved|avoided)(?: [^.?]{0,80})? by\b",
    r"\b(?:fixes|solves|solved|fixed|resolves|resolved) (?:it|this|the (?:problem|issue|error|bug))\b",
    r"\b(?:error|problem|issue) (?:disapp?ear|goes away|went away|is gone|was gone)",
    r"\band (?:then |now )?(?:it|everything|all) (?:work(?:ed|s)|runs|ran)(?: \w+)?(?:[.!]|$)",
    r"\b(?:if|when|after) (?:i|we) (?:modif|chang|replac|remov|add|comment)[^\n]{0,150}"
    r"\b(?:it|everything) (?:work(?:s|ed)|(?:is|was|will be) (?:ok|fine))",
    r"\b(?:in case|if) (?:some|any)(?:one|body)(?: else)? (?:runs|hits|has this|looks)",
    r"\bfor (?:anyone|others) who\b",
    r"已解决|解决了|解决(?:方法|办法|方案)[:：是]",
)
_EXPLAINS = _any_of(
    r"\b(?:caused by|due to|the (?:cause|reason|culprit|problem|issue) (?:is|was|seems)|(?:is|be) causing)\b",
    r"\b(?:this|that|it|which|error|problem)(?: is|'s| happens| occurs| fails)(?: \w+)? because\b",
    r"\A.*\bbecause\b",
    r"\b(?:introduced (?:in|by)|bisect|(?:was|were|been) (?:removed|renamed)|no longer exists)",
    r"\bafter (?:some )?(?:investigat|debugging|digging)|\bi reali[sz]ed\b",
    r"\b(?:my (?:best )?guess|i suspect|we (?:can|could|should|need|cannot)(?! not help))\b",
    r"\bi(?: will|'ll| am going to) (?:try to |attempt to )?(?:fix|resolve|investigate|look into)",
)
_BLAMES = _any_of(
    r"\b(?:there is|there's|this is|it is|it's|be|found) an? (?:\w+ )?bug\b|\bbug (?:in|on|with)\b",
    r"\b(?:out of date|outdated|is broken|breaking change)",
    r"\bregression\b(?! (?:model|task|problem|network|head))",
    r"\b(?:dependency|requirement)(?: is)? missing|\bthe (?:docs?|documentation|readme) (?:do|say|descri)",
    r"\bmissing (?:dependency|from (?:the )?requirements)",
    r"\b(?:after|since) (?:i(?:'ve)? )?(?:upgrad|updat|pull)|\bused to work|\bprevious version",
)
_WANTS_SUPPORT = _any_of(
    r"\b(?:add(?:ing)?|needs?|requires?|plans? (?:to|on|for)|will|please)(?: \w+){0,2} support\b",
    r"\A[^:\n]*\bsupport[]:]|\bcompatibility issue",
)
_PLEA = _any_of(
    r"\bany(?: other)? (?:idea|help|suggestion|advice|thought|hint|clue|pointer|comment|solution|way)",
    r"\b(?:can|could|would|do|does|did|has|is there) (?:you|u|some ?(?:one|body)|any ?(?:one|body))\b"
    r"(?! (?:run|make|take|search|read|check))",
    r"(?<!show )(?<!shows )\bhow (?:to(?! reproduce)|(?:do|can|could|should) (?:i|we))\b",
    r"\bwhat (?:should|can|could|am|do) i\b",
    r"\bwhat(?:'s| is) (?:wrong|the (?:problem|reason|real|cause))|\bwhy\b[^.?]{0,100}\?",
    r"\b(?:please|pls|need|for (?:the|your|any)(?: \w+)?|great) help|\bhelp (?:me|please)|^\W{0,9}help\b",
    r"\b(?:don'?t|do not|can'?t|cannot) (?:know|understand|figure)|\bno idea\b|\bconfused\b",
    r"\b(?:beginner|newbie|new to)\b|\bis there a (?:solution|way)|\bplease advise\b",
    r"\A.*[?？]|\A[\s\S]{0,250}(?<!you run)[?？]\s*\Z",  # the title, or a short text, ends in a question
    r"请问|请教|帮忙|怎么|如何|求助|为什么|什么原因",
)
_CLAIM = _any_of(
    r"\b(?:(?:do|does|is) ?n.?t|not (?!able)\w+|breaks?|broken|must)\b",
    r"\b(?:causes?|triggers?|conflicts?)\b",
    r"\b(?:incompatib|crashes on|will raise|fails? (?:if|for|with)|raises?)",
)
_EXPECTS = _any_of(r"\b(?<!how )(?<!what )should(?! be the same| i\b)\b|\bminimal (?:\w+ )?(?:example|repro)")
_QUOTED_ERROR = re.compile(r"\w*(?:Error|Exception|Warning)\b ?:.*")


def is_a_proposal(title: str, text: str) -> bool:
    """Whoever writes one knows what the error means, and is asking the project to change."""
    title = _QUOTED_ERROR.sub("", title)
    return bool(_TITLE_OF_A_PROPOSAL.search(title) or _TEXT_OF_A_PROPOSAL.search(text))


def knows_the_cause(title: str, words: str) -> bool:
    """A guess that comes with a plea for help is not knowledge."""
    words = _flowed(words)
    cured = _TITLE_OF_A_TIP.search(title) or any(
        not _is_denied(words, found.start()) for found in _HAS_THE_CURE.finditer(words)
    )
    return bool(cured or (_EXPLAINS.search(words) and not asks_for_help(words)))


def reports_a_bug(title: str, words: str) -> bool:
    """Whether the title makes a claim, or the words say what ought to happen or what is at fault."""
    words = _flowed(words)
    return bool(
        _CLAIM.search(_QUOTED_ERROR.sub("", title)) or _EXPECTS.search(words) or _BLAMES.search(words)
    )


def asks_for_support(words: str) -> bool:
    """For a model, a release or a GPU that the project lacks."""
    return bool(_WANTS_SUPPORT.search(_flowed(words)))


def asks_for_help(words: str) -> bool:
    return bool(_PLEA.search(_flowed(words)))


def _flowed(words: str) -> str:
    return re.sub(r"[ \t]+", " ", words.replace("’", "'"))


def _is_denied(words: str, at: int) -> bool:
    """As in "nothing fixed it" and "has anyone solved this"."""
    clause = re.split(r"[.!?\n]", words[max(0, at - 60) : at])[-1]
    return bool(
        re.search(r"\b(?:not?|nothing|none|neither|never|any\w*|how|what|who|you)\b|n't", clause, re.I)
    )
