"""Whose code asked for the missing name. That decides whether to edit it, upgrade it or pin the library."""

import re
from typing import Literal, NamedTuple

from kb import packages
from kb.model.report import Frame
from kb.report_reader.libraries import DOWNLOADED
from kb.sources.releases.complaints import Complaint, asking_frames
from kb.sources.releases.traceback_versions import module_of

# "model" came with a download; "data" is a pickle or a configuration file, which names what to load.
Kind = Literal["unknown", "own", "plugin", "package", "model", "data"]

_LOADS_BY_NAME = re.compile(r"\b(?:getattr|import_module|__import__|find_class|load)\(")


class Caller(NamedTuple):
    kind: Kind
    name: str = ""  # a package's import name or a plug-in's folder; safe inside a code span
    frame: Frame | None = None

    @property
    def may_be_edited(self) -> bool:
        """Whether the failing line is the reader's to change, as far as the report shows."""
        return self.kind in ("unknown", "own", "plugin")

    @property
    def module(self) -> str:
        """The failing module of a package, or else its import name. Empty for other code."""
        if self.kind != "package":
            return ""
        return (self.frame and module_of(self.frame)) or self.name

    @property
    def in_words(self) -> str:
        """The subject of a sentence about it."""
        if self.kind == "model":
            return "The code that came with the model"
        if self.kind == "data":
            return "The file that is being loaded"
        return f"`{self.name}`" if self.name else "The code"

    @property
    def place(self) -> str:
        """Such as "`train.py`, line 8". Empty where the report shows no file that can be opened."""
        if self.frame is None:
            return ""
        parts = self.frame.path.split("/")
        start = len(parts) - 1
        if self.name and self.name in parts:
            start -= parts[::-1].index(self.name)
        path = "/".join(parts[start:])
        if not re.fullmatch(r"[\w./ -]{1,90}\.py", path, re.ASCII) or "ipykernel" in self.frame.path:
            return ""
        return f"`{path}`, line {self.frame.line}" if self.frame.line else f"`{path}`"


def caller_of(complaint: Complaint, package: str) -> Caller:
    """The innermost code that asked the package for the name."""
    frames = asking_frames(complaint.error)
    if complaint.kind == "keyword":  # wrappers only hand the keyword on
        outside = [frame for frame in frames if frame.library not in (package.partition(".")[0], "torch")]
        naming = [frame for frame in outside if re.search(rf"\b{complaint.name}=", frame.code)]
        frames = naming if naming and complaint.name else outside
    if not frames:
        return Caller("unknown")
    frame = frames[0]
    is_named = complaint.name.rpartition(".")[2] in re.findall(r"\w+", frame.code)
    if complaint.kind != "keyword" and _LOADS_BY_NAME.search(frame.code) and not is_named:
        return Caller("data")
    if complaint.kind != "keyword" and frame.library and "(*args, **kw" in frame.code:
        return Caller("unknown")  # a wrapper, so the traceback was cut short
    if frame.library in DOWNLOADED:
        return Caller("model", frame.library, frame)
    if frame.library:
        return Caller(
            "package", frame.library if re.fullmatch(r"\w{1,80}", frame.library, re.A) else "", frame
        )
    if plugin := plugin_of(frame):
        return Caller("plugin", plugin[1], frame)
    return Caller("own", "", frame)


def plugin_of(frame: Frame) -> tuple[packages.Package, str] | None:
    """The host and the folder of the plug-in that holds a frame."""
    for host in hosts() if frame.library is None else ():
        found = re.search(rf"(?:^|/){host.plugins}/([\w. -]{{1,60}})/", frame.path, re.ASCII)
        if found and re.search(host.mention or host.name, frame.path, re.IGNORECASE):
            return host, found[1]
    return None


def hosts() -> list[packages.Package]:
    """The applications that have plug-ins."""
    return [package for package in packages.having("application") if package.plugins]
