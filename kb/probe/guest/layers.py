"""The layers that the failing frames hold: their paths, their sizes and where each was built."""

from __future__ import annotations

import ast
from typing import Any

from .shapes import name_of, value_of
from .source import FUNCTIONS, LOOPS, ancestors, body_of, definition_of, method_of, place_of, start
from .values import attributes, children, entries, is_module, is_size, is_tensor, is_torchs, outline, torch

MOST_MODULES = 3000

# The arguments that torch's layers keep under their own names, those for the sizes in and out first.
SIZES_IN = ("in_features", "in_channels", "num_embeddings", "num_features", "input_size", "normalized_shape")
SIZES_OUT = ("out_features", "out_channels", "embedding_dim", "hidden_size", "embed_dim")
SETTINGS = (
    *SIZES_IN,
    *SIZES_OUT,
    *("kernel_size", "stride", "padding", "dilation", "groups", "num_heads"),
    *("num_layers", "batch_first", "bidirectional", "num_groups", "num_channels", "padding_idx"),
)


class Models:
    """Every torch module that some variable leads to."""

    def __init__(self, scopes: list[dict[str, Any]], trees: list[Any]):
        self.scopes, self.trees = scopes, list(trees)
        self.modules: dict[int, Any] = {}
        self.homes: dict[int, tuple[Any, str]] = {}  # each one's parent, or None, and its name there
        roots = [(name, value) for scope in scopes for name, value in scope.items() if is_module(value)]
        for _, root in roots:
            self._add(root)
        for name, root in roots:
            if not name.startswith("_"):
                self.homes.setdefault(id(root), (None, name))

    def _add(self, module: Any) -> None:
        if id(module) in self.modules or len(self.modules) >= MOST_MODULES:
            return
        self.modules[id(module)] = module
        built_by = definition_of(method_of(module, "__init__"))
        if built_by and ancestors(built_by)[-1] not in self.trees:
            self.trees.append(ancestors(built_by)[-1])
        inside = children(module)
        for name, value in attributes(module).items():
            if type(value) is list:  # layers in a plain list are not registered, but are run
                inside.update({f"{name}[{n}]": one for n, one in enumerate(value[:50]) if is_module(one)})
        for name, child in inside.items():
            if child is not module:
                self.homes.setdefault(id(child), (module, name))
                self._add(child)

    def lineage(self, module: Any) -> list[tuple[Any, Any, str]]:
        """The module, its parent and its name there; then the same for that parent, up to the whole model."""
        found: list[tuple[Any, Any, str]] = []
        while module is not None and len(found) < 20:
            parent, name = self.homes.get(id(module), (None, "model"))
            found.append((module, parent, name))
            module = parent
        return found

    def describe(self, layer: Any) -> dict[str, Any]:
        """The layer as plain data, without the place that built it."""
        lineage, stored = self.lineage(layer), attributes(layer)
        path = "".join(f"[{name}]" if name.isdigit() else f".{name}" for _, _, name in reversed(lineage))
        weights = [one for one in entries(stored.get("_parameters")).values() if is_tensor(one)]
        return {
            "path": path[1:],
            "kind": type(layer).__name__,
            "is_torchs": is_torchs(layer),
            "settings": {name: stored[name] for name in SETTINGS if is_size(stored.get(name))},
            "is_unregistered": any(name.endswith("]") for _, _, name in lineage),
            "is_trained": any(map(_has_been_trained, weights[:1])),
            "training": stored.get("training") is True,
            "weight": outline(weights[0]) if weights else None,
        }

    def built(self, layer: Any) -> dict[str, Any]:
        """`built` is the layer's own constructor call. `built_by` is code that builds it among others."""
        kind, lineage = type(layer).__name__, self.lineage(layer)
        statements = [(module, self._assignment(parent, name)) for module, parent, name in lineage]
        statements = [(module, value) for module, value in statements if value is not None]
        call = self._by_position(layer, statements) or self._by_arguments(layer)
        if call is not None and not self._is_shared(call, lineage):
            return {"built": place_of(call)}
        if call is not None and any(isinstance(one, LOOPS) for one in ancestors(call)):
            return {"built_by": place_of(call), "in_loop": True}
        outer = [(module, value) for module, value in statements if not self._is_shared(value, lineage)]
        for module, value in outer:
            part = self._part_for(module, value, lineage)
            if isinstance(part, ast.Call):
                if name_of(part) == kind:
                    return {"built": place_of(part)}
                return {"built_by": place_of(part), "written": place_of(call) if call is not None else None}
        return {"built_by": place_of(call)} if call is not None else {}

    def _assignment(self, parent: Any, name: str) -> Any:
        """The value that the source gives to that attribute, or with no parent to that variable."""
        name = name.partition("[")[0]
        constructor = definition_of(method_of(parent, "__init__")) if parent is not None else None
        found = []
        for node in (one for tree in self.trees for one in tree.nodes if isinstance(one, ast.Assign)):
            target = node.targets[0]
            if not any(isinstance(one, ast.Call) and name_of(one) != "to" for one in _calls(node.value)):
                continue
            if parent is None:
                if getattr(target, "id", "") == name:
                    found.append(node.value)
            elif getattr(target, "attr", "") == name:
                is_inside = constructor is not None and constructor.parent in ancestors(node)
                if is_inside or any(value_of(target.value, scope) is parent for scope in self.scopes):  # type: ignore[attr-defined]
                    found.append(node.value)
        return max(found, key=start, default=None)

    def _by_position(self, layer: Any, statements: list[tuple[Any, Any]]) -> Any:
        """The call in the nearest statement that has one call for each layer of this kind that it built."""
        for module, value in statements:
            calls = [call for call in _calls(value) if name_of(call) == type(layer).__name__]
            alike = [one for one in self._under(module) if type(one) is type(layer)]
            if calls and len(calls) == len(alike):
                return next(call for call, one in zip(calls, alike) if one is layer)
        return None

    def _by_arguments(self, layer: Any) -> Any:
        """The one call of the layer's class that could have built it, and is not plainly another's."""
        stored = attributes(layer)
        sizes = [next((stored[n] for n in names if n in stored), None) for names in (SIZES_IN, SIZES_OUT)]
        constructors = [definition_of(method_of(module, "__init__")) for module, _, _ in self.lineage(layer)]
        classes = [one.parent for one in constructors if one][:1]
        fitting = []
        for call in (one for tree in self.trees for one in tree.nodes if isinstance(one, ast.Call)):
            if name_of(call) != type(layer).__name__:
                continue
            owners = [one for one in ancestors(call) if isinstance(one, ast.ClassDef)]
            is_anothers = isinstance(call.parent, ast.Assign) and hasattr(call.parent.targets[0], "attr")  # type: ignore[attr-defined]
            known = self.scopes[0] if isinstance(body_of(call), ast.Module) else {}
            is_looped = any(isinstance(one, LOOPS) for one in ancestors(call))
            given = [value_of(one, {} if is_looped else known) for one in call.args]
            differs = any(
                type(one) is int and type(size) is int and one != size for one, size in zip(given, sizes)
            )
            if not (differs or is_anothers) and owners[:1] in ([], classes):
                fitting.append(call)
        if len(fitting) > 1:  # as for layers made in a loop, and then one for the output
            parent = self.lineage(layer)[0][1]
            is_last = [one for one in self._under(parent or layer) if type(one) is type(layer)][-1] is layer
            looped = [call for call in fitting if any(isinstance(one, LOOPS) for one in ancestors(call))]
            fitting = [max(fitting, key=start)] if is_last and looped else looped
        return fitting[0] if len(fitting) == 1 else None

    def _is_shared(self, node: Any, lineage: list[tuple[Any, Any, str]]) -> bool:
        """Whether the node runs more than once, so that a number written there would change other layers."""
        body = body_of(node)
        if any(isinstance(one, LOOPS) and body in ancestors(one) for one in ancestors(node)):
            return True
        if not isinstance(body, FUNCTIONS):
            return False
        if body.name != "__init__":
            uses = [one for tree in self.trees for one in _calls(tree) if name_of(one) == body.name]
            return len(uses) > 1 or any(isinstance(one, LOOPS) for use in uses for one in ancestors(use))
        modules = self._under(lineage[-1][0])
        return sum(definition_of(method_of(one, "__init__")) is body for one in modules) > 1

    def _part_for(self, module: Any, value: Any, lineage: list[tuple[Any, Any, str]]) -> Any:
        """Of a container that is written out, the entry that holds the layer. Otherwise the whole value."""
        calls = [call for call in _calls(value) if name_of(call) == type(module).__name__]
        name = next((name for _, parent, name in lineage if parent is module), "")
        if not calls:
            return value
        parts = calls[0].args
        parts = getattr(parts[0], "elts", parts) if len(parts) == 1 else parts
        return parts[int(name)] if name.isdigit() and len(parts) == len(children(module)) else calls[0]

    def _under(self, module: Any) -> list[Any]:
        found = [module]
        for child in children(module).values():
            found += self._under(child)
        return found


def _has_been_trained(weight: Any) -> bool:
    """Whether it has a gradient, or has been written more often than initialising takes."""
    try:
        return torch.Tensor.grad.__get__(weight) is not None or torch.Tensor._version.__get__(weight) > 3
    except RuntimeError:  # one made in inference mode counts no writes
        return False


def _calls(node: Any) -> list[Any]:
    """The calls within a node, in the order in which they are written."""
    return sorted((one for one in ast.walk(node) if isinstance(one, ast.Call)), key=start)
