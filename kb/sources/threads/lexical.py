"""Finding threads by the words they share with a question, reading only the rarest of them."""

import json
import math
from collections.abc import Collection
from itertools import repeat

import numpy as np

from kb.store.database import Database
from kb.store.visibility import Visible

_TERMS_REQUIRED_TOGETHER = 4
_USUAL_TERMS = 30
# Scored with every term: so many times the threads that are wanted, or else one for so many postings.
_SCORED_WHOLE, _POSTINGS_A_THREAD = 3, 250


def postings_read(threads: int) -> int:
    """How many (term, thread) pairs a search reads: 20,000 among 100,000 threads, 142,000 among a million."""
    return max(4_000, int(20_000 * math.pow(threads / 100_000, 0.85)))


class WordSearch:
    def __init__(self, database: Database, terms: dict[str, float], visible: Visible) -> None:
        self._database, self._visible = database, visible
        self._within = visible.condition("lexicon.rowid")
        self._counts: dict[str, int] = dict(
            database.rows(
                "SELECT term, threads FROM term_counts WHERE term IN (SELECT key FROM json_each(?))",
                (json.dumps(terms),),
            )
        )
        # A small store says little about which words are rare, so it is taken for part of a larger one.
        total = visible.threads_in_store + 200
        self._weights = {
            term: weight * math.log(total / (self._counts.get(term, 0) + 2)) for term, weight in terms.items()
        }
        self._whole = sum(self._weights.values())

    def candidates(self, most: int, postings: int | None = None) -> list[int]:
        """The commonest terms cost the most and say the least, so they are not looked up. They count once
        the rarer ones have named some threads.
        """
        share = self._visible.threads_in_span / self._visible.threads_in_store
        postings = postings or postings_read(self._visible.threads_in_span)
        rare, common, left = [], [], float(postings)
        for term in sorted(self._counts, key=lambda term: self._counts[term] / self._weights[term]):
            if self._counts[term] * share <= left:
                left -= self._counts[term] * share
                rare.append(term)
            else:
                common.append(term)
        if not common:
            return self._holding_most(rare, most)
        found = self._holding_most(rare, max(most * _SCORED_WHOLE, postings // _POSTINGS_A_THREAD))
        if len(rare) < _TERMS_REQUIRED_TOGETHER:  # common words can still be rare together
            found += self._holding_all(common[:_TERMS_REQUIRED_TOGETHER], most)
        rows = self._database.rows(
            "SELECT thread, terms FROM derived WHERE thread IN (SELECT value FROM json_each(?))",
            (json.dumps(found),),
        )
        by_weight = sorted(((self.shared(json.loads(terms)), thread) for thread, terms in rows), reverse=True)
        return [thread for _, thread in by_weight[:most]]

    def shared(self, terms: Collection[str]) -> float:
        """The weight of the question's terms that are among these."""
        return sum(map(self._weights.get, terms, repeat(0.0)))

    def likeness(self, terms: Collection[str]) -> float:
        """From 0 to 1: the share of the question that a thread holds, less for a thread of many words."""
        shared = self.shared(terms)
        wordiness = len(terms) / max(len(self._weights), _USUAL_TERMS)
        return shared / self._whole / max(1.0, 0.7 + 0.3 * wordiness) if shared else 0.0

    def _holding_most(self, terms: list[str], most: int) -> list[int]:
        """The newest first among equals. NumPy adds the weights up in half the time of a GROUP BY."""
        if not terms:
            return []
        rows = self._database.rows(
            "SELECT (SELECT group_concat(lexicon.rowid) FROM lexicon "
            f"WHERE lexicon MATCH term.value AND {self._within}) FROM json_each(?) AS term ORDER BY term.key",
            (json.dumps([f'"{term}"' for term in terms]),),
        )
        holders = [np.fromstring(listed or "", np.int64, sep=",") for (listed,) in rows]
        threads, places = np.unique(np.concatenate(holders), return_inverse=True)
        weights = np.repeat([self._weights[term] for term in terms], [len(some) for some in holders])
        sums = np.bincount(places, weights)
        if len(sums) > most:  # so that only the best are sorted
            is_among_best = sums >= np.partition(sums, -most)[-most]
            threads, sums = threads[is_among_best], sums[is_among_best]
        best: list[int] = threads[np.argsort(sums, kind="stable")[::-1][:most]].tolist()
        return best

    def _holding_all(self, terms: list[str], most: int) -> list[int]:
        rows = self._database.rows(
            f"SELECT rowid FROM lexicon WHERE lexicon MATCH ? AND {self._within} ORDER BY rowid DESC LIMIT ?",
            (" AND ".join(f'"{term}"' for term in terms), most),
        )
        return [thread for (thread,) in rows]
