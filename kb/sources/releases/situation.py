"""What is known of one reader: their packages, and the histories that an answer to them may use."""

import re
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING

from kb import packages
from kb.model.question import Question
from kb.model.report import Frame, Report
from kb.releases.published import date_of, lend, published
from kb.releases.release_numbers import minor, numbers
from kb.releases.storage import History, histories_defining, history_of
from kb.sources.releases.import_names import installed_as, registered

if TYPE_CHECKING:
    from kb.installing.planning import Plan
    from kb.installing.setup import Setup
    from kb.releases.online.session import Session

_VERSION = re.compile(r"\d{1,5}\.\d{1,5}(\.\d{1,9})?", re.ASCII)
_IMPORTED = re.compile(
    r"(?<![\w.])(?:from (\w{1,80})[\w.]{0,200} import|^[ \t>]*import (\w{1,80}))", re.A | re.M
)
_LOOKED_AT = 50_000  # characters of a report


class Situation:
    """For one question."""

    def __init__(self, report: Report, question: Question) -> None:
        self.report = report
        self.question = question
        self.text = report.text[:_LOOKED_AT]
        self.unread: list[str] = []  # the import names whose history was wanted, and is not on disk
        self.fetched: dict[str, History] = {}  # from the package index, by import name
        self.session: Session | None = None
        self.notes: list[str] = []
        self._dated: dict[str, History] = {}

    def history(self, module: str) -> History | None:
        """The history of the package that holds a module: one read for this question, or else on disk."""
        if fetched := [history for history in self.fetched.values() if history.holds(module)]:
            return fetched[0]
        history = history_of(module)
        return self._as_of(history) if history else None

    def forget(self, package: str, distribution: str) -> None:
        """Drop what the package index gave under this name."""
        self.fetched.pop(package, None)
        lend(distribution, ())

    def defining(self, name: str) -> list[History]:
        """The histories that have a class or function of this name, of packages that the reader may have."""
        found = [self._as_of(each) for each in histories_defining(name) if each.package not in self.fetched]
        found += [history for history in self.fetched.values() if history.definers(name)]
        if self.question.environment.folders:
            return [history for history in found if self.version(history.distribution)]
        return found

    def version(self, distribution: str) -> str | None:
        """The numbers of the reader's release, if the report or the environment gives them."""
        name = packages.canonical(distribution)
        in_a_path = self.report.implied_versions.get(name, "").removeprefix("==")  # as an egg's has it
        found = _VERSION.match(self.report.versions.get(name, in_a_path))
        return found[0] if found else None

    def version_of_import(self, name: str) -> str | None:
        """The same by import name."""
        return self.version(packages.key_of(name))

    def distribution(self, module: str) -> str | None:
        """The name to give pip for the package that holds a module. It is never guessed."""
        if fetched := self.fetched.get(module.partition(".")[0]):
            return fetched.distribution
        return installed_as(module, self.question.environment.folders) or registered(module)

    def upgrade_of(self, module: str, since: str = "") -> str | None:
        """That name, unless the latest release is known to be the reader's, or older than a date."""
        name = self.distribution(module)
        if name and self._is_called_the_latest(name):
            return None
        usable = self.usable(name) if name else None
        if not (name and usable):
            return name
        latest, yours = max(usable, key=numbers), self.version(name)
        is_newer = yours is None or numbers(yours) < numbers(latest)
        return name if is_newer and date_of(name, latest) >= since else None

    def is_installed(self, module: str) -> bool:
        """Whether the package is shown in a folder of packages, or is one that pip is known to have."""
        package = module.partition(".")[0]
        if not package.isidentifier():
            return False
        is_shown = re.search(rf"-packages[/\\]+{package}[/\\.]", self.text)
        return bool(is_shown or self.distribution(module))

    def shows(self, package: str) -> bool:
        """Whether the report shows this package in use."""
        return package.partition(".")[0] in self.shown

    def plan(self, *wanted: str) -> "Plan":
        """What installing these would come to, beside the reader's Python and other packages."""
        from kb.installing.planning import plan

        return plan(wanted, self._setup)

    def usable(self, distribution: str) -> set[str] | None:
        """The releases that the reader can install. None where there is no record of the package."""
        from kb.installing.releases import usable

        return (
            {each.version for each in usable(distribution, self._setup)} if published(distribution) else None
        )

    @cached_property
    def frames(self) -> list[Frame]:
        """Those of the root error and its chain."""
        errors = dict.fromkeys((self.report.error, *self.report.chain))
        return [frame for error in errors if error for frame in error.frames]

    @cached_property
    def shown(self) -> list[str]:
        """The import names that the report shows in use: in a frame, in an import, or by name."""
        names = [frame.library for frame in reversed(self.frames) if frame.library]
        names += [source or module for source, module in _IMPORTED.findall(self.text)]
        words = {word.replace("-", "_") for word in re.findall(r"[a-z]\w*(?:-[a-z]+)*", self.text.lower())}
        for package in packages.registry().values():
            if not words.isdisjoint(
                (package.name.lower(), package.key.replace("-", "_"), *package.spellings)
            ):
                names.append(package.name)
        return [name for name in dict.fromkeys(names) if name != "python"]

    def _is_called_the_latest(self, distribution: str) -> bool:
        name = re.escape(packages.canonical(distribution)).replace(r"\-", "[-_. ]")
        claim = rf"\b(?:with|have|using|on) the (?:latest|newest) (?:version of )?`?{name}\b"
        return re.search(claim, self.report.words, re.IGNORECASE) is not None

    @cached_property
    def _setup(self) -> "Setup":
        from kb.installing.setup import setup_of

        return setup_of(self.report, self.question)

    def _as_of(self, history: History) -> History:
        if self.question.as_of is None:
            return history
        if history.package not in self._dated:
            self._dated[history.package] = _until(history, self.question.as_of)
        return self._dated[history.package]


def _until(history: History, date: str) -> History:
    """The history without the releases after a date. An unread patch stands for the next that was read."""
    out = [each.version for each in published(history.distribution) if each.date <= date]
    if not out:
        return history
    newest = max(out, key=numbers)
    kept = [release for release in history.releases if numbers(release) <= numbers(newest)]
    following = history.releases[len(kept) :][:1]
    if following and minor(following[0]) == minor(newest) and minor(newest) not in map(minor, kept):
        kept.append(newest)
    earlier = copy(history)
    earlier.releases = kept or history.releases[:1]
    return earlier
