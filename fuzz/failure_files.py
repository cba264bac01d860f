"""Any bytes give a failure that can be matched and shown, or one line that says what to mend."""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict

from kb.errors import InputError
from kb.failure_loader.corpus import as_corpus
from kb.failure_loader.load import BUILT_IN
from kb.failure_loader.parse import parse_failure
from kb.present import terminal
from kb.present.view import failure_view
from kb.report_reader import read_report
from kb.report_reader.decoding import decode
from kb.sources.corpus.clues import Clues
from kb.sources.corpus.passages import failure_passages
from kb.sources.corpus.signatures import SignatureIndex
from kb.sources.corpus.wording import advise, describe
from kb.store.tagging import wordings_of

SOURCES = ("kb/failure_loader/parse.py", "kb/failure_loader/schema.py")
WORDS = (
    *(f"!!{tag} " for tag in ("binary", "set", "timestamp", "int", "float", "bool", "omap", "null")),
    *("? ", "<<: ", "&a ", "*a", "~", "2024-13-45", "\\ud800", "\\n", "\\e", "{x}", "{{", "===", "```diff\n"),
    *("where: ", "unless: ", "frames: ", "context: ", "fixed_in: ", "applies: ", "pins: ", "run: ", "\n## "),
)

_SEEDS = 25


def seeds() -> Iterator[bytes]:
    """The smallest failures: mutation is wasted on prose."""
    yield from sorted((path.read_bytes() for path in BUILT_IN.rglob("*.md")), key=len)[:_SEEDS]
    yield b"""---
title: T
messages: [{type: KeyError, text: "no {a} in {b}", where: {a: ["x*"]}, context: in, unless: z, frames: f}]
causes:
  c: {cues: {a: x, versions: ["torch<2"]}, applies: {torch: "<3"}, fixed_in: {torch: "2"}, pins: [a==1]}
  d: {needs: [cuda], run: {signal: SIGKILL}, sources: ["https://example.com"], not_run: why}
---
It is `{a}`.
## c: C
Mend {b}.
## d: D
Wait.
"""


def check(data: bytes) -> None:
    try:
        failure = parse_failure(decode(data), "fuzzed")
    except InputError as error:
        assert "\n" not in str(error), str(error)
        return
    wordings_of(as_corpus([failure]))
    shown = [*terminal.lines_of(failure_view(describe(failure))), *failure_passages(failure)]
    index = SignatureIndex([failure])
    for message in failure.messages[:2]:
        raised = re.sub(r"\{\w+\}", "x1", f"{message.type or 'RuntimeError'}: {message.text}")
        report = read_report(f"torch==1.5\n{raised}")
        for match in index.match(report):
            shown.append(json.dumps(asdict(advise(match, Clues(report))), ensure_ascii=False))
    "".join(shown).encode()
