"""`kb gaps`."""

from functools import partial
from importlib.metadata import entry_points

import click

from kb.engine import Engine
from kb.errors import InputError
from kb.model.question import Question
from kb.model.scope import Scope
from kb.present import terminal
from kb.present.view import clipped
from kb.store.gaps import Gap, find_gaps, quoted_fix, worth_writing
from kb.store.store import Store
from kb.wording import counted

THREADS_SHOWN = 3


@click.command()
@click.option(
    "--repo", "repos", multiple=True, metavar="OWNER/REPO", help="Count only this repository's threads."
)
@click.option(
    "--limit", type=click.IntRange(min=1), default=20, show_default=True, help="How many gaps to list."
)
def command(repos: tuple[str, ...], limit: int) -> None:
    """List the commonest errors that `kb search` cannot answer, and the failures that were voted down.

    \b
    Example:
      kb gaps --repo huggingface/datasets
    """
    with Store() as store:
        gaps = find_gaps(store, {repo.lower() for repo in repos})
        gaps = worth_writing(store, gaps, limit, partial(_is_answered, Engine()))
    lines = [line for gap in gaps for line in _gap_lines(gap)]
    if lines:
        lines.append("To draft a failure from one: kb new ID --gap FINGERPRINT")
    else:
        lines.append("No indexed thread has an unanswered error. `kb sync` and `kb import` bring threads in.")
    if tallies := [tally for source in entry_points(group="kb.votes") for tally in source.load()()]:
        lines += ["", "Voted down:", *(f"  {t.failure}: {t.down} against, {t.up} for" for t in tallies)]
    terminal.echo(lines)


def _is_answered(engine: Engine, text: str, title: str) -> bool:
    """Whether `kb search` knows the error or gives advice, with no thread to quote from."""
    try:
        answer = engine.answer(Question(text, title, Scope(repos=frozenset())))
    except InputError:
        return False
    return answer.verdict == "known" or answer.advice is not None


def _gap_lines(gap: Gap) -> list[str]:
    solved = sum(bool(quoted_fix(thread)) for thread in gap.threads)
    count = f"{counted(len(gap.threads), 'thread')}, {solved} solved"
    lines = [f"{click.style(gap.fingerprint, fg='cyan')}  {count}", f"  {_clipped(gap.error, 200)}"]
    for thread in gap.threads[:THREADS_SHOWN]:
        lines.append(f"  {_clipped(thread.url, 200)}")
        if fix := quoted_fix(thread):
            lines.append(f'    quoted, not verified: "{_clipped(fix, 240)}"')
    return [*lines, ""]


def _clipped(text: str, most: int) -> str:
    return terminal.printable(clipped(text, most))
