"""What `kb new` starts from: a report, a gap, or a broken and a fixed script."""

import ast
import shutil
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import click

from kb.cli.inputs import read_question
from kb.errors import InputError
from kb.failure_loader.drafting import Example, diff_of, without_own_output
from kb.model.failure import LARGEST_FILE, Expectation
from kb.model.question import Question
from kb.model.report import Error
from kb.present.terminal import printable
from kb.receipts.stacks import CURRENT
from kb.report_reader import read_report
from kb.report_reader.decoding import text_of
from kb.report_reader.fingerprints import headline
from kb.safety.redaction import has_secret, redact
from kb.store.gaps import find_gaps
from kb.store.store import Store
from kb.verify import building, sandbox, selection
from kb.verify.execution import Execution, Limits
from kb.verify.interpreter import Interpreter

MOST_SOURCES = 5


def from_report(arguments: Sequence[str]) -> tuple[Question, Example]:
    """The report in these arguments, and its example."""
    question = read_question(arguments)
    return _example(question.text, question.title, arguments if question.scope.exclude else ())


def from_gap(fingerprint: str) -> tuple[Question, Example]:
    """A report of the one gap whose fingerprint begins so, and its example."""
    with Store() as store:
        gaps = [gap for gap in find_gaps(store) if gap.fingerprint.startswith(fingerprint.lower())]
        public = {repository.name for repository in store.repositories() if not repository.private}
        if len(gaps) != 1:
            raise InputError(f"{len(gaps) or 'No'} gaps begin with {fingerprint}. `kb gaps` lists them.")
        # The gap has only the first line of its error.
        thread = store.thread(gaps[0].threads[0].repo, gaps[0].threads[0].number)
    # A failure file gets shared, so it names no private thread.
    sources = [thread.url for thread in gaps[0].threads if thread.repo in public][:MOST_SOURCES]
    shown = thread and read_report(thread.body, thread.title).error
    if thread and shown and headline(shown) == gaps[0].error:
        return _example(thread.body, thread.title, sources)
    return _example(gaps[0].error, "", sources)


def diff_between(broken: Path, fixed: Path) -> str:
    """The diff of the two scripts, which must be Python and must differ."""
    scripts = _script(broken), _script(fixed)
    if scripts[0] == scripts[1]:
        raise InputError(f"{broken} and {fixed} are the same, so there is no diff to write.")
    return diff_of(*scripts)


def from_running(broken: Path, fixed: Path, python: str | None) -> tuple[Question, Example]:
    """What the broken script prints when it is run as `kb verify` would, and its example."""
    where = selection.interpreter_at(python) if python else _usual_python()
    click.echo(f"Running {broken} and {fixed} with {where}, each in an empty folder.", err=True)
    if sandbox.bubblewrap() is None:
        click.echo("No working bubblewrap: scripts run as plain processes, with your rights.", err=True)
    with closing(Interpreter(where, Limits(), own=True)) as interpreter:
        before, after = (interpreter.run(_script(path), fresh=True) for path in (broken, fixed))
    if before.stopped:
        raise InputError(f"{broken} was stopped: {before.stopped}.")
    if not after.passed:
        raise InputError(
            f"{fixed} fails: {printable(after.stopped or after.tail(1) or f'exit code {after.code}')}. "
            "Mend it, choose another --python, or give the report, and nothing is run."
        )
    expect, output = _ending(before), f"{before.stdout}\n{before.stderr}"
    if expect == "exit" and not output.strip():
        raise InputError(f"{broken} ends with code {before.code} and no message: start from a report.")
    if expect == "assertion":
        return Question(output), Example(None, expect=expect)
    if expect == "warning" and read_report(before.stderr).error is None:
        raise InputError(f"{broken} does not fail. Have it `assert` what is right, or give the report.")
    if expect == "exit" and read_report(output).error is None:  # words with no type, such as `sys.exit`'s
        return Question(output), Example(Error(None, redact(before.tail(1))), expect=expect)
    question, example = _example(output if expect == "exit" else before.stderr, "", ())
    return question, replace(example, expect=expect)


def _example(text: str, title: str, sources: Sequence[str]) -> tuple[Question, Example]:
    question = Question(redact(without_own_output(text)), redact(title))
    error = read_report(question.text, question.title).error
    if error is None:
        raise InputError("There is no error message in that report to make a template of.")
    return question, Example(error, sources)


def _script(path: Path) -> str:
    try:
        with path.open("rb") as file:
            script = text_of(file.read(LARGEST_FILE + 1)).replace("\r\n", "\n")
        if len(script) > LARGEST_FILE // 4:
            raise InputError(f"{path} is too long for a repro.")
        ast.parse(script)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (SyntaxError, ValueError) as error:
        raise InputError(f"{path} is not a Python script: {error}.") from None
    if has_secret(script):
        raise InputError(f"{path} holds a token or key, and a failure file gets shared. Take it out.")
    return script.strip("\n") + "\n"


def _usual_python() -> Path:
    if building.is_built(CURRENT):
        return building.python_of(CURRENT)
    return selection.interpreter_at("python" if shutil.which("python") else "python3")


def _ending(run: Execution) -> Expectation:
    if run.passed:
        return "warning"
    if not run.errors:
        return "exit"
    return "assertion" if run.errors[0].by_script and run.errors[0].type == "AssertionError" else "exception"
