"""Recognising the line that states an error or a warning."""

import re
from typing import NamedTuple

from kb.report_reader import other_programs
from kb.report_reader.line import Line

# Possessive, with the ending checked behind, so that a long word is read once.
TYPE_NAME = r"[A-Za-z_][A-Za-z0-9_.]{3,150}+(?:(?<=Error)|(?<=Exception)|(?<=Interrupt))"

_COMMON_TYPES = (
    *("Runtime", "Value", "Type", "Key", "Index", "Attribute", "Import", "Name", "Assertion", "OS", "Memory"),
    *("ModuleNotFound", "FileNotFound", "NotImplemented", "OutOfMemory", "Syntax", "Permission", "Overflow"),
)
_SPELLINGS = {f"{name.lower()}error": f"{name}Error" for name in _COMMON_TYPES}
_ENDINGS = ("Error", "Exception", "Warning", "Interrupt", "ExceptionGroup", "StopIteration", "SystemExit")

_NAMED = re.compile(
    r"(?<![\w.])(?P<name>(?:(?i:runtime|value|type|key|index|attribute|import|assertion|name|os) "
    r"(?=[Ee]rror ?:))?[A-Za-z_][\w.]{2,150}+)"
    r"(?:\([\w.]{1,60}\))?[*`'>]{0,3} ?:(?!:)",
    re.ASCII,
)
_ALONE = re.compile(r"[\s`*]*((?:[a-z_]\w*\.(?:[A-Z]\w*\.)?)*[A-Za-z_]\w*)[`*]*(?::(?: |$)|$)", re.ASCII)
# A logger's or a launcher's prefix that is not a known one: `[stderr] `, `node1: `.
_AFTER_A_PREFIX = r"(?:(?:\[[^\[\]]{1,60}\]:?|[\w.-]{1,40}+:|[|-]) *+){1,8}+([A-Z]\w+Error)$"
_WITHOUT_COLON = r"([A-Z]\w+Error)(?: [-–] |; | (?=['\"]))"
# Editors' debuggers put the type in a heading, and the message on the next line.
_DEBUGGER = r"\W{0,3}(?:Exception has occurred|发生异常|出现异常): +(?:\w+\.)*([A-Z]\w+)(?: +\(note: .*|\W*$)"
# Well-known exceptions whose names do not say that they are.
_ODD_NAMES = r"BadZip[Ff]ile|Arrow[A-Z]\w+|InvalidVersion|VersionConflict|[A-Z]\w+NotFound|APIRemovedIn\w+"
_MENTIONS_FAILURE = re.compile(
    r"rror|xception|arning|RROR|\.[A-Z]\w{2,60}:|Interrupt|Iteration|Exit|BadZip|Arrow|Version|NotFound"
)
_CODE = (
    r"^\s*(?:except|class|def|if|elif|with|lambda|for|while)\b(?!.*[a-z]+ [a-z]+ [a-z]+ [a-z]+)"
    r"|\bexcept[ (]*$"
)
_PLACEHOLDER = (
    r""" ?(?:\{[\w.()!]*\}|%[sr])?["'] ?[,)%+.]"""  # the rest of a string that code prints an error with
)
_WORDS_FOLLOW = r" *+(?!return|raise|pass|print|continue|#)[^\s=]++ [^\s=]++ [^\s=]"

# A type that no colon follows: in brackets, as Python's `repr` has it, or in a retyped sentence.
_LOOSE_TYPE = (
    r"(?!\[WinError)(?:<class '|\[|an? )?(?:\w+\.)*(?P<name>(?:[A-Za-z]{2,14} )??\w*[Ee]rror)"
    r"(?:\((?P<quote>[\"'])|'> ?|\] ?| in [^:]{1,60}: | (?:saying|stating)(?: that)? "
    r"|[ ,;-]++(?!when|while|in |on |with|during))"
)


class Headline(NamedTuple):
    type: str | None
    message: str  # the rest of the line
    before: str = ""  # what precedes it on the line
    is_verdict: bool = False  # the application names it as what stopped it

    @property
    def opens_line(self) -> bool:
        return not self.before.strip(" \t`*_-•\"'>")

    @property
    def is_warning(self) -> bool:
        return (self.type or "").endswith("Warning")


def typed_headline(text: str, ends_traceback: bool) -> Headline | None:
    """`Type: message`. Right after a frame any class name will do; elsewhere it must look like an error's."""
    headline = _bare_or_closing(text, ends_traceback) or _without_colon(text)
    if headline or ":" not in text or not _MENTIONS_FAILURE.search(text):
        return headline
    for match in _NAMED.finditer(text):
        kind, before = _error_type(match["name"]), text[max(match.start() - 300, 0) : match.start()]
        after = text[match.end() :]
        if kind is None or before.endswith(("::", "/")) or re.match(_PLACEHOLDER, after[:80]):
            continue
        if _is_the_ordinary_word(match["name"], kind, before):
            continue
        if re.search(_CODE, before) and ("except" in before or not re.match(_WORDS_FOLLOW, after)):
            return None
        return Headline(kind, after, before.removesuffix("<class '") + "_" * match[0].startswith("_"))
    return None


def _bare_or_closing(text: str, ends_traceback: bool) -> Headline | None:
    """The line that closes a traceback, or a type that stands alone on its line."""
    alone = _ALONE.match(text[:300]) if ends_traceback or len(text) < 80 else None
    if alone is None:
        return None
    kind, message = _error_type(alone[1]), text[alone.end() :]
    if ends_traceback:
        kind = kind or _any_type(alone[1], bool(message))
    elif message or kind in _ENDINGS[:3]:
        return None
    return Headline(kind, message) if kind else None


def _without_colon(text: str) -> Headline | None:
    """A type that was retyped with no colon, heads a debugger's message, or ends a log record."""
    if "Error" in text[:40] and (retyped := re.match(_WITHOUT_COLON, text)):
        return Headline(retyped[1], text[retyped.end() :])
    if ("has occurred" in text[:30] or "异常" in text[:10]) and (paused := re.match(_DEBUGGER, text)):
        return Headline(paused[1], "")
    if text.endswith("Error") and (logged := re.match(_AFTER_A_PREFIX, text[:300])):
        return Headline(logged[1], "")
    return None


def _is_the_ordinary_word(name: str, kind: str, before: str) -> bool:
    """Whether "Error:", "Warning:" or "Exception:" is no type here."""
    if kind not in _ENDINGS[:3] or "." in name:
        return False
    return kind != "Exception" or bool(before.strip(' `*"'))


def typeless_headline(line: Line) -> Headline | None:
    if line.level == "pytest" and line.text.lstrip().startswith("assert "):
        return Headline("AssertionError", line.text)
    if stated := other_programs.stated_failure(line.text):
        start, message = stated
        return Headline(None, message, line.text[max(start - 300, 0) : start])
    return None


def verdict_headline(text: str) -> Headline | None:
    message = other_programs.verdict(text)
    if message is None:
        return None
    typed = typed_headline(message.strip(), ends_traceback=True)
    return (typed if typed and typed.opens_line else Headline(None, message))._replace(is_verdict=True)


def loosely_typed(message: str) -> tuple[str | None, str]:
    """Takes the type, if there is one, off the front of words that are known to be an error's."""
    match = re.match(_LOOSE_TYPE, message[:300])
    if match is None:
        return None, message
    name, rest = match["name"], message[match.end() :]
    kind = _SPELLINGS.get(name.replace(" ", "").lower(), name)
    if not re.fullmatch(r"[A-Z]\w+Error", kind):
        return None, message
    return kind, rest.rsplit(match["quote"] + ")", 1)[0] if match["quote"] else rest


def _error_type(name: str) -> str | None:
    module, _, bare = name.replace(" ", "").rpartition(".")
    bare = bare.lstrip("_")
    half = bare[: len(bare) // 2]
    if bare == half * 2:  # two processes wrote at once
        bare = half
    lowered = bare.lower()
    if lowered in _SPELLINGS:
        return _SPELLINGS[lowered]
    if bare.endswith(_ENDINGS):
        if bare[0].isupper() or "_" in bare:
            return bare if bare[0].isupper() else None
        # A selection that missed the first letter, or a word glued on in front.
        meant = (kind for key, kind in _SPELLINGS.items() if key[1:] == lowered or bare.endswith(kind))
        return next(meant, bare if not bare.startswith(("on", "get", "set", "is", "last")) else None)
    if re.fullmatch(_ODD_NAMES, bare) and bare != "ResolvePackageNotFound":
        return bare
    if re.fullmatch(
        r"(?:[a-z_][a-z0-9_]*\.)*(?:\w*(?:errors?|exceptions?|exc|errors_impl)|pyarrow\.lib|\w*state)",
        module,
    ):
        return bare if bare[:1].isupper() else None
    is_c_module = module in ("cv2", "struct", "socket", "zlib")  # whose errors are named in lower case
    return name if is_c_module and lowered.endswith(("error", "timeout")) else None


def _any_type(name: str, has_message: bool) -> str | None:
    module, _, bare = name.rpartition(".")
    if not has_message and (meant := re.fullmatch(r"(\w+E)(?:r|rr|rro)", bare)):  # the paste was cut here
        return meant[1] + "rror"
    humps = len(re.findall(r"[A-Z][a-z]|[a-z][A-Z]{2}", bare))
    if bare[0].isupper() and (humps >= 2 or (module and humps)):
        return bare
    return bare if has_message and bare in ("error", "Error", "Empty", "timeout") else None
