"""Which name an error says is missing. Only identifiers get through, so they are safe to repeat."""

import builtins
import re
import types
from typing import Literal, NamedTuple

from kb import packages
from kb.model.report import Error, Frame

Kind = Literal["module", "import", "attribute", "member", "keyword"]


class Complaint(NamedTuple):
    kind: Kind
    name: str
    owner: str  # the module, class or function that lacks it; empty where the message does not say
    error: Error
    required: bool = False  # the keyword was wanted and not passed, rather than passed and not wanted
    # For arguments that have no names: the most that the function takes, and how many it was given.
    counts: tuple[int, int] | None = None

    @property
    def module(self) -> str:
        """The module that is missing, or that lacks the name. Empty for a member or a keyword."""
        if self.kind in ("member", "keyword"):
            return ""
        return self.name if self.kind == "module" else self.owner

    @property
    def found_at(self) -> str:
        """The file that Python took for that module, with forward slashes, where the message shows it."""
        shown = re.search(r"(?:\(|from ')([^\n'()]{1,400}\.py)\b", self.error.message[:2000])
        return re.sub(r"[\\/]+", "/", shown[1]) if shown else ""


_SHAPES: tuple[tuple[Kind, str, str], ...] = (
    ("module", "module named", r"[Nn]o module named <dotted name>(?:<q>(?!\w)|(?![\w/\\-]|\.\w))"),
    (
        "import",
        "import name",
        r"annot import name <word><q>?(?: from (?:partially initialized module )?<dotted owner>)?",
    ),
    ("import", "annot import", r"annot import <word><q>? from <dotted owner>"),
    (
        "attribute",
        "not find",
        r"Could not find <word> (?:neither )?in .*<module <q>(?P<owner>transformers)<q>",
    ),
    ("attribute", "attribute", r"\bmodule <dotted owner><q>? (?:from \S+ )?has no attribute <word>"),
    ("attribute", "attribute", r"get attribute <word><q> on <module <dotted owner>"),
    ("attribute", "attribute", r"^No <dotted owner> attribute <word>"),
    ("attribute", "was removed", r"^`?(?P<owner>np)\.<word>`? was removed in the NumPy"),
    ("attribute", "no such class", r"There is no such class as <dotted owner>\.<word>"),
    (
        "member",
        "not permitted",
        r"validation errors? for <dotted owner>.{0,2000}? <word> [Ee]xtra (?:fields|inputs are) not perm",
    ),
    ("member", "attribute", r"(?:^<q>?|: )object has no attribute <word>"),
    (
        "member",
        "attribute",
        r"(?:^|<q>|\s)<dotted owner><q>? (?:object )?has no attribute (?:<q>?\w+\.(?=\w+<q>))?<word>",
    ),
    (
        "keyword",
        "keyword",
        r"(?:^|[\s:“\"'`])<dotted owner>(?:\(\))?:? got (?:an )?unexpected keyword (?:argument )?<word>",
    ),
    (
        "keyword",
        "required",
        r"(?:^|[\s:“\"'`])<dotted owner>\(\) missing \d+ required [\w-]+ arguments?: <word>",
    ),
    (
        "keyword",
        "positional",
        r"(?:^|[\s:“\"'`])<dotted owner>\(\) takes (?:from \d+ to )?(?P<takes>\d\d?) positional arguments? "
        r"but (?P<given>\d\d?) (?:were|positional)",
    ),
)
_QUOTE = r"""\\?['"`‘’“”]"""
_IDENTIFIER = r"[A-Za-z_]\w{0,99}+"
_PARTS = {
    "<dotted name>": rf"<q>?(?P<name>{_IDENTIFIER}(?:\.{_IDENTIFIER}){{0,12}}+)",
    "<dotted owner>": rf"<q>?(?P<owner>{_IDENTIFIER}(?:\.{_IDENTIFIER}){{0,12}})",
    "<word>": rf"<q>?(?P<name>{_IDENTIFIER})",
    "<q>": f"(?:{_QUOTE})",
}


def complaint_of(error: Error, text: str = "") -> Complaint | None:
    """What the error says is missing. The report's text may show the import that a cut message lacks."""
    message = " ".join(error.message[:1000].replace(".<locals>", "").split())
    for kind, hint, shape in _SHAPES:
        if hint not in message:
            continue
        for placeholder, pattern in _PARTS.items():
            shape = shape.replace(placeholder, pattern)
        if found := re.search(shape, message, re.ASCII):
            said = found.groupdict("")
            name, owner = said.get("name", ""), said.get("owner", "")
            owner = "numpy" if owner == "np" else owner
            if kind == "member" and _is_a_module(owner, found[0]):
                kind = "attribute"
            if kind == "import" and not owner:  # before Python 3.7, only the source line says
                owner = imported_from(error)[0] or next(iter(sources_of(name, text)), "")
            # Markdown eats the underscores of `__init__`.
            owner = re.sub(r"(^|\.)_?init_?$", r"\1__init__", owner)
            counts = (int(said["takes"]), int(said["given"])) if "takes" in said else None
            return Complaint(kind, name, owner, error, hint == "required", counts)
    return None


def _is_a_module(owner: str, words: str) -> bool:
    """Whether a message that was retold without the word "module" is about one: `PIL.Image has no...`."""
    return "object" not in words and "." in owner and owner.partition(".")[0] in packages.registry()


def is_pythons(name: str) -> bool:
    """Whether this is one of the language's own types or functions."""
    return hasattr(builtins, name) or hasattr(types, name) or name in ("function", "module", "generator")


def sources_of(name: str, text: str) -> list[str]:
    """The modules that a text imports a name from."""
    return re.findall(rf"from ([\w.]+) import (?:\([^()]{{0,999}}?|[\w, ]{{0,300}}?)\b{name}\b", text, re.A)


def imported_beside(module: str, name: str, text: str) -> list[str]:
    """The other names in a text's first import of this one from that module."""
    statement = rf"from {re.escape(module)} import (?:\(([\w\s,]{{1,999}})|([\w, ]{{1,999}}))"
    for found in re.finditer(statement, text, re.ASCII):
        names = [part.split()[0] for part in (found[1] or found[2]).split(",") if part.strip()]
        if name in names:
            return [each for each in dict.fromkeys(names) if each != name]
    return []


def model_type_of(error: Error) -> str | None:
    """The architecture that transformers may have failed to find. Older releases raise a bare KeyError."""
    name = r"([a-z][a-z0-9_-]{1,40})"
    shape = (
        rf"^{_QUOTE}{name}{_QUOTE}" if error.type == "KeyError" else rf"has model type `?{name}`? but Transf"
    )
    said = re.search(shape, error.message[:1000])
    return said[1] if said else None


def failed_import(error: Error) -> list[Frame]:
    """The installed packages' frames, where the reader's own last line only imports one. Otherwise none."""
    own = max((at for at, frame in enumerate(error.frames) if frame.library is None), default=None)
    if own is None or not re.match(r"from \S+ import |import ", error.frames[own].code):
        return []
    return [frame for frame in error.frames[own + 1 :] if frame.library != "python"]


def imported_from(error: Error) -> tuple[str, list[str]]:
    """The module and names of the innermost `from ... import ...` in the traceback."""
    for frame in reversed(error.frames):
        if line := re.match(r"from ([\w.]+) import \(?([\w, ]*)", frame.code[:500].strip(), re.ASCII):
            return line[1], [part.split()[0] for part in line[2].split(",") if part.strip()]
    return "", []


def asking_frames(error: Error) -> list[Frame]:
    """The traceback without the machinery that merely failed to find the name, innermost first."""
    machinery = ("__getattr__", "__getattribute__", "_get_module")
    return [
        frame
        for frame in reversed(error.frames)
        if frame.library != "python"
        and frame.function not in machinery
        and not (frame.library and frame.code.startswith("raise AttributeError"))
    ]
