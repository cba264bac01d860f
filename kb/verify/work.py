"""Whether a fixed script still does the work that failed."""

import ast
from collections.abc import Iterator

from kb.verify.syntax import imported_names, statement_at, statements

IDLE_CALLS = {"print", "exit", "quit", "sys.exit", "os._exit", "repr", "str", "type", "traceback.print_exc"}
WORK = (ast.Subscript, ast.BinOp, ast.Attribute, ast.Import, ast.ImportFrom, ast.For, ast.ClassDef, ast.Tuple)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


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
    parts = list(_own_parts(statement))
    names = {getattr(node, "id", None) or getattr(node, "attr", "") for node in parts} - {"", "print"}
    strings = (node.value for node in parts if isinstance(node, ast.Constant) and isinstance(node.value, str))
    return names | set(map(repr, strings))  # a file's name, say


def _swallowers(tree: ast.AST) -> int:
    handlers = (node for node in ast.walk(tree) if isinstance(node, ast.ExceptHandler))
    idle = sum(not any(map(_works, statements(handler))) for handler in handlers)
    return idle + sum(
        "suppress" in ast.unparse(node) for node in ast.walk(tree) if isinstance(node, ast.withitem)
    )


def _targets(statement: ast.stmt) -> list[str]:
    return [ast.dump(target) for target in getattr(statement, "targets", ())]


def _only_prints(statement: ast.stmt) -> bool:
    calls = {ast.unparse(node.func) for node in _own_parts(statement) if isinstance(node, ast.Call)}
    return "print" in calls and calls <= IDLE_CALLS


def _stands_in(new: ast.stmt, failing: ast.stmt, removed: list[ast.stmt]) -> bool:
    """Whether a statement that the fix added takes the failing one's place, and not another's."""
    if not _works(new) or (_only_prints(new) and "print(" not in ast.unparse(failing)):
        return False
    shared = _names(new) & _names(failing)
    if _targets(new) and _targets(new) != _targets(failing):
        shared = shared.difference(*(_names(old) for old in removed if _targets(old) == _targets(new)))
    return bool(shared)


def objection_to_fix(
    repro: str, fixed: str, failing_lines: list[int], finished: frozenset[int]
) -> str | None:
    """`failing_lines` are the repro's own in its traceback; `finished` comes from the fixed script's run."""
    before, after = ast.parse(repro), ast.parse(fixed)
    if _swallowers(after) > _swallowers(before):
        return "it swallows the error"
    old, new = ({node: ast.dump(node) for node in statements(tree)} for tree in (before, after))
    # Only top-level code is watched, so a statement in a function is taken to have run.
    inner = {node for each in new if isinstance(each, DEFINITIONS) for node in statements(each)[1:]}
    ran = [node for node in new if node.lineno in finished or node in inner]
    added = [node for node in ran if new[node] not in old.values()]
    removed = [node for node in old if old[node] not in new.values()]
    for line in failing_lines or [before.body[-1].lineno]:
        failing = statement_at(before, line)
        if failing is None or any(new[node] == old[failing] for node in ran):
            continue
        quoted = f"`{ast.unparse(failing).splitlines()[0]}`"
        if failing not in removed:
            return f"it never gets through {quoted}"
        # A needless statement may simply go, if what it handled is then put to use.
        later = {text for node, text in old.items() if node.lineno > line}
        handled = (
            _names(failing) - {"import"} - (imported_names(before).keys() - imported_names(failing).keys())
        )
        used = any(_names(node) & handled and _works(node) for node in ran if new[node] in later)
        if not used and not any(_stands_in(node, failing, removed) for node in added):
            return f"it drops {quoted}, and does that work no other way"
    return None
