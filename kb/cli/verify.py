"""`kb verify`"""

import os
import shutil
import textwrap
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from kb.errors import InputError


@click.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--stack", metavar="NAME", help="current (the default), 2024, 2023, 2022, 2020 or all.")
@click.option("--python", metavar="PATH", help="Run in this environment, and leave the receipts alone.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=120,
    metavar="SECONDS",
    help="Stop a script after this long (120).",
)
def command(ids: tuple[str, ...], stack: str | None, python: str | None, timeout: float) -> None:
    """Run repros and their fixes, and write the receipts. Exits 1 if any falls short."""
    from kb.corpus.load import failure_files, read_failure
    from kb.matching.signatures import SignatureIndex
    from kb.verify.execution import Limits
    from kb.verify.places import Place
    from kb.verify.stacks import CURRENT, read_lock, stack_names
    from kb.verify.verifier import Verifier
    import logging
    from kb.corpus.load import load_corpus

    files = failure_files()
    for id in ids:
        if id not in files:
            raise InputError(f"there is no failure {id!r}")
    logging.getLogger("kb.corpus.load").disabled = True
    corpus = {failure.id: failure for failure in load_corpus()}
    failures, bad = [], 0
    for id in ids or files:
        try:
            failures.append(corpus.get(id) or read_failure(files[id]))
        except InputError as error:
            click.echo(f"FAIL {error}")
            bad += 1
    wheres = (
        [Path(python).absolute()] if python else stack_names()[::-1] if stack == "all" else [stack or CURRENT]
    )
    places = [Place(where, Limits(timeout), click.echo) for where in wheres]
    counts = Counter({"FAIL": bad})
    for remark in Verifier(SignatureIndex(corpus.values()), "try" if python else "write").verify(
        failures, places
    ):
        counts[remark.level] += 1
        click.echo(f"{remark.level:4} {remark.subject} [{remark.stack}] {remark.text}".replace(" [] ", " "))
        if remark.detail:
            click.echo(textwrap.indent(remark.detail, "       "))
    click.echo(f"{counts['ok']} ok, {counts['FAIL']} fell short")
    raise SystemExit(bool(counts["FAIL"]) + 0)
