"""Errors that name nothing which a history dates, where the failing code is likely of another age."""

import re
from dataclasses import replace
from datetime import date, timedelta

from kb import packages
from kb.advice.writing import install
from kb.model.finding import Finding
from kb.model.report import Error, Frame, Report
from kb.releases.published import Published, published
from kb.releases.release_numbers import numbers
from kb.releases.storage import histories_defining
from kb.sources.releases.complaints import Complaint, complaint_of, is_pythons
from kb.sources.releases.findings import advising, from_the_paths
from kb.sources.releases.import_names import registered, with_companions

VENDORED = "vendored-model-code-vs-transformers"
_A_CHANGED_INTERFACE = re.compile(
    r"has no attribute|unexpected keyword|positional argument|multiple values for|values to unpack"
    r"|not subscriptable|tuple index out of range|cannot import name"
)
_AN_ERA = timedelta(days=365)
_USUAL_ARGUMENTS = ("Tensor", "numpy.ndarray", "DataFrame", "Series", "Image", "PosixPath", "WindowsPath")
_COPIED_FROM_TRANSFORMERS = re.compile(r"(?:^|/)(?:modeling|tokenization|configuration)_\w+\.py$")


def explain_era(report: Report, as_of: str | None) -> Finding | None:
    """The likeliest step, which leads only where nothing else has any."""
    error = report.error
    if error is None or not error.frames or not report.has_clear_error:
        return None
    finding = _old_model_code(error, report) or _old_caller(error, report, as_of) or _out_of_step(error)
    return replace(finding, last_resort=True, assumes=("no-curated-wording",)) if finding else None


def _old_model_code(error: Error, report: Report) -> Finding | None:
    """A model's own code fails on what transformers hands it, or transformers on what that code does."""
    frames = [frame for frame in error.frames if frame.library not in ("torch", "python", "accelerate")]
    while frames and frames[-1].library == "transformers":
        frames.pop()
    if not (frames and _is_a_models(frames[-1], error) and _A_CHANGED_INTERFACE.search(error.message[:500])):
        return None
    action = (
        "Install the transformers that the model's code was written for: give pip `transformers==` and the "
        "number in the project's requirements, or under `transformers_version` in the model's `config.json`."
    )
    if report.versions.get("transformers", "").startswith("5."):
        action = f"Go back to transformers 4: {install('transformers<5')}."
    fact = (
        "The failing code is not part of transformers, and leans on internals that change between releases."
    )
    check = "your transformers is later than `transformers_version` in the model's `config.json`."
    title = "The model's code was written for an earlier transformers"
    return _likeliest(VENDORED, "written-for-another-release", title, action, fact, check)


def _is_a_models(frame: Frame, error: Error) -> bool:
    """Whether it came with a download, or is a project's copy that transformers runs."""
    if frame.library is None and _COPIED_FROM_TRANSFORMERS.search(frame.path):
        return any(each.library == "transformers" for each in error.frames)
    return frame.library == "transformers_modules"


def _old_caller(error: Error, report: Report, as_of: str | None) -> Finding | None:
    """The library of its day, for a package that calls into one which is over a year younger."""
    parties = list(dict.fromkeys(frame.library for frame in reversed(error.frames)))
    parties = [name for name in parties if name is None or not packages.has(name, "beneath")][:2]
    if len(parties) < 2 or not _A_CHANGED_INTERFACE.search(error.message[:1000]):
        return None
    library, user = (name and registered(name) for name in parties)
    if not (library and user) or parties[0] != error.frames[-1].library:
        return None
    theirs, yours = (_readers_release(name, report, as_of) for name in (user, library))
    is_guessed = [packages.canonical(name) not in report.versions for name in (user, library)]
    if is_guessed == [False, True]:
        return None  # with an old release of one, the reader may well have the other of that time
    if not (theirs and yours) or date.fromisoformat(yours.date) - date.fromisoformat(theirs.date) < _AN_ERA:
        return None
    of_its_day = [each.version for each in published(library) if each.date <= theirs.date and not each.yanked]
    if not of_its_day:
        return None
    wanted = f"{library}=={max(of_its_day, key=numbers)}"
    action = f"Install the {library} of {user}'s day: {install(wanted)}."
    fact = f"{user} {theirs.version} is from {theirs.date[:7]}, and {library} has changed since."
    check = f"`python -m pip show {library}` gives a later release than that."
    return _likeliest("api-changed", "other-era", f"{user} is older than {library}", action, fact, check)


def _readers_release(distribution: str, report: Report, as_of: str | None) -> Published | None:
    """The one that the report states, or else the latest."""
    stated = report.versions.get(packages.canonical(distribution))
    dated = [each for each in published(distribution) if each.date and each.date <= (as_of or each.date)]
    if stated:
        dated = [each for each in dated if each.version == stated.partition("+")[0]]
    return dated[-1] if dated else None


def _out_of_step(error: Error) -> Finding | None:
    """No argument of the reader's makes an installed package misuse a name of its own or of another's."""
    frame = error.frames[-1]
    package = registered(frame.library) if frame.library else None
    if not package or re.search(r"\b(?:eval|exec|getattr)\(|^raise ", frame.code):
        return None
    if name := re.match(r"name '(\w{1,80})' is not defined", error.message, re.ASCII):
        return _undefined_name(name[1], package)
    complaint = complaint_of(error)
    if complaint is None or complaint.kind in ("module", "import") or not _is_its_own_doing(complaint):
        return None
    return _upgrade(package, f"{package}'s own line fails on `{complaint.owner}`")


def _is_its_own_doing(complaint: Complaint) -> bool:
    """A common library's line mostly fails on what it was handed, as any line does on a tensor or a list."""
    frames = complaint.error.frames
    is_common = packages.has(frames[-1].library, "stated") or packages.has(frames[-1].library, "beneath")
    handed = is_pythons(complaint.owner) or complaint.owner in _USUAL_ARGUMENTS
    return not (is_common or handed or complaint.owner.endswith(("forward", "__init__", "__call__")))


def _undefined_name(name: str, package: str) -> Finding | None:
    """Where the name is another library's, the package went on after that one's import failed."""
    if registered(name):
        return None
    optional = [
        history.distribution
        for history in histories_defining(name)
        if packages.has(history.package, "quoted") and history.names(history.package).get(name)
    ]
    extras = [
        each for release in published(package)[-1:] for each in release.requirements or () if "extra" in each
    ]
    if len(optional) != 1 or not any(re.match(rf"{optional[0]}\b", each) for each in extras):
        return _upgrade(package, f"{package} itself uses `{name}` without defining it")
    action = f"Install {optional[0]}: {install(optional[0])}. Then restart Python."
    fact = f"`{name}` is {optional[0]}'s, which {package} imports only if it is installed."
    check = f"`python -m pip show {optional[0]}` finds nothing."
    return _likeliest(
        "api-changed", "optional-package", "An optional package is missing", action, fact, check
    )


def _upgrade(package: str, fault: str) -> Finding:
    names = with_companions(package)
    action = f"Upgrade {' and '.join(names)}: {install('-U', *names)}. Then restart Python."
    fact = f"{fault}, so it does not suit a package beside it."
    check = f"`python -m pip list --outdated` names {package}."
    return _likeliest("api-changed", "other-release", "A package is out of step", action, fact, check)


def _likeliest(failure_id: str, id: str, title: str, action: str, fact: str, check: str) -> Finding:
    cause = from_the_paths(id, title, action, fact, check)
    return advising(failure_id, cause, fact, False)
