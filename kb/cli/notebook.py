"""`kb notebook`."""

import json
import os
import sys
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import click

from kb.errors import InputError
from kb.files import write_atomically


@click.command()
@click.option("--ask", is_flag=True, hidden=True, help="Answer the extension's question, on standard input.")
def command(ask: bool) -> None:
    """Put the Jupyter and Colab extension in this folder.

    It is one file, knownfail.py, so no package in the kernel's environment changes.

    \b
    Example, in a cell:
      !kb notebook
      %load_ext knownfail
    """
    if ask:
        _answer()
        return
    source = files("kb.ipython_extension").joinpath("extension.py").read_text(encoding="utf-8")
    # -E and -P keep the kernel's PYTHONPATH and the notebook's folder out of kb's own imports.
    launcher = [sys.executable, "-E", "-P", "-X", "utf8", "-m", "kb"]
    source = source.replace('KB = ["kb"]', f"KB = {launcher!r}")
    source = source.replace('PROBE = ""', f"PROBE = {str(files('kb.probe').joinpath('hook.py'))!r}")
    target = Path("knownfail.py")
    try:
        if target.exists() and not target.read_bytes().startswith(b'"""knownfail for IPython'):
            raise InputError(f"{target} is already here and is not the extension. Move it first.")
        write_atomically(target, source.encode())
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror}.") from None
    click.echo(f"Wrote {target}. Load it with: %load_ext knownfail")


def _answer() -> None:
    """Prints the answer to what `kb.ipython_extension.extension` sends."""
    from kb.checking.evidence import project_behind
    from kb.engine import Engine
    from kb.installing.installed import versions_in
    from kb.model.question import Environment, Question
    from kb.model.scope import Scope
    from kb.present import terminal
    from kb.present.view import own_repro_view
    from kb.probe.records import observed_in
    from kb.running.own_repro import own_repro

    asked = json.load(sys.stdin)
    text, folders = asked["text"], tuple(asked["path"])
    versions = versions_in(folders) | {"python": asked["python"]}
    question = Question(
        text,
        scope=Scope(only_known=asked["only_known"]),
        environment=Environment(versions, asked["platform"], folders),
        observed=observed_in([asked.get("record")], text),
    )
    engine = Engine()
    if asked.get("repro"):  # a second question, so that the advice does not wait for it
        os.environ.pop("KB_ONLINE", None)  # the first has looked up whatever there was
        if repro := own_repro(engine.answer(question), question.observed, engine.corpus):
            terminal.echo(["", *terminal.lines_of(own_repro_view(repro))])
        return
    answer = engine.answer(replace(question, asked=True, project=project_behind(text)))
    is_seen = answer.advice and answer.advice.sure and answer.advice.basis == "environment"
    if answer.verdict == "known" or is_seen or not question.scope.only_known:
        terminal.echo(terminal.answer_lines(answer))
