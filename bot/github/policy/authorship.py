"""Whose code failed: advice on changing it helps only somebody who can."""

from itertools import takewhile

from kb import packages
from kb.model.report import Report
from kb.store.repo_names import is_named_after


def fails_in_an_application(report: Report, repo: str) -> bool:
    """Whether the failing code, or the repository, is of a program that people run without writing code."""
    frame = report.own_frame
    place = report.raised_in or (frame.path if frame else report.words)
    return any(map(packages.mentions("application").search, (repo, place, *_beneath(report))))


def fails_in_the_projects_package(report: Report, repo: str) -> bool:
    """Whether the failing call was made inside an installed copy of the repository's own code."""
    return any(is_named_after(library, repo) for library in _beneath(report))


def _beneath(report: Report) -> list[str]:
    """The libraries below the last frame that is no library's."""
    frames = [frame for error in report.chain for frame in error.frames]
    return [frame.library or "" for frame in takewhile(lambda frame: frame.library, reversed(frames))]
