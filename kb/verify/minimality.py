"""Looking for a statement that a repro can do without."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from kb.verify.judging import Finding, Trial
from kb.verify.syntax import statements
from kb.verify.warming import layers_for


def _without(script: str, statement: ast.stmt) -> str:
    lines = script.encode().splitlines(keepends=True)  # a node's columns count bytes
    first = min([statement.lineno, *(node.lineno for node in getattr(statement, "decorator_list", ()))]) - 1
    last = (statement.end_lineno or statement.lineno) - 1
    head, rest = lines[first][: statement.col_offset], lines[last][statement.end_col_offset :]
    # `pass` keeps a block whole; at the top it would end the run of imports that decides what is warm.
    filler = b"pass" if head or rest.lstrip().startswith(b";") else b""
    return b"".join([*lines[:first], head, filler, rest, *lines[last + 1 :]]).decode()


def _undefined(script: str) -> set[str]:
    """Names that top-level code reads and nothing binds. One in a function may never be reached."""
    tree = ast.parse(script)
    bound, read = set(), set()
    in_functions = {
        part for node in ast.walk(tree) if isinstance(node, ast.FunctionDef) for part in ast.walk(node)
    }
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            read |= set() if node in in_functions else {node.id}
        elif isinstance(node, ast.alias):
            bound.add(node.asname or node.name.partition(".")[0])
        else:
            bound.add(getattr(node, "id", "") or getattr(node, "name", ""))
    return read - bound


def candidates(repro: str, fixed: str) -> Iterator[tuple[ast.stmt, str, str]]:
    """Each statement worth a run, with both scripts as they stand without it."""
    old, new = statements(ast.parse(repro)), statements(ast.parse(fixed))
    for statement in old:
        if isinstance(statement, ast.Pass | ast.Assert):  # an assertion is how a script shows the fix
            continue
        same = [node for node in old if ast.dump(node) == ast.dump(statement)]
        twins = [node for node in new if ast.dump(node) == ast.dump(statement)][same.index(statement) :]
        shorter = _without(repro, statement), _without(fixed, twins[0]) if twins else fixed
        try:
            if _undefined(shorter[0]) <= _undefined(repro) and _undefined(shorter[1]) <= _undefined(fixed):
                yield statement, *shorter
        except SyntaxError:  # an `elif` cannot be taken out alone
            continue


def removable(trial: Trial, found: Finding, cured: Trial | None = None) -> str | None:
    """The first statement without which the cause is still shown. `cured` is where a version fix passes."""
    cause = trial.cause
    for statement, repro, fixed in candidates(cause.repro or "", cause.fixed or ""):
        if not repro.strip() or (repro == fixed) != (cause.repro == cause.fixed):
            continue
        shorter = replace(cause, repro=repro, fixed=fixed)
        is_import = isinstance(statement, ast.Import | ast.ImportFrom)
        layers = layers_for(repro, fixed) if is_import else trial.layers
        # Without a statement, processes may wait for each other for ever.
        again = replace(trial, cause=shorter, layers=layers, seconds=5 + 4 * found.seconds).judge("fail")
        if (again.outcome, again.wording) != (found.outcome, found.wording):
            continue
        if cured is None or replace(cured, cause=shorter, layers=layers).judge("pass").outcome == "passes":
            return ast.unparse(statement).splitlines()[0]
    return None
