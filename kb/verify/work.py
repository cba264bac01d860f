"""Whether a fixed script still does the work that failed."""

import ast
from collections.abc import Iterator

from kb.verify.honesty import imported_names

IDLE_CALLS = {"print", "exit", "quit", "sys.exit", "os._exit", "repr", "str", "type", "traceback.print_exc"}
WORK = (ast.Subscript, ast.BinOp, ast.Attribute, ast.Import, ast.ImportFrom, ast.For, ast.ClassDef, ast.Tuple)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def statements(tree: ast.AST) -> list[ast.stmt]:
    found = (node for node in ast.walk(tree) if isinstance(node, ast.stmt))
    return sorted(found, key=lambda node: (node.lineno, node.col_offset))


def statement_at(tree: ast.AST, line: int) -> ast.stmt | None:
    """The innermost statement on this line."""
    holding = [node for node in statements(tree) if node.lineno <= line <= (node.end_lineno or 0)]
    return holding[-1] if holding else None


def _own_parts(statement: ast.AST) -> Iterator[ast.AST]:
    """A statement's nodes, without those of the statements inside it."""
    yield statement
    for child in ast.iter_child_nodes(statement):
        if not isinstance(child, ast.stmt):
            yield from _own_parts(child)


def _works(statement: ast.stmt) -> bool:
    parts = list(_own_parts(statement))
    idle = [
        node.func for node in parts if isinstance(node, ast.Call) and ast.unparse(node.func) in IDLE_CALLS
    ]
    busy = (node for node in parts if node not in idle and getattr(node, "func", None) not in idle)
    return any(isinstance(node, (ast.Call, *WORK)) for node in busy)


def _names(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {"import", *imported_names(statement)}
    parts = _own_parts(statement)
    return {getattr(node, "id", None) or getattr(node, "attr", "") for node in parts} - {"", "print"}


def _swallowers(tree: ast.AST) -> int:
    handlers = (node for node in ast.walk(tree) if isinstance(node, ast.ExceptHandler))
    idle = sum(not any(map(_works, statements(handler))) for handler in handlers)
    return idle + sum(
        "suppress" in ast.unparse(node) for node in ast.walk(tree) if isinstance(node, ast.withitem)
    )


def objection_to_fix(
    repro: str, fixed: str, failing_lines: list[int], finished: frozenset[int]
) -> str | None:
    """`failing_lines` are the repro's own in its traceback; `finished` comes from the fixed script's run."""
    before, after = ast.parse(repro), ast.parse(fixed)
    if _swallowers(after) > _swallowers(before):
        return "it swallows the error"
    old, new = statements(before), statements(after)
    # Only top-level code is watched, so a statement in a function is taken to have run.
    inner = {node for each in new if isinstance(each, DEFINITIONS) for node in statements(each)[1:]}
    ran = [node for node in new if node.lineno in finished or node in inner]
    for line in failing_lines or [before.body[-1].lineno]:
        failing = statement_at(before, line)
        if failing is None:
            continue
        text, quoted = ast.dump(failing), f"`{ast.unparse(failing).splitlines()[0]}`"
        twins = [node for node in new if ast.dump(node) == text]
        if twins and not set(twins).isdisjoint(ran):
            continue
        if twins:
            return f"it never gets through {quoted}"
        known, later = (
            {ast.dump(node) for node in old},
            {ast.dump(node) for node in old if node.lineno > line},
        )
        names = _names(failing)
        values = names - imported_names(before).keys() if "import" not in names else names - {"import"}
        replaced = any(_names(node) & names and _works(node) for node in ran if ast.dump(node) not in known)
        # A needless statement may simply go, if what it handled is then put to use.
        carried_on = any(_names(node) & values and _works(node) for node in ran if ast.dump(node) in later)
        if not (replaced or carried_on):
            return f"it drops {quoted}, and does that work no other way"
    return None


def keeps(statement: ast.stmt, script: str) -> bool:
    return any(ast.dump(node) == ast.dump(statement) for node in statements(ast.parse(script)))
