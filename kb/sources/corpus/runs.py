"""Finding which of thousands of runs of letters a text holds, in one pass over the text."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

_START = 6  # letters
# Indexing the runs takes as long as looking for each in so many letters. The look itself counts for some.
_WORTH_AN_INDEX, _A_LOOK = 1500, 100


class Runs:
    """A run is looked for only if its start is in the text, or if it is shorter than a start.

    A process that is asked one short error is spared the index: it looks for every run.
    """

    def __init__(self, runs: Sequence[str]):
        self._runs = runs
        self._letters_seen = 0

    def within(self, text: str) -> list[int]:
        """Returns the places of the runs that the text holds, in order."""
        self._letters_seen += _A_LOOK + len(text)
        if self._letters_seen < _WORTH_AN_INDEX:
            return [place for place, run in enumerate(self._runs) if run in text]
        starts = self._by_start.keys() & ["", *[text[at : at + _START] for at in range(len(text))]]
        return sorted(
            place for start in starts for place in self._by_start[start] if self._runs[place] in text
        )

    @cached_property
    def _by_start(self) -> dict[str, list[int]]:
        by_start = defaultdict(list)
        for place, run in enumerate(self._runs):
            by_start[run[:_START] if len(run) >= _START else ""].append(place)
        return by_start
