"""Settings, all read from the environment when asked for."""

import os
from pathlib import Path

DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def home() -> Path:
    """Where the store, the indexes and the bots' records live. It may not exist yet."""
    if chosen := os.environ.get("KB_HOME"):
        return Path(chosen).expanduser()
    from platformdirs import user_data_path

    return user_data_path("knownfail", appauthor=False)


def model() -> str:
    """The embedding model: a hub name or a folder."""
    return os.environ.get("KB_MODEL") or DEFAULT_MODEL


def team_folders() -> list[Path]:
    """Folders of a team's own failure files, separated as in PATH."""
    return [Path(part).expanduser() for part in os.environ.get("KB_FAILURES", "").split(os.pathsep) if part]
