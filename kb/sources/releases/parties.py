"""Which package of an error may be asked for on the index, and what its copy there must hold."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from kb import packages
from kb.releases.online.request import Wanted
from kb.releases.release_numbers import numbers
from kb.releases.storage import history_of
from kb.sources.releases.complaints import Complaint, is_pythons, sources_of
from kb.sources.releases.import_names import installed_as, registered
from kb.sources.releases.missing import USUAL_FOLDERS
from kb.sources.releases.namesakes import owners
from kb.sources.releases.situation import Situation
from kb.sources.releases.traceback_versions import module_of

_MOST_FRAMES = 8
_NAME = re.compile(r"[A-Za-z](\w{0,80}[A-Za-z0-9])?(\.\w+)*", re.ASCII)


def homes(complaint: Complaint, situation: Situation) -> Iterator[Wanted]:
    """The places where the missing name may belong, the likeliest first."""
    if complaint.module:
        if complaint.kind != "module" or "." in complaint.module:
            yield Wanted(complaint.module, "" if complaint.kind == "module" else complaint.name)
        return
    frames = complaint.error.frames
    code = "\n".join(frame.code[:500] for frame in frames[-_MOST_FRAMES:])
    for owner, _, _ in owners(complaint, situation):
        if is_pythons(owner):
            continue
        modules = sources_of(owner, situation.text)[:1]
        modules += re.findall(rf"(?<![\w.])(\w+(?:\.\w+){{0,6}})\.{owner}\(", code)[-1:]
        if complaint.kind == "keyword" and frames and "**" in frames[-1].code:  # its own wrapper, perhaps
            modules.append(module_of(frames[-1]) or "")
        yield from (Wanted(packages.unaliased(module), owner, anywhere=True) for module in modules)


def package_of(module: str) -> str:
    """The import name of the package that holds a module."""
    dotted = ".".join(module.split(".")[:2])
    return dotted if dotted in packages.registry() else module.partition(".")[0]


def name_to_ask(module: str, situation: Situation) -> str | None:
    """The distribution to ask the index for. None where a stored history serves, or it may not be sent."""
    package = package_of(module)
    own_folders = {
        part for frame in situation.frames if not frame.library for part in frame.path.split("/")[:-1]
    }
    if not _NAME.fullmatch(module) or package in sys.stdlib_module_names:
        return None
    if packages.canonical(package) in map(packages.canonical, own_folders):
        return None
    if stored := history_of(module):
        yours = situation.version(stored.distribution)
        if not yours or numbers(yours) <= numbers(stored.releases[-1]):
            return None
    if folders := situation.question.environment.folders:
        return installed_as(package, folders)
    if stored or package in packages.registry():
        return registered(module)
    is_shown = situation.is_installed(module) or situation.version_of_import(package)
    return packages.canonical(package) if is_shown and package not in USUAL_FOLDERS else None


def seen_of(of: str, complaint: Complaint | None, situation: Situation) -> dict[str, list[str]]:
    """The modules that the reader is known to have of a module's package, with texts that each holds."""
    package = package_of(of)
    seen: dict[str, list[str]] = {}
    frames = [(module_of(frame) or "", frame) for frame in situation.frames]
    for module, frame in [row for row in frames if f"{row[0]}.".startswith(f"{package}.")][-_MOST_FRAMES:]:
        function = frame.function.rpartition(".")[2]
        texts = seen.setdefault(module, [])
        if function.isidentifier():
            texts.append(f"def {function}")
        if frame.code:
            texts.append(frame.code.strip().splitlines()[0][:200])
    if complaint and complaint.kind == "import" and complaint.found_at:
        seen.setdefault(complaint.module, [])
    return seen | _installed_sources([package, *seen], situation.question.environment.folders)


def _installed_sources(modules: list[str], folders: tuple[str, ...]) -> dict[str, list[str]]:
    """The whole text of each module, from the first folder that has it."""
    found = {}
    for module in modules:
        stem = module.replace(".", "/")
        for path in (Path(folder, stem + ending) for folder in folders for ending in ("/__init__.py", ".py")):
            with suppress(OSError):
                found[module] = [path.read_text(encoding="utf-8", errors="replace")]
                break
    return found
