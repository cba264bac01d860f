"""The value of an expression in the failing line, as far as shapes go.

Python has dropped the operands of the operation that failed, so they are worked out again from the source.
Nothing is computed: a tensor's stand-in has its shape and only one element.
"""

from __future__ import annotations

import ast
import operator
import types
from typing import Any

from . import clock
from .source import definition_of, method_of
from .stand_ins import Unknown, fitting, joined, on_no_samples, plain, product, reduced, sides_after, stand_in
from .values import (
    attributes,
    children,
    entries,
    is_a,
    is_module,
    is_tensor,
    is_torchs,
    outline,
    torch,
)

VIEWS = {
    *("view", "reshape", "flatten", "unflatten", "squeeze", "unsqueeze", "transpose", "permute", "t"),
    *("expand", "expand_as", "view_as", "reshape_as", "movedim", "size", "dim", "numel"),
}
KEEP_SHAPE = {
    *("relu", "gelu", "silu", "leaky_relu", "tanh", "sigmoid", "softmax", "log_softmax", "dropout", "exp"),
    *("log", "sqrt", "abs", "pow", "sin", "cos", "clamp", "round", "normalize", "tril", "triu", "to", "cpu"),
    *("cuda", "clone", "detach", "contiguous", "masked_fill", "ones_like", "zeros_like"),
}
CASTS = {"float": "float32", "double": "float64", "half": "float16", "long": "int64", "bool": "bool"}
REDUCTIONS = {"sum", "mean", "std", "var", "norm", "amax", "amin", "argmax", "argmin", "logsumexp"}
FACTORIES = {"zeros", "ones", "empty", "rand", "randn"}
PRODUCTS = {"matmul", "mm", "bmm"}
SAME_SIZE_LAYERS = ("Norm", "LU", "Dropout", "Sigmoid", "Tanh", "Softmax", "Identity")
ARITHMETIC = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
}


def value_of(node: Any, variables: dict[str, Any]) -> Any:
    """What the expression stands for, or None."""
    try:
        return evaluate(node, variables)
    except Exception:
        return None


def evaluate(node: Any, variables: dict[str, Any]) -> Any:
    """A name or an attribute gives the real object, and an operation on tensors a stand-in."""
    clock.check()
    if isinstance(node, ast.Constant):
        return node.value
    if isinstance(node, ast.Name):
        return variables[node.id]
    if isinstance(node, (ast.Tuple, ast.List)):
        return tuple(evaluate(part, variables) for part in node.elts)
    if isinstance(node, ast.Attribute):
        return _attribute(evaluate(node.value, variables), node.attr)
    if isinstance(node, ast.Subscript):
        return _item(evaluate(node.value, variables), _index(node.slice, variables))
    if isinstance(node, ast.UnaryOp):
        value = evaluate(node.operand, variables)
        return -value if type(value) is int and isinstance(node.op, ast.USub) else plain(value)
    if isinstance(node, ast.Call):
        return _call(node, variables)
    left, right = (value_of(side, variables) for side in sides_of(node))
    if type(left) is int and type(right) is int:
        return ARITHMETIC[type(node.op)](left, right)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult):
        return product(left, right)
    if is_tensor(left) and isinstance(getattr(node, "op", None), ast.Div) and right is None:
        return plain(left)  # scaled, as by `math.sqrt(width)`
    tensors = [plain(side) for side in (left, right) if type(side) not in (int, float)]
    return fitting(torch.broadcast_tensors, *tensors)[0]


def device_of(node: Any, variables: dict[str, Any]) -> str:
    """The device of the first tensor that an expression names, or of one that it makes. Empty if it moves."""
    while isinstance(node, (ast.Call, ast.Subscript, ast.Attribute)):
        if isinstance(node, ast.Call):
            if name_of(node) in ("to", "cuda", "cpu") or any(one.arg == "device" for one in node.keywords):
                return ""
            if name_of(node) in (*FACTORIES, "arange"):
                return "cpu"
            node = (arguments_of(node, variables) or [None])[0]
        elif isinstance(node, ast.Subscript) or is_tensor(value_of(node.value, variables)):
            node = node.value
        else:
            break
    value = value_of(node, variables) if isinstance(node, (ast.Name, ast.Attribute)) else None
    return str(outline(value)["device"]) if is_tensor(value) else ""


def sides_of(node: Any) -> list[Any]:
    """The two operands of an operator."""
    if isinstance(node, ast.Compare):
        return [node.left, node.comparators[0]]
    if isinstance(node, ast.AugAssign):
        return [node.target, node.value]
    return [node.left, node.right]


def name_of(call: Any) -> str:
    """The last word of what a call calls."""
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))


def arguments_of(call: Any, variables: dict[str, Any]) -> list[Any]:
    """The call's positional arguments, after the object itself where it is a method."""
    owner = getattr(call.func, "value", None) if isinstance(call.func, ast.Attribute) else None
    if owner is None or is_module(value_of(call.func, variables)):
        return list(call.args)
    if is_a(value_of(owner, variables), types.ModuleType):
        return list(call.args)
    return [owner, *call.args]


def _attribute(owner: Any, name: str) -> Any:
    if not is_tensor(owner):
        return attributes(owner)[name]
    tensor = plain(owner)
    if name == "T":
        return tensor.permute(*reversed(range(tensor.dim())))
    return tensor.transpose(-2, -1) if name == "mT" else {"shape": tensor.shape, "data": tensor}[name]


def _index(node: Any, variables: dict[str, Any]) -> Any:
    kind = type(node).__name__  # Python 3.8 has two more kinds of node here
    if kind == "Index":
        return _index(node.value, variables)
    if kind in ("Tuple", "ExtSlice"):
        return tuple(_index(part, variables) for part in getattr(node, "elts", None) or node.dims)
    if kind == "Slice":
        ends = (node.lower, node.upper, node.step)
        return slice(*(end and plain(evaluate(end, variables)) for end in ends))
    index = evaluate(node, variables)
    if is_tensor(index):
        raise Unknown  # indexing by a tensor copies
    return None if index is None else plain(index)


def _item(owner: Any, index: Any) -> Any:
    if is_tensor(owner):
        return fitting(plain(owner).__getitem__, index)
    if is_module(owner):
        return children(owner)[index] if type(index) is str else list(children(owner).values())[index]
    return owner[index] if type(owner) in (tuple, list, torch.Size) else entries(owner)[index]


def _call(node: Any, variables: dict[str, Any]) -> Any:
    name, layer = name_of(node), value_of(node.func, variables)
    if is_a(layer, types.FunctionType) and not str(layer.__module__).startswith("torch"):
        raise Unknown
    nodes = arguments_of(node, variables)
    first = plain(evaluate(nodes[0], variables))
    if is_module(layer):
        return _through(layer, first)
    if name in KEEP_SHAPE:
        return first
    if name in CASTS:
        return stand_in(first.shape, getattr(torch, CASTS[name]))
    rest = [plain(evaluate(one, variables)) for one in nodes[1:]]
    if name in FACTORIES:
        return stand_in(first if type(first) is tuple else (first, *rest), torch.float32)
    if name == "arange" and not rest:
        return stand_in((first,), torch.int64)
    options = {one.arg: plain(evaluate(one.value, variables)) for one in node.keywords}
    if name == "cat":
        return joined(first, options.get("dim", rest[0] if rest else 0))
    if name == "interpolate" or "_pool" in name:
        return on_no_samples(getattr(torch.nn.functional, name), first, *rest, **options)
    if name in VIEWS:
        return fitting(getattr(first, name), *rest, **options)
    if name in REDUCTIONS:
        return reduced(first, options.get("dim", rest[0] if rest else None), options.get("keepdim", False))
    if name in PRODUCTS:
        return product(first, rest[0])
    if name == "len":
        return len(first)
    raise Unknown


def _through(layer: Any, tensor: Any) -> Any:
    """The stand-in for what a layer gives."""
    kind, sizes = type(layer).__name__, attributes(layer)
    if not is_torchs(layer):
        return _returned(method_of(layer, "forward"), layer, tensor)
    if kind == "Sequential":
        for child in children(layer).values():
            tensor = _through(child, tensor)
        return tensor
    if kind == "Linear":
        return stand_in((*tensor.shape[:-1], sizes["out_features"]), tensor.dtype)
    if kind == "Embedding":
        return stand_in((*tensor.shape, sizes["embedding_dim"]), torch.float32)
    if kind.startswith("Conv"):
        return stand_in(
            (len(tensor), sizes["out_channels"], *sides_after(sizes, tensor.shape[2:])), tensor.dtype
        )
    if any(part in kind for part in SAME_SIZE_LAYERS):
        return tensor
    if "Pool" in kind or kind in ("Upsample", "Flatten"):
        return on_no_samples(types.MethodType(type(layer).forward, layer), tensor)
    raise Unknown


def _returned(forward: Any, layer: Any, tensor: Any) -> Any:
    """Follows one of the reader's own `forward` methods, if it is only assignments and a `return`."""
    definition = definition_of(forward)
    own, given = (one.arg for one in definition.args.args)
    variables = {**entries(forward.__globals__), own: layer, given: tensor}
    for statement in definition.body:
        if isinstance(statement, ast.Return):
            return plain(evaluate(statement.value, variables))
        if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name):
            variables[statement.targets[0].id] = value_of(statement.value, variables)
        elif not isinstance(statement, (ast.AugAssign, ast.Expr)):
            break
    raise Unknown
