"""Whose code a path is: a library's, Python's or the person's own."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from kb import packages
from kb.model.report import Error

_INSTALLED = re.compile(r".*(?:site|dist)-packages/(?:[^/]+\.egg/)?([^/.]+)")
_STANDARD = (
    r"<frozen |(?:^|/)lib(?:64)?/python\d[\d.]*t?/|/python\d+\.zip/|^(?:importlib|multiprocessing|asyncio)/"
    r"|(?i:(?:python|conda|forge|envs/|runtime)[^/]*/lib/)"
)
_NOT_THE_LIBRARY = "(?!(?:examples|tests|scripts|src)/)"
DOWNLOADED = ("transformers_modules", "datasets_modules")  # where a model's or a data set's code is kept
_CYTHON = r"^([a-z]\w+)/[\w/]+\.(?:pyx|pxi)$"
# Markdown reads the `\_` of `torch\_utils.py` as an escape, and drops the backslash.
_LOST_SEPARATOR = r"(torch)_(?:utils|tensor|ops|dynamo|inductor|compile|jit_internal)$|(\w+?)_+init_*$"


def normalised(path: str) -> str:
    """The path with forward slashes."""
    return re.sub(r"[\\/]+", "/", path.strip()) if "\\" in path else path.strip()


@lru_cache(maxsize=4096)
def library_of(path: str) -> str | None:
    """The import name of the library that holds the file, "python", or None for the person's own code."""
    if installed := _INSTALLED.match(path):
        name = installed[1]
        if "_" in name and (mended := re.match(_LOST_SEPARATOR, name)):
            return mended[1] or mended[2]
        return name
    if re.search(_STANDARD, path):
        return "python"
    for pattern, library in _marks():
        if match := pattern.search(path):
            return library or match[1]
    return None


@cache
def _marks() -> list[tuple[re.Pattern[str], str]]:
    """Patterns for a library's code outside site-packages, each with its name or else a group that holds it.

    A folder called `datasets` or `torch` is as often the person's own, so the name alone is not enough.
    """
    names = "|".join(package.name for package in packages.having("known_in_checkout"))
    marks = [
        (rf"(?:^|/)(?:src/(?!datasets/)|python/)({names})/{_NOT_THE_LIBRARY}", ""),
        (rf"(?:^|/)({names})[^/]*/(?:src/)?\1/{_NOT_THE_LIBRARY}", ""),
        (f"(?:^|/)({'|'.join(DOWNLOADED)})/", ""),
        (_CYTHON, ""),
    ]
    for package in packages.registry().values():
        name = package.name
        marks += [(re.escape(mark), name) for mark in package.path_marks]
        marks += [(rf"/(?:bin|Scripts)/({each})[\w.-]*(?:/__main__\.py)?$", "") for each in package.commands]
        if package.inner_paths:
            marks.append((rf"(?:^|/){name}/(?:{package.inner_paths})", name))
        if "known_in_checkout" in package.traits and package.distribution != name:
            marks.append((f"/{package.distribution}/{name}/{_NOT_THE_LIBRARY}", name))
    return [(re.compile(pattern), name) for pattern, name in marks]


def raised_in(errors: Iterable[Error | None]) -> str | None:
    """The innermost library of the first traceback, but none that raises for its callers' mistakes."""
    frames = next((error.frames for error in errors if error and error.frames), ())
    libraries = (frame.library for frame in reversed(frames))
    return next((one for one in libraries if one != "python" and not packages.has(one, "beneath")), None)
