"""Whether a right answer is also a welcome one, to a reporter who did not ask the bot."""

import re

from bot.github.policy import intent, novelty
from bot.github.policy.authorship import fails_in_an_application, fails_in_the_projects_package
from kb import packages
from kb.advice.writing import commands_in
from kb.model.answer import Advice, Answer
from kb.model.failure import Audience, Failure
from kb.model.report import Report
from kb.store.repo_names import is_named_after

# Words of the reporter's own, beside the title.
BRIEF = 25  # the error is all that they have to tell
THOROUGH = 100  # they have been past a stock answer, or have another subject

_WANTS_A_CHANGE = "it asks the project for a change, and the error is only its evidence"
# A build from PyPI would replace the one from the hardware's maker, or the reporter's own.
_OTHER_BUILDS = re.compile(
    r"(?<![a-z])(?:xpu|npu|hpu|rocm|ascend|gaudi|jetson|directml)(?![a-z]| used to| available| version)"
    r"|\bI (?:\w+ )?(?:buil[dt]|compiled)\b",
    re.IGNORECASE,
)


def why_unwelcome(answer: Answer, failure: Failure, report: Report, repo: str) -> str | None:
    """The reason to keep a known failure's answer back, or None. `failure` is that failure's file."""
    advice = answer.advice
    if not (answer.error and answer.error.message):
        return "there is no error message"
    if not (advice and advice.sure):
        return "the cause is only the likeliest"
    if novelty.repeats_the_error(advice, answer.error.message):
        return "the advice only repeats the error"
    if novelty.is_known_to_the_reporter(advice, report, repo):
        return "the reporter has thought of that cure"
    return _why_beside_the_point(advice, report) or _why_out_of_reach(advice, failure, report, repo)


def reach_of(advice: Advice, failure: Failure) -> Audience:
    """Whom the advice helps: as its cause says, else by its form if it was worked out, else as its file."""
    if written := next((each.helps for each in failure.causes if each.id == advice.cause), None):
        return written
    if advice.basis in novelty.WORKED_OUT:
        return "anybody" if advice.commands else "editor"
    return failure.helps


def _why_beside_the_point(advice: Advice, report: Report) -> str | None:
    if intent.asks_for_support(report.words):
        return _WANTS_A_CHANGE
    if not (_ended_their_run(report) and _is_the_subject(advice, report)):
        return "the issue is about something other than what the error means"
    # Other frameworks print CUDA's messages too.
    ours, theirs = packages.mentions("core"), packages.mentions("other_framework")
    uses_ours = ours.search(report.text) or "torch" in report.versions
    if ours.search(advice.text) and theirs.search(report.text) and not uses_ours:
        return "the error is not from the libraries that the advice is about"
    return None


def _ended_their_run(report: Report) -> bool:
    """False for a warning, an error that the program survived, and one from listing the environment."""
    if report.error in report.warnings or (report.error and report.error.left_behind):
        return False
    return not any("collect_env.py" in frame.path for error in report.chain for frame in error.frames)


def _is_the_subject(advice: Advice, report: Report) -> bool:
    """Whether the reporter adds little to the error. A plea, its title or a worked-out fix allows more."""
    said = len(report.words.removeprefix(report.title).split())
    is_wanted = intent.asks_for_help(report.words) or _is_the_title(report)
    return said <= (THOROUGH if is_wanted or advice.basis in novelty.WORKED_OUT else BRIEF)


def _is_the_title(report: Report) -> bool:
    """Whether the title holds four words in a row of the error, or all of a shorter one."""
    error = f"{report.error.type or ''} {report.error.message[:300]}" if report.error else ""
    said, words = " ".join(re.findall(r"\w+", report.title.lower())), re.findall(r"\w+", error.lower())
    return any(" ".join(words[start : start + 4]) in said for start in range(max(1, len(words) - 3)) if words)


def _why_out_of_reach(advice: Advice, failure: Failure, report: Report, repo: str) -> str | None:
    """An install or a setting helps anybody. A change to code helps whoever can make it, and wants to."""
    reach = reach_of(advice, failure)
    if reach == "asker":
        return "the stock advice for this error misses too often"
    if reach == "anybody":
        return _why_not_that_install(advice, failure, report, repo)
    if fails_in_an_application(report, repo):
        return "the mistake is inside an application or a server, not in the reporter's code"
    wants_a_way_round = reach == "editor" and intent.asks_for_help(report.words)
    if fails_in_the_projects_package(report, repo) and not wants_a_way_round:
        return "the mistake is inside the project's package"
    if intent.reports_a_bug(report.title, report.words):
        return _WANTS_A_CHANGE
    if reach == "author" and not report.own_frame:
        return "no traceback shows a line that the reporter could change"
    return None


def _why_not_that_install(advice: Advice, failure: Failure, report: Report, repo: str) -> str | None:
    is_a_command = any(each.id == advice.cause and commands_in(each.advice) for each in failure.causes)
    if is_a_command and not advice.commands:
        return "the cure cannot be installed there"
    if _OTHER_BUILDS.search(report.text):
        return "the advice is for the usual builds"
    if advice.cause == "removed" and is_named_after(novelty.package_installed(advice), repo):
        return "the advice is to go back to an older release of the project itself"
    return None
