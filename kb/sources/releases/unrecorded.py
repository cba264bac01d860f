"""Two parties that disagree, where no history says which is behind. Nothing here is sure."""

import re
import sys
from dataclasses import replace

from kb import packages
from kb.advice.writing import install
from kb.model.answer import CauseAnswer
from kb.model.finding import Finding
from kb.model.report import Error
from kb.sources.releases.callers import caller_of
from kb.sources.releases.complaints import Complaint, failed_import, sources_of
from kb.sources.releases.copies import is_local
from kb.sources.releases.dependants import Need, newer_caller
from kb.sources.releases.findings import advising, which_copy
from kb.sources.releases.import_names import with_companions
from kb.sources.releases.missing import MADE_BY_A_BUILD, USUAL_FOLDERS, is_own_folder
from kb.sources.releases.situation import Situation
from kb.sources.releases.traceback_versions import module_of

_NOT_THE_RELEASE = re.compile(r"partially initialized|unknown location|is not a package|get attribute")
_OF_OLD_CODE = re.compile(r"(?:Attribute|Import|Type|Value|Pydantic\w+)Error")
_OF_THE_MACHINE = re.compile(r"(?i)\.so\b|\.dylib|DLL|cuda|symbol|partially initialized|install")


def explain_unrecorded(complaint: Complaint, situation: Situation) -> Finding | None:
    """The package was found, so code that asks for a part which it lacks likely expects another release."""
    package = _lacking_package(complaint, situation)
    if package is None:
        return _refused_keyword(complaint, situation)
    caller = caller_of(complaint, package)
    if caller.name == package:
        return None
    dotted = complaint.name if complaint.kind == "module" else f"{complaint.owner}.{complaint.name}"
    lacked = (
        f"keyword `{complaint.name}` in `{complaint.owner}`" if complaint.kind == "keyword" else f"`{dotted}`"
    )
    whose = "this Python" if package in sys.stdlib_module_names else f"the installed `{package}`"
    fact = f"{caller.in_words} expects {lacked}, which {whose} does not have."
    survey = newer_caller(caller, Need((dotted,)), situation)
    library = complaint.module or package
    user, newer = situation.upgrade_of(caller.module), situation.upgrade_of(library)
    if caller.kind == "unknown" and newer and len(with_companions(newer)) > 1:
        user = with_companions(newer)[1]
    if survey.requirement:
        action = f"Upgrade {survey.distribution}: {install(survey.requirement)}."
    elif user and not survey.fact:
        both = [user, newer] if newer and newer != user else [user]
        action = f"Bring {' and '.join(both)} up to date: {install('-U', *both)}."
    elif package in sys.stdlib_module_names:
        return None
    elif caller.kind == "package" and not (survey.fact or situation.distribution(caller.module)):
        action = f"Upgrade {caller.in_words} and `{package}` together, the way that you installed them."
    elif caller.kind == "package":
        action = f"Install the `{package}` that was current when your {caller.in_words} was released."
    else:
        return None  # as often a namesake or a missing extra as another release
    check = f"{which_copy(package)} prints a path in `site-packages`, and the name is spelt rightly."
    if package in sys.stdlib_module_names:
        check = f"your {caller.in_words} is older than your Python."
    is_known = bool(complaint.module and (situation.distribution(library) or survey.requirement))
    return _finding(action, " ".join(filter(None, [fact, survey.fact])), check, is_known)


def explain_failed_import(error: Error, situation: Situation) -> Finding | None:
    """A package that cannot even be imported was released before something that it builds on changed."""
    if not _OF_OLD_CODE.fullmatch(error.type or "") or _OF_THE_MACHINE.search(error.message[:1000]):
        return None
    loading = [module_of(frame) or "" for frame in failed_import(error) if frame.function == "<module>"]
    names = list(dict.fromkeys(filter(None, map(situation.upgrade_of, [*loading[:1], *loading[-1:]]))))
    if not names:
        return None
    action = f"Bring {' and '.join(names)} up to date: {install('-U', *names)}."
    fact = f"{names[-1]} fails as it is imported, so it does not suit your Python or a package that it uses."
    return _finding(
        action, fact, f"`python -m pip show {names[-1]}` gives a release that is not recent.", False
    )


def _refused_keyword(complaint: Complaint, situation: Situation) -> Finding | None:
    """An installed package passes a keyword that the reader never wrote, to something that is not known."""
    caller = caller_of(complaint, "")
    if complaint.kind != "keyword" or complaint.required or not complaint.name or caller.frame is None:
        return None
    written = [situation.report.words, *(frame.code for frame in situation.frames if frame.library is None)]
    is_the_readers = re.search(rf"\b{complaint.name} ?=", "\n".join(written))
    user = situation.upgrade_of(caller.module)
    if is_the_readers or not user or caller.frame != complaint.error.frames[-1]:
        return None
    fact = f"{caller.in_words} passes `{complaint.name}` to `{complaint.owner}`, which does not take it."
    check = f"your own code does not pass `{complaint.name}`."
    return _finding(f"Upgrade {user}: {install('-U', user)}.", fact, check, False)


def _lacking_package(complaint: Complaint, situation: Situation) -> str | None:
    """The import name of the installed package that lacks the name, if it has no history."""
    if complaint.required or complaint.counts or complaint.name.startswith("__"):
        return None
    owner = complaint.owner.partition(".")[0]
    module = complaint.module
    if owner and not module:
        module = next(iter(sources_of(owner, situation.text)), "")
    package = module.partition(".")[0]
    is_unsettled = (
        (complaint.kind == "attribute" and packages.has(module, "parts_need_importing"))
        or packages.has(package, "often_broken")
        or package in USUAL_FOLDERS
        or is_own_folder(package, complaint)  # a fork, which an installed namesake may hide
        or is_local(complaint)
        or _NOT_THE_RELEASE.search(complaint.error.message[:1000])
        or (complaint.kind == "module" and (MADE_BY_A_BUILD.search(module) or module == package))
    )
    if not package or is_unsettled:
        return None
    if package in sys.stdlib_module_names:
        return package if complaint.module else None
    return package if situation.is_installed(module) and not situation.history(module) else None


def _finding(action: str, fact: str, check: str, known: bool) -> Finding:
    cause = CauseAnswer(
        id="other-release",
        title="Two packages, or a package and the code, are of different ages",
        fix=f"{action}\n\n{fact}",
        status="not_run",
        evidence="Not run, and no history settles which is behind",
        check=check,
    )
    return replace(advising("api-changed", cause, fact, known), only_cause=True)
