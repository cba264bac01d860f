"""What a command was asked about: text, a file, a picture, an issue's URL or standard input."""

import io
import os
import re
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import click

from kb.errors import InputError
from kb.model.question import Question
from kb.model.scope import Scope
from kb.report_reader.files import report_in

_ENDING = r"\.(?:txt|log|ipynb|out|err|md|py|jsonl?|png|jpe?g|webp|gif|bmp|gz|bz2|xz|zst|zip)(?:[.-][\d.-]+)?"
_SUBJECT = r"\.(?:py|json|md)$"  # more often asked about than given as the report
_FOLDER = r"(?:logs?|runs?|outputs?|results?|tmp)"
_PATH_START = r"(?:[.~]{0,2}|[A-Z]:)[/\\]"
# A mistyped name must not be searched for as words.
_FILE_NAMES = (
    rf"\S+{_ENDING}",  # train.log, and train.log.1 once it is rotated
    r"\S+\.[oe]\d+(?:[.-]\d+)?",  # job.o12345, from PBS or Grid Engine
    rf"{_PATH_START}\S+",  # ./logs/run1
    rf"{_PATH_START}[^:\n]+{_ENDING}",  # C:\My logs\train.log
    rf"{_FOLDER}/\S*",  # logs/run1, but not a model's owner/name
    r"[\w.-]+(?:\\[\w.-]+)+",  # logs\run1
)
# With a space, these are names only if no word makes a sentence of them.
_SPACED_NAMES = (
    rf"(?!.*{_SUBJECT}).+{_ENDING}",  # train log.txt
    rf".+(?:\(\d+\)| copy| \d+){_ENDING}",  # train (1).py
    rf"{_PATH_START}.+ \S*[/\\].*",  # /data/my logs/run1
    r"(?:[.~]{1,2}|[A-Z]:)[/\\][^.]+",  # ./my logs, but not ./train.sh slow
    rf"(?:.+ )?{_FOLDER}[/\\].*",  # my logs/run1
)
_SENTENCE = (
    r"[:?\"`=]|n't\b| -\w|(?:^| )(?:no|not|cannot|cant|unable|is|are|was|has|does|how|why|what|where"
    r"|when|while|in|into|on|to|missing|invalid|corrupt(?:ed)?|fails|hangs|crashes|needs|requires|denied"
    r"|(?:open|load|read|install|find|download|import)(?:ing)?|running|parsing|saving|writing)(?: |$)"
)
_FUNCTION = r"(?:.* )?(?:torch|np|numpy|jnp|tf|math|wandb|self|accelerator|logging|logger)(?:\.\w+)*\.log"
_LONGEST_PATH = 4096


def read_question(arguments: Sequence[str]) -> Question:
    """The question in these words, or in the file, issue or standard input that they name."""
    # Unknown options are let through because a traceback may begin with a row of dashes.
    options = [argument for argument in arguments if re.fullmatch(r"--[a-z][\w-]*(=\S*)?", argument)]
    if options:
        if set(arguments) <= {*options, "-"} and sys.stdin:
            _drain(sys.stdin.buffer)
        raise click.NoSuchOption(options[0])
    text = " ".join(arguments)
    if not arguments or text == "-":
        if sys.stdin and sys.stdin.isatty():
            end = "Ctrl-Z and Enter" if os.name == "nt" else "Ctrl-D"
            click.echo(f"Paste the error, then press {end}.", err=True)
        return _read("-")
    if re.fullmatch(r"https?://\S+", text):
        return _fetch(text)
    if len(arguments) > 1 and all(map(_names_a_file, arguments)):
        raise InputError("Give one file at a time, or join them: cat FILE... | kb search")
    if _names_a_file(text):
        return _read(text)
    if _may_name_a_file(text):
        raise InputError(
            f"Cannot read {text}: No such file or directory. "
            "To search for these words, end with a question mark."
        )
    return Question(text)


@contextmanager
def opened(name: str) -> Iterator[io.BufferedIOBase]:
    """A file's bytes, or for a dash those of standard input.

    A pipe is read to its end even if it is refused, or its writer would die of a broken pipe. That goes for a
    first Ctrl-C too, on which the writer may print and save.
    """
    if name == "-" and not sys.stdin:
        raise InputError("Standard input is closed.")
    with ExitStack() as stack:
        if name == "-":
            file: Any = sys.stdin.buffer
        else:
            try:
                file = stack.enter_context(Path(name).open("rb"))
            except OSError as error:
                raise InputError(f"Cannot read {name}: {error.strerror}.") from None
        try:
            yield file
        except (InputError, KeyboardInterrupt):
            _drain(file)
            raise
        _drain(file)


def _drain(file: IO[bytes]) -> None:
    """Reads a pipe to its end and keeps none of it. Leaves any other file alone."""
    with suppress(OSError):
        mode = os.fstat(file.fileno()).st_mode
        if stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode):
            while file.read(1024**2):
                pass


def _names_a_file(text: str) -> bool:
    """True if there is such a file, or if `text` looks more like a file's name than a question."""
    if len(text) > _LONGEST_PATH:
        return False
    if os.path.lexists(text):
        return True
    if "\n" in text or text.endswith("?") or re.fullmatch(_FUNCTION, text):
        return False
    if any(re.fullmatch(pattern, text, re.IGNORECASE) for pattern in _FILE_NAMES):
        return True
    folder, name = os.path.split(text)
    return " " not in name and os.path.isdir(folder)  # noqa: PTH112 (Path takes "" for ".")


def _may_name_a_file(text: str) -> bool:
    """True for words that read as a file's name with spaces in it, and not as a sentence."""
    if " " not in text or "\n" in text or len(text) > _LONGEST_PATH or re.fullmatch(_FUNCTION, text):
        return False
    if re.search(_SENTENCE, re.sub(f"^{_PATH_START}", "", text), re.IGNORECASE):
        return False
    return any(re.fullmatch(pattern, text, re.IGNORECASE) for pattern in _SPACED_NAMES)


def _read(name: str) -> Question:
    with opened(name) as file:
        report = report_in(file)
    if isinstance(report, str):
        return Question(report)
    from kb.pictures.reading import text_in_picture

    text = text_in_picture(report)
    if not text.strip():
        raise InputError("No text was found in the picture. Paste the error's text.")
    return Question(text, from_picture=True)


def _fetch(url: str) -> Question:
    from importlib.metadata import entry_points

    for fetcher in entry_points(group="kb.fetchers"):
        if issue := fetcher.load()(url):
            for remark in issue.unread:
                click.echo(f"kb: {remark}", err=True)
            scope = Scope(exclude=(issue.repo.lower(), issue.number))
            return Question(issue.text, issue.title, scope, from_picture=issue.from_picture)
    raise InputError(f"{url} is not a GitHub issue or discussion. For GitHub Enterprise, set GITHUB_API_URL.")
