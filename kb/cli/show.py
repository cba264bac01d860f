"""`kb show`."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches

import click

from kb.errors import InputError
from kb.failure_loader.load import load_corpus, open_corpus
from kb.model.answer import FailureAnswer
from kb.model.failure import Failure
from kb.present import terminal
from kb.present.view import failure_view
from kb.sources.corpus.wording import describe

MOST_HINTS = 6


def _complete(ctx: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    names = list(open_corpus())
    if "/" in typed:
        names = [f"{failure.id}/{cause.id}" for failure in load_corpus() for cause in failure.causes]
    return [name for name in names if name.startswith(typed)]


@click.command()
@click.argument("name", metavar="ID[/CAUSE]", shell_complete=_complete)
@click.option("--repro", is_flag=True, help="Print only the script that fails.")
@click.option("--fixed", is_flag=True, help="Print only the fixed script.")
def command(name: str, repro: bool, fixed: bool) -> None:
    """Show a failure, or one of its causes.

    With no cause named, --repro and --fixed take the commonest that has a script.

    \b
    Examples:
      kb show zero-dim-index
      kb show embedding-indices-not-integer/float-constructor --repro | python
    """
    if repro and fixed:
        raise InputError("Give either --repro or --fixed, not both.")
    failure = look_up(name)
    if not (repro or fixed):
        terminal.echo(terminal.lines_of(failure_view(failure)))
        return
    scripted = [cause for cause in failure.causes if cause.repro]
    if not scripted:
        raise InputError(f"{name} has no script. {failure.causes[0].evidence}")
    click.echo(scripted[0].repro if repro else scripted[0].fixed, nl=False)


def look_up(name: str) -> FailureAnswer:
    """The failure, with only the cause that is named. A cause's id will do if only one failure has it."""
    failure_id, _, cause_id = name.lower().partition("/")
    failures = open_corpus()
    if failure_id not in failures:
        owners = [one.id for one in failures.values() if failure_id in (cause.id for cause in one.causes)]
        if cause_id or len(owners) != 1:
            raise InputError(f"There is no failure {failure_id!r}. {_hint(failure_id, load_corpus())}")
        failure_id, cause_id = owners[0], failure_id
    failure = describe(failures[failure_id])
    causes = tuple(cause for cause in failure.causes if cause_id in ("", cause.id))
    if not causes:
        known = ", ".join(cause.id for cause in failure.causes)
        raise InputError(f"{failure_id} has no cause {cause_id!r}. Its causes are {known}.")
    return replace(failure, causes=causes)


def _hint(typed: str, failures: Sequence[Failure]) -> str:
    """The causes of that id, or the failures whose id or title holds every word, or the nearest id."""
    words = typed.replace("-", " ").split()
    near = (
        [f"{one.id}/{typed}" for one in failures for cause in one.causes if cause.id == typed]
        or [one.id for one in failures if all(word in f"{one.id} {one.title.lower()}" for word in words)]
        or get_close_matches(typed, [one.id for one in failures], n=1)
    )
    return f"Did you mean {' or '.join(near[:MOST_HINTS])}?" if near else "`kb list` names them all."
