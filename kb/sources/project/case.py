"""One error, the packages that are party to it, and the best advice that was found without the project."""

import re
from functools import cached_property

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from kb import packages
from kb.advice.choosing import standing
from kb.advice.writing import paragraphs, spans_in
from kb.installing.commands import read_command
from kb.installing.releases import version_of
from kb.installing.setup import Setup, setup_of
from kb.model.answer import Answer
from kb.model.finding import Finding
from kb.model.report import Report
from kb.releases.release_numbers import position_of
from kb.sources.context import Context

# A name or a parameter that is not there. An attribute that `None` or a list lacks is a slip, in any release.
_NOT_THERE = re.compile(
    r"annot import name|No module named '\w+\.|undefined symbol|got an unexpected keyword"
    r"|required positional argument|takes .{1,30} positional argument"
    r"|'(?!(?:NoneType|bool|bytes|dict|float|function|int|list|set|str|tuple|Tensor|Namespace)')[\w.]{1,99}'"
    r" (?:object )?has no attribute"
)
_MODULE = re.compile(r"(?:module|named|from) '([A-Za-z_]\w{0,60}(?:\.\w{1,60}){0,9})'", re.ASCII)


class Case:
    def __init__(self, report: Report, context: Context, answer: Answer) -> None:
        assert report.error
        self.report, self.question, self.error = report, context.question, report.error
        self.lead = answer.advice
        self.is_settled = bool(answer.advice and answer.advice.sure)
        self.is_known = answer.verdict == "known"
        self.failure_id = answer.failures[0].id if answer.failures else None
        computed = next((each for each in standing(context.findings) if each.suspect), Finding())
        self.suspect, self.fact = computed.suspect, " ".join(computed.facts)
        said = _MODULE.search(self.error.message[:1000])
        self.module = said[1] if said else ""  # the one that the message says lacks something
        # The releases in which the leading curated cause takes a name away, or brings one.
        self.applies: dict[str, str] = {}
        if self.lead and self.lead.basis == "cause" and _NOT_THERE.search(self.error.message[:1000]):
            causes = context.catalog.by_id[answer.failures[0].id].causes
            self.applies = next((each.applies for each in causes if each.id == self.lead.cause), {})
        if self.suspect and not self.suspect.certain and self.suspect.distribution in self.applies:
            self.suspect, self.fact = None, ""  # the curated cause knows better than a guess by name

    @cached_property
    def setup(self) -> Setup:
        return setup_of(self.report, self.question)

    @cached_property
    def lacks_a_name(self) -> bool:
        """Whether the error is of the kind that another release causes, and no other cause is known."""
        is_unexplained = self.failure_id == "api-changed" or not self.is_known or self.offers or self.applies
        return bool(is_unexplained and _NOT_THERE.search(self.error.message[:1000]))

    @cached_property
    def libraries(self) -> list[str]:
        """The import names in the message and then in the frames, the innermost first."""
        frames = (frame.library for frame in reversed(self.error.frames))
        names = (self.module.partition(".")[0], *frames)
        return [name for name in dict.fromkeys(names) if name and name != "python"]

    @cached_property
    def parties(self) -> list[str]:
        """The distributions that lack the name or asked for it. torch in a frame only passes calls on."""
        frames = [frame for frame in self.error.frames if frame.library != "python"]
        askers = [frame.library for frame in frames if not packages.has(frame.library, "beneath")][-1:]
        names = [packages.key_of(name) for name in (self.module.partition(".")[0], *askers) if name]
        return list(dict.fromkeys([self.suspect.distribution, *names] if self.suspect else names))

    @cached_property
    def offers(self) -> dict[str, SpecifierSet]:
        """The releases that the leading advice would install, as its action or as another way."""
        return _installs(self.lead.text) if self.lead and self.lead.basis != "thread" else {}

    @cached_property
    def moves(self) -> dict[str, SpecifierSet]:
        """Those of its action."""
        return _installs(paragraphs(self.lead.text)[0]) if self.lead and self.offers else {}

    def version(self, name: str) -> str | None:
        """The reader's release of a distribution, if it is shown."""
        version = version_of(self.report.versions.get(name, ""))
        return version.base_version[:20] if version else None

    def fails_in(self, name: str, version: str) -> bool | None:
        """Whether the error comes in a release, by its history or else the curated cause. None: unknown."""
        if self.suspect is None or self.suspect.distribution != name:
            return version in SpecifierSet(self.applies[name]) if name in self.applies else None
        releases = list(self.suspect.fails)
        position = position_of(releases, version)
        return None if position is None else self.suspect.fails[releases[position]]


def _installs(text: str) -> dict[str, SpecifierSet]:
    """What each command that installs one package asks for. A reinstall changes no release."""
    found: dict[str, SpecifierSet] = {}
    for command in filter(None, map(read_command, spans_in(text))):
        if command.verb == "install" and len(command.names) == 1 and "--force-reinstall" not in command.flags:
            found.setdefault(command.names[0], Requirement(command.requirements[0]).specifier)
    return found
