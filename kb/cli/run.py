"""`kb run`."""

import json
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path

import click

from kb import settings
from kb.model.question import Program, Question
from kb.probe.records import environment_with, probe_folder, records_in
from kb.running.memory import memory_kills
from kb.running.relay import end_like, run_relayed

STOPPED_ON_PURPOSE = {code for n in (1, 2, 13, 15) for code in (-n, 128 + n)}  # SIGHUP, INT, PIPE and TERM


_FILE = click.Path(dir_okay=False, writable=True, readable=False, path_type=Path)


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("arguments", nargs=-1, required=True, metavar="COMMAND...", type=click.UNPROCESSED)
@click.option(
    "--save-answer",
    type=_FILE,
    help="If the command fails, also write the answer there as JSON, whatever its verdict.",
)
@click.option("--save-repro", type=_FILE, help="If a repro is made from your shapes, also write it there.")
@click.option("--no-probe", is_flag=True, help="Do not look at the tensors of a Python program that fails.")
@click.option("--online", is_flag=True, help="Read releases that are not shipped from the package index.")
def command(
    arguments: tuple[str, ...],
    save_answer: Path | None,
    save_repro: Path | None,
    no_probe: bool,
    online: bool,
) -> None:
    """Run a command, and answer its error if it fails.

    Its output, input, signals and exit code stay as they are. The answer goes to standard error.

    \b
    Example:
      kb run -- python train.py --epochs 3
    """
    for option, path in (("--save-answer", save_answer), ("--save-repro", save_repro)):
        if path and not path.parent.is_dir():
            raise click.BadParameter(f"there is no folder {path.parent}", param_hint=option)
    online = settings.online() or online  # a bad setting is refused before the command runs
    kills_before = memory_kills()
    with nullcontext() if no_probe else probe_folder() as folder:
        code, output = run_relayed(arguments, environment_with(folder) if folder else None)
        records = records_in(folder) if folder and code else []
    program = Program(code, killed_for_memory=memory_kills() > kills_before)
    try:
        if code == 0:
            _mention_a_warning(output)
        elif save_answer or code not in STOPPED_ON_PURPOSE:
            from kb.running.questions import about_the_end  # only a command that failed waits for these

            question = about_the_end(arguments[0], program, output, records)
            _answer(replace(question, online=online), save_answer, save_repro)
    except Exception as error:  # whatever goes wrong here, the exit code must be the command's
        _say([f"kb: could not answer: {error}"])
    end_like(code)


def _answer(question: Question, save_answer: Path | None, save_repro: Path | None) -> None:
    """Prints the answer if there is an error or a failure to speak of, and then the reader's own repro."""
    from kb.engine import Engine
    from kb.present.terminal import answer_lines, lines_of
    from kb.present.view import own_repro_view
    from kb.running.own_repro import own_repro

    assert question.program
    engine = Engine()
    answer = engine.answer(question)
    if (answer.failures or answer.error) and question.program.exit_code not in STOPPED_ON_PURPOSE:
        _say(["", "--- knownfail ---", *answer_lines(answer)])
    repro = None
    with suppress(KeyboardInterrupt):  # nobody has to wait for it
        repro = own_repro(answer, question.observed, engine.corpus)
    if repro:
        _say(["", *lines_of(own_repro_view(repro))])
    if save_answer:
        save_answer.write_text(
            json.dumps(replace(answer, own_repro=repro).to_dict()) + "\n", encoding="utf-8"
        )
    if save_repro and repro:
        save_repro.write_text(repro.repro, encoding="utf-8")
    elif save_repro:
        _say([f"kb: no repro could be made for this error, so {save_repro} was not written."])


def _mention_a_warning(output: bytes) -> None:
    """Prints one line for the first warning that is a known failure."""
    if b"Warning" not in output:
        return
    from kb.engine import Engine
    from kb.present.terminal import printable
    from kb.running.questions import about_the_warnings

    engine = Engine()
    for answer in map(engine.answer, about_the_warnings(output)):
        if answer.verdict == "known":
            failure = answer.failures[0]
            _say([printable(f"kb: a warning above is known: {failure.title} (kb show {failure.id})")])
            return


def _say(lines: list[str]) -> None:
    from kb.present.terminal import echo

    with suppress(OSError):
        echo(lines, err=True)
