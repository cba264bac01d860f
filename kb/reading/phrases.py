"""Errors and warnings that carry no type: log records, and a program's words quoted in a sentence."""

import re

from kb.reading import messages, wording
from kb.reading.continuation import continues
from kb.reading.line import Line
from kb.reading.tracebacks import Sighting

_LONGEST_LINE = 2000
_MOST_LINES = 400  # at each end: bare words deep inside a long log are not what it was posted for
_ENOUGH = 2.0
_LONGEST_LEAD_IN = 130  # a program comes to the point sooner

_LABEL = (
    r"(?i)\W{0,3}(?:(?P<error>(?:fatal )?error|fatal|exception|!!! exception during processing !!!)"
    r"|(?P<kept>error [a-z]+ing [^:]{1,100})|warning(?::\w+)?)(?:\W{0,2}:|(?<=!)) *(?=\S)"
)
_WRITTEN = r"\]\(|^(?:\d+[.)]|[-*•]) |^\(|\b(?:we|our|seems?|maybe|would|because of this|However)\b"
_NOT_A_COMPLAINT = (
    r"#|//|<|!\[|\$ |>>>|http|(?:raise|assert|if|print|return|def|import|from|python3?|pip)\b"
    r"|[\w.\[\]]+ ?= ?\S"
)


def logged(lines: list[Line]) -> list[Sighting]:
    """Log records at the level of an error or a warning, outside any traceback."""
    sightings = []
    for line in lines:
        if line.role or " " not in line.text:
            continue
        text = line.text[:_LONGEST_LINE].strip()
        start = text[:50].lower().lstrip('"`*![ ')
        is_warning = line.level == "warning" or start.startswith(wording.BARE_WARNINGS)
        if not is_warning and line.level != "error":
            label = (
                re.match(_LABEL, text) if start.startswith(("error", "fatal", "exception", "warn")) else None
            )
            if label is None or (len(text) < 60 and text.endswith(":")) or messages.is_personal(text):
                continue
            is_warning = not (label["error"] or label["kept"])
            text = text if label["kept"] else text[label.end() :]
        is_warning = is_warning or any(noise in text for noise in wording.START_UP_NOISE)
        if is_warning:
            line.role = "message"
        sightings.append(
            Sighting(
                None,
                _continued(text, line, lines[line.number + 1 : line.number + 6]),
                "log",
                line.number,
                is_warning=is_warning,
            )
        )
    return sightings


def guessed(lines: list[Line], title: str, cut_off: bool) -> Sighting | None:
    """The words that sound most like a program's complaint. `cut_off`: a traceback lacks its last line."""
    lines = lines if len(lines) < 2 * _MOST_LINES else lines[:_MOST_LINES] + lines[-_MOST_LINES:]
    lines = [*lines, Line(title, number=-1)]
    everything = "\n".join(line.text[:_LONGEST_LINE] for line in lines).lower()
    phrases = [p for p in (*wording.MACHINE_PHRASES, *wording.FAILING_PHRASES) if p in everything]
    title_is_pointed_at = cut_off or any(pointer in everything for pointer in wording.POINTERS_TO_TITLE)
    title = letters(title)
    best, best_score, previous = None, 0.0, Line("")
    for index, line in enumerate(lines):
        if not line.text.strip("` "):
            continue
        announced = line.number >= 0 and _announces(previous)
        if not line.role and (found := _complaint(line.text[:_LONGEST_LINE].strip(), phrases, announced)):
            message, score = found
            score += title_is_pointed_at if line.number < 0 else _support(message, line, previous, title)
            if score >= _ENOUGH and score > best_score:
                best, best_score = (message, index), score
        previous = line
    if best is None:
        return None
    message, line = best[0], lines[best[1]]
    if line.number >= 0 and line.text.endswith(message):
        message = _continued(message, line, lines[best[1] + 1 : -1])
    if typed := re.match(
        r"([A-Z]\w+Error)[ ,-]+(?!when|while|in |on |with|during)", message
    ):  # the colon was lost
        return Sighting(typed[1], message[typed.end() :], "guess", line.number)
    return Sighting(None, message, "guess", line.number)


def letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text[:600].lower())


def _announces(line: Line) -> bool:
    """Whether it says that the error comes next."""
    end = line.text[-50:].lower()
    if line.role or not end.endswith((":", "error", "错", "如下")):
        return False
    return line.text.startswith("Error ") or re.search(wording.ANNOUNCEMENT + "$", end) is not None


def _support(message: str, line: Line, previous: Line, title: str) -> float:
    """What a line's surroundings add to the odds that a program wrote it."""
    introduced = re.search(wording.INTRODUCTION + r"(?:[^.]{0,30}:|\W{0,2})$", previous.text[-80:].lower())
    own = letters(message)
    score = 0.1 + 0.25 * line.fenced + (line.level == "error")
    if len(own) > 20 and len(title) > 20 and (own[:60] in title or title in own):
        score += 1.25
    elif any(title[start : start + 24] in own for start in range(0, len(title) - 23, 5)):
        score += 0.5
    if introduced or _announces(previous) or previous.role == "traceback":
        score += 1
    return score - 2 * (line.level in ("info", "warning") or " INFO " in line.text)


def _complaint(text: str, phrases: list[str], announced: bool) -> tuple[str, float] | None:
    """The part of a line that a program may have written, and how likely that is."""
    lowered = text.lower()
    inside = next((lowered.index(phrase) for phrase in phrases if phrase in lowered), None)
    score = 0.0 if inside is None else 0.5
    if "rror" in text or not text.isascii():
        quotation = re.search(wording.QUOTATION, lowered)
        inside = quotation.end() + 1 if quotation else inside
        score += bool(quotation)
    if (inside is None and not announced) or re.match(_NOT_A_COMPLAINT, text):
        return None
    start, quoted = _start(text, inside or 0)
    message, _ = messages.first_line(text[start:], text[:start])
    likeness = wording.machine_likeness(message)
    score = max(score, 0.5) + likeness if likeness == wording.UNMISTAKABLE else score + likeness
    if quoted or (start and re.search(wording.INTRODUCTION + r"\W{0,4}$", lowered[:start][-40:])):
        score += 1
    if messages.is_personal(message) or (message.endswith((":", "?")) and likeness < wording.UNMISTAKABLE):
        score -= 1.5
    if re.search(_WRITTEN, message[:150]) or (inside or 0) - start > _LONGEST_LEAD_IN:
        score -= 1
    return (
        (message, score + announced) if message.count(" ") > 1 or (" " in message and likeness > 1) else None
    )


def _start(text: str, phrase_at: int) -> tuple[int, bool]:
    """Where the program's words begin, given a place inside them, and whether a quotation mark says so."""
    head = text[:phrase_at]
    for opening in re.finditer(r"(?<![\w)])[`\"'] ?(?=\S)", head):
        inside, closed = messages.first_line(text[opening.end() :], text[: opening.end()])
        if opening.end() + len(inside) > phrase_at + 3 and closed:
            return opening.end(), True
    borders = (
        rf"[{messages.CJK}]+[\s:,]*|^(?:\[[^\]]{{1,20}}\][:\s<]*|[\s*_>]+(?=[A-Z]))|"
        rf"(?i:{wording.INTRODUCTION}) ?(?:is )?: *|{wording.SAYS}"
    )
    ends = [match.end() for match in re.finditer(borders, head)]
    sentences = [
        match.end() for match in re.finditer(r"[.?!:] +", head) if messages.is_personal(head[: match.end()])
    ]
    return max([0, *ends, *sentences[:1]]), False


def _continued(text: str, opening: Line, following: list[Line]) -> str:
    parts = [messages.first_line(text)[0]]
    for line in following[:5]:
        if line.role or line.level or not line.text or not continues(parts, opening, line, False):
            break
        parts.append(messages.first_line(line.text)[0])
    return "\n".join(parts)[: messages.LONGEST_MESSAGE]
