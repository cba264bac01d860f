"""Sums over the numbers in an error's values, such as `left[1] == 2 * right[0]`. Nothing is executed."""

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from kb.errors import InputError
from kb.model.failure import Fact

# Text from an error, which stands for the numbers in it, or facts that were observed.
Values = Mapping[str, str | Fact]

LONGEST = 200  # characters, which also bounds the size of any result

_NUMBER = re.compile(r"(?:(?<![\w-])-)?(?<!\d)\d{1,18}(?!\d)")
_FUNCTIONS: dict[str, Callable[..., Any]] = {"len": len, "prod": math.prod, "min": min, "max": max}
_CALLS = {*_FUNCTIONS, "has"}  # `has(words, "a", "b")`: whether either is among the words
_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.USub: operator.neg,
    ast.Not: operator.not_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda number, numbers: number in numbers,
    ast.NotIn: lambda number, numbers: number not in numbers,
}
_SYNTAX = (ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.And, ast.Or, ast.Compare, ast.Subscript, ast.Slice)
_ATOMS = (ast.Call, ast.Name, ast.Load, ast.Constant, ast.Tuple)


def names_in(expression: str) -> list[str]:
    """The values that an expression needs. Raises `InputError` for one that is not a plain sum."""
    names = (node.id for node in ast.walk(_parsed(expression)) if isinstance(node, ast.Name))
    return [name for name in dict.fromkeys(names) if name not in _CALLS]


def evaluate(expression: str, values: Values) -> int | tuple[int, ...] | None:
    """The result, or None where a value is not known or has too few numbers."""
    try:
        result: int | tuple[int, ...] = _value(_parsed(expression), values)
    except (LookupError, ArithmeticError, TypeError, ValueError):
        return None
    return result


@lru_cache(maxsize=1024)
def _parsed(expression: str) -> ast.expr:
    try:
        tree = ast.parse(expression.strip(), mode="eval").body if len(expression) <= LONGEST else None
    except (SyntaxError, ValueError):
        tree = None
    if tree is None or not all(map(_is_allowed, ast.walk(tree))):
        raise InputError(f"{expression!r} is no sum of whole numbers, such as `left[1] == 2 * right[0]`")
    return tree


def _is_allowed(node: ast.AST) -> bool:
    if isinstance(node, ast.Constant):
        return type(node.value) in (int, str)
    if isinstance(node, ast.BinOp):  # a word can only be compared
        return not any(isinstance(getattr(side, "value", None), str) for side in (node.left, node.right))
    if isinstance(node, ast.Call):
        return isinstance(node.func, ast.Name) and node.func.id in _CALLS
    return isinstance(node, (*_SYNTAX, *_ATOMS, *_OPERATORS))


def _value(node: ast.expr, values: Values) -> Any:
    """A name stands for its one number, and in an index or a function for all its numbers."""
    match node:
        case ast.Constant():
            return node.value
        case ast.BinOp():
            sides = (operator.index(_value(side, values)) for side in (node.left, node.right))
            return _OPERATORS[type(node.op)](*sides)
        case ast.UnaryOp(op=ast.Not(), operand=ast.Name(id=name)):
            return not values[name]
        case ast.UnaryOp():
            return _OPERATORS[type(node.op)](_value(node.operand, values))
        case ast.BoolOp():
            outcomes = (_value(part, values) for part in node.values)
            return all(outcomes) if isinstance(node.op, ast.And) else any(outcomes)
        case ast.Compare():
            return _compared(node, values)
        case ast.Subscript():
            return _numbers(node.value, values)[_value(node.slice, values)]
        case ast.Slice():
            return slice(*(end and _value(end, values) for end in (node.lower, node.upper, node.step)))
        case ast.Call(func=ast.Name(id="has"), args=[first, *others]):
            return any(_value(other, values) in _numbers(first, values) for other in others)
        case ast.Call(func=ast.Name(id=name)):
            return _FUNCTIONS[name](sum((_numbers(argument, values) for argument in node.args), ()))
    numbers = _numbers(node, values)
    return numbers[0] if len(numbers) == 1 else numbers


def _numbers(node: ast.expr, values: Values) -> tuple[Any, ...]:
    if isinstance(node, ast.Name):
        value = values[node.id]
        if not isinstance(value, str):
            return value if isinstance(value, tuple) else (value,)
        numbers = tuple(map(int, _NUMBER.findall(value)[:20]))
        if not numbers:
            raise ValueError(node.id)
        return numbers
    if isinstance(node, ast.Tuple):
        return tuple(_value(part, values) for part in node.elts)
    found = _value(node, values)
    return found if isinstance(found, tuple) else (found,)


def _compared(node: ast.Compare, values: Values) -> bool:
    left = _value(node.left, values)
    for comparison, side in zip(node.ops, node.comparators, strict=True):
        is_membership = isinstance(comparison, ast.In | ast.NotIn)
        right = _numbers(side, values) if is_membership else _value(side, values)
        if not _OPERATORS[type(comparison)](left, right):
            return False
        left = right
    return True
