"""What to install for an import name. It is never guessed: on PyPI the name may be a stranger's package."""

import re
from pathlib import Path

from kb import packages
from kb.releases.storage import history_of


def distribution_of(import_name: str) -> str | None:
    """What to give pip to get this very import name, for a registered package or one with a history."""
    package = packages.registry().get(import_name)
    if package and package.requirement:
        return package.requirement
    history = history_of(import_name)
    return history.distribution if history and history.package == import_name else None


def registered(module: str) -> str | None:
    """The distribution that holds a module, where it is safe to move from one release to another."""
    history = history_of(module)
    package = packages.registry().get(history.package if history else module.partition(".")[0])
    if package is None:
        return history.distribution if history else None
    is_plain = package.requirement and not package.bound and "often_broken" not in package.traits
    return package.distribution if is_plain else None


def with_companions(*distributions: str) -> list[str]:
    """These, and those that are released in step with them."""
    known = filter(None, map(packages.of_distribution, distributions))
    return list(dict.fromkeys([*distributions, *(name for each in known for name in each.released_with)]))


def installed_as(module: str, folders: tuple[str, ...]) -> str | None:
    """The distribution in these folders that brought a module, if it came from an index."""
    path = module.replace(".", "/")
    listed = re.compile(rf"^{re.escape(path)}(?:/__init__)?\.py,", re.MULTILINE)
    for info in (each for folder in folders for each in sorted(Path(folder).glob("*.dist-info"))):
        try:
            is_its = listed.search((info / "RECORD").read_text(encoding="utf-8", errors="replace"))
        except OSError:
            continue
        if is_its:
            name = packages.canonical(info.name.partition("-")[0])
            is_safe = re.fullmatch(r"[a-z0-9][a-z0-9-]*", name) and not (info / "direct_url.json").exists()
            return name if is_safe else None
    return None
