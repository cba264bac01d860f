"""Candidates for a description in words: embeddings and BM25, joined.

Likeness alone is right too seldom to be trusted, so nothing here is ever sure.
"""

import threading
from collections.abc import Iterable
from typing import TYPE_CHECKING

from kb.embedding import Encoder
from kb.failure_loader.corpus import Corpus, as_corpus
from kb.model.failure import Failure
from kb.sources.corpus.lexical import LexicalIndex
from kb.sources.corpus.passages import report_passage
from kb.sources.corpus.signatures import Match
from kb.sources.query import Query

if TYPE_CHECKING:
    from kb.sources.corpus.semantic import SemanticIndex

BM25_AT_HALF = 11.0  # the BM25 score that counts as half of certainty
SHARE_OF_MEANING = 0.6
LEAST = 0.45
RUNNERS_UP = 0.15  # how far behind the best a candidate may be
_LAST_LATIN_LETTER = "\u024f"


class Likeness:
    def __init__(self, failures: Corpus | Iterable[Failure], *, save: bool):
        self._failures = as_corpus(failures)
        self._lexical = LexicalIndex(self._failures, save=save)
        self._save = save
        self._semantic: dict[str, SemanticIndex] = {}
        self._lock = threading.Lock()

    def match(self, query: Query) -> list[Match]:
        report = query.report
        scores = {
            id: bm25 / (bm25 + BM25_AT_HALF)
            for id, bm25 in self._lexical.scores(report_passage(report)).items()
        }
        if (vector := query.vector()) is not None and (encoder := query.encoder()):
            cosines = self._embedded(encoder).nearest(vector)
            # Most models know little of other scripts, so there the meaning may only add to the words.
            foreign = _is_mostly_not_latin(query.distilled().summary)
            for id in self._failures:
                words = scores.get(id, 0.0)
                blend = words + SHARE_OF_MEANING * (cosines.get(id, 0.0) - words)
                scores[id] = max(blend, words) if foreign else blend
        ranked = sorted(scores.items(), key=lambda pair: -pair[1])
        if not ranked or ranked[0][1] < LEAST:
            return []
        close = [(id, score) for id, score in ranked if score >= ranked[0][1] - RUNNERS_UP]
        return [Match(self._failures[id], {}, False, score) for id, score in close]

    def _embedded(self, encoder: Encoder) -> "SemanticIndex":
        from kb.sources.corpus.semantic import SemanticIndex

        with self._lock:
            if encoder.model not in self._semantic:
                self._semantic[encoder.model] = SemanticIndex(self._failures, encoder, save=self._save)
            return self._semantic[encoder.model]


def _is_mostly_not_latin(text: str) -> bool:
    return 2 * sum(letter > _LAST_LATIN_LETTER for letter in text) > len(text)
