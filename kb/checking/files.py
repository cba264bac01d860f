"""The Python files and notebooks of a project, without those that git ignores or the user excludes."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from pathspec import GitIgnoreSpec

from kb.checking.commits import repository_of
from kb.checking.declared.reading import MAIN_FILES
from kb.checking.interpreters import is_environment
from kb.errors import InputError
from kb.report_reader.decoding import text_of

SUFFIXES = (".py", ".ipynb")

_NEVER_CODE = ("__pycache__", "node_modules", "site-packages", "dist-packages")

Rules = list[tuple[Path, GitIgnoreSpec]]  # each for the paths under a folder, the outermost first


def root_of(path: Path, top: Path | None = None) -> Path:
    """The project's folder: the nearest with requirements, up to `top` or the repository's top."""
    folder = path if path.is_dir() else path.parent
    top = top or repository_of(folder) or folder
    within = [each for each in (folder, *folder.parents) if each.is_relative_to(top)]
    return next((each for each in within if any((each / name).is_file() for name in MAIN_FILES)), top)


def code_files(path: Path, root: Path, exclude: Sequence[str]) -> list[Path]:
    """The files to check under a path. One that is named outright is checked even if git ignores it."""
    if path.is_file():
        return [path]
    try:
        excluded = [(root, GitIgnoreSpec.from_lines(map(os.path.normpath, exclude)))]
    except ValueError as error:
        raise InputError(f"--exclude takes patterns as .gitignore has them: {error}") from error
    top = repository_of(path) or path
    rules = _rules_in(top, ".git/info/exclude")
    for folder in reversed(path.parents):
        if folder.is_relative_to(top):
            rules += _rules_in(folder, ".gitignore")
    if path != top and any(_ignores(rules, each, True) for each in (path, *path.parents)):
        rules = []  # it was asked for all the same
    return list(_walk(path, rules, excluded))


def _walk(folder: Path, rules: Rules, excluded: Rules) -> Iterator[Path]:
    rules = rules + _rules_in(folder, ".gitignore")
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        return
    for entry in entries:
        is_folder = entry.is_dir(follow_symlinks=False)
        if entry.name.startswith(".") or not (is_folder or entry.name.endswith(SUFFIXES)):
            continue
        path = Path(entry.path)
        if _ignores(rules, path, is_folder) or _ignores(excluded, path, is_folder):
            continue
        if not is_folder:
            yield path
        elif entry.name not in _NEVER_CODE and os.access(path, os.X_OK) and not is_environment(path):
            yield from _walk(path, rules, excluded)


def _ignores(rules: Rules, path: Path, is_folder: bool) -> bool:
    """What the innermost rule that speaks of the path says."""
    for folder, patterns in reversed(rules):
        if path != folder and path.is_relative_to(folder):
            verdict = patterns.check_file(path.relative_to(folder).as_posix() + "/" * is_folder).include
            if verdict is not None:
                return verdict
    return False


def _rules_in(folder: Path, name: str) -> Rules:
    file = folder / name
    if not os.access(file, os.R_OK) or not file.is_file():
        return []
    return [(folder, GitIgnoreSpec.from_lines(filter(_is_pattern, text_of(file.read_bytes()).splitlines())))]


def _is_pattern(line: str) -> bool:
    """False for a line that git passes over and pathspec would refuse, such as `build\\`."""
    try:
        GitIgnoreSpec.from_lines([line])
    except ValueError:
        return False
    return True
