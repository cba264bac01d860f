"""What one comment's words do: tell a fix, offer one, confirm one, or say that one failed."""

import re
from dataclasses import dataclass

from indexer.fixes.speech import Speech


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})")


_CHANGE = (
    r"(?:(?:re|un)?install|up(?:grad|dat)|downgrad|switch|chang|replac|remov|delet|add|set|us|pass|disabl"
    r"|enabl|mov|renam|(?:re)?buil[dt]|(?:re)?compil|pin|revert|roll|comment|modif[yi]|convert|cast|call"
    r"|wrap|specif[yi]|restart|reduc|increas|lower|export|import|put|(?:re)?run|clear|edit|turn|pull"
    r"|appl[yi]|defin)"
)
_DID_CHANGE = rf"{_CHANGE}[a-z]?(?:ed|ing)\b"
_DO_CHANGE = rf"{_CHANGE}e?\b"
_IT = r"(?:it|this|that|(?:the|this|my|that|your) (?:\w+ )?(?:issue|problem|error|bug))"

# "Fixed in #12", "the patch was merged"
_SHIPPED = _any(
    r"(?:fixed|resolved|solved|addressed|closed|patched|corrected|implemented|merged|landed|backported) "
    r"(?:\w+ ){0,2}(?:in|by|via|with|on|through|since|as of) (?:the |a |this |our )?"
    r"(?:\S*[#/]\S|\[|`?v?\d+\.\d|`?[0-9a-f]{7,40}\b|\S+ v?\d+\.\d"
    r"|`?(?:master|main|nightl|latest|next|new|recent|pr\b|pull|commit|version|release|dev))",
    r"(?:fix|pr|patch|pull request)\b.{0,60}\b(?:merged|landed|released|pushed|next (?:version|release))",
    r"(?:pushed|merged|committed|released|made) (?:a |the |some )?(?:\w+ )?(?:fix|patch|changes)",
    r"(?:(?:has|have|'s)(?: \w+)? been|was|is(?: now| already)?|should(?: \w+)? be|now|already"
    r"|i(?:'ve| have)?(?: just)?) (?:fixed|resolved)\b",
    r"^(?:@\S+ )*(?:(?:fixed|resolved)\b|fix (?:is )?in \S*[#/]\d)",
    r"(?:works?|available) in the next (?:version|release)",
    r"(?:\d{2,7}|pr) (?:should |will |has |seems to (?:have )?)?(?:fix|resolve|solve|address)",
    r"(?:(?:sent|submitted|here is|here's) (?:a|the) (?:\w+ )?(?:fix|patch)|pr .{0,30}to (?:fix|resolve))"
    r"\b.{0,70}(?:#\d|/pull/)",
)
# "I solved it by ...", "the workaround is ..."
_TOLD = _any(
    rf"(?:fixed|solved|resolved|fix|solve|resolve|(?:work|got|get)(?:ed)? around|overcame) (?:{_IT} )?"
    r"(?:\w+ )?(?:by|with|after|using|through|via)\b",
    r"(?:the|a|my|one|quick|temporary|simple|easy|possible|another) (?:\w+ )?(?:solution|fix|work[- ]?around)"
    r"(?: \w+){0,4} ?(?:(?:is|was|would be) (?!not|in progress|coming|on the way)|:|\])",
    r"(?:as a|for a) (?:\w+ )?(?:work[- ]?around|fix)",
    r"^\W*(?:solution|work[- ]?around|fix|solved)\W*(?::|$)",
    rf"to (?:fix|solve|resolve|avoid|work around) {_IT}, ",
    rf"(?:{_DID_CHANGE}|/pull/|see #).{{1,80}} (?:should|will) (?:fix|solve|resolve) {_IT}",
    rf"if you (?:\w+ )?{_DO_CHANGE}.{{1,200}} (?:will|should) work",
    r"turn(?:s|ed) out",
)
_SOLVED_IT = _any(rf"i(?:'ve| have)?(?: \w+)? (?:solved|fixed|resolved|figured out|figured) {_IT}")
_SAYS_WHERE = re.compile(r"\d|master|main|release|version")
# "That worked", "... did the trick"
_SUCCESS = _any(
    r"(?<!hope )(?<!how )(?:it|this|that|which|everything|all|and|now|code|also) (?:\w+ )?"
    r"(?:work(?:s|ed)|helped)\b",
    r"work(?:s|ed|ing)(?: \w+)? (?:for me|now|again|fine|well|great|perfectly|like a charm|as expected)",
    r"(?:it|everything)(?:'?s| is| seems)(?: now| indeed)? (?:working|ok|fine)\b",
    rf"(?:solve|fixe|resolve)[sd] (?:{_IT}|mine)\b",
    r"(?:problem|issue|error|bug) (?:is |was |has been )?(?:now )?(?:solved|resolved|fixed|gone)",
    r"(?<!not )(?:successfully|succeeded)\W*$|(?:does|did) work\b|that (?:would )?explains?\b",
    r"did the (?:trick|job)|(?:goes|went) away|disappear(?:s|ed)\b|saved my",
    r"(?:confirm|thanks?(?: you| a lot)? for) (?:the|this|your) (?:\w+ )?(?:fix|solution|workaround)",
    r"\w*(?:解决了|已解决|可以了)",
)
_ACTION = _any(
    _DID_CHANGE,
    rf"i (?:just |then )?{_DO_CHANGE}",
    r"(?:with|after|on) (?:\S+ )?v?\d+\.\d",
    rf"(?:if|when|once|after) (?:i|you) (?:\w+ )?{_DO_CHANGE}",
)
_ADVICE = _any(
    r"you(?:'ll| will| may| might| just| probably| also)* (?:can|could|should|need to|have to|must|want to)"
    rf"(?: \w+)? (?:{_DO_CHANGE}|try|do\b|get\b|save|load|create|write)",
    r"(?:try|recommend|suggest|consider|how about)(?: to| you)? "
    rf"(?:{_DID_CHANGE}|{_DO_CHANGE}|with\b|this|v?\d+\.\d)",
    rf"(?:^|, |please |just |simply |then |so |^\d\W+|^@\S+ )(?!run\b|set up|import\b|add \[){_DO_CHANGE} ",
    r"make sure|should (?:be using|use|work|do it)|(?:use|using) .{1,60} instead|give (?:this|it) a try",
    r"(?:pip3?|conda|apt(?:-get)?|brew|uv pip) (?:un)?install",
)
_REASON = _any(
    r"(?:this|that|it)(?:'s| is| was| happens)(?: \w+)? (?:because|due to|caused by|expected|intended)",
    r"the (?:\w+ )?(?:problem|issue|reason|cause|error|bug|culprit) (?:here )?(?:is|was|comes from|lies)\b",
    r"you(?:'re| are)? (?:missing|forgot|using|passing|don'?t have|need\b)|i forgot|my (?:mistake|bad|fault)",
    r"(?:is not|isn'?t|not yet|no longer|doesn'?t|does not|don'?t|only) support",
    r"(?:i|we)(?:'ve| have)?(?: \w+)? (?:found|find out|figured out|realized|realised) "
    r"(?:out |the (?:reason|cause|problem|error|bug|issue)|my )|typo\b|is (?:needed|required)",
    r"(?:it|this) (?:looks|seems|sounds) like you|you (?:probably|likely) |(?:error|message|warning) means",
    r"was (?:removed|renamed|added|deprecated)|(?:needs|has) to be\b",
)
_FAILED = _any(
    r"(?:doesn'?t|does not|didn'?t|did not|won'?t|not|never|hasn'?t|isn'?t|nothing|none of \w+) (?:\w+ ){0,2}"
    r"(?:work|help|fix|solv|resolv)",
    r"still (?:\w+ )?(?:get|got|see|hav|fail|happen|occur|exist|persist|the same|an issue|broken|there"
    r"|unresolved|facing|crash|doesn|not|can'?t)",
    r"no luck|to no avail|(?:error|problem|issue) (?:persists|remains)",
    r"but .{0,40}same (?:error|problem|issue)",
)
_ASKS_FOR_DETAILS = _any(
    r"(?:provide|share|post|paste|attach|give|send|fill|tell|show)\b.{0,40}"
    r"(?:code|script|snippet|example|details|log|info|output|steps|version|template|trace)",
    r"reproduc|re-?open|stack ?overflow|mailing list|\w+-users|forum|issue template",
    r"(?:send|open|submit|create|make|file)(?: \w+)? (?:a |an )?(?:new )?(?:pr|pull request|issue)\b",
)
_PROMISE = _any(
    r"(?:i|we)(?:'ll| will| can| could| should| plan to| might|'m going to)\b", r"let(?:'?s| me)\b"
)
_UNSURE = _any(
    r"(?:if|whether|once|until|when|hope|wish|wonder\w*|a?waiting) .{0,40}(?:fixed|solved|resolved|merged)",
    r"(?:if|whether|hope) (?:it|this|that) (?:\w+ )?(?:works|solves|fixes|resolves)",
)
_QUESTION = re.compile(r"\?\W*$|^(?:@\S+ )*(?:how|why|any|did|has|have you|is there|does|what)\b(?! about)")
_ME_TOO = _any(
    r"same (?:issue|problem|error|here|question|bug)|me too|any (?:updates?|news|progress|solution)"
)
_THANKS = _any(r"thank|thx\b|awesome|perfect\b|you(?:'re| are) right|that was it|\w*(?:谢谢|感谢)")
_THANKS_FOR_LESS = _any(
    r"for (?:the |your )?(?:report|filing|raising|opening|looking|bringing|submitting)|in advance"
)
_ROUTINE = _any(
    r"marked as stale|label bot|(?:lack of|due to|recent|no) (?:in)?activity|are you satisfied with"
)
_COMMAND = re.compile(
    r"^\W{0,3}(?:(?:pip3?|conda|apt(?:-get)?|brew|uv pip) (?:un)?install|export \w+=)", re.M
)


@dataclass(frozen=True)
class Cues:
    strength: float = 0.0  # how much it reads like a fix on its own; 0 to about 5
    key_sentence: str = ""
    shipped: bool = False  # says that the project itself was mended
    substantial: bool = False  # says something that a later "that worked" could be about
    confirms: bool = False
    thanks: bool = False
    denies: bool = False


def read_cues(speech: Speech) -> Cues:
    sentences = [(sentence[:600].lower().replace("’", "'"), sentence) for sentence in speech.sentences[:40]]
    whole = " ".join(lower for lower, _ in sentences)
    if _ROUTINE.search(whole):
        return Cues()
    shows_code = bool(speech.code.strip()) and "Traceback" not in speech.code and "Error:" not in speech.code
    acted = shows_code or "`" in whole or bool(_ACTION.search(whole))
    best: dict[str, tuple[float, str]] = {}
    denies = confirms = False
    for lower, sentence in sentences:
        failed = bool(_FAILED.search(lower))
        denies |= failed and not ("if " in lower or lower.endswith("?"))
        for kind, weight in _weigh(lower, failed, acted):
            confirms |= kind == "success"
            if weight > best.get(kind, (-1.0, ""))[0]:
                best[kind] = weight, sentence
    if _COMMAND.search(speech.code):
        best.setdefault("advice", (1.5, ""))
    weights = sorted(best.values(), key=lambda found: -found[0]) or [(0.0, "")]
    strength = weights[0][0] + 0.4 * sum(weight for weight, _ in weights[1:])
    me_too = bool(_ME_TOO.search(whole))
    if strength:
        strength += 0.5 * shows_code + 0.2 * ("`" in whole)
    if weights[0][0] < 2.5:
        strength -= 1.0 * me_too + 0.5 * denies + 0.7 * ("Traceback" in speech.text)
        strength -= 0.5 * (whole.endswith("?") and len(sentences) > 1)
    says_nothing_yet = all(
        _QUESTION.search(lower) or _ASKS_FOR_DETAILS.search(lower) or _PROMISE.search(lower)
        for lower, _ in sentences
    )
    thanks = bool(_THANKS.search(whole)) and not _THANKS_FOR_LESS.search(whole) and "?" not in whole
    chatter = me_too or says_nothing_yet or thanks or confirms or denies or len(whole) < 15
    return Cues(
        strength=max(strength, 0.0),
        key_sentence=weights[0][1],
        shipped="shipped" in best,
        substantial=strength > 0 or shows_code or not chatter,
        confirms=confirms,
        thanks=thanks and not (me_too or denies or _ASKS_FOR_DETAILS.search(whole)),
        denies=denies and not confirms,
    )


def _weigh(sentence: str, failed: bool, acted: bool) -> list[tuple[str, float]]:
    """The kinds of cue in one sentence. `acted`: the comment names something that was done."""
    found = []
    question = bool(_QUESTION.search(sentence))
    if not (question or failed or _UNSURE.search(sentence)):
        told = _TOLD.search(sentence) or (acted and _SOLVED_IT.search(sentence))
        if told and not _PROMISE.search(sentence):
            found.append(("told", 3.0))
        if _SHIPPED.search(sentence):
            if _SAYS_WHERE.search(sentence):
                found.append(("shipped", 3.0))
            elif not told:
                found.append(("shipped", 2.2))
        if _SUCCESS.search(sentence):
            found.append(("success", 2.8 if _ACTION.search(sentence) else 1.7 if acted else 0.0))
    if _ADVICE.search(sentence) and not (_ASKS_FOR_DETAILS.search(sentence) or _PROMISE.search(sentence)):
        found.append(("advice", 1.2 if question else 1.7))
    if not question and _REASON.search(sentence):
        found.append(("reason", 1.4))
    return found
