"""A repository's `.kb/` folder on its default branch: its settings and its own failures, read as text."""

import base64
import logging
import re
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from pydantic import field_validator

from bot.github.render.marker import FAILURE_ID
from indexer.github.connection import Connection, GitHubError
from kb.errors import InputError
from kb.failure_loader.fields import Fields, read_fields
from kb.failure_loader.parse import parse_failure
from kb.model import project as model
from kb.model.failure import Failure
from kb.report_reader.decoding import text_of

MOST_FAILURES, MOST_FILE_BYTES = 200, 64 * 1024
_log = logging.getLogger(__name__)


class Config(Fields):
    unasked: bool = False
    mute: frozenset[str] = frozenset()
    opt_out_label: str = "no-kb"

    @field_validator("mute", mode="before")
    @classmethod
    def _as_ids(cls, given: object) -> object:
        """`mute: A, b` means what `mute: [a, b]` does."""
        items = given if isinstance(given, list) else [given]
        if not all(isinstance(item, str) for item in items):
            return given
        return " ".join(map(str, items)).lower().replace(",", " ").split()


@dataclass(frozen=True)
class Project:
    config: Config
    failures: tuple[Failure, ...] = ()
    needs: model.Project | None = None  # its requirements, which are read only for an answer


class Projects:
    """Costs one request while the folder is unchanged. It may be used from several threads."""

    def __init__(self) -> None:
        self._read: dict[str, tuple[list[str], Project]] = {}

    def of(self, connection: Connection, repo: str) -> Project:
        try:
            listing = connection.get(f"/repos/{repo}/contents/.kb").data
        except GitHubError as error:
            if error.status != 404:
                raise
            listing = []
        entries = listing if isinstance(listing, list) else []  # `.kb` may be a file
        version = [entry["name"] + entry["sha"] for entry in entries]
        known = self._read.get(repo)
        if known is None or known[0] != version:
            known = self._read[repo] = (version, _read(connection, repo, entries))
        return known[1]


def _read(connection: Connection, repo: str, entries: list[Any]) -> Project:
    config, failures = Config(), []
    for entry in entries:
        if entry["name"] in ("config.yml", "config.yaml") and entry["type"] == "file":
            try:
                config = read_fields(Config, _text(connection, repo, entry), f"{repo}: {entry['path']}")
            except InputError as error:
                _log.warning("%s: %s is ignored: %s", repo, entry["path"], error)
        if entry["name"] == "failures" and entry["type"] == "dir":
            tree = connection.get(f"/repos/{repo}/git/trees/{entry['sha']}", {"recursive": 1}).data["tree"]
            files = [file for file in tree if file["type"] == "blob" and _is_failure(file["path"])]
            if len(files) > MOST_FAILURES:
                _log.warning("%s: only the first %d files in .kb/failures are read", repo, MOST_FAILURES)
            failures = [_failure(connection, repo, file) for file in files[:MOST_FAILURES]]
    return Project(config, tuple(filter(None, failures)))


def _is_failure(path: str) -> bool:
    return path.endswith(".md") and PurePosixPath(path).name.lower() != "readme.md"


def _failure(connection: Connection, repo: str, file: Any) -> Failure | None:
    path = PurePosixPath(".kb/failures", file["path"])
    try:
        if not re.fullmatch(FAILURE_ID, path.stem):
            raise InputError("its name is its id, and must be words joined by hyphens")
        return parse_failure(_text(connection, repo, file), path.stem, str(path))
    except InputError as error:
        _log.warning("%s: %s is skipped: %s", repo, path, error)
        return None


def content_of(connection: Connection, repo: str, file: Any) -> bytes:
    """The bytes of a file that a listing of a folder or a tree names."""
    return base64.b64decode(connection.get(f"/repos/{repo}/git/blobs/{file['sha']}").data["content"])


def _text(connection: Connection, repo: str, file: Any) -> str:
    if file["size"] > MOST_FILE_BYTES:
        raise InputError(f"it is over the limit of {MOST_FILE_BYTES // 1024} KB")
    return text_of(content_of(connection, repo, file))
