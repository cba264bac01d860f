"""A failure file as plain data. docs/writing-a-failure.md says what each field means."""

from dataclasses import dataclass, field
from typing import Literal

LARGEST_FILE = 200_000  # characters

Expectation = Literal["exception", "warning", "assertion", "exit"]
# Whom advice is of use to, from the most people to the fewest.
Audience = Literal["anybody", "editor", "author", "asker"]
# Something to look for in a report: kinds of cue, each with patterns. One pattern of every kind must be seen.
Sign = dict[str, tuple[str, ...]]
# What a rule reads: a number, a shape, or some words. A single word is a tuple of one, and () is not known.
Fact = int | tuple[int, ...] | tuple[str, ...]


@dataclass(frozen=True)
class Message:
    """One wording of a failure, and what must stand round it for the wording to count."""

    text: str
    type: str | None = None
    context: tuple[str, ...] = ()  # one of these anywhere in the report
    frames: tuple[str, ...] = ()  # one of these in the error's own traceback
    unless: tuple[str, ...] = ()  # none of these anywhere in the report
    where: dict[str, tuple[str, ...]] = field(default_factory=dict)  # captured value -> patterns
    versions: dict[str, str] = field(default_factory=dict)  # package -> range that the reader is not outside
    weak: bool = False  # suggests the failure, never settles it


@dataclass(frozen=True)
class Run:
    fresh: bool = False
    expect: Expectation = "exception"
    signal: str | None = None


@dataclass(frozen=True)
class Rule:
    """What a cause looks like in the facts of a watched program, and what to say then."""

    when: tuple[str, ...]  # conditions that must all hold
    advice: str
    sure: bool = True  # False where the facts never settle it
    sure_if: tuple[str, ...] = ()  # and those that must hold too for it to be sure
    fallback: bool = False  # it counts only where no other rule of its failure holds
    at: tuple[str, ...] = ()  # the places to change, of which the first that is known is named
    mend: dict[str, str] = field(default_factory=dict)  # the fix, for the reader's own repro


@dataclass(frozen=True)
class Cause:
    id: str
    title: str
    advice: str
    check: str | None = None
    hosted_advice: str | None = None  # replaces the advice on Colab and Kaggle
    fallback_advice: str | None = None  # replaces it where its command does not fit the reader's setup
    diff: str | None = None
    repro: str | None = None
    fixed: str | None = None  # the same as the repro where the fix is a change of version
    cues: tuple[Sign, ...] = ()  # any one settles that this is the cause
    hints: tuple[Sign, ...] = ()  # any one makes it the likeliest
    ruled_out_by: tuple[Sign, ...] = ()
    only_if: tuple[Sign, ...] = ()
    observed: Rule | None = None
    sure: bool | None = None  # whether it is sure with no cue. None: if it is the only cause
    applies: dict[str, str] = field(default_factory=dict)  # package -> specifier
    runs_on: dict[str, str] = field(default_factory=dict)  # the same, but it bounds only the script
    fixed_in: dict[str, str] = field(default_factory=dict)  # package -> first release without the fault
    pins: tuple[str, ...] = ()
    fixed_pins: tuple[str, ...] = ()  # laid over the pins for the run that must pass
    needs: tuple[str, ...] = ()
    run: Run = Run()
    not_run: str | None = None  # why there is no script
    fix_not_run: str | None = None  # why the script, though it shows the error, does not show the fix
    not_minimal: str | None = None  # why a removable statement stays
    sources: tuple[str, ...] = ()
    helps: Audience | None = None  # overrules the failure's

    @property
    def passing_pins(self) -> tuple[str, ...]:
        """The pins under which a script whose fix is a version must pass: none, without `fixed_pins`."""
        if not self.fixed_pins:
            return ()
        by_name = {
            pin.partition("=")[0].lower().replace("_", "-"): pin for pin in self.pins + self.fixed_pins
        }
        return tuple(by_name.values())


@dataclass(frozen=True)
class Failure:
    id: str
    title: str
    meaning: str
    messages: tuple[Message, ...]
    symptoms: tuple[str, ...]
    causes: tuple[Cause, ...]  # commonest first
    path: str = ""  # the file it was read from
    helps: Audience = "editor"
    assumes: tuple[str, ...] = ()  # as in `Finding`
