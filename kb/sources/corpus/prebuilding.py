"""What a first answer would work out from the failure files, for an install to bring along."""

import shutil
from pathlib import Path

from kb.failure_loader import cache
from kb.failure_loader.load import PACKED, open_corpus, write_without_paths
from kb.sources.corpus.lexical import WORDS, LexicalIndex
from kb.sources.corpus.passages import PASSAGES, passage_owners


def prebuild(folder: Path) -> None:
    """Fills the home's cache, which must be empty, and copies what holds on any machine to the folder."""
    corpus = open_corpus()
    LexicalIndex(corpus, save=True)
    cache.derived(PASSAGES, corpus, passage_owners, save=True)
    folder.mkdir()
    for path in cache.own_folder().iterdir():
        if path.name in (WORDS, PASSAGES):
            shutil.copy(path, folder)
    write_without_paths(corpus, folder / PACKED)
