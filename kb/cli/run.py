"""`kb run`."""

from contextlib import suppress
from dataclasses import replace

import click

from kb import terminal
from kb.running.relay import end_like, run_relayed
from kb.running.verdict import answer_for, memory_kills


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("arguments", nargs=-1, required=True, metavar="COMMAND...", type=click.UNPROCESSED)
def command(arguments: tuple[str, ...]) -> None:
    """Run a command, and answer its error if it fails.

    Its output, input, signals and exit code stay as they are. The answer goes to standard error.

    \b
    Example:
      kb run -- python train.py --epochs 3
    """
    kills_before = memory_kills()
    code, output = run_relayed(arguments)
    try:
        answer = answer_for(arguments[0], code, output, killed_for_memory=memory_kills() > kills_before)
        # There is nothing more to paste: the whole output was read.
        lines = terminal.answer_lines(replace(answer, missing=())) if answer else []
    except Exception as error:  # whatever goes wrong here, the exit code must be the command's
        lines = [f"kb: could not answer: {error}"]
    if lines:
        with suppress(OSError):
            terminal.echo(["", "--- knownfail ---", *lines], err=True)
    end_like(code)
