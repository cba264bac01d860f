"""The wrong copy of a package: a file or folder of its name, or a release beside its checkout."""

import re
from dataclasses import replace

from kb import packages
from kb.advice.writing import install
from kb.model.finding import Finding
from kb.releases import entries as e
from kb.report_reader.libraries import library_of
from kb.sources.releases.complaints import Complaint
from kb.sources.releases.findings import advising, from_the_paths, which_copy
from kb.sources.releases.import_names import distribution_of
from kb.sources.releases.situation import Situation

_SCRIPTS = "(?:examples?|scripts|tests|tools|benchmarks|recipes)"


def explain_namesake(complaint: Complaint, situation: Situation) -> Finding | None:
    """A finding where the message shows that what Python imported is not the package at all."""
    package = complaint.module.partition(".")[0]
    distribution = distribution_of(package)
    if not distribution:
        return None
    history = situation.history(package)
    message = complaint.error.message[:2000]
    is_a_file = f"'{package}' is not a package" in message or f"/{_local_file(complaint)}".endswith(
        f"/{package}.py"
    )
    if is_a_file and history and any(module != package for module in history.modules()):
        fact = f"{distribution} is a package, but Python found a file named `{package}.py` first."
        action = f"Rename your `{package}.py`, and run again."
        return _finding("shadowed", f"A file of yours hides {distribution}", action, fact, package, True)
    # A lazy module has no file either.
    is_lazy = history and any(kind and e.REPLACED in kind for kind in (history.module(package) or [])[1::2])
    if f"from '{package}' (unknown location)" in message and not is_lazy:
        fact = (
            f"All that Python found of `{package}` is a folder with no `__init__.py`: the remains of an "
            f"install, or a folder beside your script. So {distribution} itself is not there."
        )
        options = ["--force-reinstall", "--no-deps"] if situation.version(distribution) else []
        action = f"Install {distribution} afresh: {install(*options, distribution)}."
        return _finding("empty-folder", f"`{package}` is only a folder", action, fact, package, False)
    return None


def explain_unbuilt(complaint: Complaint, situation: Situation) -> Finding | None:
    """A package's source, imported from a checkout, that lacks the version file which its setup writes."""
    package, _, last = complaint.name.partition(".")
    frame = complaint.error.frames[-1] if complaint.error.frames else None
    if complaint.kind != "module" or last not in ("version", "_version"):
        return None
    if frame is None or "-packages" in frame.path or not f"/{frame.path}".endswith(f"/{package}/__init__.py"):
        return None
    action = f"Install the checkout that holds `{package}`: in its top folder, run {install('-e', '.')}."
    fact = f"`{package}` was imported from its source, and its setup has not yet written `{last}.py`."
    return _finding("unbuilt-checkout", "The checkout was never installed", action, fact, package, False)


def _local_file(complaint: Complaint) -> str:
    """The project's file that the message shows or, before Python 3.7, the script that failed to import."""
    frames = complaint.error.frames
    if complaint.kind == "import" and " from " not in complaint.error.message and frames:
        return "" if frames[-1].library else frames[-1].path
    return complaint.found_at if is_local(complaint) else ""


def is_local(complaint: Complaint) -> bool:
    """Whether the message shows the module in the project's own folder, which no install changes."""
    path = complaint.found_at
    return bool(path) and library_of(path) is None and not re.search(r"\.\.\.|…|packages", path)


def explain_checkout(complaint: Complaint, package: str, situation: Situation) -> Finding | None:
    """A script from the package's own repository expects that very source, and no release."""
    known = packages.registry().get(package)
    if known is None or not known.requirement or {"beneath", "moves_with_torch"} & set(known.traits):
        return None
    folder = rf"(?:{re.escape(known.distribution)}|{package})(?:-main|-master)?"
    own = [frame.path for frame in complaint.error.frames if frame.library is None]
    is_shown = bool(own) and bool(re.search(rf"(?:^|/){folder}/{_SCRIPTS}/", own[-1], re.IGNORECASE))
    is_told = re.search(rf"git clone \S+/{folder}(?:\.git)?\s", situation.text, re.IGNORECASE) and re.search(
        rf"\b{_SCRIPTS}/\S+\.py", " ".join(own[-1:]) or situation.text
    )
    is_imported_from_there = complaint.found_at and "-packages" not in complaint.found_at
    if not (is_shown or is_told) or is_imported_from_there:
        return None
    name = known.distribution
    action = f"Install {name} from the checkout that holds the script: in its top folder, run {install('.')}."
    fact = f"The script comes from {name}'s repository, and the {name} that is installed is another version."
    title = f"The script and the installed {name} differ"
    return _finding("script-from-checkout", title, action, fact, package, is_shown)


def _finding(id: str, title: str, action: str, fact: str, package: str, sure: bool) -> Finding:
    check = f"{which_copy(package)} shows which copy is imported."
    cause = from_the_paths(id, title, action, fact, check, sure)
    return replace(advising("api-changed", cause, fact, sure), only_cause=True)
