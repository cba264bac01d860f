"""`kb search`."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import click

from kb import settings
from kb.cli.batch import answer_batch
from kb.cli.inputs import opened, read_question
from kb.engine import Engine
from kb.errors import InputError
from kb.model.answer import Answer
from kb.model.question import Question
from kb.model.scope import Scope
from kb.present import terminal
from kb.store.repo_names import host_and_repo


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("report", nargs=-1, metavar="[TEXT|FILE|URL]")
@click.option("--json", "as_json", is_flag=True, help="Print the answer as JSON.")
@click.option("--batch", metavar="FILE", help="Answer JSON Lines of title and body, as JSON, line for line.")
@click.option(
    "--repo", "repos", multiple=True, metavar="OWNER/REPO", help="Show only this repository's threads."
)
@click.option("--only-known", is_flag=True, help="Print nothing unless the verdict is `known`.")
@click.option(
    "--project", type=click.Path(path_type=Path), help="Take this project's requirements into account."
)
@click.option("--online", is_flag=True, help="Read releases that are not shipped from the package index.")
def command(
    report: tuple[str, ...],
    as_json: bool,
    batch: str | None,
    repos: tuple[str, ...],
    only_known: bool,
    project: Path | None,
    online: bool,
) -> None:
    """Answer an error: its cause, its fix and a repro.

    Takes the text itself, a log or notebook file, a screenshot, the URL of a GitHub issue or discussion,
    or standard input.

    \b
    Examples:
      kb search "RuntimeError: Could not infer dtype of NoneType"
      python train.py 2>&1 | kb search
    """
    scope = Scope(repos=frozenset(map(_repo_name, repos)) or None, only_known=only_known)
    if batch is not None:
        if report or only_known:
            raise InputError(
                "--batch answers every line of its file, and takes no report and no --only-known."
            )
        with opened(batch) as file:
            for answer in answer_batch(_answering(scope, project, online), file):
                click.echo(json.dumps(answer.to_dict()))
        return
    question = replace(read_question(report), brief=not as_json)
    answer = _answering(scope, project, online)(question)
    if only_known and answer.verdict != "known":
        return
    if as_json:
        click.echo(json.dumps(answer.to_dict()))
    else:
        terminal.echo(terminal.answer_lines(answer))


def _answering(scope: Scope, project: Path | None, online: bool) -> Callable[[Question], Answer]:
    """The function that answers a question with these options."""
    online = settings.online() or online  # a bad setting is no fault of one line of a batch
    engine, pastes = Engine(), None
    if project is not None:
        from kb.checking.evidence import Pastes

        pastes = Pastes(project)

    def answer(question: Question) -> Answer:
        own_scope = replace(scope, exclude=question.scope.exclude)
        question = replace(question, scope=own_scope, asked=True, online=online)
        return engine.answer(pastes.placed(question) if pastes else question)

    return answer


def _repo_name(typed: str) -> str:
    """OWNER/REPO in lower case, also from the repository's address."""
    name = "/".join(host_and_repo(typed)[1].split("/")[:2]).removesuffix(".git")
    if not re.fullmatch(r"[\w.-]+/[\w.-]+", name):
        click.echo(f"kb: --repo takes OWNER/REPO, so {typed!r} matches no threads.", err=True)
    return name
