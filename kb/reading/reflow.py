"""Putting line breaks back where they were printed: in wrapped, flattened and boxed tracebacks."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from kb.reading.escapes import FENCE
from kb.reading.headlines import TYPE_NAME
from kb.reading.line import Line
from kb.reading.prefixes import EMBEDDED, has_prefix

_NARROWEST_TERMINAL = 30
_OPENS_A_LINE = re.compile(
    rf'\s*(?:File "|Traceback \(|During handling|The above exc|```|$)|{TYPE_NAME}(?::|$)'
)
_WHOLE_FRAME = re.compile(r'", line \d+, in \S+$')
_MAY_BE_FLAT = re.compile(r'File "|Traceback \(|Error: |Exception: |-> \d|❱|Assertion ')
_BREAK = (
    r"(?P<alone>(?:(?:Original |Exception Group |(?<![\w.])[A-Z]\w{2,60}+ ++)??Traceback \(most recent call last\):?"
    r"|During handling of the above exception, another exception occurred:"
    r"|The above exception was the direct cause of the following exception:))"
    r'|(?P<frame>File "[^"]{1,400}+", line \d|File \S{1,400}:\d+, in |Cell In ?\[\d+\], line'
    r"|(?<!\S)(?:<ipython-input-[\w-]{1,40}>|[~/]\S{1,300}\.py|[A-Z]:\\\S{1,300}\.py) in [\w<]|(?<!\S)-+> \d+ )"
    rf"|(?<![\w.])(?P<error>{TYPE_NAME}:)"
)


def unwrapped(lines: list[Line]) -> list[Line]:
    """Joins the lines that a terminal cut at its right edge."""
    width = _terminal_width([line.text for line in lines])
    if width is None:
        return lines
    groups: list[list[Line]] = []
    for line in lines:
        if groups and _was_cut(groups[-1], line, width):
            groups[-1].append(line)
        else:
            groups.append([line])
    return [replace(group[0], text=_glued(group, width)) if len(group) > 1 else group[0] for group in groups]


def _terminal_width(texts: list[str]) -> int | None:
    """The length at which a traceback's lines stop, where several do and one stops mid-way."""
    width = max(
        (len(text) for text in texts if 'File "' in text or " in " in text[-40:] and ".py" in text), default=0
    )
    counts = Counter(map(len, texts))
    width = max((n for n in counts if n >= width), key=lambda n: (counts[n], n), default=0) if width else 0
    if width < _NARROWEST_TERMINAL or counts[width] < 2:
        return None
    for text, following in zip(texts, texts[1:], strict=False):
        full = len(text) == width and text[-1] not in "│|╮╯"
        if (
            full
            and following[:1].strip()
            and not _OPENS_A_LINE.match(following)
            and not has_prefix(following)
        ):
            if ".py" in text + following or "Error" in text:
                if not _WHOLE_FRAME.search(text) or re.fullmatch(r"[\w>]+", following):
                    return width
    return None


def _glued(group: list[Line], width: int) -> str:
    return "".join(line.text.ljust(width) for line in group[:-1]) + group[-1].text


def _was_cut(group: list[Line], line: Line, width: int) -> bool:
    last = group[-1]
    if len(last.text) != width or line.source != last.source:
        return False
    if _OPENS_A_LINE.match(line.text) and not (
        last.text[-1].isalpha() and line.text[:5] in ("Error", "Excep")
    ):
        return False
    return not line.text.startswith(("    ", "\t")) and not has_prefix(line.text)


def with_frames_mended(lines: list[Line]) -> Iterator[Line]:
    """Joins a `File "...", line 3, in f` that was broken at any width, or at a space."""
    index = 0
    while index < len(lines):
        line, text, taken = lines[index], lines[index].text, 1
        if text.lstrip().startswith(('File "', "File")) and re.match(r'\s*File(?: *$| "(?!.*line \d))', text):
            for extra, following in enumerate(lines[index + 1 : index + 5], 2):
                text = text.rstrip() + following.text.strip()
                if 'File "' in following.text:
                    break
                if match := re.fullmatch(r'\s*File ?("[^"]+"), ?line ?(\d+)(?:, ?(?:in ?(.*))?)?', text):
                    line, taken = (
                        replace(line, text=f"  File {match[1]}, line {match[2]}, in {match[3] or ''}"),
                        extra,
                    )
                    break
        yield line
        index += taken


def at_embedded_prefixes(text: str) -> list[str]:
    """Splits a flattened log at the prefixes that opened its lines."""
    if text.count('File "') < 2 and not ("Traceback (" in text and 'File "' in text):
        return [text]
    text = re.sub(r' > (?= *File "|    |[\w.]{1,99}Error)', " ", text)  # it was quoted first
    return re.split(EMBEDDED, re.sub(r" {9,}", "    ", text))


def unflattened(line: Line) -> list[Line]:
    """Splits a line before each frame and error that it runs on into."""
    text = line.text
    if (
        not _MAY_BE_FLAT.search(text)
        or _WHOLE_FRAME.search(text[-150:])
        and text.count('File "') == 1
        and text.lstrip().startswith("File")
    ):
        return [line]
    cuts, in_frame = [0], False
    for match in re.finditer(_BREAK, text):
        if match["error"]:
            if not in_frame or _is_quoted(text[max(cuts[-1], match.start() - 300) : match.start()]):
                continue
            in_frame = False
        else:
            in_frame = bool(match["frame"])
        cuts += match.span() if match["alone"] else (match.start(),)
    pieces = [text[start:end] for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True)]
    pieces = [piece for piece in pieces if piece.strip(" `+")]
    return [replace(line, text=piece.rstrip()) for piece in pieces] if len(pieces) > 1 else [line]


def _is_quoted(code: str) -> bool:
    """Whether an error's name after this source code is still a part of it."""
    if code.lstrip().startswith("->") or re.match(r"\s*-+> \d", code):
        code = re.split(r" \d+ ", code)[-1]
        if code.count('"""'):
            return False
    outside_strings = re.sub(r"""\"[^"]*"|'[^']*'""", "", code)
    return bool(re.search(r"""(?:["'#]|except|raise) ?$|[(=] ?[rf]?["'][^"']*$""", outside_strings))


def unboxed(lines: list[Line]) -> Iterator[Line]:
    """Rewrites the frames in rich's box as plain ones, and drops the source around them."""
    place = ""  # a path may run over several rows
    for line in lines:
        row = line.text.strip(" `*")
        if not row or row[0] not in "│╭╰┌└❱" or line.text == FENCE:
            place = ""
            yield line
            continue
        row, _, after = row.partition("╯")
        if "Traceback" in row and row[0] in "╭┌":
            yield replace(line, text="Traceback (most recent call last):")
        # Flattened, a box has many rows on one line.
        for cell in re.split(r"│ (?=│ (?:❱|\S+:\d+ in ))", row):
            inside = cell.strip("│ ")
            if marked := re.match(r"[❱>] *(\d+)[ │]*([^│]*)", inside):
                yield replace(line, text=f"--> {marked[1]} {marked[2].strip()}")
            elif inside and not re.match(r"\d+(?: |$)|[╭╰┌└]", inside) and not cell.startswith("│ │"):
                place = (place + inside.partition("│")[0].rstrip())[-600:]
                if frame := re.fullmatch(r"(.+):(\d+) ?in ?(\S+)|in (<.+>|\w+):?(\d*)", place):
                    path, number = frame[1] or "<cell>", frame[2] or frame[5] or "0"
                    yield replace(line, text=f'  File "{path}", line {number}, in {frame[3] or frame[4]}')
                    place = ""
                elif not re.match(r"(?:[A-Za-z]:|~|\.{1,2})?[/\\]|\S+$", place):
                    yield replace(line, text="│ " + inside)  # not a traceback: a table, or loguru's values
                    place = ""
                continue
            place = ""
        if after.strip():
            yield replace(line, text=after.strip())
