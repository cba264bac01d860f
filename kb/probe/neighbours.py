"""The facts about the layer that advice would change, and about the layers beside it."""

import ast
import math

from kb.model.facts import Facts
from kb.model.observed import Layer, Observed, Tensor

SIZES_IN = (
    "in_features",
    "in_channels",
    "num_embeddings",
    "num_features",
    "input_size",
    "normalized_shape",
    "embed_dim",
)
SIZES_OUT = ("out_features", "out_channels", "embedding_dim", "hidden_size")
RECURRENT = ("LSTM", "GRU", "RNN")


def sizes_of(layer: Layer) -> tuple[int | None, int | None]:
    """The sizes that the layer takes and gives. One that only normalises has no second."""
    return _number(layer, _argument(layer, SIZES_IN)), _number(layer, _argument(layer, SIZES_OUT))


def _argument(layer: Layer, names: tuple[str, ...]) -> str:
    return next((name for name in names if name in layer.settings), "")


def _number(layer: Layer, name: str) -> int | None:
    value = layer.settings.get(name)
    if isinstance(value, tuple):
        return value[0] if len(set(value)) == 1 else None
    return value


def add_layers(facts: Facts, observed: Observed, x: Tensor) -> None:
    """Fills in the layer, the one before it, the one after it, and the last recurrent one."""
    by_path = {layer.path: layer for layer in observed.layers}
    passed = [by_path[step.layer] for step in x.history if step.layer in by_path]
    sized = [layer for layer in passed if all(sizes_of(layer))]
    if rnn := next((layer for layer in passed if layer.kind in RECURRENT), None):
        facts.rnn, facts.rnn_built, facts.rnn_size = rnn.path, rnn.built or rnn.built_by, sizes_of(rnn)[1]
        facts.rnn_directions = 2 if rnn.settings.get("bidirectional") else 1
        facts.rnn_batch_first = bool(rnn.settings.get("batch_first"))
    layer = _subject(facts, observed, sized)
    if layer is None:
        return
    _add_layer(facts, layer)
    if observed.config:
        facts.built_by = ""  # its sizes are in its config
        facts.config_size = next(
            (name for name, size in observed.config.sizes.items() if size == facts.wants), ""
        )
    model = [
        one for one in observed.layers if _root(one) == _root(layer) and (one is layer or all(sizes_of(one)))
    ]
    position = model.index(layer)
    facts.is_first = not sized and position == 0
    for following in model[position + 1 : position + 2]:
        facts.after, facts.next_wants = following.path, sizes_of(following)[0]
    if position:
        facts.before_gives = sizes_of(model[position - 1])[1]
    if layer.path != observed.layer:
        facts.head_run = next((step.place for step in x.history if step.layer == layer.path), None)
        return
    call = call_in(facts.here.code) if facts.here and x.code else None
    facts.layer_here = ast.unparse(call.func) if call else ""
    if not x.code and x.history and layer.path.endswith("]"):
        facts.container = layer.path.rpartition("[")[0]
    if sized:
        facts.previous, facts.previous_kind = sized[0].path, sized[0].kind
        facts.previous_gives, facts.previous_built = (
            sizes_of(sized[0])[1],
            sized[0].built or sized[0].built_by,
        )
    if x.shape and len(x.shape) > 1:
        got = x.shape[-1] if layer.kind == "Linear" else x.shape[1]
        siblings = [
            one for one in model[:position] if parent_of(one) == parent_of(layer) and one.kind == layer.kind
        ]
        bridges = (one.path for one in siblings if sizes_of(one) == (got, facts.wants) and one not in passed)
        results = (one.code for one in observed.tensors if one.shape == (*x.shape[:-1], facts.wants))
        facts.unused_result = next(results, "")
        facts.skipped = facts.skipped_here = next(bridges, "") if observed.is_direct and x.history else ""
        if facts.skipped and facts.layer_here.startswith("self."):
            facts.skipped_here = f"self.{facts.skipped.rpartition('.')[2]}"
        facts.has_step_labels = any(one.shape == (x.shape[0], x.shape[-1]) for one in observed.tensors)


def add_branches(facts: Facts, observed: Observed, x: Tensor, y: Tensor) -> None:
    """Fills in the layers with weights that only one of the two operands went through."""
    sized = {layer.path: layer for layer in observed.layers if all(sizes_of(layer))}
    of_x, of_y = ([sized[step.layer] for step in one.history if step.layer in sized] for one in (x, y))
    facts.x_strides = tuple(_number(layer, "stride") or 1 for layer in of_x if layer not in of_y)
    if own := next((layer for layer in of_y if layer not in of_x), None):
        facts.y_layer, facts.y_built = own.path, own.built or own.written
        facts.y_kernel, facts.y_stride = _number(own, "kernel_size"), _number(own, "stride")


def parent_of(layer: Layer) -> str:
    return layer.path.replace("[", ".").rpartition(".")[0]


def _root(layer: Layer) -> str:
    return layer.path.replace("[", ".").partition(".")[0]


def _subject(facts: Facts, observed: Observed, passed: list[Layer]) -> Layer | None:
    """The layer that failed, that a `view` prepares for, or that gave x."""
    if observed.layer:
        return next((layer for layer in observed.layers if layer.path == observed.layer), None)
    linear = [layer for layer in observed.layers if layer.kind == "Linear"]
    if facts.op in ("view", "reshape") and facts.sizes and len(facts.sizes) == 2:
        return next((layer for layer in linear if sizes_of(layer)[0] == facts.sizes[-1]), None)
    if facts.reshaped and facts.x and facts.y and facts.x[0] != facts.y[0] and len(facts.y) == 1:
        history = observed.operands[0].history
        after = [step.layer for step in history[: [step.place for step in history].index(facts.reshaped)]]
        if takers := [layer for layer in passed if layer.path in after]:
            facts.reshaped_before_layer = True
            return takers[-1]
    if passed:
        return passed[0]
    scores = facts.x[1:2] if facts.x and not observed.is_direct else ()
    return next((layer for layer in reversed(linear) if sizes_of(layer)[1] in scores), None)


def _add_layer(facts: Facts, layer: Layer) -> None:
    settings = layer.settings
    facts.kind, facts.layer, facts.model = layer.kind, layer.path, _root(layer)
    if facts.model == "self":  # no variable holds it
        facts.layer, facts.model = f"nn.{layer.kind}" if layer.path == "self" else layer.path, ""
    facts.wants, facts.gives = sizes_of(layer)
    facts.size_in, facts.size_out = _argument(layer, SIZES_IN), _argument(layer, SIZES_OUT)
    facts.is_trained = layer.is_trained or facts.loaded is not None
    facts.batch_first = bool(settings.get("batch_first"))
    if isinstance(kernel := settings.get("kernel_size"), tuple):
        facts.rank, facts.kernel = len(kernel) + 2, kernel[0]
        facts.stride, facts.padding = _number(layer, "stride"), _number(layer, "padding")
    facts.padding_idx, facts.is_unregistered = _number(layer, "padding_idx"), layer.is_unregistered
    if layer.kind in RECURRENT:
        facts.states = math.prod(
            [_number(layer, "num_layers") or 1, 2 if settings.get("bidirectional") else 1]
        )
    if layer.weight:
        facts.weight_dtype, facts.weight_device = layer.weight.dtype, layer.weight.device
    facts.built, facts.in_loop = layer.built or layer.built_by, layer.in_loop
    if layer.built_by:
        facts.built_by, facts.written = layer.built_by.code, layer.written
        call = call_in(layer.built_by.code)
        if layer.in_loop and call and len(call.args) > 1 and isinstance(call.args[0], ast.Name):
            facts.loop_in, facts.loop_out = map(ast.unparse, call.args[:2])
    if layer.built and layer.built.code:
        facts.built_call = layer.built.code
        facts.upto_in, facts.in_name, facts.after_in = _round_argument(layer.built.code, 0, facts.size_in)
        facts.upto_out, facts.out_name, facts.after_out = _round_argument(layer.built.code, 1, facts.size_out)


def _round_argument(code: str, position: int, name: str) -> tuple[str, str, str]:
    """A call's code before an argument, that argument if it is a variable, and the code after it."""
    call = call_in(code)
    if call is None or any(isinstance(one, ast.Starred) for one in call.args):
        return "", "", ""
    given = [*call.args[position : position + 1], *(one.value for one in call.keywords if one.arg == name)]
    if not given:
        return "", "", ""
    text = code.encode()
    variable = given[0].id if isinstance(given[0], ast.Name) else ""
    return text[: given[0].col_offset].decode(), variable, text[given[0].end_col_offset :].decode()


def call_in(code: str) -> ast.Call | None:
    """The code's tree, if it is one call."""
    try:
        tree = ast.parse(code, mode="eval").body
    except (SyntaxError, ValueError):
        return None
    return tree if isinstance(tree, ast.Call) else None
