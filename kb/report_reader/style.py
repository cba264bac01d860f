"""Whether words are put as a program puts an error, for messages that no list of phrases foresees.

A linear model over words and pairs of words. `benchmarks/reading_style.py` fits and measures it.
"""

import re
from functools import cache
from itertools import pairwise

from kb.settings import DATA

WEIGHTS_FILE = DATA / "error_style.tsv"
ALWAYS = "<always>"

_LONGEST = 200  # characters: a message shows its style at once
# Names and values differ from one message to the next, so only their kind counts.
_TOKEN = (
    r"(?P<quoted>(?<!\w)'[^' ]++'|\"[^\" ]++\")|(?P<ticked>`[^` ]++`)|(?P<url>https?://\S++)"
    r"|(?P<path>[\w.~-]*+[/\\][\w./\\-]++)|(?P<version>v?\d++\.\d[\w.+]*+)|(?P<number>-?\d++\b)"
    r"|(?P<dotted>\w++(?:\.\w++)++)|(?P<snake>[A-Za-z0-9]*+_\w*+)|(?P<camel>[A-Z][a-z]++[A-Z]\w*+)"
    r"|\w++(?:'[a-z]{1,2}\b)?|\S"
)


def features(text: str) -> set[str]:
    tokens = [
        f"<{m.lastgroup}>" if m.lastgroup else m[0].lower() for m in re.finditer(_TOKEN, text[:_LONGEST])
    ]
    return {ALWAYS, *tokens, *map(" ".join, pairwise(["<start>", *tokens, "<end>"]))}


def log_odds(text: str) -> float:
    """Above 0, it is more like an error's message than like a title, a sentence, code or a routine log."""
    weights = _weights()
    return sum(weights.get(feature, 0) for feature in features(text)) / 100


@cache
def _weights() -> dict[str, int]:
    """In hundredths, so that a sum does not depend on the order of a set."""
    rows = (line.split("\t") for line in WEIGHTS_FILE.read_text("utf-8").splitlines() if "\t" in line)
    return {feature: int(weight) for weight, feature in rows}
