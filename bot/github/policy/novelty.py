"""Whether advice tells a reporter anything that their own report does not hold."""

import re

from kb.advice.writing import paragraphs
from kb.model.answer import Advice
from kb.model.report import Report
from kb.store.repo_names import is_named_after

WORKED_OUT = ("environment", "releases")  # the bases of advice that was made for this very reader

_VARIABLE = r"\b[A-Z]+(?:_[A-Z]+)+\b"
_SETTING = re.compile(rf"--\w+(?:-\w+)+|\b[a-z]+(?:_[a-z]+)+(?==)|{_VARIABLE}")
_ORDER = r"\b(?:set|pass|us[ei]|add|try|provid|specif|increas|decreas)(?:[^.]|\.(?!\s)){0,100}?"
_INSTALLED = re.compile(r'\b(?:pip install|uv add)(?: --python \S+| -\S+)* "?(\w[\w.-]*)')


def repeats_the_error(advice: Advice, message: str) -> bool:
    """Whether the message itself says what to install, or to change the advice's first setting."""
    if advice.basis in WORKED_OUT:
        return False
    orders_it = any(_names(message, setting, after=_ORDER) for setting in _settings(advice)[:1])
    return orders_it or advice.basis == "message" or "pip install" in message


def is_known_to_the_reporter(advice: Advice, report: Report, repo: str) -> bool:
    """Whether they speak of one of its settings, have set its variable, or blame its dependency's release."""
    message = report.error.message if report.error else ""
    for setting in _settings(advice):
        where = report.text if re.fullmatch(_VARIABLE, setting) else report.words
        if _names(where, setting) and not _names(message, setting):
            return True
    package = package_installed(advice)
    return bool(package) and not is_named_after(package, repo) and _names_a_release(report.title, package)


def _names_a_release(title: str, package: str) -> bool:
    package = _any_spelling(package)
    release = rf"\b(?:(?:latest|new\w*) (?:version of )?{package}\b|{package}(?: versions above)?[ <=>v]+\d)"
    return bool(re.search(release, title, re.IGNORECASE))


def package_installed(advice: Advice) -> str:
    """The first package that its commands install, or the empty string."""
    found = _INSTALLED.search("\n".join(advice.commands))
    return found[1] if found else ""


def _settings(advice: Advice) -> list[str]:
    """The options, keywords and variables in its action. None where it was worked out: those are names."""
    return [] if advice.basis in WORKED_OUT else _SETTING.findall(paragraphs(advice.text)[0])


def _names(text: str, setting: str, after: str = "") -> bool:
    return bool(re.search(rf"{after}\b{_any_spelling(setting)}\b", text, re.IGNORECASE))


def _any_spelling(name: str) -> str:
    """A pattern for it. People write `--max-model-len` as `max_model_len` too."""
    return "[-_ ]?".join(re.findall(r"[^\W_]+", name))
