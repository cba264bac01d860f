"""A few lines that make the reader's failing call with random tensors, and the same with a rule's fix.

Only numbers, and names from the tables here, go into a script: none of the reader's code, names or data.
"""

import math
import re
from dataclasses import replace

from kb.model.observed import Layer, Observed, Shape, Tensor
from kb.probe.facts import operand_at, pair_of
from kb.probe.neighbours import RECURRENT, SIZES_IN, SIZES_OUT
from kb.probe.shapes import JOINING

LAYERS = re.compile(r"Linear|Embedding|LayerNorm|LSTM|GRU|RNN|(?:Conv|ConvTranspose|BatchNorm)[123]d")
LOSSES = re.compile(r"(?:nll|mse|l1|smooth_l1|huber)_loss|(?:binary_)?cross_entropy(?:_with_logits)?")
OPERATORS = {"add": "+", "sub": "-", "mul": "*", "div": "/", "compare": "==", "eq": "==", "matmul": "@"}
INDICES = {"cross_entropy": "y", "nll_loss": "y", "Embedding": "x"}  # the operand that holds them
DTYPES = re.compile(r"b?float\d\d|u?int\d\d?|bool")
USUAL = {
    "stride": 1,
    "padding": 0,
    "dilation": 1,
    "groups": 1,
    "num_layers": 1,
    "batch_first": 0,
    "bidirectional": 0,
}

_SIZE = re.compile(r"(x|y)\[(-?\d)\]")


def script_for(observed: Observed, mend: dict[str, str]) -> str | None:
    """The script, changed as `mend` says. None where the failure is no call that can be written out."""
    first, second = pair_of(observed)
    tensors = {"x": operand_at(observed, first), "y": operand_at(observed, second)}
    tensors = {name: _resized(name, one, mend) for name, one in tensors.items() if one.shape is not None}
    layer = next((one for one in observed.layers if one.path == observed.layer), None)
    if "x" not in tensors or not all(DTYPES.fullmatch(one.dtype) for one in tensors.values()):
        return None
    indices = INDICES.get(observed.operation, "")
    if indices in tensors:
        tensors[indices] = replace(tensors[indices], in_unit=True)  # floats there must round to a valid index
    terms = [mend.get(name, name) for name in tensors]
    lines = [line for name, one in tensors.items() for line in _random(name, one)]
    if layer and layer.is_torchs and LAYERS.fullmatch(layer.kind):
        lines.append(f"layer = {_constructor(layer, mend)}")
        if layer.kind == "LSTM" and len(terms) == 2:
            terms[1] = f"({terms[1]}, {terms[1]})"
        call: str | None = f"layer({', '.join(terms)})"
    else:
        call = _call(observed, terms if first < second else terms[::-1], mend)
    if call is None:
        return None
    body = "\n".join(filter(None, [*lines, mend.get("before"), mend.get("call", call)]))
    return f"{body}\n"


def with_imports(repro: str, fixed: str) -> tuple[str, str]:
    """Both scripts, under the imports that either needs."""
    imports = {"": "import torch", "F.": "import torch.nn.functional as F", "nn.": "from torch import nn"}
    head = "".join(f"{line}\n" for prefix, line in imports.items() if prefix in repro + fixed)
    return f"{head}\n{repro}", f"{head}\n{fixed}"


def _resized(name: str, tensor: Tensor, mend: dict[str, str]) -> Tensor:
    shape = list(tensor.shape or ())
    for key, size in mend.items():
        if (found := _SIZE.fullmatch(key)) and found[1] == name and -len(shape) <= int(found[2]) < len(shape):
            shape[int(found[2])] = int(size)
    return replace(tensor, shape=tuple(shape))


def _random(name: str, tensor: Tensor) -> list[str]:
    """The lines that make such a tensor. Whole numbers reach the end of their range that matters."""
    shape = tensor.shape or ()
    sizes = ", ".join(map(str, shape)) or "()"
    dtype = "" if tensor.dtype in ("float32", "int64") else f", dtype=torch.{tensor.dtype}"
    if "float" in tensor.dtype:
        return [f"{name} = torch.{'rand' if tensor.in_unit else 'randn'}({sizes}{dtype})"]
    if tensor.low is None or tensor.high is None or tensor.dtype == "bool":
        return [f"{name} = torch.randint(0, 2, {shape}{dtype})"]
    if shape and tensor.distinct == tensor.high - tensor.low + 1 == math.prod(shape) and not dtype:
        return [f"{name} = torch.arange({tensor.low}, {tensor.high + 1}).view({sizes})"]  # such as positions
    low, high, end = tensor.low, tensor.high, tensor.low if tensor.low < 0 else tensor.high
    if tensor.next_low is not None and tensor.next_high is not None and low < high:
        if low < 0:
            low = tensor.next_low
        elif tensor.next_high < high - 1:  # a marker such as 255, or labels with gaps
            high = min(tensor.next_high, low + (tensor.distinct or 2) - 2)
    return [f"{name} = torch.randint({low}, {high + 1}, {shape}{dtype})", f"{name}.view(-1)[0] = {end}"]


def _constructor(layer: Layer, mend: dict[str, str]) -> str:
    arguments = []
    for fact, names in (("wants", SIZES_IN), ("gives", SIZES_OUT)):
        arguments += [
            mend.get(fact, _plain(layer.settings[name])) for name in names if name in layer.settings
        ]
    if "kernel_size" in layer.settings:
        arguments.append(_plain(layer.settings["kernel_size"]))
    for name, usual in USUAL.items():
        value = mend.get(name, _plain(layer.settings.get(name, usual)))
        if value not in (str(usual), "False") and ("Conv" in layer.kind or layer.kind in RECURRENT):
            arguments.append(f"{name}={value}")
    code = f"nn.{mend.get('kind', layer.kind)}({', '.join(arguments)})"
    if layer.weight and layer.weight.dtype != "float32" and DTYPES.fullmatch(layer.weight.dtype):
        return f"{code}.to(torch.{layer.weight.dtype})"
    return code


def _plain(setting: int | Shape) -> str:
    """`(3, 3)` as `3`."""
    return str(setting[0] if isinstance(setting, tuple) and len(set(setting)) == 1 else setting)


def _call(observed: Observed, terms: list[str], mend: dict[str, str]) -> str | None:
    name, options = observed.operation, observed.options
    sizes = options.get("sizes")
    if name in ("view", "reshape") and isinstance(sizes, tuple):
        asked = (mend.get(f"sizes[{position}]", str(size)) for position, size in enumerate(sizes))
        return f"{terms[0]}.{name}({', '.join(asked)})"
    if name == "one_hot" and "num_classes" in options:
        return f"F.one_hot({terms[0]}, {mend.get('classes', options['num_classes'])})"
    if len(terms) < 2:
        return None
    left, right = terms
    if LOSSES.fullmatch(name):
        ignored = mend.get("ignore_index", str(options.get("ignore_index", -100)))
        return f"F.{name}({left}, {right}{'' if ignored == '-100' else f', ignore_index={ignored}'})"
    if name in OPERATORS:
        return f"{left} {OPERATORS[name]} {right}"
    if name in ("mm", "bmm"):
        return f"torch.{name}({left}, {right})"
    if name in ("masked_fill", "masked_fill_"):
        return f"{left}.masked_fill({right} == 0, 0)"
    if name in JOINING:
        dim = sizes[0] if isinstance(sizes, tuple) else options.get("dim", 0)
        return f"torch.cat([{left}, {right}], dim={mend.get('dim', dim)})"
    return None
