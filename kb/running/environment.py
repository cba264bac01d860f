"""The package versions of the environment that a command ran in, which is not `kb`'s own."""

import ast
import re
import shutil
import subprocess
from pathlib import Path

from kb.installing.installed import versions_in
from kb.model.question import Environment

_PYTHON = re.compile(r"(?:python|pypy)[\d.]*(?:\.exe)?", re.IGNORECASE)
_PACKAGE_FOLDER = re.compile(r'File "([^"\n]*[/\\](?:site|dist)-packages)[/\\]')
_PROBE = "import sys; print(ascii(['%d.%d.%d' % sys.version_info[:3]] + sys.path[1:]))"  # in any code page


def environment_of(program: str, output: str) -> Environment:
    """Asks the command's interpreter. Behind a shell script or `uv run`, the traceback's paths show it."""
    python, *folders = _ask(_interpreter(program)) or ["", *dict.fromkeys(_PACKAGE_FOLDER.findall(output))]
    versions = versions_in(tuple(folders)) | ({"python": python} if python else {})
    return Environment(versions, folders=tuple(folders))


def _interpreter(program: str) -> str | None:
    """The program if it is a Python, or the one on its first line, as for `torchrun` and `pytest`."""
    path = shutil.which(program)
    if path is None or _PYTHON.fullmatch(Path(path).name):
        return path
    try:
        with Path(path).open("rb") as file:
            first_line = file.readline(500).decode(errors="replace")
    except OSError:
        return None
    words = first_line[2:].split() if first_line.startswith("#!") else []
    return next((shutil.which(word) for word in words if _PYTHON.fullmatch(Path(word).name)), None)


def _ask(python: str | None) -> list[str]:
    """That Python's version, then its folders of packages. Empty if it does not say."""
    if python is None:
        return []
    try:
        probe = subprocess.run(
            [python, "-c", _PROBE], stdin=subprocess.DEVNULL, capture_output=True, timeout=10, check=True
        )
        return list(ast.literal_eval(probe.stdout.splitlines()[-1].decode()))
    except (OSError, subprocess.SubprocessError, LookupError, SyntaxError, ValueError):
        return []
