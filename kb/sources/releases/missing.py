"""`No module named X`: a package that is not installed, or the project's own folder out of Python's sight."""

import re
import sys
from dataclasses import replace

from kb import packages
from kb.advice.providing import not_installed, origin
from kb.failure_loader.templates import letters
from kb.model.finding import Finding
from kb.model.report import Report
from kb.releases.lookup import Target
from kb.releases.replacements import nearest
from kb.releases.storage import history_of
from kb.sources.releases.complaints import Complaint, asking_frames, imported_from
from kb.sources.releases.findings import advising, stating
from kb.sources.releases.import_names import distribution_of
from kb.sources.releases.situation import Situation

MISSING, NOT_ON_PATH = "missing-package", "project-module-not-on-path"
_USUAL_FOLDERS = """
    app backbone backbones common commons config configs core data data_loader data_utils dataloader
    dataloaders dataset datasets engine eval evaluate evaluation examples experiments helper helpers
    inference layers lib libs loss losses metrics misc model modeling models module modules net nets network
    networks options preprocess preprocessing scripts src tasks tests tools train trainer training util
    utilities utils
"""
USUAL_FOLDERS = frozenset(_USUAL_FOLDERS.split())
# Any release of the right package would have these. A `core` or `lib` is often compiled instead.
_BASIC_PARTS = (USUAL_FOLDERS | {"cli"}) - {"core", "lib", "libs"}
_SCRIPT_FOLDERS = USUAL_FOLDERS | {"bin", "demo", "demos", "example", "notebooks", "script", "test", "tool"}
_LIKE_OWN_CODE = re.compile(
    r"^(my|local|custom|utils?|models?|data|train)_|_(utils?|models?|modules?|configs?|datasets?|helpers?|loader|layers)$"
)
_LIKE_A_PACKAGE = re.compile(
    r"^(py|torch|langchain_|tensorflow_|keras_)\w|\w(_pytorch|_torch|_transformers)$"
)
MADE_BY_A_BUILD = re.compile(r"(^|\.)_|\.version$|_(cuda|cpu|ext)$|\.(cpu_|gpu_|cython_)")


def explain_missing(complaint: Complaint, situation: Situation) -> Finding | None:
    """None also where the name is inside a library with a history, which then has the say."""
    if complaint.kind != "module":
        return _hidden_folder(complaint.owner, complaint.name) if complaint.kind == "import" else None
    name = complaint.name
    top = name.partition(".")[0]
    if name in packages.registry() and (source := packages.registry()[name].source):
        return _known_package(complaint, source)
    if packages.has(name, "own_instructions"):
        return _special_package(complaint)
    if distribution := distribution_of(name):
        return _known_package(complaint, distribution)
    if history_of(name):
        return _hidden_folder(top, name.split(".")[1])
    is_a_part = top != name and situation.is_installed(top)
    if is_a_part or distribution_of(top) or top in sys.stdlib_module_names or top == "transformers_modules":
        return None  # it is installed, but is not the release that the code wants
    innermost = " ".join(f"{frame.function} {frame.code}" for frame in complaint.error.frames[-2:])
    if "pickle" in innermost or "find_class" in innermost or MADE_BY_A_BUILD.search(name):
        return None
    if any(re.match(rf"(from|import) {top}\b", frame.code) for frame in complaint.error.frames[:-1]):
        return None  # an earlier import of it worked, so it is on the path and a file is missing from it
    sure = not _asked_by_a_library(complaint)
    is_the_project = name.count(".") < 2 and letters(top) in map(_package_in, _own_folders(complaint))
    if is_the_project or is_own_folder(top, complaint):
        fact = f"`{top}` is a folder in your own traceback, so it is the project's own code."
        return stating(NOT_ON_PATH, fact, sure)
    if top in USUAL_FOLDERS:
        fact = f"`{top}` is a usual name for a project's own code, so it is not something to install."
        return stating(NOT_ON_PATH, fact, sure)
    return _unknown_package(complaint, situation.report) if top == name else _unknown_part(complaint)


def _unknown_part(complaint: Complaint) -> Finding | None:
    """Something of the first name was found, and lacks the rest."""
    if _asked_by_a_library(complaint):
        return None
    top, part, *deeper = complaint.name.split(".")
    fact = f"If `{top}` is the project's own, a namesake may hide it. If not, it is the wrong release."
    is_basic = not deeper and part in _BASIC_PARTS
    return stating(NOT_ON_PATH, fact, is_basic or "is not a package" in complaint.error.message)


def _unknown_package(complaint: Complaint, report: Report) -> Finding:
    name = complaint.name
    caution = "A package of that name on PyPI may be a stranger's."
    if reason := _why_a_package(complaint, report):
        advice = f"Look in the requirements or README for what provides it. {caution}"
        return stating(MISSING, f"{reason} {advice}", True)
    if _is_imported_from_a_subfolder(complaint):
        fact = f"`{name}` is laid out like the project's own code, and your script is in a subfolder."
        return stating(NOT_ON_PATH, fact, True)
    if _LIKE_OWN_CODE.search(name):
        fact = (
            f"`{name}` is named like a project's own file, so look for it there before installing anything."
        )
        return stating(NOT_ON_PATH, fact, False)
    fact = (
        f"Look in the project's requirements or README for what provides `{name}`. It may be one of the "
        f"project's own folders. {caution}"
    )
    return stating(MISSING, fact, False)


def _why_a_package(complaint: Complaint, report: Report) -> str | None:
    """What shows that a name in no table is a dependency, and not the project's own code."""
    name = complaint.name
    spelt = name.replace("_", "[-_]")
    if _asked_by_a_library(complaint):
        return None  # as often a part of the library that was never meant to run on this machine
    last_line = complaint.error.frames[-1].code if complaint.error.frames else ""
    if re.search(rf"\.{name}\b", last_line):
        return None  # Python 2 names only the part of a dotted import that failed
    if re.search(
        rf"\b(?:pip3?|conda) install (?:-U |--upgrade )?{spelt}(?![\w/-])", report.text, re.IGNORECASE
    ):
        return f"The report itself speaks of installing `{name}`."
    if _LIKE_OWN_CODE.search(name) or _is_named_like_the_project(name, complaint):
        return None
    if _LIKE_A_PACKAGE.search(name):
        return f"`{name}` is named like a published package."
    if name.islower() and _runs_from_the_root(complaint):  # capitals suggest an extension not yet built
        return f"Python looked beside your script too, and found no `{name}` there."
    return None


def _known_package(complaint: Complaint, distribution: str) -> Finding:
    name = complaint.name
    module, names = imported_from(complaint.error)
    top, *inside = module.split(".")
    wanted = [*inside, *names] if top == name else []
    if wanted and _is_no_part_of(name, wanted[0]):
        fact = (
            f"No release of {distribution} has `{wanted[0]}`, so `{name}` here is the project's own folder."
        )
        return stating(NOT_ON_PATH, fact, True)
    if top == name and inside and _is_run_inside_its_package(complaint):
        return stating(
            NOT_ON_PATH, f"Your script lies in `{name}`, so that is the project's own package.", True
        )
    is_beside = (_script_folders(complaint) or [])[-1:] == [name.lower()]
    is_the_library = bool(wanted and history_of(name) and not is_beside) or _asked_by_a_library(complaint)
    may_be_own = not is_the_library and (name in USUAL_FOLDERS or is_own_folder(name, complaint))
    cause, fact = not_installed(name, distribution), origin(name, distribution)
    if may_be_own:
        check = f"the project has no `{name}` of its own. If it has, that one is off the path."
        return advising(MISSING, replace(cause, sure=False, check=check), fact, known=False)
    return replace(advising(MISSING, cause, fact, known=True), only_cause=not cause.sure)


def _special_package(complaint: Complaint) -> Finding:
    fact = (
        f"`{complaint.name}` has its own way of installing: follow the project's README or its makers'. "
        f"A plain install by that name may give you another package, or a build for another system."
    )
    sure = not (is_own_folder(complaint.name, complaint) or _asked_by_a_library(complaint))
    return stating(MISSING, fact, sure)


def _hidden_folder(package: str, wanted: str) -> Finding | None:
    """Many projects have a `datasets` folder, which loses to the installed library of that name."""
    return hidden_by_a_namesake(package, wanted) if _is_no_part_of(package, wanted) else None


def hidden_by_a_namesake(package: str, wanted: str) -> Finding:
    """The finding for code that means its own folder, and got the library of that name."""
    fact = (
        f"No release of the `{package}` library has `{wanted}`, so the code means a `{package}` of its own, "
        "and Python did not find that one first. Give the folder an `__init__.py`, and run from above it."
    )
    return stating(NOT_ON_PATH, fact, True)


def _is_no_part_of(package: str, wanted: str) -> bool:
    history = history_of(package) if package in USUAL_FOLDERS else None
    if history is None or wanted in history.names(package) or history.module(f"{package}.{wanted}"):
        return False
    is_typo = nearest(history, Target(package, (wanted,)), len(history.releases) - 1, cutoff=0.9)
    return not is_typo and not history.definers(wanted)


def is_own_folder(name: str, complaint: Complaint) -> bool:
    return name in _own_folders(complaint)


def _is_named_like_the_project(name: str, complaint: Complaint) -> bool:
    return any(letters(name) in letters(folder) for folder in _own_folders(complaint))


def _package_in(folder: str) -> str:
    """A repository `Foo-Net-main` usually holds a `foonet`."""
    return letters(re.sub(r"-(main|master)$", "", folder))


def _own_folders(complaint: Complaint) -> list[str]:
    own = (frame for frame in complaint.error.frames if frame.library is None)
    return [folder for frame in own for folder in frame.path.split("/")[:-1]]


def _script_folders(complaint: Complaint) -> list[str] | None:
    """The path to the script, whose folder Python searches. None for a notebook or a cut paste."""
    script = next((frame for frame in complaint.error.frames if frame.library is None), None)
    if script is None or script.function != "<module>" or not script.path.endswith(".py"):
        return None
    return None if "ipykernel" in script.path else script.path.removeprefix("./").lower().split("/")[:-1]


def _runs_from_the_root(complaint: Complaint) -> bool:
    folders = _script_folders(complaint)
    if not folders:
        return folders is not None
    is_absolute = not folders[0] or folders[0].endswith(":")
    return is_absolute and _SCRIPT_FOLDERS.isdisjoint(folders[-2:])


def _is_run_inside_its_package(complaint: Complaint) -> bool:
    """As `basicsr/train.py`, or `/BasicSR/basicsr/train.py`. A mere `~/basicsr/` may be anybody's folder."""
    name, folders = complaint.name.lower(), _script_folders(complaint) or []
    if folders[-1:] != [name] or _asked_by_a_library(complaint):
        return False
    return len(folders) == 1 or _package_in(folders[-2]) == letters(name)


def _is_imported_from_a_subfolder(complaint: Complaint) -> bool:
    """As `from yolox.core import launch` in `tools/train.py`."""
    top, *inside = imported_from(complaint.error)[0].split(".")
    in_a_subfolder = not _SCRIPT_FOLDERS.isdisjoint((_script_folders(complaint) or [])[-1:])
    return in_a_subfolder and top == complaint.name and not USUAL_FOLDERS.isdisjoint(inside[:1])


def _asked_by_a_library(complaint: Complaint) -> bool:
    return any(frame.library for frame in asking_frames(complaint.error)[:1])
