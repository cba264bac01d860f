"""Looking in a report for the signs of a cause: its cues, its hints, and what rules it in or out."""

import re
from fnmatch import fnmatchcase
from typing import NamedTuple

from kb.failure_loader.arithmetic import evaluate, names_in
from kb.model.failure import Sign
from kb.sources.corpus import version_ranges
from kb.sources.corpus.clues import Clues
from kb.sources.corpus.gpu_memory import held_elsewhere

# What the program printed is better evidence than a word somewhere in the report, and its figures are best.
WEIGHTS = {
    "gpu-memory": 10.0,
    "numbers": 3.5,
    "message": 3.0,
    "line": 2.75,
    "versions": 2.5,
    "frames": 2.5,
    "code": 2.25,
    "says": 2.0,
    "tried": 2.0,
    "text": 2.0,
    "platform": 1.0,
}
VALUE_WEIGHT = 3.0


class Seen(NamedTuple):
    weight: float
    quotation: str
    is_from_the_error: bool


def seen(signs: tuple[Sign, ...], values: dict[str, str], clues: Clues) -> list[Seen]:
    """The signs that the report shows, the weightiest first. A sign with several parts needs them all."""
    found = []
    for sign in signs:
        parts = {kind: _first(kind, patterns, values, clues) for kind, patterns in sign.items()}
        if all(parts.values()):
            weights = [WEIGHTS.get(kind, VALUE_WEIGHT) for kind in parts]
            quotation = " … ".join(filter(None, parts.values()))
            found.append(Seen(sum(weights), quotation, is_about_the_error(sign)))
    return sorted(found, key=lambda one: -one.weight)


def is_about_the_error(sign: Sign) -> bool:
    """Whether the sign looks only at the error's own message, values and figures."""
    return all(WEIGHTS.get(kind, VALUE_WEIGHT) >= VALUE_WEIGHT for kind in sign)


def _first(kind: str, patterns: tuple[str, ...], values: dict[str, str], clues: Clues) -> str | None:
    return next(filter(None, (_look_for(kind, pattern, values, clues) for pattern in patterns)), None)


def _look_for(kind: str, pattern: str, values: dict[str, str], clues: Clues) -> str | None:
    """What in the report shows this pattern, as the answer will quote it."""
    if kind in ("message", "frames", "line", "code", "says", "tried", "text"):
        return clues.quote(kind, pattern)
    match kind:
        case "numbers":
            holds = evaluate(pattern, values)
            return " … ".join(values[name] for name in names_in(pattern) if name in values) if holds else None
        case "gpu-memory":
            return held_elsewhere(clues.messages.text)
        case "platform":
            return pattern if pattern.lower() == clues.report.platform else None
        case "versions":
            _, name, wanted = re.split(r"^\s*([\w.-]+)", pattern)
            package = name.lower().replace("_", "-")
            fits = version_ranges.within(clues.report, package, wanted)
            return version_ranges.describe(clues.report, package) if fits else None
    value = values.get(kind, "")
    whole = "*" in pattern or pattern.lstrip("-").isdigit()
    # Brackets are literal here, since shapes are written with them.
    glob = pattern.lower().replace("[", "[[]")
    return value if value and fnmatchcase(value.lower(), glob if whole else f"*{glob}*") else None
