"""Telling from what a program printed next that it caught an error and carried on.

Where a program says so itself ("Exception ignored", "falling back"), `tracebacks` has marked the error.
A rule's example is a paste that would be misread without it, and whose root has the word "right" in it.
"""

import re
from collections import Counter
from collections.abc import Callable
from itertools import takewhile
from pathlib import PurePosixPath
from typing import NamedTuple

from kb.model.report import Frame
from kb.report_reader import wrappers
from kb.report_reader.escapes import FENCE
from kb.report_reader.line import Line
from kb.report_reader.messages import is_personal
from kb.report_reader.sightings import Sighting, is_same_error

_MOST_COMPARED = 20
_MOST_ABOVE = 60  # lines
_ENOUGH_ROUNDS = 5
_ENOUGH_STEPS = 3  # another rank may print one or two before it notices
_PROGRESS = re.compile(r"(?i)\b(?:step|epoch|iter|iteration|batch|loss)\b[\W_]{0,4}\d")
_PROMPT = re.compile(r"\s*(?:\$ |>>> |In \[|#+ |PS [A-Z]:|[A-Z]:\\[^>]*>|(?:\(\S+\) )?\S+@\S+[:$#]|\S+\$ )")
_IN_THE_BACKGROUND = re.compile(r"threading\.py|multiproc|worker|concurrent/futures")
_MISSES_A_STEP = r"(?i)OSError|not ?found|no such|exist|fail|exit|return ?code|status|Assertion"
_DOES_WITHOUT = re.compile(
    r"(?i)\b(?:skip(?:s|ped|ping)?|optional|without|disabl(?:ed|ing)|ignor(?:ed|ing)"
    r"|fall(?:ing)? ?back|instead)\b"
)
_CANNOT_DO_WITHOUT = re.compile(r"(?i)\b(?:cannot|can't|unable|requir|need|must|install\b|abort|exit)")


class Sequel(NamedTuple):
    """An exception, and what the same run printed from there to its next error."""

    error: Sighting
    above: list[Line]  # where later output stands, if standard output was read before standard error
    output: list[Line]
    next_traceback: Sighting | None  # if it is a failure of its own
    last_traceback: Sighting | None  # of the run, likewise


class Rule(NamedTuple):
    name: str
    holds: Callable[[Sequel], bool]
    example: str


def mark_survived(sightings: list[Sighting], lines: list[Line], title: list[Line]) -> None:
    """Marks the exceptions that the program outlived, each with those that it was chained to."""
    errors = [each for each in sightings if each.type and not each.is_warning]
    following: Sighting | None = None
    ending: list[Sighting] = []  # the last chain of the run
    for error in reversed(errors):
        between = lines[error.position + 1 : following.position + 1 if following else None]
        same_run = list(takewhile(_is_output, between))
        if len(same_run) < len(between):
            following, ending = None, []
        is_chained = bool(following and following.link and following.source == error.source)
        if following and is_chained:
            error.left_behind |= following.left_behind
        if _may_have_been_caught(error):
            above = title + lines[max(error.position - _MOST_ABOVE, 0) : error.position]
            sequel = _sequel(error, above, same_run, following, [] if is_chained else ending)
            error.left_behind |= any(rule.holds(sequel) for rule in RULES)
        if (is_chained and ending and ending[-1] is following) or (not ending and _is_its_own_failure(error)):
            ending.append(error)
        following = error


def mark_repeats(sightings: list[Sighting], lines: list[Line]) -> None:
    """Marks the log records and bare words that only repeat or head an exception that was left behind."""
    errors = [each for each in sightings if each.type and each.message]
    remaining = {each.message for each in errors if not each.left_behind}
    over = [each.message[:100] for each in errors if each.message not in remaining][:_MOST_COMPARED]
    heads = {_line_above(each, lines) for each in errors if each.left_behind and each.frames}
    for sighting in sightings:
        sighting.left_behind |= sighting.showing == "log" and sighting.position in heads
        if sighting.type is None:
            sighting.left_behind |= any(message in sighting.message for message in over)


def _line_above(error: Sighting, lines: list[Line]) -> int:
    """The position over its traceback, where `logging.exception` puts its record."""
    position = error.position - 1
    while position >= 0 and lines[position].role == "traceback":
        position -= 1
    return position


def _may_have_been_caught(error: Sighting) -> bool:
    """False if it ended a thread, a worker or `python -m`, as output can follow those all the same."""
    if not error.frames:
        return True
    first = error.frames[0]
    return not (_IN_THE_BACKGROUND.search(first.path) or first.function == "_run_module_as_main")


def _sequel(
    error: Sighting, above: list[Line], below: list[Line], following: Sighting | None, ending: list[Sighting]
) -> Sequel:
    """What surrounds the error. `ending` is the run's last chain, from its end."""
    if following and (following.link or not _is_a_new_failure(following, error)):
        following = None
    is_new = all(_is_a_new_failure(each, error) for each in ending[:_MOST_COMPARED])
    return Sequel(
        error,
        above,
        [line for line in below if line.source == error.source],
        following,
        ending[0] if ending and is_new and not _lacks_a_result(ending[-1]) else None,
    )


def _is_output(line: Line) -> bool:
    """False where one run's output may end: at a fence, a prompt or a person's words."""
    if line.role or line.level:
        return True
    text = line.text[:300]
    return not (text == FENCE or text.endswith(":") or _PROMPT.match(text) or is_personal(text))


def _is_a_new_failure(later: Sighting, error: Sighting) -> bool:
    """Whether the same process went on to a traceback that neither repeats the error nor follows from it."""
    if error.source not in ("", later.source):  # torch puts `[rank0]:` before an uncaught error only
        return False
    is_repeated = is_same_error(later, error) and bool(later.message) == bool(error.message)
    return _is_its_own_failure(later) and not (is_repeated or wrappers.is_wrapper(error))


def _is_its_own_failure(error: Sighting) -> bool:
    """Whether it is a traceback that was not survived, and no launcher's or other rank's echo of one."""
    if error.showing != "traceback" or error.left_behind or re.search("NCCL|[Gg]loo", error.message):
        return False
    return not (wrappers.is_wrapper(error) or wrappers.is_aftermath(error))


def _lacks_a_result(later: Sighting) -> bool:
    """Whether it is what comes of using a value that a failed step never made."""
    return later.type in ("NameError", "UnboundLocalError") or "NoneType" in later.message


def _is_the_top(frame: Frame) -> bool:
    """Whether a program may start there. A caught traceback starts at its `try` instead."""
    if frame.function != "<module>":
        return frame.function in ("", "_run_module_as_main")
    is_imported = frame.path.endswith("__init__.py") or "-packages/" in frame.path
    return not is_imported or frame.path.endswith("__main__.py")


def _was_caught(error: Sighting) -> bool:
    return bool(error.frames) and not _is_the_top(error.frames[0])


def _made_progress(sequel: Sequel) -> bool:
    steps = (
        line.bars_above + bool(not line.role and _PROGRESS.search(line.text[:300])) for line in sequel.output
    )
    return sum(steps) >= _ENOUGH_STEPS


def _did_without_an_import(sequel: Sequel) -> bool:
    """A `NameError` next shows that it could not do without."""
    is_import = sequel.error.type in ("ImportError", "ModuleNotFoundError")
    return is_import and sequel.next_traceback is not None and sequel.next_traceback.type != "NameError"


def _failed_elsewhere_in_the_script(sequel: Sequel) -> bool:
    """Also in a script that `python -m` ran, or that imported the file with the `try`."""
    fatal = sequel.last_traceback
    if not (sequel.error.frames and fatal and fatal.frames) or _was_caught(fatal):
        return False
    caught = sequel.error.frames[0]
    lines = {frame.line for frame in fatal.frames if frame.path == caught.path}
    return bool(lines) and caught.line not in lines


def _failed_later_from_the_top(sequel: Sequel) -> bool:
    fatal = sequel.last_traceback
    if not (fatal and fatal.frames and fatal.frames[0].function):
        return False
    return _was_caught(sequel.error) and not _was_caught(fatal)


def _failed_later_in_the_next_file(sequel: Sequel) -> bool:
    """The first may be a script that the second ran. Then the second says so, or misses its files."""
    fatal = sequel.last_traceback
    if not (sequel.error.frames and fatal and fatal.frames) or _was_caught(fatal):
        return False
    if re.search(_MISSES_A_STEP, f"{fatal.type} {fatal.message[:300]}"):
        return False
    caught = PurePosixPath(sequel.error.frames[0].path)
    paths = {PurePosixPath(frame.path) for frame in fatal.frames}
    return (
        bool(caught.parent.name) and caught not in paths and caught.parent in {path.parent for path in paths}
    )


def _went_round_a_loop(sequel: Sequel) -> bool:
    """Lines that differ only in their numbers, whatever they count."""
    plain = {line.text: line for line in sequel.output if not line.role and line.level in ("", "info")}
    rounds = Counter(line.shape for line in plain.values())
    return sequel.last_traceback is not None and max(rounds.values(), default=0) >= _ENOUGH_ROUNDS


def _said_it_does_without(sequel: Sequel) -> bool:
    """Said above the traceback, it counts only if that was caught or the program sums up its own failure."""
    missing = re.search(r"'([\w-]{2,})[^']*'", sequel.error.message[:300])
    if missing is None or sequel.error.showing != "traceback":
        return False
    name = re.compile(rf"(?i)\b{missing[1].replace('_', '.')}\b")
    above = [line.text[:300] for line in sequel.above if not line.role and _is_output(line)]
    said = [line.text[:300] for line in sequel.output if not line.role]
    if _was_caught(sequel.error) or any(re.search(r"(?i)\b[1-9]\d* (?:\w+ )?failed", each) for each in above):
        said += above
    about_it = (text for text in said if name.search(text) and not _CANNOT_DO_WITHOUT.search(text))
    return any(map(_DOES_WITHOUT.search, about_it))


_HEADER = "Traceback (most recent call last):\n"
_FATAL = f"{_HEADER}  File \"fit.py\", line 40, in <module>\n    fit()\nKeyError: 'right'"

RULES = (
    Rule(
        "it went on training",
        _made_progress,
        f"{_HEADER}OSError: no checkpoint\nstep 1 loss 2.3\nstep 2 loss 2.1\nstep 3 loss 2.0\n{_FATAL}",
    ),
    Rule(
        "it did without an import, and failed later",
        _did_without_an_import,
        f"{_HEADER}ModuleNotFoundError: No module named 'apex'\nLoading the model\n{_FATAL}",
    ),
    Rule(
        "it failed later at another line of the same script",
        _failed_elsewhere_in_the_script,
        f'{_HEADER}  File "fit.py", line 9, in <module>\n    load()\nOSError: no checkpoint\n{_FATAL}',
    ),
    Rule(
        "its traceback starts at a `try`, and a later one at the top of the program",
        _failed_later_from_the_top,
        f'{_HEADER}  File "helper.py", line 9, in resume\n    load()\nOSError: no checkpoint\n{_FATAL}',
    ),
    Rule(
        "it failed later in another file of the same folder, for a reason of its own",
        _failed_later_in_the_next_file,
        f'{_HEADER}  File "/app/helper.py", line 9, in <module>\n    load()\nOSError: no checkpoint\n'
        + _FATAL.replace("fit.py", "/app/fit.py"),
    ),
    Rule(
        "it went round a loop, and failed later",
        _went_round_a_loop,
        f"{_HEADER}OSError: no checkpoint\n" + "".join(f"Shard {n} done\n" for n in range(5)) + _FATAL,
    ),
    Rule(
        "it says that it does without what is missing",
        _said_it_does_without,
        f"{_HEADER}ImportError: No module named 'timm'\nThe timm models are disabled\nKeyError: 'right'",
    ),
)
