"""What the store holds, counted and listed."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from kb.failure_loader.load import open_corpus
from kb.model.answer import ThreadFix
from kb.report_reader import read_report
from kb.report_reader.fingerprints import headline
from kb.safety.redaction import has_secret, redact
from kb.store.fixes import quotable_fixes
from kb.store.schema import split_id
from kb.store.scrubbing import is_scrubbed
from kb.store.stamps import current_versions, waiting
from kb.store.store import Store
from kb.store.tagging import in_doubt, wordings_of
from kb.store.vector_file import recorded_file

IndexKind = Literal["none", "exact", "approximate", "damaged"]


@dataclass(frozen=True)
class Counts:
    threads: int = 0
    comments: int = 0
    solved: int = 0
    tagged: int = 0
    embedded: int = 0  # with the model in use
    waiting: int = 0  # for `kb index`
    index: IndexKind = "none"


@dataclass(frozen=True)
class Unanswered:
    """A thread with an error that no curated failure matches."""

    repo: str
    number: int
    url: str
    title: str
    error: str  # its type and first line
    fingerprint: str
    fixes: tuple[ThreadFix, ...]


def count_threads(store: Store, model: str | None) -> Counts:
    database = store.database
    versions = current_versions() | ({"embedded_by": model} if model else {})
    with database.transaction(write=False):
        threads, solved, tagged = database.rows("SELECT count(*), count(fixes), count(failure) FROM derived")[
            0
        ]
        index: IndexKind = "none"
        if (file := recorded_file(database)) and file.model == model:
            index = (
                "damaged" if not file.is_sound(database) else "approximate" if file.trained_on else "exact"
            )
        return Counts(
            threads=threads,
            comments=database.value("SELECT count(*) FROM comments"),
            solved=solved,
            tagged=tagged,
            embedded=database.value("SELECT count(*) FROM derived WHERE embedded_by = ?", (model,)),
            waiting=len(waiting(database, versions) | in_doubt(database, wordings_of(open_corpus()))),
            index=index,
        )


def unanswered(store: Store) -> Iterator[Unanswered]:
    """Those with one fingerprint come together."""
    scrubbed = is_scrubbed(store.database)
    for thread, repo, url, title, error, fingerprint in store.database.rows(
        "SELECT thread, name, url, title, error, fingerprint FROM derived "
        "JOIN threads ON threads.id = thread JOIN repos ON repos.id = thread >> 32 "
        "WHERE fingerprint NOT NULL AND failure IS NULL ORDER BY fingerprint, thread"
    ):
        fixes = quotable_fixes(store.database, thread)
        shown = error if scrubbed else _without_secrets(store, thread, error)
        yield Unanswered(repo, split_id(thread)[1], url, redact(title), shown, fingerprint, fixes)


def _without_secrets(store: Store, thread: int, error: str) -> str:
    """Returns a thread's error, read again if need be: the stored line may hold half of a secret."""
    title, body = store.database.rows("SELECT title, body FROM threads WHERE id = ?", (thread,))[0]
    if not (has_secret(title) or has_secret(body)):
        return error
    again = read_report(redact(body), redact(title)).error
    return headline(again) if again else redact(title)
