"""What a command was asked about: text, a file, an issue's URL or standard input."""

import os
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from kb.errors import InputError
from kb.reading.decoding import MAX_INPUT_BYTES, decode

_FILE_NAME = re.compile(r"\S+\.(?:txt|log|ipynb|out|err|md|jsonl?|png|jpe?g)", re.IGNORECASE)


@dataclass(frozen=True)
class Question:
    text: str
    title: str = ""
    thread: tuple[str, int] | None = None  # the issue it came from


def read_question(arguments: Sequence[str]) -> Question:
    for argument in arguments:
        # Unknown options are let through because a traceback may begin with a row of dashes.
        if re.fullmatch(r"--[a-z][\w-]*(=\S*)?", argument):
            raise click.NoSuchOption(argument)
    if not arguments or list(arguments) == ["-"]:
        if sys.stdin.isatty():
            end = "Ctrl-Z and Enter" if os.name == "nt" else "Ctrl-D"
            click.echo(f"Paste the error, then press {end}.", err=True)
        return Question(decode(sys.stdin.buffer.read(MAX_INPUT_BYTES + 1)))
    text = " ".join(arguments)
    if re.fullmatch(r"https?://\S+", text):
        return _fetch(text)
    if _names_a_file(text):
        try:
            with Path(text).open("rb") as file:
                return Question(decode(file.read(MAX_INPUT_BYTES + 1)))
        except OSError as error:
            raise InputError(f"Cannot read {text}: {error.strerror}.") from None
    return Question(text)


def _names_a_file(text: str) -> bool:
    try:
        return bool(text) and (Path(text).exists() or bool(_FILE_NAME.fullmatch(text)))
    except (OSError, ValueError):  # too long for a path, so it is the report itself
        return False


def _fetch(url: str) -> Question:
    from importlib.metadata import entry_points

    for fetcher in entry_points(group="kb.fetchers"):
        if issue := fetcher.load()(url):
            return Question(issue.text, issue.title, (issue.repo.lower(), issue.number))
    raise InputError(f"{url} is not a GitHub issue's URL. For GitHub Enterprise, set GITHUB_API_URL.")
