"""The embedding model at half its size, for the journey.

The CUDA path rounds the weights to half precision itself, so it loses nothing by this.
"""

import shutil
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

WHOLE, HALVED = "model.safetensors", "half.safetensors"


def pack(source: Path, target: Path) -> None:
    """Copies the model's settings and vocabulary, and its weights in half precision."""
    for file in source.rglob("*"):
        if file.suffix in (".json", ".txt", ".model"):
            copy = target / file.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    _convert(source / WHOLE, target / HALVED, np.float16)


def unpacked(folder: Path) -> Path:
    """The folder, with full-precision weights again: plain `encode` computes in whatever the file holds."""
    if not (folder / WHOLE).exists():
        _convert(folder / HALVED, folder / "unfinished", np.float32)
        (folder / "unfinished").rename(folder / WHOLE)
    return folder


def _convert(source: Path, target: Path, precision: type[np.floating]) -> None:
    weights = load_file(source)
    floats = {name: each.astype(precision) for name, each in weights.items() if each.dtype.kind == "f"}
    save_file(weights | floats, target, metadata={"format": "pt"})
