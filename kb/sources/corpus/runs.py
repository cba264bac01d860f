"""Finding which of thousands of runs of letters a text holds, in one pass over the text."""

from collections import defaultdict
from collections.abc import Sequence

_START = 6  # letters


class Runs:
    """A run is looked for only if its start is in the text, or if it is shorter than a start."""

    def __init__(self, runs: Sequence[str]):
        self._runs = runs
        self._by_start: dict[str, list[int]] = defaultdict(list)
        for place, run in enumerate(runs):
            self._by_start[run[:_START] if len(run) >= _START else ""].append(place)

    def within(self, text: str) -> list[int]:
        """Returns the places of the runs that the text holds, in order."""
        starts = self._by_start.keys() & ["", *[text[at : at + _START] for at in range(len(text))]]
        return sorted(
            place for start in starts for place in self._by_start[start] if self._runs[place] in text
        )
