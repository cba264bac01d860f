"""Finding the failure files, and keeping them parsed between runs."""

import hashlib
import json
import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Any

from kb import settings
from kb.corpus.model import Cause, Failure, Message, Run
from kb.errors import InputError
from kb.files import write_atomically

BUILT_IN = Path(__file__).resolve().parent.parent / "failures"

log = logging.getLogger(__name__)


def failure_files() -> dict[str, Path]:
    """Every failure's file by id. A team's file replaces the built-in one of the same name."""
    files: dict[str, Path] = {}
    for folder in (BUILT_IN, *settings.team_folders()):
        if not folder.is_dir():
            raise InputError(f"KB_FAILURES names {folder}, which is not a folder")
        paths = sorted(folder.resolve().rglob("*.md"), key=str)
        files |= {path.stem: path for path in paths if path.stem.lower() != "readme"}
    return files


def read_failure(path: Path) -> Failure:
    from kb.corpus.parse import parse_failure
    from kb.reading.decoding import decode

    try:
        text = decode(path.read_bytes())
    except (OSError, InputError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', error)}") from None
    return parse_failure(text, path.stem, str(path))


def load_corpus() -> tuple[Failure, ...]:
    """Every usable failure. A draft or a broken file is named in a warning and costs only itself."""
    return _load(tuple((path, _stamp(path)) for path in failure_files().values()))


def corpus_version(failures: Sequence[Failure]) -> str:
    """Changes whenever a report could match differently, so that what was derived can be made again."""
    matched_by = sorted((failure.id, repr(failure.messages)) for failure in failures)
    return hashlib.sha256(repr(matched_by).encode()).hexdigest()[:16]


def _stamp(path: Path) -> str:
    try:
        status = path.stat()
    except OSError:
        return str(path)
    return f"{path} {status.st_size} {status.st_mtime_ns}"


@lru_cache(maxsize=4)
def _load(files: tuple[tuple[Path, str], ...]) -> tuple[Failure, ...]:
    # Parsing the corpus takes several times as long as all the rest of a cold search.
    cache_file = settings.home() / "cache" / "failures.json"
    parser = [_stamp(path) for path in sorted(Path(__file__).parent.glob("*.py"))]
    cached: dict[str, Failure] = {}
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        saved = json.loads(cache_file.read_bytes())
        if saved["parser"] == parser:
            cached = {stamp: _revive(fields) for stamp, fields in saved["failures"].items()}

    failures = {}
    for path, stamp in files:
        try:
            failures[stamp] = cached.get(stamp) or read_failure(path)
        except InputError as error:
            log.warning("skipped %s", error)
    if failures.keys() != cached.keys():
        plain = {stamp: asdict(failure) for stamp, failure in failures.items()}
        with suppress(OSError):  # a read-only home only makes start-up slower
            write_atomically(cache_file, json.dumps({"parser": parser, "failures": plain}).encode())
    return tuple(failures.values())


def _revive(saved: dict[str, Any]) -> Failure:
    fields = _with_tuples(saved)
    fields["messages"] = tuple(Message(**_with_tuples(message)) for message in fields["messages"])
    causes = [_with_tuples(cause) for cause in fields["causes"]]
    fields["causes"] = tuple(Cause(run=Run(**cause.pop("run")), **cause) for cause in causes)
    return Failure(**fields)


def _with_tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {
        name: tuple(value) if type(value) is list else _with_tuples(value) if type(value) is dict else value
        for name, value in fields.items()
    }
