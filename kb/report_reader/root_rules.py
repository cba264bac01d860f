"""Which of a report's errors is the root: a list of preferences, the strongest first.

Each rule keeps the candidates that it prefers, if there are any. Of those left at the end the first wins, as
what fails later has usually been brought down by it. A rule's example is a paste that would be misread
without it, and whose root has the word "right" in it.
"""

from collections.abc import Callable
from typing import NamedTuple

from kb.report_reader import wording, wrappers
from kb.report_reader.sightings import TITLE, Sighting


class Candidate(NamedTuple):
    root: Sighting
    chain: list[Sighting]
    is_named: bool  # by the title, or by the application's verdict


class Rule(NamedTuple):
    name: str
    prefers: Callable[[Candidate], bool]
    example: str


def best(candidates: list[Candidate]) -> Candidate:
    """The candidate that the rules prefer."""
    for rule in RULES:
        candidates = list(filter(rule.prefers, candidates)) or candidates
    return candidates[0]


def _is_believable(candidate: Candidate) -> bool:
    """False for a type that is only mentioned, and for unmarked words that do not sound like a program's."""
    root = candidate.root
    if root.is_warning:
        return True
    if root.showing == "guess":
        return wording.is_a_programs(root.message)
    if root.showing == "log":
        return wording.machine_likeness(root.message) >= wording.LIKELY
    return bool(root.message) or (root.showing != "mention" and root.position != TITLE)


def _is_marked_or_the_subject(candidate: Candidate) -> bool:
    """Whether a type or a fixed form marks it as an error, or else the title quotes it unmistakably."""
    root = candidate.root
    if root.showing not in ("log", "guess") or root.came_first:
        return True
    return (candidate.is_named or root.position == TITLE) and wording.is_a_programs(root.message)


def _traceback(error: str, script: str = "fit.py") -> str:
    return f'Traceback (most recent call last):\n  File "{script}", line 3, in <module>\n    go()\n{error}\n'


_LAUNCHER = _traceback("subprocess.CalledProcessError: Command 'fit' returned non-zero exit status 1.")

RULES = (
    Rule(
        "an error, over a warning that the title does not name",
        lambda c: not c.root.is_warning or c.is_named,
        "a.py:3: UserWarning: this is slow\nERROR: Failed building wheel for right",
    ),
    Rule(
        "a failed step, over what pip, make or Docker add",
        lambda c: not wrappers.is_build_summary(c.root),
        "```\nninja: error: subcommand failed\nerror: right",
    ),
    Rule(
        "whatever was said before an abort, over the abort",
        lambda c: not wrappers.is_abort(c.root),
        "```\nERROR: the right tile is uneven\nAborted (core dumped)",
    ),
    Rule(
        "believable words, over doubtful ones",
        _is_believable,
        "```\nERROR: see you tomorrow\nERROR: could not open the right file",
    ),
    Rule(
        "an error, over any warning",
        lambda c: not c.root.is_warning,
        "this is deprecated and slow\n```\na.py:3: UserWarning: this is deprecated and slow\n"
        "ERROR: could not open the right file",
    ),
    Rule(
        "what remains, over what the program survived or the person fixed",
        lambda c: not any(each.left_behind for each in c.chain),
        _traceback("KeyError: 'old'") + "I fixed that. The next error:\n" + _traceback("KeyError: 'right'"),
    ),
    Rule(
        "a cause, over a wrapper",
        lambda c: not wrappers.is_wrapper(c.root),
        _LAUNCHER + "ERROR: could not open the right file",
    ),
    Rule(
        "a marked error, over a log record",
        _is_marked_or_the_subject,
        "```\nERROR: could not open the file\n" + _traceback("EOFError: right"),
    ),
    Rule(
        "a cause, over what other processes say once one has died",
        lambda c: not wrappers.is_aftermath(c.root),
        _traceback("BrokenPipeError: [Errno 32] Broken pipe") + _traceback("KeyError: 'right'"),
    ),
    Rule(
        "the exception that the title names",
        lambda c: c.is_named and c.root.type is not None,
        "KeyError: 'right'\n```\nKeyError: 'right'\n```\n" + _traceback("KeyError: 'other'"),
    ),
    Rule(
        "the application's verdict, over the rest of its log",
        lambda c: c.root.is_verdict,
        _traceback("KeyError: 'other'") + "Exception Message: the right tile is uneven",
    ),
    Rule(
        "the first attempt, over what came of trying to mend it",
        lambda c: c.root.came_first,
        "Hello,\nKeyError: 'right'\n\nI renamed it, but then I get\n" + _traceback("KeyError: 'other'"),
    ),
    Rule(
        "the end of a traceback",
        lambda c: c.root.showing == "traceback",
        "```\nKeyError: 'other'\n" + _traceback("KeyError: 'right'"),
    ),
    Rule(
        "a message, over a bare type",
        lambda c: bool(c.root.message) or c.root.showing == "traceback",
        "```\nAssertionError\n```\nIt ends with `KeyError: 'right'`",
    ),
    Rule(
        "a message, over a type that only heads a pasted frame",
        lambda c: '.py", line ' not in c.root.message[:300].partition("\n")[0],
        'Hello,\nImportError: lib/a.py", line 10, in <module>\n    import b\nImportError: right',
    ),
    Rule(
        "a pasted line, over a title or a sentence, which are often retyped",
        lambda c: c.root.showing == "line" and c.root.position != TITLE,
        "Hello,\nIt was once `KeyError: 'other'`.\n\nKeyError: 'right'",
    ),
    Rule(
        "what the title names or holds",
        lambda c: c.is_named or (c.root.position == TITLE and c.root.showing != "log"),
        "KeyError: 'right'\nOn Windows I get `KeyError: 'other'`.",
    ),
    Rule(
        "an exception, over words with no type",
        lambda c: c.root.type is not None,
        "```\nCUDA error: out of memory\nKeyError: 'right'",
    ),
    Rule(
        "unmistakable words",
        lambda c: c.root.showing in ("log", "guess") and wording.is_a_programs(c.root.message),
        "```\nERROR: could not open the file\nERROR: No module named 'right'",
    ),
)
