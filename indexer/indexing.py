"""Bringing all that is derived from the stored threads up to date. It may be stopped at any point."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache

import click
from filelock import FileLock, Timeout

from indexer.deriving import load_tasks, save_derived
from indexer.devices import Say, bulk_encoder
from indexer.readers import derive_batches, processes_for
from kb.embedding import Encoder, download_model
from kb.embedding.model_files import model_is_wanted
from kb.errors import KbError
from kb.failure_loader.corpus import Corpus
from kb.failure_loader.load import open_corpus
from kb.store.database import StoreError
from kb.store.fixes import awaiting_sync
from kb.store.scrubbing import erase_old_copies, is_scrubbed, scrub_texts
from kb.store.stamps import changed, current_versions, outdated, waiting
from kb.store.store import Store, store_path
from kb.store.tagging import adopt, wordings_of
from kb.store.vector_file import recorded_file
from kb.wording import counted

BATCH = 256
# A new reader outdates every thread. A million take hours to read again: that is for `kb index`.
MOST_OUTDATED_IN_PASSING = 10_000
_THREADS_WORTH_A_GPU = 500  # fewer are embedded before torch would have loaded


@dataclass(frozen=True)
class IndexRun:
    read: int = 0  # threads that were read, tagged or searched for a fix
    embedded: int = 0
    wrote_file: bool = False


def update_index(say: Say | None = None, encoder: Encoder | None = None, thorough: bool = False) -> IndexRun:
    """Does only what is due. `say` gets one-line notices.

    `thorough` reads every outdated thread again, however many, and the whole FAISS file for damage.
    With no encoder given, this downloads the model if need be. If there is none to be had, it says so and
    does everything but the vectors.
    """
    say = say or (lambda line: None)
    model = encoder.model if encoder else _available_model(say)
    if not store_path().exists():
        return IndexRun()
    with Store() as store, _only_indexer(say):
        scrubbing = bool(store.repositories()) and not is_scrubbed(store.database)
        if scrubbing:
            say("Checking the stored threads for secrets that an earlier release let through")
            say(f"Masked secrets in {counted(scrub_texts(store.database), 'stored text')}")
        corpus, versions = open_corpus(), current_versions()
        adopt(store.database, wordings_of(corpus))
        most = None if thorough else MOST_OUTDATED_IN_PASSING
        to_read = changed(store.database, versions) | outdated(store.database, versions, most)
        read, embedded = len(to_read), _work_through(store, to_read, versions, corpus, model, encoder, say)
        if scrubbing:
            _finish_scrub(store, say)
        if outdated(store.database, versions, most=1):
            say("Some threads keep the tags of an earlier corpus or release until `kb index` is run")
        if thorough and (unsynced := awaiting_sync(store.database)):
            say(f"Run `kb sync` to have the fixes of {', '.join(unsynced)} quoted again: some may be hidden")
        # With no model at hand the file still has to lose what was forgotten.
        file = recorded_file(store.database)
        if not (model := model or (file.model if file else None)):
            return IndexRun(read)
        from indexer.faiss_file import refresh_file

        return IndexRun(read, embedded, refresh_file(store.database, model, thorough))


def _finish_scrub(store: Store, say: Say) -> None:
    """Rewriting the file needs as much room again. Without it the rest of indexing still goes on."""
    try:
        erase_old_copies(store.database)
    except StoreError as error:
        say(f"Masked secrets may stay in unused parts of the store's file until `kb index` succeeds: {error}")


def _available_model(say: Say) -> str | None:
    try:
        return download_model(say=say).identity if model_is_wanted() else None
    except KbError as error:
        say(f"No model, so threads are found by their words alone until `kb index` succeeds: {error}")
        return None


def _work_through(
    store: Store,
    to_read: set[int],
    versions: dict[str, str],
    corpus: Corpus,
    model: str | None,
    encoder: Encoder | None,
    say: Say,
) -> int:
    """Returns how many threads were embedded."""
    to_embed = waiting(store.database, {"embedded_by": model}) if model else set()
    keys = sorted(to_read | to_embed)
    if not keys:
        return 0

    @cache
    def get_encoder() -> Encoder:
        if encoder:
            return encoder
        if len(to_embed) < _THREADS_WORTH_A_GPU:
            return bulk_encoder("cpu")
        chosen = bulk_encoder(say=say)
        say(f"Embedding {len(to_embed):,} threads on {chosen.runs_on}")
        return chosen

    batches = [keys[start : start + BATCH] for start in range(0, len(keys), BATCH)]
    derived = derive_batches(
        (load_tasks(store, batch, versions) for batch in batches), corpus, processes_for(len(to_read))
    )
    with ExitStack() as stack:
        advance = stack.enter_context(_progress(len(keys)))
        stack.callback(derived.close)
        embedder = None
        if model:
            from indexer.embedding import Embedder

            embedder = stack.enter_context(Embedder(store.database, model, get_encoder))
        for batch, (tasks, found) in zip(batches, derived, strict=True):
            save_derived(store, tasks, found)
            tasks.clear()  # their text may take as much memory as the model that is about to load
            if embedder:
                embedder.embed(batch)
            advance(len(batch))
    return embedder.embedded if embedder else 0


@contextmanager
def _only_indexer(say: Say) -> Iterator[None]:
    """The system frees the lock when its holder dies."""
    lock = FileLock(store_path().with_name("index.lock"))
    try:
        try:
            lock.acquire(timeout=1)
        except Timeout:
            say("Waiting for another process to finish indexing")
            lock.acquire()
    except OSError as error:
        raise StoreError(f"cannot write {lock.lock_file}: {error.strerror}") from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _progress(total: int) -> Iterator[Callable[[int], None]]:
    with click.progressbar(
        length=total,
        label="Indexing",
        file=sys.stderr,
        show_pos=True,
        hidden=total <= BATCH or not sys.stderr.isatty(),
    ) as bar:
        yield bar.update
