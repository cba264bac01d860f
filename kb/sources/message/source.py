"""The error's own instruction, where it is one that we know to be safe to pass on."""

import re

from kb import packages
from kb.advice.providing import not_installed
from kb.advice.writing import advice_from_cause, commands_in, install
from kb.model.answer import Advice
from kb.model.finding import Finding
from kb.model.report import Report
from kb.report_reader.denials import was_tried
from kb.safety.safe_settings import safe_settings
from kb.sources.context import Context
from kb.sources.message.absent import absent_package
from kb.sources.message.bounds import stated_requirements

NAME = "The error's own instruction"
EVIDENCE = "The error's own instruction, not run"
LONGEST_MESSAGE = 3000
ALIKE = 0.88  # how like the missing name Python's suggestion must be to count as a slip of the pen

_SUGGESTION = re.compile(
    r"'(\w{1,80})'[^'\n]{0,40}?(?: from '[\w.]+'[^'\n]{0,300}?)?\. Did you mean: '(\w{1,80})'\?", re.ASCII
)
_BOUND = r" ?(?:[<>=~]=|[<>]) ?\d+(?:\.\d+){0,3}(?:\.\*)?"
_REQUIREMENT = rf"[A-Za-z][\w-]*(?:\.[A-Za-z][\w-]*)*(?:\[[\w,-]+\])?(?:{_BOUND}(?:,{_BOUND})*)?"
_INSTALL = re.compile(r"\b(?:pip3?|[Pp]lease) install ([^`\n]+)")
_ASKS = re.compile(
    r"\b(?:set|setting|pass|passing|use|using|add|adding|specify|export|try|with)\b", re.IGNORECASE
)
_AGAINST = re.compile(
    r"n't\b|\b(?:not|never|cannot|without|avoid|remove|unset|instead of|you (?:have|are))\b", re.I
)
_BLAME = re.compile(
    r"\b(?:is|are) (?:not|no longer|deprecated|unsupported|incompatible)|\b(?:cannot|requires)\b", re.I
)


def find(report: Report, context: Context) -> list[Finding]:
    """At most one finding. A curated wording knows better, since its author has read the same message."""
    if report.error and report.error.guessed and (action := _bound(report.error.message, report)):
        doubt = "This is the likeliest fix. To tell: the words that ask for it are a program's."
        advice = Advice(f"{action}\n\n{doubt}", False, "message", commands_in(action), EVIDENCE)
        return [Finding(advice, assumes=("no-curated-wording",))]
    if not (report.error and report.has_clear_error):
        return []
    if misspelling := _misspelling(report):
        return [misspelling]
    message = "\n".join(error.message[:LONGEST_MESSAGE] for error in report.chain or (report.error,))
    action = _bound(message, report) or _install(message, report) or _setting(message, report)
    if absent := _absent(message, report, action):
        return [absent]
    if action is None:
        return []
    advice = Advice(f"{action}\n\nThe error asks for this.", True, "message", commands_in(action), EVIDENCE)
    return [Finding(advice, assumes=("no-curated-wording",))]


def _absent(message: str, report: Report, action: str | None) -> Finding | None:
    """A package that is called missing, unless the reader has it or the message asks for more than it."""
    package = absent_package(message)
    if package is None or package.key in report.versions or _was_tried(package.distribution, report):
        return None
    if action and packages.canonical(install(package.distribution)) not in packages.canonical(action):
        return None
    cause = not_installed(package.name, package.distribution + package.bound)
    return Finding(advice_from_cause(cause, "message"), cause, failure_id="missing-package", known=True)


def _misspelling(report: Report) -> Finding | None:
    """A slip in the reader's own code. Python suggests the nearest name even for one that was removed."""
    assert report.error
    found = _SUGGESTION.search(report.error.message[:LONGEST_MESSAGE])
    asker = next((frame for frame in reversed(report.error.frames) if frame.function != "__getattr__"), None)
    if found is None or (asker and asker.library):
        return None
    typed, meant = found.groups()
    action = f"Write `{meant}` instead of `{typed}`."
    if typed.lower().replace("_", "") == meant.lower().replace("_", ""):
        if report.error.type == "NameError":  # `Dataset` beside a `dataset` is a missing import
            return None
        advice = Advice(f"{action}\n\nPython found that name.", True, "message", (), EVIDENCE)
        return Finding(advice, rules_out=("right-spelling",))
    from difflib import SequenceMatcher

    if SequenceMatcher(None, typed, meant).ratio() < ALIKE:
        return None
    doubt = f"Python suggests it, so it is the likeliest fix. To tell: `{meant}` does what you meant."
    return Finding(
        Advice(f"{action}\n\n{doubt}", False, "message", (), EVIDENCE), assumes=("no-curated-wording",)
    )


def _bound(message: str, report: Report) -> str | None:
    """The first range of releases that the message asks for, unless the reader's is in it."""
    wanted = next(stated_requirements(message[:LONGEST_MESSAGE]), None)
    if wanted is None:
        return None
    from packaging.requirements import Requirement

    requirement = Requirement(wanted)
    yours = re.match(r"\d+(?:\.\d+)*", report.versions.get(packages.canonical(requirement.name), ""))
    if yours and yours[0] in requirement.specifier:
        return None
    return f"Run {install(wanted)}, then restart Python."


def _install(message: str, report: Report) -> str | None:
    """The message's first `pip install`, if it names only packages of the registry that the reader lacks."""
    found = _INSTALL.search(message)
    if found is None or _is_forbidden(message, found.start()):
        return None
    command = re.split(r"[.,;)](?:\s|$)|\s(?:or|and|to|for|if|in)\s", found[1])[0]
    words = [word.strip("\"'") for word in re.sub(r" ?([<>=~]=|[<>]) ?", r"\1", command).split()]
    upgrade = [word for word in words if word in ("-U", "--upgrade")]
    wanted = [word for word in words if word and word not in upgrade]
    if (
        not 0 < len(wanted) <= 4
        or len(command) > 200
        or not all(_is_safe_and_new(one, report) for one in wanted)
    ):
        return None
    options = ["-U"] if upgrade else []
    return f"Run {install(*options, *wanted)}, then restart Python."


def _is_safe_and_new(requirement: str, report: Report) -> bool:
    if not re.fullmatch(_REQUIREMENT, requirement, re.ASCII):
        return False
    from packaging.requirements import InvalidRequirement, Requirement

    try:
        wanted = Requirement(requirement)
    except InvalidRequirement:
        return False
    package = packages.of_distribution(wanted.name)
    if package is None or package.requirement is None or "moves_with_torch" in package.traits:
        return False
    installed = re.match(r"\d+(?:\.\d+)*", report.versions.get(package.key, ""))
    has_it = installed and wanted.specifier and installed[0] in wanted.specifier
    return not (has_it or _was_tried(wanted.name, report))


def _setting(message: str, report: Report) -> str | None:
    """The known settings that the message asks for, each with the one value that we would advise."""
    for kind, settings in safe_settings().items():
        asked = {name: one for name, one in settings.items() if _asks_for(name, one["value"], message)}
        if not asked or any(_was_tried(name, report) for name in asked):
            continue
        risks = " ".join(one["risk"] for one in asked.values() if "risk" in one)
        pairs = [f"{name}={one['value']}" for name, one in asked.items()][:2]
        if kind == "keywords":
            return f"Pass `{pairs[0]}` in the call that failed. {risks}".strip()
        command = (
            f"`set {'` and `set '.join(pairs)}`"
            if report.platform == "windows"
            else f"`export {' '.join(pairs)}`"
        )
        return f"Run {command} before you start the program. {risks}".strip()
    return None


def _asks_for(name: str, value: str, message: str) -> bool:
    if name not in message:  # which spares compiling a pattern for each setting
        return False
    found = re.search(rf"\b{name}\b[`'\"\]]{{0,2}} ?(?:=|to) ?[`'\"]?{re.escape(value)}\b", message)
    if found is None or _is_forbidden(message, found.start()):
        return False
    return bool(_ASKS.search(_clause_before(message, found.start())))


def _is_forbidden(message: str, at: int) -> bool:
    """Whether the message warns against what stands here, or blames it."""
    rest = re.split(r"[.,;:](?:\s|$)|\n", message[at : at + 200])[0]
    return bool(_AGAINST.search(_clause_before(message, at)) or _BLAME.search(rest))


def _clause_before(message: str, at: int) -> str:
    return re.split(r"[.,;!]\s|\n", message[max(0, at - 200) : at])[-1]


def _was_tried(name: str, report: Report) -> bool:
    mentions = re.finditer(re.escape(name), report.words, re.IGNORECASE)
    return any(was_tried(report.words, mention.start()) for mention in mentions)
