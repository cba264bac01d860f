"""Answering JSON Lines of `title` and `body`, line for line."""

import io
import json
from collections.abc import Iterator

from kb.answer import Answer
from kb.engine import Engine
from kb.errors import InputError
from kb.reading.decoding import MAX_INPUT_BYTES
from kb.scope import Scope

LONGEST_LINE = 6 * MAX_INPUT_BYTES  # JSON may spend six characters on one


def answer_batch(engine: Engine, file: io.BufferedReader, scope: Scope) -> Iterator[Answer]:
    """A line that cannot be used gets an answer that says why, and the rest go on."""
    number = 0
    for number, line in enumerate(_lines(file), 1):
        try:
            title, body = _question(line)
            yield engine.answer(body, title, scope)
        except InputError as error:
            yield Answer("unknown", input_error=f"Line {number}: {error}")
    if not number:
        raise InputError("The batch is empty.")


def _lines(file: io.BufferedReader) -> Iterator[str]:
    start = file.peek(4)[:4]
    if start.startswith(b"\x1f\x8b"):
        raise InputError("The batch is gzipped. Pipe it in: zcat FILE | kb search --batch -")
    encoding = json.detect_encoding(start)
    text = io.TextIOWrapper(file, encoding, errors="replace")
    while line := text.readline(LONGEST_LINE):
        rest = line
        while rest and not rest.endswith("\n"):
            rest = text.readline(LONGEST_LINE)
        yield line


def _question(line: str) -> tuple[str, str]:
    if len(line) >= LONGEST_LINE:
        raise InputError(f"The line is over the limit of {MAX_INPUT_BYTES // 1024**2} MB.")
    if not line.strip():
        raise InputError("The line is blank.")
    try:
        fields = json.loads(line.removeprefix("\ufeff"), strict=False)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The line is not JSON ({error}).") from None
    if isinstance(fields, dict):
        fields = {name.lower(): value for name, value in fields.items()}
    if not isinstance(fields, dict) or not fields.keys() & {"title", "body"}:
        raise InputError("The line must be an object with `title` or `body`.")
    title, body = ("" if fields.get(name) is None else fields[name] for name in ("title", "body"))
    if not (isinstance(title, str) and isinstance(body, str)):
        raise InputError("`title` and `body` must be strings.")
    return title, body
