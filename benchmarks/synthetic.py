"""Growing a store of real threads with made-up ones, each a blend of two real threads' words and vectors.

They have a title and all that is derived from a thread, but no body or comment, which no search reads.
"""

import json
from collections import Counter

import numpy as np

from kb.sources.threads.vectors import Vectors, pack, unpack
from kb.store.schema import thread_id
from kb.store.store import Store

_THREADS_A_REPOSITORY = 20_000
_COPIED = "read_by, solved_by, embedded_by, fingerprint, frame, failure, error, summary, fixes"
# Of the first thread, the second, and noise with the real covariance. The squares add up to 1, which keeps
# the real mean and spread. Among as many made-up vectors, the nearest is about as near as among the real.
_VECTOR_SHARES = 0.78, 0.47, 0.41
_WORD_SHARES = 0.7, 0.3
# The real vocabulary grows with the 0.57th power of the threads. New words from this long tail continue that.
_TAIL_SHAPE, _TAIL_SCALE = 0.75, 20_000


class Grower:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._real = store.database.rows(
            f"SELECT vector, model, terms, title, {_COPIED} FROM repos "
            "CROSS JOIN derived ON thread BETWEEN repos.id << 32 AND (repos.id + 1 << 32) - 1 "
            "JOIN vectors USING (thread) JOIN threads ON threads.id = thread "
            "WHERE name NOT LIKE 'synthetic/%' ORDER BY thread"
        )
        vectors = unpack([row[0] for row in self._real])
        self._mean = vectors.mean(axis=0)
        self._offsets = vectors - self._mean
        variances, axes = np.linalg.eigh(np.cov(self._offsets.T))
        self._spread = (axes * np.sqrt(variances.clip(0))).T.astype(np.float32)
        self._terms = [json.loads(row[2]) for row in self._real]
        self._counts = Counter(term for terms in self._terms for term in terms)

    def grow_to(self, size: int) -> None:
        while (missing := size - sum(repository.threads for repository in self._store.repositories())) > 0:
            self._random = np.random.default_rng(size - missing)
            self._add_repository(f"synthetic/{size - missing}", min(missing, _THREADS_A_REPOSITORY))

    def _add_repository(self, name: str, count: int) -> None:
        database = self._store.database
        firsts, seconds = self._random.integers(len(self._real), size=(2, count))
        vectors = self._blended_vectors(firsts, seconds)
        with self._store.transaction():
            self._store.save_repository(name, private=False)
            repo_id = database.value("SELECT id FROM repos WHERE name = ?", (name,))
            threads, derived, embedded, counts = [], [], [], Counter[str]()
            for number, (first, second, vector) in enumerate(zip(firsts, seconds, vectors, strict=True), 1):
                key, (_, model, _, title, *copied) = thread_id(repo_id, number), self._real[first]
                terms = self._blended_terms(first, second)
                counts.update(terms)
                threads.append((key, f"https://example.com/{name}/issues/{number}", title))
                derived.append((key, json.dumps(terms, ensure_ascii=False, separators=(",", ":")), *copied))
                embedded.append((key, model, pack(vector)))
            database.change_many(
                "INSERT INTO threads (id, url, title, state, labels, reactions, body) "
                "VALUES (?, ?, ?, 'closed', '[]', '{}', '')",
                threads,
            )
            # What the trigger on `terms` does, for a whole repository at once, which is much quicker.
            places = ", ".join("?" * len(derived[0]))
            database.change_many(
                f"REPLACE INTO derived (thread, terms, {_COPIED}) VALUES ({places})", derived
            )
            database.change_many(
                "INSERT INTO lexicon (rowid, terms) VALUES (?, ?)", (row[:2] for row in derived)
            )
            database.change_many(
                "INSERT INTO term_counts VALUES (?, ?) "
                "ON CONFLICT (term) DO UPDATE SET threads = threads + excluded.threads",
                sorted(counts.items()),
            )
            database.change_many("INSERT INTO vectors (thread, model, vector) VALUES (?, ?, ?)", embedded)

    def _blended_vectors(self, firsts: np.ndarray, seconds: np.ndarray) -> Vectors:
        noise = self._random.standard_normal((len(firsts), len(self._mean)), np.float32) @ self._spread
        parts = self._offsets[firsts], self._offsets[seconds], noise
        vectors: Vectors = self._mean + sum(map(np.multiply, _VECTOR_SHARES, parts))
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    def _blended_terms(self, first: int, second: int) -> list[str]:
        """Half of the words that only one real thread has give way to new ones."""
        blend = []
        for share, terms in zip(_WORD_SHARES, (self._terms[first], self._terms[second]), strict=True):
            for term, luck in zip(terms, self._random.random(len(terms)).tolist(), strict=True):
                if luck < share / 2 and self._counts[term] == 1:
                    blend.append(f"word{int(_TAIL_SCALE * self._random.pareto(_TAIL_SHAPE))}")
                elif luck < share:
                    blend.append(term)
        return list(dict.fromkeys(blend))
