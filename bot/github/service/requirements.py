"""What a repository's default branch says that the project needs. Its files are only ever read as text."""

import logging
import re
from dataclasses import replace
from typing import Any

from bot.github.service.project import content_of
from indexer.github.connection import Connection
from kb import packages
from kb.checking.declared.reading import LARGEST_FILE, declared_in
from kb.errors import KbError
from kb.model.project import Project

_MAY_MATTER = re.compile(r"^requirements$|^setup\.py$|\.(?:txt|in|pip|toml|cfg|ya?ml)$")
_log = logging.getLogger(__name__)


class Requirements:
    """Costs one request while the root folder is unchanged, and at most 22. Several threads may use it."""

    def __init__(self) -> None:
        self._read: dict[str, tuple[list[str], Project]] = {}

    def of(self, connection: Connection, repo: str) -> Project | None:
        """None where they cannot be read, and for a published library: its branch is ahead of its users."""
        if any(
            repo.lower() in each.repositories and each.requirement for each in packages.registry().values()
        ):
            return None
        try:
            root = _listing(connection, repo, "")
            version = [each["sha"] + path for path, each in root.items() if _MAY_MATTER.search(path)]
            known = self._read.get(repo)
            if known is None or known[0] != version:
                known = self._read[repo] = (version, _read(connection, repo, root))
        except KbError as error:
            _log.warning("%s: answering without the repository's requirements: %s", repo, error)
            return None
        return known[1]


def _listing(connection: Connection, repo: str, folder: str) -> dict[str, Any]:
    """A folder's entries by path. With no `ref`, GitHub lists the default branch."""
    return {each["path"]: each for each in connection.get(f"/repos/{repo}/contents/{folder}").data}


def _read(connection: Connection, repo: str, root: dict[str, Any]) -> Project:
    entries = dict(root)
    if root.get("requirements", {}).get("type") == "dir":
        entries |= _listing(connection, repo, "requirements")
    files = {path: each for path, each in entries.items() if each["type"] == "file"}

    def read(path: str) -> bytes | None:
        if path not in files or files[path]["size"] > LARGEST_FILE:
            return None
        return content_of(connection, repo, files[path])

    project, skipped = declared_in(files, read)
    for path, why in skipped.items():
        _log.warning("%s: %r is skipped: %s", repo, path, why)
    return replace(project, name=repo.partition("/")[2])
