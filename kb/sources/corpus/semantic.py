"""The failures' passages as sentence embeddings in FAISS."""

import logging
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import faiss
import numpy as np
from numpy.typing import NDArray

from kb.embedding import Encoder
from kb.embedding.nearest import search_on_one_thread
from kb.failure_loader import cache
from kb.failure_loader.corpus import Corpus, as_corpus
from kb.files import write_atomically
from kb.model.failure import Failure
from kb.sources.corpus.passages import PASSAGES, failure_passages, passage_key, passage_owners

NEIGHBOURS = 150
WORTH_ANNOUNCING = 300  # passages

log = logging.getLogger(__name__)


class SemanticIndex:
    """Vectors are filed under a hash of their text, so only new or changed passages are ever embedded."""

    def __init__(
        self,
        failures: Corpus | Iterable[Failure],
        encoder: Encoder,
        *,
        save: bool = True,
        announce: bool = True,
    ):
        self._encoder = encoder
        corpus = as_corpus(failures)
        self._owners = cache.derived(PASSAGES, corpus, passage_owners, save=save)

        path = cache.own_folder() / f"failures-{passage_key(encoder.model):x}.faiss"
        self._index = _read(path)
        stored = set(faiss.vector_to_array(self._index.id_map).tolist()) if self._index else set()
        new, gone = [key for key in self._owners if key not in stored], stored - self._owners.keys()
        if gone:
            self._index.remove_ids(np.array(list(gone), dtype=np.int64))
        if announce and len(new) > WORTH_ANNOUNCING:
            log.warning("Embedding the failures, once. This takes some seconds.")
        if new:
            changed = {id for key in new for id in self._owners[key]}
            texts = {passage_key(text): text for id in changed for text in failure_passages(corpus[id])}
            vectors = encoder.encode([texts[key] for key in new])
            self._index = self._index or faiss.IndexIDMap(faiss.IndexFlatIP(vectors.shape[1]))
            self._index.add_with_ids(vectors, np.array(new, dtype=np.int64))
        if save and (new or gone):
            with suppress(OSError):  # a read-only home only makes start-up slower
                write_atomically(path, faiss.serialize_index(self._index).tobytes())
        self.embedded = len(new)

    def nearest(self, vector: NDArray[np.float32]) -> dict[str, float]:
        """The cosine of each nearby failure's nearest passage."""
        cosines, keys = search_on_one_thread(self._index, vector[None], NEIGHBOURS)
        found: dict[str, float] = {}
        for cosine, key in zip(cosines[0].tolist(), keys[0].tolist(), strict=True):
            for failure_id in self._owners.get(key, ()):
                found.setdefault(failure_id, cosine)
        return found

    def scores(self, texts: Sequence[str]) -> list[dict[str, float]]:
        return [self.nearest(vector) for vector in self._encoder.encode(texts)]


def build_index(failures: Corpus | Iterable[Failure], encoder: Encoder) -> SemanticIndex:
    return SemanticIndex(failures, encoder, announce=False)


def _read(path: Path) -> faiss.Index:
    """None for a missing or damaged file, which is then made again."""
    try:
        with path.open("rb") as file:
            return faiss.read_index(faiss.PyCallbackIOReader(file.read))
    except (OSError, RuntimeError, MemoryError):
        return None
