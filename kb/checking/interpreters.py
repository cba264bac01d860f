"""Which Python a project runs on, and where its packages are. The interpreter is never executed."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from kb.errors import InputError
from kb.releases.release_numbers import minor

_PROGRAMS = ("python", "python3", "python.exe")
_PROJECT_ENVIRONMENTS = (".venv", "venv", "env")
# What pipx, `uv tool` and pre-commit leave in the environment that they make for a tool.
_TOOL_MARKS = ("pipx_metadata.json", "uv-receipt.toml", ".install_state_v1", ".install_state_v2")


class Interpreter(NamedTuple):
    prefix: Path
    version: str  # "3.11" or "3.11.7"
    folders: tuple[Path, ...]  # where imports are looked for, in order
    user_site: Path | None = None


def interpreter_for(project: Path, chosen: Path | None) -> Interpreter:
    """The chosen interpreter or environment. By default the active one, then the project's, then PATH's."""
    on_path = list(_on_path(project))
    if chosen is not None:
        found = _chosen(chosen, project)
    else:
        candidates = (_read(program) for program in _candidates(project, on_path))
        found = next((each for each in candidates if each and not _is_a_tools(each.prefix)), None)
    if found is None:
        raise InputError(
            f"{chosen or 'Nothing on PATH'} is no Python. Give --python an interpreter or environment."
        )
    return found


def _chosen(path: Path, project: Path) -> Interpreter | None:
    if path.is_dir():
        return _read(_program_in(path.absolute()))
    if not re.match(r"python|pypy", path.name, re.IGNORECASE):
        return None
    if path.is_file():
        return _read(_behind_shim(path.absolute(), project))
    return next(map(_read, _on_path(project, (str(path),))), None) if len(path.parts) == 1 else None


def _candidates(project: Path, on_path: list[Path]) -> Iterator[Path]:
    """Interpreters, the likeliest first. conda's `base` is often active without anybody meaning it."""
    if active := os.environ.get("VIRTUAL_ENV"):
        yield _program_in(Path(active))
        if _is_a_tools(Path(active)):  # pre-commit took the variable, and left the user's own on PATH
            users = [program for program in on_path if not _is_a_tools(_prefix_of(program))]
            yield from (program for program in users[:1] if (_prefix_of(program) / "pyvenv.cfg").is_file())
    conda = os.environ.get("CONDA_PREFIX")
    if conda and os.environ.get("CONDA_DEFAULT_ENV") != "base":
        yield _program_in(Path(conda))
    for name in _PROJECT_ENVIRONMENTS:
        if is_environment(project / name):
            yield _program_in(project / name)
    yield from on_path


def is_environment(folder: Path) -> bool:
    """Whether the folder is a virtual or conda environment."""
    return (folder / "pyvenv.cfg").is_file() or (folder / "conda-meta").is_dir()


def _is_a_tools(prefix: Path) -> bool:
    is_in_uv_cache = prefix.resolve().parent.name.startswith("archive-v")
    return is_in_uv_cache or any((prefix / mark).exists() for mark in _TOOL_MARKS)


def _on_path(project: Path, names: tuple[str, ...] = _PROGRAMS) -> Iterator[Path]:
    for folder in os.get_exec_path():
        for program in (Path(folder, name) for name in names):
            if program.is_absolute() and os.access(program, os.X_OK):
                yield _behind_shim(program, project)


def _behind_shim(program: Path, project: Path) -> Path:
    """The interpreter that one of pyenv's shims would run, or else the program itself."""
    root = program.parent.parent
    if program.parent.name != "shims":
        return program
    files = [*(folder / ".python-version" for folder in (project, *project.parents)), root / "version"]
    wanted = os.environ.get("PYENV_VERSION") or next(filter(None, map(_text, files)), "system")
    name = re.split(r"[:\s]", wanted)[0]
    versions = [each for each in root.glob("versions/*") if f"{each.name}.".startswith(f"{name}.")]
    newest = max(versions, key=lambda each: (len(each.name), each.name), default=None)
    return newest / "bin" / program.name if newest else program


def _program_in(prefix: Path) -> Path:
    places = [prefix / name for name in ("bin/python", "Scripts/python.exe", "python.exe", "bin/python3")]
    return next((place for place in places if place.is_symlink() or place.exists()), places[0])


def _prefix_of(program: Path) -> Path:
    """The top of the installation. A virtual environment's program is a link, which must not be followed."""
    if (program.parent.parent / "pyvenv.cfg").is_file():
        return program.parent.parent
    folder = program.resolve().parent
    return folder.parent if folder.name in ("bin", "Scripts") else folder


def _read(program: Path) -> Interpreter | None:
    """What the folders round a program say, or None if they are no Python's."""
    prefix = _prefix_of(program)
    config = dict(re.findall(r"^([\w-]+) *= *(.*?)\s*$", _text(prefix / "pyvenv.cfg"), re.MULTILINE))
    version = _version(prefix, program, config)
    if version is None:
        return None
    sites, user_site = _sites(prefix, version), None
    if not config or config.get("include-system-site-packages") == "true":
        user_site = _user_site(version)
        base = _sites(_prefix_of(Path(config["home"], "python3")), version) if "home" in config else []
        sites = [*sites, user_site, *base] if config else [user_site, *sites]
    given = [Path(each).absolute() for each in os.environ.get("PYTHONPATH", "").split(os.pathsep) if each]
    folders = [*given, *(folder for site in sites for folder in (site, *_added_by_pth(site)))]
    return Interpreter(prefix, version, tuple(dict.fromkeys(filter(Path.is_dir, folders))), user_site)


def _version(prefix: Path, program: Path, config: dict[str, str]) -> str | None:
    signs = [
        config.get("version") or config.get("version_info") or "",
        *(each.name for each in prefix.glob("conda-meta/python-3*.json")),
        program.resolve().name,
        *(each.parent.name for each in prefix.glob("lib/python3.*/site-packages")),
        *(each.stem.replace("python3", "3.") for each in prefix.glob("python3?*.dll")),
    ]
    return next((found[0] for sign in signs if (found := re.search(r"3\.\d+(\.\d+)?", sign))), None)


def _sites(prefix: Path, version: str) -> list[Path]:
    """The folders of packages under a prefix, as Debian, Fedora, Windows and the rest lay them out."""
    name = f"python{minor(version)}"
    layouts = [
        f"local/lib*/{name}/*-packages",
        f"lib*/{name}/site-packages",
        f"lib*/{name}t/site-packages",
        "lib/python3/dist-packages",
        "Lib/site-packages",
    ]
    return [site.resolve() for layout in layouts for site in sorted(prefix.glob(layout))]


def _user_site(version: str) -> Path:
    """Where `pip install --user` puts packages. A path that is no folder, if Python would not look there."""
    python = minor(version)
    if os.environ.get("PYTHONNOUSERSITE"):
        return Path(os.devnull)
    if sys.platform == "win32":
        return Path(os.environ.get("APPDATA", ""), f"Python/Python{python.replace('.', '')}/site-packages")
    base = os.environ.get("PYTHONUSERBASE") or os.path.expandvars("$HOME/.local")
    return Path(base, f"lib/python{python}/site-packages")


def _added_by_pth(site: Path) -> Iterator[Path]:
    """The folders that `.pth` files name. Their lines of code are passed over."""
    for file in sorted(site.glob("*.pth")):
        for line in _text(file).splitlines():
            if line.strip() and not line.startswith(("#", "import ", "import\t")):
                yield site / line.strip()


def _text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig", errors="replace").strip() if file.is_file() else ""
    except OSError:
        return ""
