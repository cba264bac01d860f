"""What a sentence-transformers model does before and after its transformer, read from its settings."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from kb.errors import InputError

_POOLINGS = {
    "mean": "mean",
    "mean_tokens": "mean",
    "cls": "cls",
    "cls_token": "cls",
    "max": "max",
    "max_tokens": "max",
    "lasttoken": "last",
}
_USUAL_LENGTH = 512


class Recipe(NamedTuple):
    pooling: str  # "mean", "cls", "max" or "last"
    max_tokens: int
    lower_case: bool
    prompt: str


def read_recipe(folder: Path) -> Recipe | None:
    """None for a model that only sentence-transformers can run, such as one with a dense layer."""
    modules = {
        module.get("type", "").rpartition(".")[2]: module.get("path", "")
        for module in _read(folder / "modules.json", [])
    }
    if modules.keys() - {"Transformer", "Pooling", "Normalize"} or not (folder / "tokenizer.json").is_file():
        return None
    pooling = {"pooling_mode": "mean"}  # what sentence-transformers gives a plain transformer
    if "Pooling" in modules:
        pooling = _read(folder / modules["Pooling"] / "config.json", {})
    flags = [key.removeprefix("pooling_mode_") for key, on in pooling.items() if "mode_" in key and on]
    mode = _POOLINGS.get(str(pooling.get("pooling_mode") or "+".join(flags)))
    general = _read(folder / "config_sentence_transformers.json", {})
    prompt = (general.get("prompts") or {}).get(general.get("default_prompt_name"), "")
    if mode is None or (prompt and not pooling.get("include_prompt", True)):
        return None
    transformer = _read(folder / "sentence_bert_config.json", {})
    max_tokens = transformer.get("max_seq_length") or min(
        _read(folder / "tokenizer_config.json", {}).get("model_max_length") or _USUAL_LENGTH,
        _read(folder / "config.json", {}).get("max_position_embeddings") or _USUAL_LENGTH,
    )
    return Recipe(mode, int(max_tokens), bool(transformer.get("do_lower_case")), prompt)


def _read(path: Path, absent: Any) -> Any:
    try:
        return json.loads(path.read_bytes()) if path.is_file() else absent
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read the model's {path}: {error}") from None
