"""Errors and warnings that carry no type: log records, and a program's words quoted in a sentence."""

import re

from kb.reading import messages
from kb.reading.line import Line
from kb.reading.tracebacks import Sighting

_LONGEST_LINE = 2000
_MOST_LINES = 400  # at each end: bare words deep inside a long log are not what it was posted for

# Turns of phrase, in lower case, that programs use and people seldom do.
_MACHINE = (
    r"has no attribute|no module named|cannot import name|unexpected keyword|required (?:positional|keyword)"
    r"|object (?:is not|has no|of type|cannot|does not)|is not (?:defined|iterable|callable|subscriptable|a valid)"
    r"|not implemented for|expected\b.{1,150}\b(?:got|found)\b|but (?:got|found|received|expected)\b"
    r"|must (?:match|be [^.]{1,80}(?:, not|got|with)|have the same)|should be the same|(?:index|indices|dimension).{0,30} out of (?:range|bounds)"
    r"|out of memory\W+tried|cuda out of memory|no such file or|undefined symbol|invalid (?:literal|argument|index|load key|device|for input)"
    r"|(?:unexpected|missing) key|unrecognized (?:arguments|configuration|model)|size mismatch|(?:values|enough) to unpack"
    r"|cannot be (?:multiplied|converted|safely|interpreted|broadcast)|did not match|does not (?:require grad|appear to have)"
    r"|could not (?:infer|convert|broadcast|find a version|load library)|can't (?:pickle|convert|call numpy|load (?:tokenizer|the))"
    r"|(?:^|[:\"`'\]] ?)(?:expected (?:a|an|all|to|more|object|tensor|input|scalar|\d\S*)|trying to (?:backward|resize|create tensor|set a)|attempting to"
    r"|inconsistent|unsupported|you are trying|asking to|found dtype|too many (?:indices|dim|open)) "
    r"|by an inplace operation|not compiled with|device-side assert|illegal memory access|no kernel image|dll load failed"
    r"|some weights of|was detected|is set to \d|indices must be|only be (?:called|created|converted)|permission denied|already in use"
    r"|can be converted to|at non-singleton|referenced before assign|takes \d+ positional|\[(?:errno|winerror) \d"
)
# These say that something failed, but people write them too.
_FAILING = (
    r"\b(?:cannot|can't|could not|couldn't|unable to|failed|not (?:found|supported|available|set|allowed|implemented|enabled)"
    r"|unknown|invalid|must|no such|missing|does not|doesn't|requires|mismatch|unexpected|expected|exceeds|timed out|out of)\b"
)
_INTRODUCTION = (
    r"(?:\b(?:errors?|exception|warning|message|gets?|got|getting|gives?|see|says|shows|prints|raises?|throws?|reports?|this"
    r"|following|fails with|logs|please|saw)\b|报错|错误|提示|出现)"
)
_LOGGED = r"\W{0,3}(?:(?P<error>(?:fatal )?error|fatal|exception|error [^:]{1,100}|!!! exception during processing !!!)|warning)(?:\W{0,2}:|(?<=!)) *(?=\S)"
# transformers prints its warnings with no prefix at all.
_BARE_WARNING = re.compile(
    r"Some weights of|Token indices sequence|The attention mask (?:and|is)|Setting `?pad_token_id|A decoder-only arch"
    r"|Input length of|Asking to truncate|Truncation was not|huggingface/tokenizers:|None of PyTorch|You are using (?:a model|the default)"
    r"|Special tokens have been|`use_cache=True` is|Both `max_new|The following generation flags|Some parameters are on the meta"
    r"|The tokenizer class you load|You're using a \w+ tokenizer|We detected that|Using \w+_token, but"
)


def logged(lines: list[Line]) -> list[Sighting]:
    """Log records at the level of an error or a warning, outside any traceback."""
    sightings = []
    for line in lines:
        text = line.text[:_LONGEST_LINE].strip()
        if line.role or " " not in text:
            continue
        is_warning = line.level == "warning" or _BARE_WARNING.match(text.lstrip('"`')) is not None
        if not is_warning and line.level != "error":
            label = (
                re.match(_LOGGED, text, re.IGNORECASE)
                if "rror" in text[:14] or text[:1] in "!WwEFf"
                else None
            )
            if label is None or text.endswith(":") or messages.is_personal(text):
                continue
            is_warning = not label["error"]
            text = (
                text
                if label["error"] and label["error"].lower().startswith("error ")
                else text[label.end() :]
            )
        message = _whole_message(text, line, lines)
        sightings.append(Sighting(None, message, "log", line.number, is_warning=is_warning))
    return sightings


def guessed(lines: list[Line], title: str) -> Sighting | None:
    """The words that sound most like a program's complaint, where any do."""
    near_ends = lines if len(lines) < 2 * _MOST_LINES else lines[:_MOST_LINES] + lines[-_MOST_LINES:]
    title_letters, best, best_score, previous = letters(title), None, 2.9, ""
    for line in [*near_ends, Line(title, number=-1)]:
        text = line.text[:_LONGEST_LINE].strip()
        if len(text) < 12:
            previous = text if text.strip("`") else previous
            continue
        found = None if line.role else _complaint(text)
        if found:
            message, score = found
            if line.number >= 0:
                introduced = re.search(_INTRODUCTION + r"[^.]{0,30}$|:$", previous[-80:].lower())
                repeated = _share_a_stretch(letters(message), title_letters)
                score += 0.5 + 1.5 * repeated + bool(introduced) + 0.5 * line.fenced + (line.level == "error")
                score -= 2 * (line.level in ("info", "warning"))
            if score > best_score:
                best, best_score = (message, line), score
        previous = text
    if best is None:
        return None
    message, line = best
    if line.number >= 0 and line.text.endswith(message):
        message = _whole_message(message, line, lines)
    return Sighting(None, message, "guess", line.number)


def letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text[:600].lower())


def _share_a_stretch(one: str, other: str) -> bool:
    return any(other[start : start + 20] in one for start in range(0, len(other) - 19, 5))


def _complaint(text: str) -> tuple[str, float] | None:
    """The part of a line that a program may have written, and how likely that is."""
    lowered = text.lower() if len(text.lower()) == len(text) else text
    machine = re.search(_MACHINE, lowered)
    phrase = machine or re.search(_FAILING, lowered)
    if phrase is None or re.match(
        r"[-*] \[.\]|#|<!--|(?:raise|assert|if|print|return|def)\b|[\w.\[\]]+ = ", text
    ):
        return None
    start, quoted = _start(text, phrase.start() + (not phrase[0][0].isalnum()))
    message, _ = messages.first_line(text[start:], text[:start])
    score = 3.0 if machine else 1.0
    score += bool(quoted or re.search(_INTRODUCTION + r"\W{0,4}$", lowered[:start][-40:]))
    score += 0.5 * (not machine and re.search(r"\w_\w|\w\(\)|\w\.\w+\.\w|'\w+'", message) is not None)
    if messages.is_personal(message) or (message.endswith("?") and not machine):
        score -= 2.5
    return (message, score) if " " in message else None


def _start(text: str, phrase_at: int) -> tuple[int, bool]:
    """Where the program's words begin, given a place inside them, and whether a quotation mark says so."""
    head = text[:phrase_at]
    for opening in re.finditer(r"(?<![\w)])[`\"'] ?(?=\S)", head):
        inside, closed = messages.first_line(text[opening.end() :], text[: opening.end()])
        if opening.end() + len(inside) > phrase_at + 3 and closed:
            return opening.end(), True
    borders = rf"[{messages.CJK}]+[\s:,]*|^(?:\[[^\]]{{1,20}}\][:\s<]*|[\s*_>]+(?=[A-Z]))|(?i:{_INTRODUCTION}) ?(?:is )?: *"
    ends = [match.end() for match in re.finditer(borders, head)]
    sentences = [
        match.end() for match in re.finditer(r"[.?!:] +", head) if messages.is_personal(head[: match.end()])
    ]
    return max([0, *ends, *sentences[:1]]), False


def _whole_message(text: str, opening: Line, lines: list[Line]) -> str:
    parts = [messages.first_line(text)[0]]
    for line in lines[opening.number + 1 : opening.number + 6]:
        if line.role or line.level or not line.text or not messages.continues(parts, opening, line, False):
            break
        parts.append(messages.first_line(line.text)[0])
    return "\n".join(parts)[: messages.LONGEST_MESSAGE]
