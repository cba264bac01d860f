"""The package that an error says is not installed, in the many ways that libraries put it."""

import re

from kb import packages
from kb.packages import Package

_KIND = r"(?: python)?(?: (?:package|library|module))?"
_NAME = r"(?<![\w./-])([a-z][\w-]+)"
_END = r"(?:[.,:!](?: |$)|$| (?:first|to)\b)"
_WORDINGS = (
    rf"{_NAME}{_KIND} (?:is not|isn't|was not|not|must be|needs to be|has to be|to be) installed",
    rf"(?:please|you (?:need|have) to|you must) install (?:the )?{_NAME}{_KIND}{_END}",
    rf"could not import {_NAME} python package",
    rf"requires the {_NAME} library but it was not found",
    rf"no package metadata was found for {_NAME}",
)


def absent_package(message: str) -> Package | None:
    """The package of the registry that the message asks for by name alone."""
    text = " ".join(re.sub(r"[`'\"](?!t\b)", "", message.lower()).split())
    for wording in _WORDINGS:
        for name in re.findall(wording, text):
            package = packages.of_distribution(name) or packages.registry().get(name)
            if package and package.requirement and "moves_with_torch" not in package.traits:
                return package
    return None
