"""Which modules may be imported before a script is forked.

A script gets the libraries that it imports itself, before it does anything else. So its result does not
depend on what else is being verified, and one that sets a variable before its imports still takes effect.
"""

import ast
import re
from collections.abc import Set

from kb.verify.syntax import dotted, imported_modules, imported_names

Layer = tuple[str, ...]

# Commonest first, so that scripts share as many layers as they can.
BUILT_ON_TRANSFORMERS = ("transformers", "peft", "trl", "sentence_transformers")
BUILT_ON_TORCH = ("accelerate", "torchvision", "diffusers", "pytorch_lightning", "lightning", "torchmetrics")
OTHERS = ("datasets", "sklearn", "pandas", "huggingface_hub")
MODELS = ("transformers.modeling_utils", "transformers.tokenization_utils_base")


def leading_imports(script: str) -> set[str]:
    names: set[str] = set()
    for statement in ast.parse(script).body:
        if isinstance(statement, ast.Import):
            names.update(alias.name.partition(".")[0] for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom):
            names.add((statement.module or "").partition(".")[0])
        else:
            break
    return names


def layers_for(*scripts: str) -> tuple[Layer, ...]:
    """Groups of modules that all these scripts would load anyway, in the order in which to load them."""
    imported = set.intersection(*map(leading_imports, scripts))

    def mentioned(pattern: str) -> bool:
        return all(re.search(pattern, script) for script in scripts)

    layers: list[Layer] = []
    uses_transformers = not imported.isdisjoint(BUILT_ON_TRANSFORMERS)
    if uses_transformers or not imported.isdisjoint(("torch", *BUILT_ON_TORCH)):
        layers.append(("torch",))
        # Seconds that torch puts off until an optimiser is made or something is compiled.
        if uses_transformers or "torchvision" in imported or mentioned(r"optim|compile|checkpoint|export"):
            layers.append(("torch._dynamo",))
    elif "numpy" in imported:
        layers.append(("numpy",))
    if uses_transformers:
        layers.append(MODELS)
        if mentioned(r"Trainer|TrainingArguments"):
            layers.append(("transformers.trainer",))
        if mentioned(r"\bpipeline\b"):
            layers.append(("transformers.pipelines",))
    layers += [(name,) for name in (*BUILT_ON_TRANSFORMERS[1:], *BUILT_ON_TORCH, *OTHERS) if name in imported]
    return tuple(layers)


def leans_on(script: str, layer: Layer, loaded: Set[str]) -> bool:
    """Whether it uses a module (`torch.utils.checkpoint`, say) that is there only thanks to this layer."""
    tree = ast.parse(script)
    asked_for, names = imported_modules(tree), imported_names(tree)
    if asked_for.issuperset(layer):
        return False
    return any(
        dotted(node, names) in loaded for node in ast.walk(tree) if dotted(node, names) not in asked_for
    )
