"""Recognising the line that states an error or a warning."""

import re
from dataclasses import dataclass

from kb.reading.line import Line

# Possessive, with the ending checked behind, so that a long word is read once.
TYPE_NAME = r"[A-Za-z_][A-Za-z0-9_.]{3,150}+(?:(?<=Error)|(?<=Exception)|(?<=Interrupt))"

_COMMON_TYPES = (
    *("Runtime", "Value", "Type", "Key", "Index", "Attribute", "Import", "Name", "Assertion", "OS", "Memory"),
    *("ModuleNotFound", "FileNotFound", "NotImplemented", "OutOfMemory", "Syntax", "Permission", "Overflow"),
)
_SPELLINGS = {f"{name.lower()}error": f"{name}Error" for name in _COMMON_TYPES}
_ENDINGS = ("Error", "Exception", "Warning", "Interrupt", "ExceptionGroup", "StopIteration", "SystemExit")

_NAMED = re.compile(
    r"(?<![\w.])(?P<name>(?:(?i:runtime|value|type|key|index|attribute|import) "
    r"(?=[Ee]rror ?:))?[A-Za-z_][\w.]{2,150}+)"
    r"(?:\([\w.]{1,60}\))?[*`'>]{0,3} ?:(?!:)",
    re.ASCII,
)
_ALONE = re.compile(r"[\s`*]*((?:[a-z_]\w*\.)*[A-Za-z_]\w*)[`*]*(?::(?: |$)|$)", re.ASCII)
_WITHOUT_COLON = r"([A-Z]\w+Error)(?: [-–] | (?=['\"]))"
_MENTIONS_FAILURE = re.compile(r"rror|xception|arning|RROR|\.[A-Z]\w{2,60}: |Interrupt|Iteration|Exit")
_CODE = (
    r"^\s*(?:except|class|def|if|elif|with|lambda|for|while)\b(?!.*[a-z]+ [a-z]+ [a-z]+ [a-z]+)"
    r"|\bexcept[ (]*$"
)

_MAY_BE_TYPELESS = re.compile(
    r"rror|ssertion|what\(\)|illed|egmentation|borted|atchdog|Check failed|exit code|llegal"
    r"|dumped|[Ff]atal|free\(\)"
)
# What fails outside Python. The message starts where the pattern does, or at its group.
_TYPELESS = (
    r"Assertion (?:`|failed: |[^\n]{1,200}? failed).*",
    r"what\(\): +(.+)",
    r"\b(?:CUDA|HIP|cuDNN|NCCL|cuda runtime|Cuda|CUBLAS) [Ee]rror(?::| \(\d| (?:in|at):? \S+:\d).*",
    r"\b(?:[A-Z]{1,3}: )?Error #\d+:.*",
    r"Watchdog caught collective.*",
    r"Check failed: .*",
    r"Fatal Python error: .*",
    r"(?<![\w./:-])[\w./:-]{2,300}+(?<=:) (?:fatal )?error: .*",
    r"^\W{0,3}(?:.{0,80}\d+ )?((?:Killed|Segmentation fault|Bus error|Aborted|Illegal instruction"
    r"|Floating point exception)"
    r"(?: \(core dumped\)|: \d+|(?=\W{0,3}$|  +\S)))",
    r"Segmentation fault \(core dumped\)|Process finished with exit code -?[1-9].*|^(?:free\(\): "
    r"|double free).*",
)


@dataclass(frozen=True, slots=True)
class Headline:
    type: str | None
    message: str  # the rest of the line
    before: str = ""  # what precedes it on the line

    @property
    def opens_line(self) -> bool:
        return not self.before.strip(" \t`*_-•\"'>")

    @property
    def is_warning(self) -> bool:
        return (self.type or "").endswith("Warning")


def typed_headline(text: str, ends_traceback: bool) -> Headline | None:
    """`Type: message`. Right after a frame any class name will do; elsewhere it must look like an error's."""
    if (ends_traceback or len(text) < 80) and (alone := _ALONE.match(text[:300])):
        name, message = alone[1], text[alone.end() :]
        kind = _error_type(name) or (_any_type(name, bool(message)) if ends_traceback else None)
        if kind and (ends_traceback or not message) and (ends_traceback or kind not in _ENDINGS[:3]):
            return Headline(kind, message)
    if "Error" in text[:40] and (retyped := re.match(_WITHOUT_COLON, text)):
        return Headline(retyped[1], text[retyped.end() :])
    if ":" not in text or not _MENTIONS_FAILURE.search(text):
        return None
    for match in _NAMED.finditer(text):
        kind, before = _error_type(match["name"]), text[max(match.start() - 300, 0) : match.start()]
        if kind is None or before.endswith(("::", "/")):
            continue
        if (
            kind in _ENDINGS[:3]
            and "." not in match["name"]
            and (kind != "Exception" or before.strip(' `*"'))
        ):
            continue  # the ordinary words
        if before.strip() and re.search(_CODE, before):
            return None
        return Headline(
            kind, text[match.end() :], before.removesuffix("<class '") + "_" * match[0].startswith("_")
        )
    return None


def typeless_headline(line: Line) -> Headline | None:
    if line.level == "pytest" and line.text.lstrip().startswith("assert "):
        return Headline("AssertionError", line.text)
    if not _MAY_BE_TYPELESS.search(line.text):
        return None
    for pattern in _TYPELESS:
        if match := re.search(pattern, line.text, re.ASCII):
            group = match.lastindex or 0
            return Headline(None, match[group], line.text[max(match.start() - 300, 0) : match.start()])
    return None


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
    if re.fullmatch(
        r"(?:[a-z_][a-z0-9_]*\.)*(?:\w*(?:errors?|exceptions?|exc|errors_impl)|pyarrow\.lib|\w*state)",
        module,
    ):
        return bare if bare[:1].isupper() else None
    is_c_module = module in ("cv2", "struct", "socket", "zlib")  # whose errors are named in lower case
    return name if is_c_module and lowered.endswith(("error", "timeout")) else None


def _any_type(name: str, has_message: bool) -> str | None:
    module, _, bare = name.rpartition(".")
    humps = len(re.findall(r"[A-Z][a-z]|[a-z][A-Z]{2}", bare))
    if bare[0].isupper() and (humps >= 2 or (module and humps)):
        return bare
    return bare if has_message and bare in ("error", "Error", "Empty", "timeout") else None
