"""Growing a store of real threads with made-up ones, each a blend of two real threads' words and vectors."""

import json

import numpy as np

from kb.threads.schema import thread_id
from kb.threads.store import Store
from kb.threads.vectors import pack, unpack

_THREADS_A_REPOSITORY = 20_000
_COPIED = "read_by, tagged_by, solved_by, embedded_by, fingerprint, frame, failure, error, summary, fixes"


class Grower:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._random = np.random.default_rng(0)
        self._real = store.database.rows(
            f"SELECT vector, model, terms, title, {_COPIED} FROM derived "
            "JOIN vectors USING (thread) JOIN threads ON id = thread"
        )
        self._vectors = unpack([row[0] for row in self._real])
        self._terms = [json.loads(row[2]) for row in self._real]

    def grow_to(self, size: int) -> None:
        while (missing := size - sum(repository.threads for repository in self._store.repositories())) > 0:
            self._add_repository(f"synthetic/{size - missing}", min(missing, _THREADS_A_REPOSITORY))

    def _add_repository(self, name: str, count: int) -> None:
        database, random = self._store.database, self._random
        mains, others = random.integers(len(self._real), size=(2, count))
        noise = random.normal(size=(count, self._vectors.shape[1])) / np.sqrt(self._vectors.shape[1])
        vectors = self._vectors[mains] + 0.6 * self._vectors[others] + 0.4 * noise
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        with self._store.transaction():
            self._store.save_repository(name, private=False)
            repo_id = database.value("SELECT id FROM repos WHERE name = ?", (name,))
            threads, derived, embedded = [], [], []
            for number, (main, other, vector) in enumerate(zip(mains, others, vectors, strict=True), 1):
                key, (_, model, _, title, *copied) = thread_id(repo_id, number), self._real[main]
                pool = self._terms[main] + self._terms[other]
                kept = random.random(len(pool)) < np.where(
                    np.arange(len(pool)) < len(self._terms[main]), 0.7, 0.3
                )
                terms = [term for term, keep in zip(pool, kept, strict=True) if keep]
                terms.append(f"rare{random.integers(1_000_000)}")  # a real vocabulary keeps growing
                threads.append((key, f"https://example.com/{name}/issues/{number}", title))
                derived.append((json.dumps(list(dict.fromkeys(terms)), ensure_ascii=False), *copied, key))
                embedded.append((key, model, pack(vector)))
            database.change_many(
                "INSERT INTO threads (id, url, title, state, labels, reactions, body) "
                "VALUES (?, ?, ?, 'closed', '[]', '{}', '')",
                threads,
            )
            places = ", ".join("?" * (len(derived[0]) - 1))
            database.change_many(
                f"UPDATE derived SET (terms, {_COPIED}) = ({places}) WHERE thread = ?", derived
            )
            database.change_many("INSERT INTO vectors (thread, model, vector) VALUES (?, ?, ?)", embedded)
