"""Finding the failure files, and parsing only those that have not been parsed before."""

import hashlib
import logging
import marshal
import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from kb import settings
from kb.errors import InputError
from kb.failure_loader import cache
from kb.failure_loader.corpus import Corpus, Entry, entry_of, packed
from kb.model.failure import LARGEST_FILE, Failure

BUILT_IN = settings.DATA / "failures"
PACKED = "failures.packed"  # the entries under their parser's stamp, and a digest of the files' stamps
_WITHOUT_REFERENCES = 2  # the marshal format in which equal values give equal bytes
_MOST_BYTES = 8 * LARGEST_FILE  # the most that a character takes is as a CRLF in UTF-32

log = logging.getLogger(__name__)


def failure_files() -> dict[str, Path]:
    """Every failure's file by id. A team's file replaces the built-in one of the same name."""
    return {id: Path(path) for id, path in _paths().items()}


def _paths() -> dict[str, str]:
    """The same as strings: every answer lists the files, and a `Path` for each is slow."""
    paths: dict[str, str] = {}
    for folder in (BUILT_IN, *settings.team_folders()):
        if not folder.is_dir():
            raise InputError(f"KB_FAILURES names {folder}, which is not a folder")
        found: dict[str, str] = {}
        for path, id in sorted(_markdown_in(folder.resolve())):
            if id in found:
                log.warning("skipped %s: %s has the same name, which is its id", found[id], path)
            found[id] = path
        paths |= found
    return paths


def _markdown_in(folder: Path) -> Iterator[tuple[str, str]]:
    """Each file's path, and its name without the ending."""
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name != ".ipynb_checkpoints"]
        for name in names:
            # Editors' locks and macOS's attributes begin with a dot, and Notepad adds ".txt" unseen.
            lower = name.lower()
            if lower.endswith((".md", ".md.txt")) and not lower.startswith((".", "readme.")):
                yield parent + os.sep + name, name.rpartition(".")[0]


def read_failure(path: Path) -> Failure:
    return _parsed(path, _content(path))


def _content(path: Path) -> bytes:
    if path.suffix.lower() == ".txt":
        raise InputError(f"{path}: its name must end in .md, with no .txt after it")
    try:
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(data) > _MOST_BYTES:
        raise InputError(f"{path}: a failure file holds at most {LARGEST_FILE:,} characters")
    return data


def _parsed(path: Path, content: bytes) -> Failure:
    from kb.failure_loader.parse import parse_failure
    from kb.report_reader.decoding import text_of

    return parse_failure(text_of(content), path.stem, str(path))


def open_corpus() -> Corpus:
    """Every usable failure by id. A draft or a broken file is named in a warning and costs only itself."""
    return _load(tuple(map(cache.stamp_of_file, _paths().values())))


def load_corpus() -> tuple[Failure, ...]:
    """The same failures, all unpacked. An answer needs only a few, so it uses `open_corpus`."""
    return open_corpus().failures


@lru_cache(maxsize=4)
def _load(stamps: tuple[tuple[str, int, int], ...]) -> Corpus:
    """The kept entries while no file has been touched, and otherwise those of the files as they are."""
    parser, path = cache.stamp_of_code(__name__), cache.own_folder() / PACKED
    listing = hashlib.sha256(marshal.dumps(stamps, _WITHOUT_REFERENCES)).digest()
    kept_for, kept = _read(path, parser)
    if kept_for == listing and len(kept) == len(stamps):  # a broken file is tried, and named, every time
        return Corpus(kept)
    parsed = {entry.digest: entry for entry in (*_read(cache.BUILT / PACKED, parser)[1], *kept)}
    entries = list(_entries([stamp[0] for stamp in stamps], parser, parsed))
    if (kept_for, len(kept)) != (listing, len(entries)):
        _write(path, entries, listing)
    return Corpus(entries)


def write_without_paths(corpus: Corpus, path: Path) -> None:
    """Writes the entries so that they serve the same files wherever those lie."""
    _write(path, [entry._replace(path="") for entry in corpus.entries.values()], b"")


def _write(path: Path, entries: list[Entry], listing: bytes) -> None:
    """The packed failures go in the tail, as an answer needs few of them."""
    rows, tail = [], bytearray()
    for *fields, failure in entries:
        assert not isinstance(failure, Failure)
        rows.append((*fields, len(tail), len(tail) + len(failure)))
        tail += failure
    cache.write(path, {cache.stamp_of_code(__name__): (listing, rows)}, bytes(tail))


def _read(path: Path, parser: str) -> tuple[bytes, list[Entry]]:
    """The listing and the entries, if this parser wrote them."""
    values, tail = cache.read_with_tail(path)
    listing, rows = values.get(parser, (b"", ()))
    return listing, [
        Entry(id, its_path, digest, keys, openings, tail[start:end])
        for id, its_path, digest, keys, openings, start, end in rows
    ]


def _entries(paths: list[str], parser: str, parsed: dict[str, Entry]) -> Iterator[Entry]:
    """Parsed failures go by a digest of their text, as installing gives every file a new place and time."""
    for path in map(Path, paths):
        try:
            content = _content(path)
            named = f"{parser} {path.stem}\0".encode(errors="replace")
            digest = hashlib.sha256(named + content).hexdigest()[:24]
            if digest not in parsed:
                failure = _parsed(path, content)
                parsed[digest] = entry_of(failure)._replace(digest=digest, failure=packed(failure))
            yield parsed[digest]._replace(path=str(path))
        except InputError as error:
            log.warning("skipped %s", error)
