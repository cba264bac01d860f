"""`No module named X`: a package that is not installed, or the project's own folder out of Python's sight."""

import re
import sys

from kb.history.complaints import Complaint, asking_frames, imported_from
from kb.history.explanation import Explanation
from kb.history.import_names import distribution_of
from kb.history.lookup import Target
from kb.history.replacements import nearest
from kb.history.storage import history_of

MISSING, NOT_ON_PATH = "missing-package", "project-module-not-on-path"
_USUAL_FOLDERS = """
    app backbone backbones common config configs core data data_loader data_utils dataloader dataloaders
    dataset datasets engine eval evaluate evaluation examples experiments helper helpers inference layers lib
    libs loss losses metrics misc model modeling models module modules net nets network networks options
    preprocess preprocessing scripts src tasks tests tools train trainer training util utilities utils
"""
USUAL_FOLDERS = frozenset(_USUAL_FOLDERS.split())
_MADE_BY_A_BUILD = re.compile(r"(^|\.)_|\.version$|_(cuda|cpu|ext)$|\.(cpu_|gpu_|cython_)")


def explain_missing(complaint: Complaint) -> Explanation | None:
    """None also where the name is inside a library with a history, which then has the say."""
    if complaint.kind != "module":
        return _hidden_folder(complaint.owner, complaint.name) if complaint.kind == "import" else None
    name = complaint.name
    top = name.partition(".")[0]
    if distribution := distribution_of(name):
        return _known_package(complaint, distribution)
    if history_of(top):
        return _hidden_folder(top, name.split(".")[1])
    if distribution_of(top) or top in sys.stdlib_module_names or top == "transformers_modules":
        return None  # it is installed, but is not the release that the code wants
    innermost = " ".join(f"{frame.function} {frame.code}" for frame in complaint.error.frames[-2:])
    if "pickle" in innermost or "find_class" in innermost or _MADE_BY_A_BUILD.search(name):
        return None
    sure = not _asked_by_a_library(complaint)
    if _is_own_folder(top, complaint):
        fact = f"`{top}` is a folder in your own traceback, so it is the project's code, not PyPI's."
        return Explanation(NOT_ON_PATH, (fact,), None, sure)
    if top in USUAL_FOLDERS:
        fact = f"`{top}` is a usual name for a project's own code, so it is not something to install."
        return Explanation(NOT_ON_PATH, (fact,), None, sure)
    if top != name:
        fact = f"If `{top}` is the project's own, a namesake may hide it. If not, it is the wrong release."
        return Explanation(NOT_ON_PATH, (fact,), None, False) if sure else None
    fact = (
        f"Look in the project's requirements or README for what provides `{name}`. It may be one of the "
        "project's own folders, and a package of that name on PyPI may be a stranger's."
    )
    return Explanation(MISSING, (fact,), None, False)


def _known_package(complaint: Complaint, distribution: str) -> Explanation:
    name = complaint.name
    module, names = imported_from(complaint.error)
    top, *inside = module.split(".")
    wanted = [*inside, *names] if top == name else []
    if wanted and _is_no_part_of(name, wanted[0]):
        fact = (
            f"No release of {distribution} has `{wanted[0]}`, so `{name}` here is the project's own folder."
        )
        return Explanation(NOT_ON_PATH, (fact,), None, True)
    origin = "is on PyPI" if name == distribution else f"comes from the package `{distribution}`"
    facts = [f"`{name}` {origin}: `python -m pip install {distribution}`."]
    is_the_library = bool(wanted and history_of(name)) or _asked_by_a_library(complaint)
    may_be_own = not is_the_library and (name in USUAL_FOLDERS or _is_own_folder(name, complaint))
    if may_be_own:
        facts.append(f"If the project has a `{name}` of its own, install nothing: that one is off the path.")
    return Explanation(MISSING, tuple(facts), None, not may_be_own)


def _hidden_folder(package: str, wanted: str) -> Explanation | None:
    """Many projects have a `datasets` folder, which loses to the installed library of that name."""
    if not _is_no_part_of(package, wanted):
        return None
    fact = (
        f"No release of the `{package}` library has `{wanted}`, so the code means a `{package}` of its own, "
        "and Python did not find that one first. Give the folder an `__init__.py`, and run from above it."
    )
    return Explanation(NOT_ON_PATH, (fact,), None, True)


def _is_no_part_of(package: str, wanted: str) -> bool:
    history = history_of(package) if package in USUAL_FOLDERS else None
    if history is None or wanted in history.names(package) or history.module(f"{package}.{wanted}"):
        return False
    is_typo = nearest(history, Target(package, (wanted,)), len(history.releases) - 1, cutoff=0.9)
    return not is_typo and not history.definers(wanted)


def _is_own_folder(name: str, complaint: Complaint) -> bool:
    return any(
        name in frame.path.split("/")[:-1] for frame in complaint.error.frames if frame.library is None
    )


def _asked_by_a_library(complaint: Complaint) -> bool:
    return any(frame.library for frame in asking_frames(complaint.error)[:1])
