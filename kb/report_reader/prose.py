"""Telling the person's own words, and what they pasted on purpose, from forms and listings."""

import re
from itertools import groupby

from kb.report_reader.escapes import FENCE
from kb.report_reader.line import Line
from kb.report_reader.messages import CJK, is_personal
from kb.report_reader.sightings import Sighting, letters, names

_LONGEST_WORDS = 20_000
_SHORTEST_LISTING = 4
_LONGEST_PARAGRAPH = 12

_TEMPLATE = (
    r"\s*(?:[-*•] \[[ xX]?\]|_No response_|</?(?:details|summary)|\[(?:reporter|commenter-\d+)\]$"
    r"|[#*•\d. -]*+(?:[^\x00-\x7f] )?(?:Describe the|Steps to reproduce|To [Rr]eproduce"
    r"|Expected (?:[Bb]ehavio|[Rr]esult)|Environment"
    r"|System [Ii]nfo|Who can help|Information|Reproduction|Additional context|Checklist|Tasks"
    r"|Actual (?:[Bb]ehavio|[Rr]esult))"
    r"[\w ]{0,18}[:?*]*$)"
)
_FORM_WORDS = (
    "give details below",
    "give the name)",
    "A clear and concise description",
    "The problem arises when using",
    "The tasks I am working on is",
    "Please make sure that this is a",
    "Have I written custom code",
    "Thank you for submitting",
    "The official example scripts",
    "My own modified scripts",
    "An officially supported task",
    "My own task or dataset",
    "Collecting environment information",
    "The output of `python collect_env",
    "Please copy and paste the output",
)
_INSTRUCTIONS = (
    *("Please paste", "Please provide", "Please fill", "Please make sure that", "(Paste the", "(or fill out"),
    *("If you are submitting", "For bugs or installation issues", "The more information you provide"),
)
_FORM = "|".join(map(re.escape, _FORM_WORDS))
_HEADING = re.compile(r"\s*(?:#{1,6} .{0,80}|\*\*[^*]{1,60}\*\*:?)$")
_ENTRY = (
    r"[\s|*•-]{0,16}+(?:\[(?:pip3?|conda)\] |[`*]*+[A-Za-z][\w.-]{0,50}+(?:[=<>~]=?| ++| *\| *"
    r"| @ )(?:v?\d+[.\d]|\w+:/)\S*+(?: ++\S++){0,3}$"
    r"|[`\w][\w`*()/?,. -]{0,60}+:(?: |$)|(?:GPU|NIC)\d|[A-Z][A-Z_]{5,60}+=\S*$|[A-Z#]{1,4}#? += "
    r"|/usr/\S+\.so[.\d]*$)"
)
_GPU = re.compile(
    r"\W{0,4}GPU(?: \d[\d,]*|s| type| models? and \w+)?[* ]*+: *+(?!Could not|No CUDA|N/A|None)[A-Za-z]"
)
_ENVIRONMENT_SCRIPTS = ("collect_env.py", "check_env.py")
_HAS_VERSION = re.compile(r"\d\.\d")
_CODE = (
    r"\s*(?:(?:import|def|class|return|elif|print|pip3?|python3?|conda|git|cd|export|with|for|if"
    r"|while)\b(?=.*[(:=.]\S|.* -|.*:$| \S+$| \S+ as )"
    r"|from \S+ import|pip install|[\w.\[\], ]{1,60} ?[-+*/]?= ?\S|[\w.]+\(.*\)$|[\[\]{}()$%!#"
    r"|│\"'/]\S*(?: ?[:=\d]|$)|>>>|\$ |--\w|frame #|\S+@\S+[:$#])"
)
_MARKUP = r"!\[[^\]\n]{0,200}\]\([^)\n]{0,500}\)|</?(?:img|a|div|span|video|h\d)\b[^>\n]{0,700}>|https?://\S+"
_LINK = r"(?<!!)\[([^\[\]\n]{0,200})\]\([^)\s]{1,500}\)"
_SCREENSHOT = (
    r"!\[[^\]\n]{0,200}\]\(|<img |user-images\.githubusercontent|user-attachments/assets|i\.imgur\.com"
)


def has_screenshot(text: str) -> bool:
    return re.search(_SCREENSHOT, text) is not None


def without_comments(text: str) -> str:
    """Drops a template's `<!-- advice -->`, but not an error that was pasted into one."""
    kept, *rest = text.split("<!--")
    parts = [kept]
    for part in rest:
        comment, closed, after = part.partition("-->")
        parts.append(after if closed and not re.search(r"Traceback \(|\wError: ", comment) else part)
    return "".join(parts)


def without_boilerplate(lines: list[Line]) -> list[Line]:
    kept: list[Line] = []
    run: list[Line] = []  # of lines that look like entries in a listing
    for line in lines:
        text = line.text[:400]
        if not text or text == FENCE:
            (run or kept).append(line)
        elif not line.role and is_form(text, line.fenced):
            continue
        elif not line.role and re.match(_ENTRY, text) and not (text.count(" ") > 3 and is_personal(text)):
            run.append(line)
        else:
            kept += _unless_a_listing(run)
            kept.append(line)
            run = []
    return kept + _unless_a_listing(run)


def is_form(text: str, fenced: bool = False) -> bool:
    """Whether the line is an issue form's own."""
    is_heading = not fenced and text.startswith(("## ", "### ", "#### ")) and len(text) < 80
    return (
        is_heading
        or text.startswith(_INSTRUCTIONS)
        or bool(re.match(_TEMPLATE, text) or re.search(_FORM, text))
    )


def _unless_a_listing(run: list[Line]) -> list[Line]:
    entries = [line.text for line in run if line.text and line.text != FENCE]
    if len(entries) < _SHORTEST_LISTING:
        return run
    versions = sum(1 for entry in entries if _HAS_VERSION.search(entry))
    return [] if versions >= 2 or len(entries) > 3 * _SHORTEST_LISTING else run


def text_of(title: str, kept: list[Line], lines: list[Line]) -> str:
    """The title and the lines that were kept. Of a listing, what names the GPU stays, once for each model."""
    numbers = {line.number for line in kept if line.text != FENCE}
    gpus = {line.text.rpartition(":")[2]: line.number for line in reversed(lines) if _GPU.match(line.text)}
    numbers.update(gpus.values())
    return "\n".join([title, *(line.text for line in lines if line.number in numbers)]).strip()


def without_diagnostics(sightings: list[Sighting], lines: list[Line], title: str) -> list[Sighting]:
    """The errors, without any of the script that was run to fill in an issue form, such as `collect_env.py`.

    Such an error stays if it is all that was pasted, or if the title is about it.
    """
    own = [each for each in sightings if any(f.path.endswith(_ENVIRONMENT_SCRIPTS) for f in each.frames)]
    if not own or "collect_env" in title or any(names(letters(title), each) for each in own):
        return sightings
    positions = {each.position for each in own}
    rest = [each for each in sightings if each.position not in positions]
    is_an_issue = bool(title) and any(_HEADING.match(line.text) for line in lines)
    return rest if is_an_issue or any(not each.is_warning for each in rest) else sightings


def own_words(title: str, lines: list[Line]) -> str:
    """The title and the person's sentences, one line each."""
    sentences, length = [title], 0
    for _, group in groupby(lines, key=lambda line: not line.text or line.fenced or line.text == FENCE):
        paragraph = list(group)
        is_log = len(paragraph) > _LONGEST_PARAGRAPH or any(line.role or line.level for line in paragraph)
        for index, line in enumerate(paragraph):
            text = _written_on(line) if length <= _LONGEST_WORDS else ""
            # Inside pasted output, a plain sentence is more likely the program's.
            if text and _is_prose(text, is_log and not line.role and 0 < index < len(paragraph) - 1):
                sentences.append(text.strip())
                length += len(text)
    return "\n".join(filter(None, sentences))


def _written_on(line: Line) -> str:
    """What of the line a person may have written, without links or images."""
    if line.fenced or line.level or line.source or line.role == "traceback":
        return ""
    text = line.remark if line.role else line.text[:_LONGEST_WORDS]
    if "http" in text or "<" in text or "](" in text:
        return re.sub(_MARKUP, "", re.sub(_LINK, r"\1", text))
    return text


def _is_prose(text: str, amid_output: bool) -> bool:
    if _HEADING.match(text):
        return False
    if is_personal(text) and not text.startswith(("    ", "\t")):
        return True
    if text.startswith(("    ", "\t")) or re.match(_CODE, text[:300]):
        return False
    if not text.isascii() and re.search(f"[{CJK}]{{2}}", text):
        return True
    tokens = text.split()
    plain = sum(token.strip(".,:;!?()'\"`*").replace("'", "").isalpha() for token in tokens)
    return not amid_output and plain >= 2 and plain >= 0.55 * len(tokens)
