"""How likely it is that a program wrote some unmarked words: a list of signs, each for or against.

The words start from how much they sound like a program's (-0.5 to 1.5). Each sign that they show adds its
weight, and they are taken for an error if the sum reaches `ENOUGH`. So unmistakable words need no sign, and
ordinary ones need one or two. A sign's example is a paste that it tips over that line, one way or the other.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from kb.report_reader import messages, wording
from kb.report_reader.headlines import loosely_typed
from kb.report_reader.line import Line
from kb.report_reader.sightings import TITLE, letters

ENOUGH = 1.5

_BRIEF = 200  # characters
_FEW_LINES = 12  # among more, some line will sound like a program's by chance
_LONGEST_LEAD_IN = 130  # a program comes to the point sooner
_WRITTEN = (
    r"\]\(|^(?:\d+[.)]|[-*•]) |^\(|\b(?:we|our|seems?|maybe|would|because of this|However|caused by the)\b"
    r"|(?:n't|not) work(?:ing)?\b"
)


@dataclass
class Page:
    """The report in which the words stand."""

    title: str
    body: str  # in lower case
    cut_off: bool  # a traceback lacks its last line

    @cached_property
    def text(self) -> str:
        return f"{self.body}\n{self.title.lower()}"

    @cached_property
    def is_long(self) -> bool:
        return sum(map(bool, self.text.split("\n"))) > _FEW_LINES


@dataclass
class Guess:
    """Words that a program may have written, with their surroundings."""

    message: str
    before: str  # on their line
    line: Line
    previous: Line
    page: Page
    in_quotes: bool
    called_an_error: bool  # `the error "...`
    announced: bool  # by the line above: "I get this error:"
    lead_in: int  # characters before the phrase that drew attention to them

    @property
    def in_title(self) -> bool:
        return self.line.number == TITLE


class Sign(NamedTuple):
    name: str
    weight: float
    shows: Callable[[Guess], bool]
    example: str


def score(guess: Guess) -> float:
    """How much the words sound like a program's, plus the weight of each sign that they show."""
    return wording.machine_likeness(guess.message) + sum(sign.weight for sign in SIGNS if sign.shows(guess))


def _is_set_off(guess: Guess) -> bool:
    is_led_in = re.search(wording.LEAD_IN + r"\W{0,4}$", guess.before[-40:].lower())
    return bool(guess.in_quotes or is_led_in or loosely_typed(guess.message)[0])


def _is_english_amid_another_script(guess: Guess) -> bool:
    is_english = guess.message.isascii() and guess.message.count(" ") > 3
    return is_english and bool(re.search(rf"(?=\w\w)[{messages.OTHER_SCRIPT}]{{2}}", guess.line.text[:2000]))


def _speaks_as_a_person(guess: Guess) -> bool:
    asks = guess.message.endswith((":", "?")) and not wording.is_a_programs(guess.message)
    return asks or messages.is_personal(guess.message)


def _is_introduced(guess: Guess) -> bool:
    above = guess.previous.text[-80:].lower()
    introduces = re.search(wording.INTRODUCTION + r"(?:[^.]{0,30}:|\W{0,2})$", above)
    return not guess.in_title and bool(introduces or guess.announced or guess.previous.role == "traceback")


def _repeats_the_title(guess: Guess) -> bool:
    own, title = letters(guess.message), letters(guess.page.title)
    return not guess.in_title and min(len(own), len(title)) > 20 and (own[:60] in title or title in own)


def _is_routine(guess: Guess) -> bool:
    """Whether it is a logger's remark. One that the title repeats is not, but a warning stays a warning."""
    line = guess.line
    runs_on = " INFO " in guess.previous.text and line.text.lstrip()[:1].islower()
    is_info = line.level == "info" or " INFO " in line.text or runs_on
    return not guess.in_title and (line.level == "warning" or (is_info and not _repeats_the_title(guess)))


def _is_a_title_pointed_at(guess: Guess) -> bool:
    page = guess.page
    return guess.in_title and (page.cut_off or any(each in page.text for each in wording.POINTERS_TO_TITLE))


def _is_a_title_over_little(guess: Guess) -> bool:
    page = guess.page
    return guess.in_title and len(page.body) < _BRIEF and not page.title.endswith(("?", "..", "!!"))


def _is_a_pasted_title(guess: Guess) -> bool:
    page = guess.page
    return _is_a_title_over_little(guess) and (page.title.endswith((".", "!")) or "error" in page.body)


def _is_unfamiliar_among_many(guess: Guess) -> bool:
    is_familiar = wording.has_stock_phrase(guess.message) or loosely_typed(guess.message)[0]
    return guess.page.is_long and not is_familiar


_MANY_LINES = "and so on\n" * _FEW_LINES

SIGNS = (
    Sign("they are called an error", 1, lambda g: g.called_an_error, "The error: rope factor sits below one"),
    Sign("quotes, a type or 'says' set them off", 1, _is_set_off, "It says tiles cannot overlap here"),
    Sign(
        "they are English amid another script",
        1.5,
        _is_english_amid_another_script,
        "起動すると tiles cannot overlap the edge",
    ),
    Sign(
        "the line above announces an error",
        1,
        lambda g: g.announced,
        "I get this error:\nrope factor sits below one",
    ),
    Sign("the line above introduces them", 1, _is_introduced, "It prints this:\ntiles cannot overlap here"),
    Sign(
        "the title repeats them",
        1.25,
        _repeats_the_title,
        "Why tiles cannot overlap the edge?\ntiles cannot overlap the edge",
    ),
    Sign(
        "they are a title that the body points at",
        1,
        _is_a_title_pointed_at,
        "Could not stack the rows\nSee the title. " + "It is on the second batch. " * 9,
    ),
    Sign(
        "they are a title with little under it",
        0.5,
        _is_a_title_over_little,
        "Cannot stack the rows\nOn the second batch.",
    ),
    Sign(
        "that title ends like a message, or its body speaks of an error",
        0.5,
        _is_a_pasted_title,
        "Cannot stack these rows.\nOn the second batch.",
    ),
    Sign(
        "they are in a code block", 0.25, lambda g: g.line.fenced, "```\ncould not open the right file\n```"
    ),
    Sign("the report is short", 0.3, lambda g: not g.page.is_long, "the rows must be sorted"),
    Sign(
        "they are unfamiliar, in a long report",
        -0.5,
        _is_unfamiliar_among_many,
        f"{_MANY_LINES}Rope factor must be positive.",
    ),
    Sign(
        "they come to the point late",
        -1,
        lambda g: g.lead_in > _LONGEST_LEAD_IN,
        "One thing and another, " * 6 + "the list object has no attribute like that",
    ),
    Sign(
        "they read as written prose",
        -1,
        lambda g: bool(re.search(_WRITTEN, g.message[:150])),
        "Maybe the tensor seems to have no such file or directory",
    ),
    Sign(
        "they speak as a person, or ask",
        -1.5,
        _speaks_as_a_person,
        "My list object has no attribute like that",
    ),
    Sign(
        "they are a routine log record",
        -2,
        _is_routine,
        "node:9 [0] NCCL INFO plugin.so: cannot open shared object file",
    ),
)
