"""Which of the lines under an error belong to its message."""

import re

from kb.report_reader import style
from kb.report_reader.escapes import FENCE
from kb.report_reader.frames import frame_in
from kb.report_reader.headlines import Headline, typed_headline, typeless_headline
from kb.report_reader.line import Line
from kb.report_reader.messages import CJK, LONGEST_MESSAGE, first_line, is_personal

_LONGEST_LATER_LINE = 2000  # so that a long list of missing keys leaves room for the unexpected ones
_LONGEST_RULED_BLOCK = 80  # lines
_WRAPPED_FROM = 60  # characters
_LONGEST_STYLED = 150  # `style` looks at little more
_CLEARLY_MORE = 1.5  # log odds
_NARROWEST_PANE = 30
_RAGGED = 16  # characters by which the wrapped lines of one paragraph may differ
_NARROWEST_PAGE = 70  # a word that would have passed this was moved to the next line
_ENDS_MESSAGE = (
    r"\s*+(?:[-=_*+~#]{3}|#+ |\*\*|\$ |>>>|In \[|</?[a-z]+>|!\[|\[\w+(?:-\d+)?\]$|frame #\d"
    r"|\([\w.-]+\) (?![a-z]+ [a-z])"  # a prompt, after its environment's name
    r"|[\w.-]+@[\w.-]+[:$#]|Exception raised from|Stack trace|During handling|The above exception|PS [A-Z]:"
    r"|(?:Original )?Traceback|Process finished|CPU times|Exception (?:in|ignored)|[\w.]*warn\w*\("
    r"|at [\w.$<> ]{1,200}\(\S{1,300}:\d+\)$|note: run with|from user code:)"
    r"|import \w|from \S+ import |(?i:step|epoch|iter)\W{0,3}\d|skipping |falling back|retrying"
)
# These messages go on after a blank line.
_HAVE_PARAGRAPHS = ("Client Error", "Exception encountered", "Weights only load", "bootstrapping phase")
_SEQUELS = (
    *("CUDA kernel errors", "HIP kernel errors", "For debugging", "Compile with", "size mismatch"),
    *("Missing key", "Unexpected key", "Last error", "nccl"),
)
# No message ends on one of these words.
_DANGLING = (
    r"(?:^| )(?:an?|the|of|to|be|is|are|and|or|but|with|for|from|than|got|must|has|have|no|name|type)$"
)
# After a closing quote or bracket, a sentence goes on only with such a word.
_JOINS_ON = (
    r"[^a-z]|(?:and|or|but|is|are|was|were|has|have|had|does|do|did|can|cannot|could|must|should|will|not|to|of"
    r"|in|into|on|at|for|from|with|without|by|as|if|when|while|which|that|because|since|due|instead|than"
    r"|object|argument|doesn|expected|got|found|requires?)\b"
)
_ADVICE = ("Please", "Make sure", "If ", "You ", "To ", "See ")


def whole_message(headline: Headline, lines: list[Line], index: int) -> tuple[str, int]:
    """The message that opens on `lines[index]`, and the index after its last line."""
    opening, end = lines[index], index + 1
    if headline.type == "ChildFailedError" and end < len(lines) and lines[end].text.startswith("====="):
        return _ruled_block(lines, end + 1)
    first, closed = first_line(headline.message, headline.before)
    is_bare = ":" not in opening.text or opening.text.endswith(f" {headline.type}")
    if is_bare and len(first) < _WRAPPED_FROM:  # `AssertionError`, `Killed`
        closed |= bool(first) or not _is_a_heading(lines, index)
    parts, length, ahead = [first], len(first), end
    while not closed and ahead < len(lines) and length < LONGEST_MESSAGE:
        line = lines[ahead]
        ahead += 1
        if not line.text or (line.text == FENCE and not length and not headline.opens_line):
            closed = ahead - end > 2
            continue
        if not length and line.text.startswith("*****"):  # NLTK sets its message under a rule
            continue
        if not continues(parts, opening, line, after_blank=ahead - end > 1) or _opens_another(line, headline):
            break
        if parts[-1] and not parts[-1].endswith(":") and _opens_a_count(line, lines[ahead : ahead + 1]):
            break
        part, closed = first_line(line.text)
        part = part[:_LONGEST_LATER_LINE]
        parts.append(part)
        end, length = ahead, length + len(part) + 1
    return "\n".join(parts).strip()[:LONGEST_MESSAGE], end


def _opens_a_count(line: Line, below: list[Line]) -> bool:
    """Whether the next line says the same with another number, as a program that is at work does."""
    if _indent(line.text) or line.text.startswith(_SEQUELS):
        return False
    return any(each.text != line.text and each.shape == line.shape for each in below)


def _is_a_heading(lines: list[Line], index: int) -> bool:
    """Whether a bare type stands above its message, as a dialog or a web page has it."""
    if index and lines[index - 1].role == "traceback":
        return False
    below = next((line.text for line in lines[index + 1 : index + 3] if line.text), "")
    return style.log_odds(below) > -1


def continues(message: list[str], opening: Line, line: Line, after_blank: bool) -> bool:
    """Whether `line` reads as the next line of a message that began on `opening`."""
    text, last = line.text[:LONGEST_MESSAGE], message[-1]
    if line.quoted and not opening.quoted and "OpenCV(" in message[0]:  # it prints its details after `>`
        return True
    if _is_apart(text) or line.level not in ("", opening.level):
        return False
    if not last or last.endswith(":"):
        return True
    indented, text = _indent(text) > _indent(opening.text), text.strip()
    if _dangles(last, text):
        return True
    if after_blank:
        return _has_another_paragraph(message, indented)
    if indented or line.level == "pytest" or text.startswith(_SEQUELS) or text == "to":
        return True
    if last[-1] in ".!?":
        return _is_a_sentence(text) and (line.fenced or len(message) > 1 or text.startswith(_ADVICE))
    return _finishes_the_sentence(message, opening, text)


def _has_another_paragraph(message: list[str], indented: bool) -> bool:
    has_paragraphs = any(mark in part for mark in _HAVE_PARAGRAPHS for part in message[:2])
    return (has_paragraphs and len(message) < 3) or (indented and len(message) > 1)


def _is_a_sentence(text: str) -> bool:
    return text.count(" ") >= 4 and text[0].isupper() and text[-1] != "?"


def _finishes_the_sentence(message: list[str], opening: Line, text: str) -> bool:
    """Whether the line carries on a message that has no full stop yet."""
    last = message[-1]
    if len(message) == 1 and last[-1] in "'\")]" and not re.match(_JOINS_ON, text):
        return False
    if last[-1] in ",(" or _was_wrapped(opening.text if len(message) == 1 else last, text):
        return True
    return len(message) < 3 and _completes(" ".join(message), text)


def _completes(message: str, text: str) -> bool:
    """Whether the line carries on the sentence, and makes it sound more like a program's."""
    if (
        not message[-1].isalnum()
        or len(message) > _LONGEST_STYLED
        or not re.match(r"[a-z]+(?:[ ,]|\.?$)|['\"(]", text)
    ):
        return False
    return style.log_odds(f"{message} {text}") > style.log_odds(message) + _CLEARLY_MORE


def _is_apart(text: str) -> bool:
    """Whether the line is markup, a prompt, other output or the person's own."""
    is_chinese = not text.isascii() and re.search(f"[{CJK}]{{3}}", text) and "/" not in text
    return bool(text == FENCE or re.match(_ENDS_MESSAGE, text) or is_personal(text) or is_chinese)


def _dangles(last: str, text: str) -> bool:
    """Whether `last` stops on a word such as "the", or inside a bracket that `text` closes."""
    if any(last.count(a) > last.count(b) and text.count(b) > text.count(a) for a, b in ("()", "[]")):
        return True
    return bool(re.search(_DANGLING, last[-8:])) and not (text[0].isupper() and " " in text[:12])


def _was_wrapped(last: str, text: str) -> bool:
    """Whether a line that stops in mid-sentence had reached the edge of its page or its pane."""
    if re.match(r"\S+ ?[:=] |\[|\d+[/%]", text):
        return False
    reach = len(last) + len(text.partition(" ")[0])
    fills_the_same_width = len(last) - _RAGGED <= len(text) <= reach
    if text[0].isupper():  # a name, if the sentence then goes on
        return (
            re.match(r"\S*(?:[a-z][A-Z]|[_/;,)\]])\S* [a-z(]", text) is not None and reach >= _NARROWEST_PAGE
        )
    if len(last) >= _WRAPPED_FROM or reach >= _NARROWEST_PAGE:
        return True
    return len(last) >= _NARROWEST_PANE and (
        fills_the_same_width or (text[-1] in ".)" and len(text) <= reach)
    )


def _opens_another(line: Line, headline: Headline) -> bool:
    if frame_in(line.text):
        return True
    if headline.is_warning and re.match(r"  \S.*[(=]", line.text[:300]):
        return True  # the source line that Python prints under a warning
    if typed := typed_headline(line.text, ends_traceback=False):
        return not (typed.type or "").startswith("nccl")  # NCCL's own code for what went wrong
    return bool(headline.message.strip() and not _indent(line.text) and typeless_headline(line))


def _ruled_block(lines: list[Line], start: int) -> tuple[str, int]:
    """torchrun sets out its message between two rules. The exit code is in there."""
    block = []
    for line in lines[start : start + _LONGEST_RULED_BLOCK]:
        if line.text.startswith(("=====", FENCE)) or "Traceback (" in line.text or frame_in(line.text):
            break
        block.append(line.text.strip())
    return "\n".join(text for text in block if text.strip("-"))[:LONGEST_MESSAGE], start + len(block)


def _indent(text: str) -> int:
    start = text[:80].expandtabs()
    return len(start) - len(start.lstrip())
