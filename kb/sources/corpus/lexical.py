"""BM25 over the failures, by SQLite's FTS5 in memory."""

import re
import sqlite3
import threading
from collections.abc import Iterable
from contextlib import closing

from kb.failure_loader import cache
from kb.failure_loader.corpus import Corpus, as_corpus
from kb.model.failure import Failure
from kb.report_reader.distilling import STOP_WORDS
from kb.sources.corpus.passages import without_placeholders

MOST_TERMS = 80
WORDS = "failures.words"

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_IDEOGRAPH_PAIR = re.compile(r"(?=([\u3040-\u30ff\u4e00-\u9fff]{2}))")
# These tell threads apart, but every failure is about one of them.
_ABOUT_ANY_FAILURE = "error errors fail failed fails fix question run running solve work works"
_STOP_WORDS = STOP_WORDS.union(_ABOUT_ANY_FAILURE.split(), ("s", "t"))  # the last are left by apostrophes


def terms(text: str) -> list[str]:
    """Words, with identifiers split at their capitals. Chinese has no spaces, so it is cut into pairs."""
    words = (word.lower() for word in _WORD.findall(text))
    return [word for word in words if word not in _STOP_WORDS] + _IDEOGRAPH_PAIR.findall(text)


class LexicalIndex:
    def __init__(self, failures: Corpus | Iterable[Failure], *, save: bool = False):
        corpus = as_corpus(failures)
        self._ids = list(corpus)
        self._lock = threading.Lock()
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        if hasattr(self._db, "deserialize"):  # from SQLite 3.36 on
            self._db.deserialize(cache.derived(WORDS, corpus, _serialized, save=save))
        else:
            _fill(self._db, corpus)

    def scores(self, text: str) -> dict[str, float]:
        query = " OR ".join(f'"{term}"' for term in list(dict.fromkeys(terms(text)))[:MOST_TERMS])
        if not query:
            return {}
        with self._lock:
            rows = self._db.execute(
                "SELECT rowid, -bm25(failures, 1.0, 0.3) FROM failures WHERE failures MATCH ?", (query,)
            ).fetchall()
        return {self._ids[rowid - 1]: score for rowid, score in rows}


def _serialized(corpus: Corpus) -> bytes:
    with closing(sqlite3.connect(":memory:")) as db:
        _fill(db, corpus)
        return db.serialize()


def _fill(db: sqlite3.Connection, corpus: Corpus) -> None:
    db.execute("CREATE VIRTUAL TABLE failures USING fts5(looks, causes, tokenize=porter, content='')")
    with db:
        db.executemany(
            "INSERT INTO failures (rowid, looks, causes) VALUES (?, ?, ?)",
            ((rowid, *map(_as_terms, _columns(one))) for rowid, one in enumerate(corpus.values(), 1)),
        )


def _columns(failure: Failure) -> tuple[str, str]:
    looks = [
        failure.title,
        failure.meaning,
        *failure.symptoms,
        *(message.text for message in failure.messages),
    ]
    causes = [f"{cause.title} {cause.advice}" for cause in failure.causes]
    return " ".join(looks), " ".join(causes)


def _as_terms(text: str) -> str:
    return " ".join(terms(without_placeholders(text)))
