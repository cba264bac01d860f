"""Reading a pip command, and writing it as the reader must type it."""

import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import InvalidRequirement, Requirement

from kb.advice.writing import pip_install, quoted
from kb.installing import torch_builds
from kb.installing.installed import installed_in
from kb.installing.setup import Setup
from kb.packages import canonical

PIP = re.compile(r"(?:python3? -m |[%!])?pip3? (?=(?:install|uninstall|show) \S|(?:list|check)\b)")
_FLAGS = ("-U", "-y", "--force-reinstall", "--no-deps", "--no-cache-dir", "--no-build-isolation")


class Command(NamedTuple):
    verb: str  # "install" or "uninstall"
    requirements: tuple[str, ...]
    flags: tuple[str, ...] = ()
    build: str | None = None  # the name of the index of PyTorch's that it gives

    @property
    def names(self) -> list[str]:
        return [canonical(Requirement(text).name) for text in self.requirements]


def read_command(text: str) -> Command | None:
    """None unless it installs or uninstalls packages by name, with no option that is not understood here."""
    start = PIP.match(text)
    if start is None:
        return None
    with suppress(ValueError, InvalidRequirement):
        verb, *words = ("-U" if word == "--upgrade" else word for word in shlex.split(text[start.end() :]))
        index = None
        if words[-2:-1] == ["--index-url"] and (index := torch_builds.index_named(words[-1])):
            words = words[:-2]
        requirements = tuple(word for word in words if word not in _FLAGS)
        if (
            verb.endswith("install")
            and requirements
            and not any(Requirement(one).url for one in requirements)
        ):
            return Command(verb, requirements, tuple(word for word in words if word in _FLAGS), index)
    return None


def spelt(text: str, setup: Setup) -> str:
    """A command of pip's or Python's for the setup's tool. Any other text comes back as it is."""
    start = PIP.match(text)
    if start is None:
        return _not_pips(text, setup)
    rest = text[start.end() :]
    if setup.tool == "notebook":
        return f"%pip {rest}"
    if setup.tool.startswith("uv"):
        return _for_uv(rest, read_command(text), setup)
    if setup.tool == "conda" and (command := read_command(text)) and _is_condas(command, setup):
        return f"conda install {quoted(command.requirements)}"
    return text if setup.interpreter == "python" else f"{_interpreter(setup)} -m pip {rest}"


def in_new_environment(python: str, arguments: Sequence[str], setup: Setup) -> tuple[str, str]:
    """The commands that make an environment with that Python, and install into it."""
    name = f"py{python.replace('.', '')}"
    if setup.tool.startswith("uv"):
        return f"uv venv --python {python} {name}", spelt(
            pip_install(arguments), Setup(tool="uv", interpreter=name)
        )
    if setup.tool == "conda":
        return f"conda create -n {name} python={python}", f"conda run -n {name} {pip_install(arguments)}"
    if setup.system == "windows":
        return f"py -{python} -m venv {name}", rf"{name}\Scripts\{pip_install(arguments)}"
    return f"python{python} -m venv {name}", f"{name}/bin/{pip_install(arguments)}"


def _not_pips(text: str, setup: Setup) -> str:
    """In a notebook, `!export` would last for that line alone."""
    if text.startswith(("python -m ", "python -c ")):
        start = "!python" if setup.tool == "notebook" else _interpreter(setup)
        return start + text.removeprefix("python")
    if setup.tool == "notebook" and re.fullmatch(r"export(?: \w+=[\w./+-]+)+", text):
        values = re.sub(r"=(\S+)", r'="\1"', text).split()[1:]
        return f"import os; os.environ.update({', '.join(values)})"
    return text


def _for_uv(rest: str, command: Command | None, setup: Setup) -> str:
    """uv's own `-U` upgrades every dependency too. In a project, `uv run` undoes whatever was not added."""
    if command and command.verb == "install" and "-U" in command.flags:
        rest = rest.replace(" -U ", " ").replace(" --upgrade ", " ")
        rest += "".join(f" -P {name}" for name in command.names)
    is_plain = command and command.verb == "install" and not command.build and set(command.flags) <= {"-U"}
    if setup.tool == "uv-project" and is_plain:
        return rest.replace("install", "uv add", 1)
    # uv takes every package that it can from an extra index, where pip takes the newest from either.
    rest = re.sub(r"--extra-index-url \S+/whl/(\S+)", r"--torch-backend=\1", rest.replace(" -y ", " "))
    where = "" if setup.interpreter == "python" else f" --python {_interpreter(setup)}"
    return f"uv pip {rest}{where}"


def _is_condas(command: Command, setup: Setup) -> bool:
    """Whether conda installed all of it, in the active environment. PyTorch no longer publishes for conda."""
    is_plain = command.verb == "install" and not (command.flags or command.build)
    if not is_plain or setup.interpreter != "python" or "torch" in command.names:
        return False
    installed = installed_in(setup.folders)
    records = [parent / "conda-meta" for folder in setup.folders for parent in Path(folder).parents[:3]]
    return all(
        name in installed
        and installed[name].installer == "conda"
        and any(any(folder.glob(f"{name}-[0-9]*.json")) for folder in records)
        for name in command.names
    )


def _interpreter(setup: Setup) -> str:
    """A path that would need more than plain quotes is left for the reader to supply."""
    if re.fullmatch(r"[\w./\\:~+-]+", setup.interpreter):
        return setup.interpreter
    return f'"{setup.interpreter}"' if re.fullmatch(r"[\w./\\:~+ ()-]+", setup.interpreter) else "python"
