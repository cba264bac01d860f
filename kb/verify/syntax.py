"""Small questions about a script's syntax tree."""

import ast


def statements(tree: ast.AST) -> list[ast.stmt]:
    found = (node for node in ast.walk(tree) if isinstance(node, ast.stmt))
    return sorted(found, key=lambda node: (node.lineno, node.col_offset))


def statement_at(tree: ast.AST, line: int) -> ast.stmt | None:
    """The innermost statement on this line."""
    holding = [node for node in statements(tree) if node.lineno <= line <= (node.end_lineno or 0)]
    return holding[-1] if holding else None


def keeps(statement: ast.stmt, script: str) -> bool:
    return any(ast.dump(node) == ast.dump(statement) for node in statements(ast.parse(script)))


def imported_names(tree: ast.AST) -> dict[str, str]:
    """What each imported name stands for: `nn` for "torch.nn"."""
    names = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                root = alias.name.partition(".")[0]
                names[alias.asname or root] = alias.name if alias.asname else root
        elif isinstance(node, ast.ImportFrom):
            names |= {alias.asname or alias.name: f"{node.module}.{alias.name}" for alias in node.names}
    return names


def dotted(node: ast.AST, imported: dict[str, str]) -> str:
    """The full name of something that was imported, or of a part of it. Empty for anything else."""
    if isinstance(node, ast.Name):
        return imported.get(node.id, "")
    if isinstance(node, ast.Attribute) and (owner := dotted(node.value, imported)):
        return f"{owner}.{node.attr}"
    return ""


def imported_modules(tree: ast.AST) -> set[str]:
    """Every dotted name that the imports mention, and the packages above each."""
    plain = (alias.name for node in ast.walk(tree) if isinstance(node, ast.Import) for alias in node.names)
    paths = [name.split(".") for name in (*plain, *imported_names(tree).values())]
    return {".".join(path[: length + 1]) for path in paths for length in range(len(path))}
