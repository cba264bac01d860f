"""The releases of a package that an error says it needs, in the many ways that libraries put it."""

import re
from collections.abc import Iterator

from kb import packages
from kb.packages import Package

_VERSION = r"v?(\d{1,4}(?:\.\d{1,4}){1,3}|(?<=[<>=])\d{1,4})(?!\.?\d)"
# Each way to say a bound in words, with its operator. What includes the version goes first.
_IN_WORDS = (
    (rf"between {_VERSION} and {_VERSION}", r">=\1,<=\2"),
    (rf"{_VERSION}(?: (?:or|and) (?:later|newer|higher|above|greater|up)\b|\+(?!\w))", r">=\1"),
    (rf"{_VERSION} (?:or|and) (?:earlier|older|lower|less|below)\b", r"<=\1"),
    (rf"(?:at least|(?:greater|higher|newer) than or equal to) (?:version )?{_VERSION}", r">=\1"),
    (rf"(?:at most|(?:less|lower|older) than or equal to) (?:version )?{_VERSION}", r"<=\1"),
    (rf"(?:(?:greater|higher|newer|later) than|above) (?:version )?{_VERSION}", r">\1"),
    (rf"(?:(?:less|lower|older|earlier) than|below|prior to) (?:version )?{_VERSION}", r"<\1"),
    (rf"at least ([\w-]+) (?:version )?{_VERSION}", r"\1>=\2"),
    (rf"(minimum (?:[\w-]+ ){{0,3}}version (?:[\w-]+ ){{0,3}}?){_VERSION}", r"requires \1>=\2"),
    (r"([<>=]=?) v?(?=\d)", r"\1"),
)
_ONE = r"(?:[<>=]=|[<>])\d{1,4}(?:\.\d{1,4}){0,3}(?!\.?\d)"
_BOUNDS = re.compile(rf"{_ONE}(?:(?:, ?| and ){_ONE})?")
_NEEDS = re.compile(r"\b(?:requir|need|must|please|only|upgrad|downgrad|expect|should|install )")
_REFUSES = re.compile(
    r"(?:n't|\bnot|no longer) (?:yet )?(?:support|compatible|work)|incompatible with|unsupp"
)
_ABOUT_WHAT_IS_THERE = re.compile(r"\b(?:found|have|got|detected|using|if|for|when|since) (?:[\w.-]+ ?)?$")
_FILLERS = {"a", "be", "is", "of", "that", "the", "to", "library", "package", "version", "versions"}
_LEAVES_IT_UNSAID = {"install", "must", "only", "required", "requires", "should", "upgrade", "use"}
_OPPOSITE = {">=": "<", ">": "<=", "<=": ">", "<": ">="}


def stated_requirements(message: str) -> Iterator[str]:
    """Such as `peft>0.5.0`, for packages of the registry. Only their names and numbers get through."""
    text = " ".join(re.sub(r"[`'\"](?!t\b)", "", message.lower()).split())
    if not re.search(r"\d\.\d|[<>=] ?v?\d", text):  # most messages have no version
        return
    for words, operator in _IN_WORDS:
        text = re.sub(words, operator, text)
    for found in _BOUNDS.finditer(text):
        before = re.split(r"[.,;!] | but ", text[max(0, found.start() - 200) : found.start()])[-1]
        after = re.split(r"[.,;!:](?: |$)| but ", text[found.end() : found.end() + 60])[0]
        bounds = re.sub(r", | and ", ",", found[0])
        package = _subject(before, text)
        is_a_count = bounds in (">0", ">=1", ">1")
        if package is None or is_a_count or re.search(r"number of|pip3? install", before):
            continue
        if _REFUSES.search(before) or _REFUSES.search(after[:25]):
            operator = re.sub(r"[\d.]", "", bounds)
            if operator in _OPPOSITE:
                yield package.distribution + bounds.replace(operator, _OPPOSITE[operator])
        elif _NEEDS.search(f"{before} {after}") and not _ABOUT_WHAT_IS_THERE.search(before):
            yield package.distribution + bounds


def _subject(before: str, text: str) -> Package | None:
    """The package just before the bound or, where none is named there, the one whose version is spoken of."""
    words = re.findall(r"[a-z](?:[\w.-]*\w)?", before)
    last = next((word for word in reversed(words) if word not in _FILLERS), "")
    if last in ("must", "should") and words.index(last):  # "numpy version must be"
        return _subject(before[: before.index(last)], text)
    if last and last not in _LEAVES_IT_UNSAID:
        return _package(last)
    spoken_of = re.findall(r"version of (?:the )?([\w-]+)|([\w-]+)(?= version)", text)
    named = {first or second for first, second in spoken_of}
    found = {package.name: package for package in map(_package, named) if package}
    if len(found) != 1 or named & {"python", "cuda", "driver"} or "version" not in before:
        return None
    return found.popitem()[1]


def _package(word: str) -> Package | None:
    spelt = (package for package in packages.registry().values() if word in package.spellings)
    package = packages.of_distribution(word) or next(spelt, None)
    return package if package and package.requirement and not package.bound else None
