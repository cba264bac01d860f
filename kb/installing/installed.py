"""What lies in an environment's folders of packages. Nothing in them is imported."""

import os
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from kb.packages import canonical


class Installed(NamedTuple):
    version: str  # with its local part: "2.6.0+cu124"
    requirements: tuple[str, ...]
    installer: str  # "pip", "uv", "conda", or empty
    is_from_index: bool  # and not from a checkout or an address, whose name on the index may be a stranger's


def installed_in(folders: tuple[str, ...]) -> Mapping[str, Installed]:
    """Each distribution by its canonical name. Of two copies, that in the earlier folder."""
    there = filter(os.path.isdir, (folder or "." for folder in folders))  # Path's raises for a forbidden one
    return _read(tuple((folder, Path(folder).stat().st_mtime_ns) for folder in there))


def versions_in(folders: tuple[str, ...]) -> dict[str, str]:
    """The version of each, without its local part."""
    return {name: one.version.partition("+")[0] for name, one in installed_in(folders).items()}


@lru_cache(maxsize=4)
def _read(stamped: tuple[tuple[str, int], ...]) -> Mapping[str, Installed]:
    if not stamped:
        return {}
    from importlib.metadata import distributions

    found: dict[str, Installed] = {}
    for each in distributions(path=[folder for folder, _ in stamped]):
        try:
            metadata = each.metadata
            requirements = tuple(metadata.get_all("Requires-Dist") or each.requires or ())
        except (OSError, ValueError, TypeError):  # half installed
            continue
        if metadata["Name"] and metadata["Version"]:
            installer = (each.read_text("INSTALLER") or "").strip()
            is_from_index = bool(installer) and each.read_text("direct_url.json") is None
            one = Installed(metadata["Version"], requirements, installer, is_from_index)
            found.setdefault(canonical(metadata["Name"]), one)
    return found
