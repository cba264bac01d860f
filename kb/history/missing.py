"""`No module named X`: a package that is not installed, or the project's own folder out of Python's sight."""

import re
import sys

from kb.history.complaints import Complaint, asking_frames, imported_from
from kb.history.explanation import Explanation
from kb.history.import_names import distribution_of
from kb.history.storage import history_of
from kb.report import Report

MISSING, NOT_ON_PATH = "missing-package", "project-module-not-on-path"
_USUAL_FOLDERS = """
    app backbone backbones common config configs core data data_loader data_utils dataloader dataloaders dataset
    datasets engine eval evaluate evaluation examples experiments helper helpers inference layers lib libs loss losses
    metrics misc model modeling models module modules net nets network networks options preprocess preprocessing
    scripts src tasks tests tools train trainer training util utilities utils
"""
USUAL_FOLDERS = frozenset(_USUAL_FOLDERS.split())
_BUILT = re.compile(r"\._\w+$|^_|\.version$|_(cuda|cpu|ext)$|\.(cpu|gpu)_")  # made by a build step


def explain_missing(complaint: Complaint, report: Report) -> Explanation | None:
    """None also where the name is inside a library with a history, which then has the say."""
    if complaint.kind != "module":
        return _hidden_by_library(complaint.owner, complaint.name) if complaint.kind == "import" else None
    name = complaint.name
    top = name.partition(".")[0]
    if distribution := distribution_of(name):
        return _known_package(complaint, distribution)
    if history_of(top):
        return _hidden_by_library(top, name.split(".")[1])
    is_unpickling = any(
        re.search(r"pickle|find_class", f"{frame.function} {frame.code}")
        for frame in complaint.error.frames[-2:]
    )
    if distribution_of(top) or top in sys.stdlib_module_names or top == "transformers_modules":
        return None  # installed, but not the release that the code wants
    if is_unpickling or _BUILT.search(name):
        return None
    asker = next(iter(asking_frames(complaint.error)), None)
    from_own_code = asker is None or asker.library is None
    if _is_own_folder(top, complaint):
        return Explanation(
            NOT_ON_PATH,
            (f"`{top}` is a folder in your own traceback, so it is not something to install.",),
            None,
            from_own_code,
        )
    if top in USUAL_FOLDERS:
        fact = f"`{top}` is a usual name for a project's own code. Do not install a package of that name: it would be a stranger's."
        return Explanation(NOT_ON_PATH, (fact,), None, from_own_code)
    if top != name:
        return Explanation(
            NOT_ON_PATH, (f"Python found something named `{top}`, but no `{name}` in it.",), None, False
        )
    fact = (
        f"`{name}` is not an import name that knownfail knows. Look in the project's requirements or README for what provides it: "
        "it may be one of the project's own folders, and a package of that name on PyPI may be a stranger's."
    )
    return Explanation(MISSING, (fact,), None, False)


def _known_package(complaint: Complaint, distribution: str) -> Explanation:
    name = complaint.name
    module, names = imported_from(complaint.error)
    if module.partition(".")[0] == name:
        wanted = [*module.split(".")[1:], *names][:1]
        if hidden := wanted and _hidden_by_library(name, wanted[0]):
            fact = f"No release of the {distribution} library has `{wanted[0]}`, so `{name}` here is the project's own folder."
            return Explanation(NOT_ON_PATH, (fact,), None, hidden.sure)
    facts = [f"`{name}` comes from the package `{distribution}`: `python -m pip install {distribution}`."]
    may_be_own = _is_own_folder(name, complaint) or (
        name in USUAL_FOLDERS and not (module == name and history_of(name))
    )
    if may_be_own:
        facts.append(
            f"If the project has a `{name}` of its own, install nothing: that one is not on Python's path."
        )
    return Explanation(MISSING, tuple(facts), None, not may_be_own)


def _hidden_by_library(package: str, wanted: str) -> Explanation | None:
    """Many projects have a `datasets` folder, which loses to the installed library of that name."""
    history = history_of(package) if package in USUAL_FOLDERS else None
    if (
        history is None
        or wanted in history.names(package)
        or history.module(f"{package}.{wanted}")
        or history.definers(wanted)
    ):
        return None
    from kb.history.lookup import Target
    from kb.history.replacements import nearest

    if nearest(history, Target(package, (wanted,)), len(history.releases) - 1):
        return None
    fact = (
        f"No release of the {history.distribution} library has `{wanted}`. The code means its own `{package}` folder: "
        "give that folder an `__init__.py` and run from the folder above it, or the installed library is found first."
    )
    return Explanation(NOT_ON_PATH, (fact,), None, True)


def _is_own_folder(name: str, complaint: Complaint) -> bool:
    return any(
        name in frame.path.split("/")[:-1] for frame in complaint.error.frames if frame.library is None
    )
