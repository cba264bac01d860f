"""Finding the title of a text, so that it makes no difference whether it came apart from the body."""

import re

from kb.report_reader import other_programs, prose, turns
from kb.report_reader.cleaning import clean_lines
from kb.report_reader.continuation import continues
from kb.report_reader.escapes import FENCE
from kb.report_reader.frames import frame_in, marked_source
from kb.report_reader.headlines import typed_headline
from kb.report_reader.line import Line
from kb.report_reader.log_records import logged
from kb.report_reader.messages import is_personal
from kb.report_reader.sightings import Sighting
from kb.report_reader.tracebacks import read_tracebacks

_LONGEST = 256  # characters, as on GitHub
_LOOKED_AT = 2000  # characters of the body
_COMPARED = 30  # characters of a message
_OPENS_A_PASTE = (
    r"\s*(?:[-=_*+~]{3}|[╭│{$>]|<[a-z/]|!\[|import \S+(?: as \w+)?$|from \S+ import \S+$|[\w.]+ = \S)"
    r"|.*(?:Traceback \(|Exception (?:ignored|has occurred|Type)|发生异常|异常:|Error processing line)"
    r"|.*(?:A matching Triton| INFO )"
)


def split_title(text: str) -> tuple[str, str]:
    """The title, or "" if there is none, and the body.

    The title is the first line, unless that line stands alone or is the start of a paste. Blank lines under
    it mean nothing, as people and programs join a title to its body with one line break or with two.
    """
    text = re.sub(r"\A\s*\n", "", text.replace("\r\n", "\n"))
    first, _, body = text.partition("\n")
    body = re.sub(r"\A\s*\n", "", body)
    if not body.strip():
        return "", first
    if other_programs.verdict(first.strip()) == "" and first.strip() in body:
        return first, body  # its message follows the copy in the body
    lines = [line for line in clean_lines(first[:_LOOKED_AT]) if line.text]
    below = [line for line in clean_lines(body[:_LOOKED_AT]) if line.text]
    if not lines or not below or len(first.strip()) > _LONGEST or _opens_a_paste(first, lines, below[0]):
        return "", f"{first}\n{body}"
    error = next(iter(read_tracebacks(lines).sightings + logged(lines)), None)
    if error is None or _heads_a_report(error, lines[-1], below, body):
        return first, body
    has_paragraphs = continues([lines[-1].text], lines[-1], below[0], after_blank=True)
    return "", first + ("\n\n" if has_paragraphs else "\n") + body


def _opens_a_paste(first: str, lines: list[Line], below: Line) -> bool:
    """Whether the line is markup, code, a log's or a traceback's, or leads into the next."""
    line = lines[0]
    if (
        first.count(FENCE) % 2
        or re.match(_OPENS_A_PASTE, first)
        or prose.is_form(first)
        or turns.is_turn(first)
    ):
        return True
    if line.source or (line.level and not line.label) or first.rstrip("*_ ").endswith(":"):
        return True
    if frame_in(line.text) or marked_source(line.text):  # unless the whole traceback was pasted as a title
        return bool(frame_in(below.text)) or not typed_headline(lines[-1].text, ends_traceback=False)
    return False


def _heads_a_report(error: Sighting, line: Line, below: list[Line], body: str) -> bool:
    """Whether an error on the first line is a title: the body shows it again, or a person wrote the body."""
    runs_on = any(continues([line.text], line, below[0], after_blank) for after_blank in (False, True))
    if error.message[:_COMPARED] in body and error.message and not error.is_warning:
        return not (runs_on and body.count(below[0].text) > 1)  # as when each rank prints all of it
    opens_a_story = is_personal(line.text) and line.text.endswith(".")
    return not (runs_on or opens_a_story) and any(map(_is_written, below))


def _is_written(line: Line) -> bool:
    return line.fenced or is_personal(line.text) or prose.is_form(line.text) or not line.text.isascii()
