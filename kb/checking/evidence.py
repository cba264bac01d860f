"""A project and an environment as the fields of a question. No code of either is run or imported."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from kb.checking.commits import repository_of
from kb.checking.declared.folder import project_in
from kb.checking.declared.reading import declares
from kb.checking.interpreters import Interpreter, interpreter_for
from kb.errors import InputError
from kb.installing.installed import versions_in
from kb.model.project import Project
from kb.model.question import Environment, Question

_FILE = re.compile(r'File "([^"\n]{1,1000}\.py)"')
_INSTALLED = re.compile(r"-packages[/\\]|[/\\](?:lib(?:64)?/python\d|Lib\\)")


def evidence_in(project: Path | None, python: Path | None) -> tuple[Environment, Project | None]:
    """The environment of an interpreter, or else the one inside the project, and the project round a path.

    Raises `InputError` for a path that is not there, or is no Python.
    """
    folder = None if project is None else _folder(project)
    root = folder and (_root(folder, folder) or folder)
    interpreter: Interpreter | None
    if python is not None:
        interpreter = interpreter_for(root or Path.cwd(), python)
    else:
        interpreter = _usual_interpreter(root) if root else None
        if not (root and interpreter and interpreter.prefix.is_relative_to(root)):
            interpreter = None  # whichever is active for the asker need not be the one that failed
    return _environment(interpreter), _project(root) if root else None


class Pastes:
    """What a project adds to errors that were pasted, and so may come from any environment."""

    def __init__(self, path: Path) -> None:
        folder = _folder(path)
        root = _root(folder, folder) or folder
        self.project = _project(root)
        self.environment = _environment(_usual_interpreter(root))

    def placed(self, question: Question) -> Question:
        """The question with the project, and with its environment if the traceback passes through that."""
        folders = (folder for folder in self.environment.folders if folder.endswith("-packages"))
        if any(folder in question.text for folder in folders):
            question = replace(question, environment=self.environment)
        return replace(question, project=self.project)


def project_behind(output: str) -> Project | None:
    """The project of the script whose traceback this is, or else of the working folder. It never raises."""
    with suppress(OSError, ValueError, RuntimeError):
        here = Path.cwd()
        files = (Path(name) for name in _FILE.findall(output) if not _INSTALLED.search(name))
        script = next((file.resolve().parent for file in files if file.is_file()), here)
        top = here if script.is_relative_to(here) else script
        root = _root(script, top) or _root(here, here)
        return _project(root) if root else None
    return None


def _folder(path: Path) -> Path:
    try:
        if not path.exists():
            raise InputError(f"There is no project at {path}.")
        return path.resolve() if path.is_dir() else path.resolve().parent
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def _root(folder: Path, top: Path) -> Path | None:
    """The nearest folder with requirements, or else the repository's. Outside one, up to `top`."""
    repository = repository_of(folder)
    if repository and _holds_everything(repository):
        repository = None
    for each in _upwards(folder, repository or top):
        if declares(path.name for path in each.glob("*")) or any(each.glob("requirements/*.txt")):
            return each
    return repository


def _upwards(folder: Path, top: Path) -> Iterator[Path]:
    for each in (folder, *folder.parents):
        if each.is_relative_to(top) and not _holds_everything(each):
            yield each


def _holds_everything(folder: Path) -> bool:
    """Whether it is the home folder or above, where a file of requirements is a stray one."""
    return Path.home().resolve().is_relative_to(folder) or folder == folder.parent


def _project(root: Path) -> Project:
    return replace(project_in(root)[0], name=root.name)


def _usual_interpreter(root: Path) -> Interpreter | None:
    """The project's own environment, or else the one that `kb check` would take."""
    for chosen in (root / ".venv", root / "venv", None):
        with suppress(InputError):
            return interpreter_for(root, chosen)
    return None


def _environment(interpreter: Interpreter | None) -> Environment:
    if interpreter is None:
        return Environment()
    folders = tuple(map(str, interpreter.folders))
    return Environment(versions_in(folders) | {"python": interpreter.version}, folders=folders)
