"""Finding threads by the words they share with a question, at a cost that does not grow with the store."""

import json
import math
from collections.abc import Collection

from kb.threads.database import Database
from kb.threads.visibility import Visible

# How many (term, thread) pairs one search reads. The commonest terms cost the most and say the least, so
# they are the ones left out; they still count when the threads that were found are scored.
POSTINGS_READ = 4_000
_TERMS_REQUIRED_TOGETHER = 4
_USUAL_TERMS = 30


class WordSearch:
    def __init__(self, database: Database, terms: dict[str, float], visible: Visible) -> None:
        self._database, self._visible = database, visible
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

    def candidates(self, most: int, postings: int = POSTINGS_READ) -> list[int]:
        share = self._visible.threads_in_span / self._visible.threads_in_store
        rare, common, left = {}, [], float(postings)
        for term in sorted(self._counts, key=lambda term: self._counts[term] / self._weights[term]):
            left -= self._counts[term] * share
            if left >= 0:
                rare[f'"{term}"'] = self._weights[term]
            else:
                common.append(f'"{term}"')
        within = self._visible.condition("lexicon.rowid")
        rows = self._database.rows(
            f"SELECT lexicon.rowid FROM json_each(?) AS term CROSS JOIN lexicon "
            f"WHERE lexicon MATCH term.key AND {within} "
            "GROUP BY lexicon.rowid ORDER BY sum(term.value) DESC, lexicon.rowid DESC LIMIT ?",
            (json.dumps(rare), most),
        )
        if common and len(rare) < _TERMS_REQUIRED_TOGETHER:  # common words can still be rare together
            rows += self._database.rows(
                f"SELECT rowid FROM lexicon WHERE lexicon MATCH ? AND {within} ORDER BY rowid DESC LIMIT ?",
                (" AND ".join(common[:_TERMS_REQUIRED_TOGETHER]), most),
            )
        return [thread for (thread,) in rows]

    def likeness(self, terms: Collection[str]) -> float:
        """From 0 to 1: the share of the question that a thread holds, less for a thread of many words."""
        shared = sum(self._weights.get(term, 0.0) for term in terms)
        wordiness = len(terms) / max(len(self._weights), _USUAL_TERMS)
        return shared / self._whole / max(1.0, 0.7 + 0.3 * wordiness) if shared else 0.0
