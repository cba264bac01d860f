"""A compiled package that was built for NumPy 1, and the first of its releases that was built for NumPy 2."""

import re

from kb import packages
from kb.advice.writing import advice_from_cause, commands_in, install
from kb.model.answer import CauseAnswer
from kb.model.finding import Finding
from kb.model.report import Report
from kb.sources.context import Context
from kb.tables import read_table

NAME = "The table of builds for NumPy 2"

_SYMPTOM = re.compile(
    r"numpy\.dtype size changed|_ARRAY_API not found|numpy\.core\.multiarray failed to import"
)
_UNDER_NUMPY_2 = re.compile(
    r"Expected 96 from C header, got 88|compiled using NumPy 1\.x|_ARRAY_API not found"
)


def find(report: Report, context: Context) -> list[Finding]:
    """The upgrade of the package whose import failed, if it is in the table and that upgrade can be made."""
    error = report.error
    if not (error and report.has_clear_error and _SYMPTOM.search(error.message)):
        return []
    numpy = report.versions.get("numpy", "")
    if numpy.startswith("1.") or not (numpy or _UNDER_NUMPY_2.search(report.text)):
        return []
    library = next(
        (frame.library for frame in reversed(error.frames) if frame.library not in (None, "python")), ""
    )
    if packages.has(library, "moves_with_torch"):
        return []  # taking NumPy back is the smaller step
    choices = read_table("numpy_builds.toml").get(library, [])
    if len(choices) > 1:
        choices = [one for one in choices if one.partition(">=")[0] in report.versions]
    if len(choices) != 1 or not _would_upgrade(choices[0], report, context):
        return []
    name, first = re.split(">=|,", choices[0])[:2]
    fact = f"{name} was built for NumPy 1 until {first}, its first release that runs on NumPy 2."
    fix = (
        f"Upgrade {name}: {install(choices[0])}, then restart Python.\n\n"
        f"{fact} If the project needs the old {name}: {install('numpy<2')}."
    )
    cause = CauseAnswer(
        id="built-for-numpy-1",
        title=f"Your {name} was built for NumPy 1",
        fix=fix,
        status="from_releases",
        evidence="From a table of the first releases that were built for NumPy 2, not run",
        sure=True,
        commands=commands_in(fix),
    )
    advice = advice_from_cause(cause, "releases")
    leads = ("no-computed-step",)
    return [Finding(advice, cause, only_cause=True, failure_id="numpy2-abi", known=True, rules_out=leads)]


def _would_upgrade(wanted: str, report: Report, context: Context) -> bool:
    from kb.installing.planning import plan
    from kb.installing.setup import setup_of
    from kb.releases.release_numbers import numbers

    setup = setup_of(report, context.question)
    name, first = re.split(">=|,", wanted)[:2]
    if numbers(setup.installed.get(name, "0")) >= numbers(first) or numbers(setup.python or "3") >= (3, 13):
        return False  # it was built for NumPy 2 already, as every wheel for Python 3.13 is
    return plan([wanted], setup).fits
