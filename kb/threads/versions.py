"""Which threads wait to be worked on, because they changed or because what works on them did."""

from kb.corpus.load import corpus_version, load_corpus
from kb.reading import READER_VERSION
from kb.threads.database import Database
from kb.threads.distilling import DISTILLER_VERSION


def reading_versions() -> dict[str, str]:
    """By the column of `derived` that records each."""
    return {"read_by": f"{READER_VERSION}.{DISTILLER_VERSION}", "tagged_by": corpus_version(load_corpus())}


def waiting(database: Database, versions: dict[str, str]) -> set[int]:
    """Two ranges of an index, where `!=` would read every row."""
    return {
        thread
        for column, version in versions.items()
        for side in "<>"
        for (thread,) in database.rows(f"SELECT thread FROM derived WHERE {column} {side} ?", (version,))
    }
