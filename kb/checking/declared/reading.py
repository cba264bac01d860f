"""A project's requirements from its files, wherever those are kept."""

import posixpath
import re
from collections.abc import Callable, Iterable

from packaging.markers import Marker

from kb.checking.declared import formats
from kb.errors import InputError
from kb.model.project import Declared, Project
from kb.releases.release_numbers import minor
from kb.report_reader.decoding import text_of

Read = Callable[[str], bytes | None]

MOST_FILES = 20
LARGEST_FILE = 300_000  # bytes

_MAIN = "requirements.txt"
_READERS = {
    "pyproject.toml": formats.in_pyproject,
    "setup.cfg": formats.in_setup_cfg,
    "setup.py": formats.in_setup_py,
    "environment.yml": formats.in_environment,
    "environment.yaml": formats.in_environment,
}
MAIN_FILES = (_MAIN, *_READERS)
_OTHER_LIST = re.compile(r"requirements[\w.-]*\.txt|requirements/[\w.-]+\.txt")
_PLATFORMS = {
    "linux": {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix"},
    "macos": {"sys_platform": "darwin", "platform_system": "Darwin", "os_name": "posix"},
    "windows": {"sys_platform": "win32", "platform_system": "Windows", "os_name": "nt"},
}


def declared_in(paths: Iterable[str], read: Read) -> tuple[Project, dict[str, str]]:
    """The project, and why each file that could not be read was skipped.

    `paths` are the project's files, from its root and with forward slashes. `read` gives a file's bytes, or
    None. It is asked only for requirement files, and never for a path outside the project.
    """
    present = set(paths)
    waiting = [(name, False) for name in MAIN_FILES if name in present]
    waiting += [(name, True) for name in sorted(present) if _OTHER_LIST.fullmatch(name)]
    found: list[Declared] = []
    skipped: dict[str, str] = {}
    seen: set[str] = set()
    while waiting and len(seen) < MOST_FILES:
        file, optional = waiting.pop(0)
        if file in seen:
            continue
        seen.add(file)
        try:
            text = _text(read(file))
            if file in _READERS:
                found += filter(None, _READERS[file](text, file))
            else:
                found += filter(None, formats.in_requirements(text, file, optional))
                waiting[:0] = [(path, optional) for path in _included(text, file)]
        except InputError as error:
            skipped[file] = str(error)
    python = next((each for each in found if each.name == "python" and each.specifier), None)
    return Project(tuple(each for each in found if each.name != "python"), python), skipped


def declares(paths: Iterable[str]) -> bool:
    """Whether any of a project's files is one that states requirements."""
    return any(path in _READERS or _OTHER_LIST.fullmatch(path) for path in paths)


def asked_for(project: Project, python: str | None = None, system: str | None = None) -> dict[str, Declared]:
    """The one requirement that counts for each package, on that Python and system.

    Files may disagree, being for different ways to install. The first that bounds the package counts, and an
    optional requirement only where there is no other.
    """
    holding = [each for each in project.requirements if _holds(each.marker, python, system)]
    chosen: dict[str, Declared] = {}
    for each in sorted(holding, key=lambda each: (each.optional, not (each.specifier or each.from_source))):
        chosen.setdefault(each.name, each)
    return chosen


def _text(content: bytes | None) -> str:
    if content is None:
        raise InputError("it cannot be read")
    if len(content) > LARGEST_FILE:
        raise InputError("it is too large for a list of requirements")
    return text_of(content).replace("\r", "\n")


def _included(text: str, file: str) -> list[str]:
    """The files that `-r` names, from the project's root. One outside the project is left out."""
    folder = posixpath.dirname(file)
    named = (path.replace("\\", "/") for path in formats.included_by(text))
    paths = (posixpath.normpath(posixpath.join(folder, path)) for path in named)
    return [path for path in paths if re.fullmatch(r"\w[\w ./-]*\.(?:txt|in|pip)", path)]


def _holds(marker: str, python: str | None, system: str | None) -> bool:
    """Whether a marker is true there. What is not given is taken from this machine."""
    if not marker:
        return True
    values = {"extra": "", **_PLATFORMS.get(system or "", {})}
    if python:
        values |= {"python_version": minor(python), "python_full_version": python}
    try:
        return Marker(marker).evaluate(values)
    except (ValueError, KeyError):
        return False
