"""`kb new`."""

import shlex
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import click

from kb import settings
from kb.cli import examples
from kb.engine import Engine
from kb.errors import InputError
from kb.failure_loader import load
from kb.failure_loader.drafting import Example, as_template, draft
from kb.failure_loader.extending import add_cause, failures_in, takes_causes
from kb.failure_loader.parse import Draft, parse_failure
from kb.model.failure import Failure
from kb.model.question import Question
from kb.model.scope import Scope
from kb.present.terminal import printable
from kb.receipts.storage import is_shipped, read_receipts, receipts_file, update_receipts
from kb.sources.corpus.signatures import wording_of

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("name", metavar="ID")
@click.argument("report", nargs=-1, metavar="[TEXT|FILE|URL]")
@click.option("--broken", type=_FILE, help="A script that makes the mistake. With no report, it is run.")
@click.option("--fixed", type=_FILE, help="The same script, mended.")
@click.option("--python", metavar="PATH", help="What runs them.  [default: the current stack, or python]")
@click.option("--gap", metavar="FINGERPRINT", help="Draft from this gap of `kb gaps`, not from a report.")
@click.option("--add-to", metavar="FAILURE", help="Draft ID as one more cause of this failure.")
@click.option("--anyway", is_flag=True, help="Draft a failure though its error is already known.")
@click.option(
    "--folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where to write.  [default: the first of KB_FAILURES, or this folder]",
)
def command(
    name: str,
    report: tuple[str, ...],
    broken: Path | None,
    fixed: Path | None,
    python: str | None,
    gap: str | None,
    add_to: str | None,
    anyway: bool,
    folder: Path | None,
) -> None:
    """Draft a failure, or a cause of a known one, from two scripts, a report or a gap.

    A draft is not served until its advice is written and `draft: true` is removed.

    \b
    Examples:
      kb new cache-locked --broken broken.py --fixed fixed.py
      kb new cache-locked error.log --folder .kb/failures
      kb new cache-locked --gap 3f2a9c
    """
    if gap and report:
        raise InputError("Give either a report or --gap, not both.")
    if bool(broken) != bool(fixed):
        raise InputError("Give both --broken and --fixed.")
    if python and (gap or report or not broken):
        raise InputError("--python runs --broken and --fixed, which is done only when there is no report.")
    if add_to and anyway:
        raise InputError("Give either --add-to or --anyway, not both.")
    if not add_to and (taken := load.failure_files().get(name)):
        raise InputError(f"{name} already exists, in {taken}.")
    with suppress(Draft):
        parse_failure(draft("id", Example(None)), name)  # refuses an id that nothing may have

    engine, in_folder = Engine(), failures_in(folder) if folder else ()
    failures = {failure.id: failure for failure in (*engine.failures, *in_folder)}
    if add_to and add_to not in failures:
        raise InputError(f"There is no failure {add_to!r} to add to. `kb list` has them all.")

    diff = examples.diff_between(broken, fixed) if broken and fixed else None
    if gap:
        question, example = examples.from_gap(gap)
    elif broken and fixed and not report:
        question, example = examples.from_running(broken, fixed, python)
    else:
        question, example = examples.from_report(report)
    example = replace(example, diff=diff)

    if not (add_to or anyway) and example.error:
        scope = Scope(repos=frozenset(), project_failures=in_folder, only_known=True)
        add_to = _offer_a_cause(engine, replace(question, scope=scope), failures, name)
    if add_to:
        path = _draft_cause(failures[add_to], name, example, folder)
        click.echo(f"Drafted the cause {name} in {path}. {_next_steps(path)}")
    else:
        path = _target(folder) / f"{name}.md"
        _write(path, draft(name, example), "x")
        click.echo(f"Drafted {path}. {_next_steps(path)}")


def _offer_a_cause(engine: Engine, question: Question, failures: dict[str, Failure], name: str) -> str | None:
    """The known failure that the person agrees to add to, or None where the error is of no known failure."""
    answer = engine.answer(question)
    known = failures.get(answer.failures[0].id) if answer.verdict == "known" else None
    if known is None:
        if answer.advice and answer.advice.sure:
            action = answer.advice.text.partition("\n")[0]
            click.echo(printable(f"kb: `kb search` already answers this error: {action}"), err=True)
        return None
    lines = [f"This error is already known: {known.title} ({known.id}), with these causes:"]
    lines += [f"  {cause.id}: {cause.title}" for cause in known.causes]
    click.echo("\n".join(map(printable, lines)), err=True)
    if not takes_causes(known):
        raise InputError("Nothing was written. If yours is not that released bug, run again with --anyway.")
    if sys.stdin and sys.stdin.isatty() and click.confirm(f"Add {name} to them?", default=True, err=True):
        return known.id
    raise InputError(
        f"Nothing was written. Run again with `--add-to {known.id}` to add {name} as a cause, "
        "or with --anyway for a failure of its own."
    )


def _draft_cause(failure: Failure, name: str, example: Example, folder: Path | None) -> Path:
    """The file that has the cause now: the failure's own, or a team's copy of a built-in one."""
    content, path = add_cause(failure, name, example), Path(failure.path)
    if is_shipped(failure) and not _works_on_the_built_in(folder):
        path = _target(folder) / path.name
        _write(path, content, "x")
        update_receipts(
            receipts_file(replace(failure, path=str(path))), read_receipts(receipts_file(failure))
        )
        click.echo(f"{path} is a copy that replaces the built-in failure, in later releases too.", err=True)
    else:
        _write(path, content, "w")
    error = example.error
    if error and not wording_of(failure, error.type, error.message):
        wording = as_template(error.message)
        click.echo(printable(f"No wording of {failure.id} fits. Add to its `messages`: {wording}"), err=True)
    if len(failure.causes) == 1 and failure.causes[0].sure is None:
        click.echo("Of two causes, neither is sure by default: give them `cues`, or one `sure`.", err=True)
    return path


def _target(folder: Path | None) -> Path:
    return folder or next(iter(settings.team_folders()), Path())


def _works_on_the_built_in(folder: Path | None) -> bool:
    """Whether files go among the built-in ones, or to the top of the clone that holds them."""
    target, built_in = _target(folder).resolve(), load.BUILT_IN.resolve()
    return target.is_relative_to(built_in) or target / "kb" / "data" / "failures" == built_in


def _write(path: Path, content: str, mode: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open(mode, encoding="utf-8") as file:
            file.write(content)
    except OSError as problem:
        raise InputError(f"Cannot write {path}: {problem.strerror}.") from None


def _next_steps(path: Path) -> str:
    verify = f"kb verify {path.stem}"
    if load.failure_files().get(path.stem) != path.resolve():  # it is in no folder that this `kb` reads
        verify = f"KB_FAILURES={shlex.quote(str(path.parent))} {verify}"
    return f"Write its advice, remove `draft: true`, then run: {verify}"
