"""A text of advice with each of its pip commands fitted to a setup."""

import re
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from packaging.requirements import Requirement

from kb.advice.writing import paragraphs, pip_install
from kb.failure_loader.prose import SENTENCE
from kb.installing.commands import PIP, Command, in_new_environment, read_command, spelt
from kb.installing.setup import Setup

if TYPE_CHECKING:
    from kb.installing.planning import Plan

_SPAN = re.compile(r"```.*?```|`([^`]+)`", re.DOTALL)
_INDEX = re.compile(r"pip install [^`]*/whl/(cu\d+)")
_GOES_ON = re.compile(r"[,.]? (?:and|[Tt]hen) (\w)(.*`.*)", re.DOTALL)


@dataclass
class Rewritten:
    text: str
    # What became of each command of the action.
    commands: dict[str, tuple[str, ...]] = field(default_factory=dict)
    is_needless: bool = False  # the action is to install what the reader has
    has_obstacle: bool = False  # it cannot be done in their environment
    is_altered: bool = False  # it installs other releases than it did, and is not just spelt otherwise


class Rewriter:
    """For one setup. It plans each command once, however many texts have it."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self._plans: dict[tuple[Command, frozenset[str]], Plan] = {}

    def rewritten(self, text: str) -> Rewritten:
        """The text, and what became of its first paragraph, which is the action."""
        action, *rest = (self._paragraph(one, is_action=not at) for at, one in enumerate(paragraphs(text)))
        asides = [one.text for one in rest]
        for index in set(_INDEX.findall(text)) - set(_INDEX.findall("".join([action.text, *asides]))):
            asides = [_without_words_on(index, one) for one in asides]
        return replace(action, text="\n\n".join(filter(None, (action.text, *asides))))

    def spelt(self, text: str) -> str:
        """The text with its commands in the setup's spelling, and otherwise as they are."""
        return _SPAN.sub(lambda span: f"`{spelt(span[1], self.setup)}`" if span[1] else span[0], text)

    def _paragraph(self, text: str, is_action: bool) -> Rewritten:
        result = Rewritten(text)
        spans = [span for span in dict.fromkeys(_SPAN.findall(text)) if PIP.match(span)]
        others = [
            span for span in _SPAN.findall(text) if span not in spans and spelt(span, self.setup) != span
        ]
        removed: set[str] = set()
        for span in (*others, *spans):
            command, new, limit = read_command(span), span, ""
            if command and command.verb == "uninstall":
                removed.update(command.names)
            elif command:
                command = self._at_its_release(command)
                found = self._plan(command, removed)
                if found.obstacle:
                    return self._obstructed(result, span, spans, found, is_action)
                if found.needless and (len(spans) == 1 or not is_action):
                    result = self._without(result, span, command, is_action)
                    continue
                new = pip_install([*command.flags, *found.arguments])
                if read_command(new) == read_command(span):
                    new = span
                result.is_altered |= new != span
                if "index-url" in new or self.setup.system in ("linux", "macos"):
                    result.text = _without_aside_on_index(result.text, has_index="index-url" in new)
                if found.python and f"Python {found.python}" not in text:
                    limit = f" (on Python {found.python} or older)"
            result.commands[span] = (spelt(new, self.setup),)
            result.text = result.text.replace(f"`{span}`", f"`{result.commands[span][0]}`{limit}")
        if is_action and any(" install " in span and result.commands[span] for span in spans):
            result.text += self._how_to_run(result.text)
        return result

    def _at_its_release(self, command: Command) -> Command:
        """A reinstall that heeds no dependency must bring back the release that was there."""
        if "--no-deps" not in command.flags or "-U" in command.flags:
            return command
        has = self.setup.installed if self.setup.folders else {}
        pairs = zip(command.requirements, command.names, strict=True)
        pinned = (
            f"{text}=={has[name]}" if name in has and not Requirement(text).specifier else text
            for text, name in pairs
        )
        return command._replace(requirements=tuple(pinned))

    def _plan(self, command: Command, removed: set[str]) -> "Plan":
        from kb.installing.planning import Plan, plan  # a text with only `pip show` needs no resolver
        from kb.installing.torch_builds import TRIO

        if "--no-deps" in command.flags and set(command.names).isdisjoint(TRIO):
            return Plan(command.requirements)
        again = frozenset([*removed, *(command.names if "--force-reinstall" in command.flags else ())])
        if (command, again) not in self._plans:
            self._plans[command, again] = plan(
                command.requirements,
                self.setup,
                upgrade="-U" in command.flags,
                removed=again,
                index=command.build,
            )
        return self._plans[command, again]

    def _obstructed(
        self, result: Rewritten, span: str, spans: list[str], found: "Plan", is_action: bool
    ) -> Rewritten:
        """An action gives way to the making of another environment, and an aside to the obstacle."""
        assert found.obstacle
        if not is_action:
            instead = f" A new environment with Python {found.python} would do." if found.python else ""
            return Rewritten(self.spelt(_with_sentence(result.text, span, f"{found.obstacle}{instead} ")))
        commands: tuple[str, ...] = ()
        text = found.obstacle
        if found.python and (self.setup.tool == "notebook" or self.setup.folder):
            what = "a runtime" if self.setup.tool == "notebook" else "a build of the application"
            command = spelt(pip_install(found.arguments), self.setup)
            text = f"Use {what} with Python {found.python}, and run `{command}` there.\n\n{text}"
        elif found.python:
            commands = in_new_environment(found.python, found.arguments, self.setup)
            text = (
                f"Make an environment with Python {found.python}: `{commands[0]}`, then `{commands[1]}`. "
                f"Install the rest of the project there too.\n\n{text}"
            )
        return Rewritten(text, dict.fromkeys(spans, ()) | {span: commands}, has_obstacle=True)

    def _without(self, result: Rewritten, span: str, command: Command, is_action: bool) -> Rewritten:
        """The paragraph without a command that would change nothing."""
        result.commands[span] = ()
        if not is_action:
            return replace(result, text=_with_sentence(result.text, span, ""))
        if rest := _GOES_ON.match(result.text.partition(f"`{span}`")[2]):
            return replace(result, text=rest[1].upper() + rest[2])
        has = " and ".join(
            f"`{name}` {self.setup.installed[name]}"
            for name in command.names[:3]
            if name in self.setup.installed
        )
        what = (
            f"no later release fits Python {self.setup.python}"
            if self.setup.python
            else "there is no later release"
        )
        why = what if "-U" in command.flags else "there is nothing to install"
        text = (
            "Restart Python, and see that `sys.executable` in the failing program is the Python that you "
            f"installed into.\n\nYou have {has or 'it'} already, and {why}."
        )
        return replace(result, text=text, is_needless=True)

    def _how_to_run(self, text: str) -> str:
        """What the setup's spelling needs said, as a sentence to add."""
        if self.setup.folder:
            return f" Run it in {self.setup.folder}."
        if self.setup.tool == "notebook" and not re.search("(?i)restart|fresh runtime", text):
            return " Then restart the session."
        if self.setup.tool == "uv-project" and "`uv pip install" in text:
            return " From then on use `uv run --no-sync`, or uv will undo it."
        return ""


def _without_aside_on_index(text: str, has_index: bool) -> str:
    """The text without a sentence that says to add an index: the command has one, or it is for Windows."""
    return "".join(
        one
        for one in SENTENCE.findall(text)
        if "`--index-url" not in one or "pip " in one or not (has_index or "Windows" in one)
    ).strip()


def _without_words_on(index: str, text: str) -> str:
    """The text without the sentences about a build of torch which the command no longer installs."""
    about = re.compile(rf"`{index}`|^Th(?:is|at) build")
    return "".join(one for one in SENTENCE.findall(text) if not about.search(one.strip())).strip()


def _with_sentence(text: str, span: str, instead: str) -> str:
    """The text with another sentence in place of the one that has the code span."""
    return "".join(instead if f"`{span}`" in one else one for one in SENTENCE.findall(text)).strip()
