"""Undoing what terminals, JSON loggers, editors and Markdown did to the characters."""

import re
from collections.abc import Iterator

FENCE = "```"

_CHARACTERS = {
    **dict.fromkeys("‘’‚", "'"),
    **dict.fromkeys("“”„", '"'),
    **dict.fromkeys("\xa0\u2002\u2003\u2009\u202f\u3000", " "),
    **dict.fromkeys("\u200b\u200e\u200f\u2060\ufeff", ""),
    **dict.fromkeys("\u2028\u2029\x85", "\n"),
    "：": ": ",
}
# Only with its semicolon: `&copy=1` is a part of a URL.
_ENTITY = r"&#?\w{2,8};"
_ESCAPES = {"n": "\n", "r": "", "t": "\t", '"': '"', "'": "'", "\\": "\\", "/": "/"}
_MESSAGE_KEYS = {
    *("log", "message", "msg", "event", "text", "textPayload", "data", "detail", "error", "errorMessage"),
    *("exception", "exc_info", "stack", "stack_trace", "stacktrace", "stackTrace", "traceback", "stderr"),
}

# The escape character itself is often lost, spelled out or replaced on the way.
_COLOUR = (
    r"\x1b(?:\[[0-9;?]{0,40}[A-Za-z]|\][^\x07\x1b\n]{0,500}(?:\x07|\x1b\\)|\(B)"
    r"|(?:\\(?:u001[bB]|x1[bB]|033|e)|#033|\^\[|[␛←\ufffd])\[[0-9;]{0,40}[mKA]"
)
_BARE_COLOUR = r"\[\d{1,3}(?:;\d{1,3}){0,10}m(?!s?\]|\d\d?s)"
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufffd]")
# Only a line break next to a traceback's own words counts: `torch\nn` is a Windows path.
_ESCAPED_BREAK = (
    r'\\n(?: +File \\*"|Traceback \(|[\w.]{0,80}(?:Error|Exception)(?::|  ))|last\):?(?:\\+r)?\\+n'
)
_FIELDS = (
    r'(?:"e?name": "|Exception Type:[* ]*+)([\w.]{1,100}+)"?,?\s{1,9}+'
    r'(?:"(?:message|evalue)": "|[-* ]{0,6}Exception Message:[* ]*+)(.*)'
)
_EDITOR_LINK = (
    r"\[((?:[^\[\]\n]|\[\d+\]){1,300}+)\]\((?:vscode-|file:|https://(?:localhost|file\+"
    r"|vscode-))[^\s)]{0,900}+\)"
)


def plain_text(text: str) -> str:
    """The characters as the program printed them, with each code fence on a line of its own."""
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if '{"' in text or "\\n" in text:
        text = "\n".join(map(_unpacked, text.split("\n")))
    if "\x1b" in text or re.search(r"\[[\d;]*+[mKA]", text):
        text = re.sub(_BARE_COLOUR, "", re.sub(_COLOUR, "", text))
    if "&" in text:
        import html

        text = re.sub(_ENTITY, lambda match: html.unescape(match[0]), text)
    text = _CONTROL.sub("", text)
    if not text.isascii():
        for odd, plain in _CHARACTERS.items():
            text = text.replace(odd, plain)
    if "](" in text:
        text = re.sub(_EDITOR_LINK, r"\1", text)
    if 'name": "' in text or "Exception Type:" in text:
        text = re.sub(
            _FIELDS,
            lambda match: f"\nException Message: {match[1]}: " + match[2].removesuffix('",') + "\n",
            text,
        )
    return _without_markup(text)


def _without_markup(text: str) -> str:
    """The text without HTML's inline tags or Markdown's escapes."""
    if "<" in text:
        text = re.sub(r"<br ?/?>", "\n", re.sub(r"</?pre>", FENCE, text))
        text = re.sub(r"</?(?:code|b|i|em|strong|p)>|</?(?:span|font)(?: [^<>\n]{0,200}+)?>", "", text)
    if "\\_" in text or "\\[" in text or "\\'" in text:
        text = "\n".join(map(_without_markdown_escapes, text.split("\n")))
    if FENCE in text:  # each on a line of its own, without its language
        parts = re.split(r"````*+(?:[a-z+]{0,12} *(?:\n|$))?", text)
        text = f"\n{FENCE}\n".join(part.rstrip(" ").removesuffix("\n") for part in parts)
    return text


def _without_markdown_escapes(line: str) -> str:
    """Not on a line that has other backslashes: `torch\\_tensor.py` is then a part of a Windows path."""
    bare = re.sub(r"\\(?=[_*\[\]<>#'])", "", line)
    return line if "\\" in bare or ".py" in line else bare


def _unpacked(line: str) -> str:
    """A JSON log record's message, or an escaped traceback's lines; any other line as it is."""
    start = line.find('{"')
    if start >= 0 and line.rstrip().endswith("}"):
        import json

        try:
            messages = list(_messages(json.loads(line[start:], strict=False)))
        except (ValueError, RecursionError):
            messages = []
        if messages:
            line = line[:start] + "\n".join(messages).replace("\r", "")
    for _ in range(2):  # a log shipper may have escaped it again
        if "\\n" not in line or not re.search(_ESCAPED_BREAK, re.sub(_COLOUR, "", line)):
            break
        line = _unescaped(line)
    return line


def _messages(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value.rstrip("\r\n")
    elif isinstance(value, list):
        for item in value:
            yield from _messages(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if key in _MESSAGE_KEYS or isinstance(item, dict):
                yield from _messages(item)


def _unescaped(line: str) -> str:
    line = re.sub(r"""\\n['"], ['"]""", r"\\n", line)  # the list that `format_exception` returns
    in_json = '\\"' in line or '": "' in line

    def replace(match: re.Match[str]) -> str:
        if match[1] is None:  # a bare quote is where the JSON string begins or ends
            return "\n\n" if in_json else '"'
        return chr(int(match[1][1:], 16)) if len(match[1]) > 1 else _ESCAPES.get(match[1], match[0])

    return re.sub(r'\\(u[0-9a-fA-F]{4}|.)|"', replace, line)
