"""Finding a model on disk, in a folder or the Hugging Face cache.

The cache's layout is documented and stable, and importing huggingface_hub costs more than a whole search.
"""

import hashlib
import os
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, NamedTuple

from kb import settings
from kb.embedding.recipe import Recipe, read_recipe

Backend = Literal["onnx", "torch"]

NO_MODEL = "none"
NO_RUNTIME = "ONNX Runtime or FAISS has no wheel for this Python. Installed with Python 3.13, kb has both"
ONNX_FILES = ("onnx/model.onnx", "model.onnx")
TORCH_FILES = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin")
# Where to look when a model's own repository, or the mirror of it in use, has no ONNX form.
ONNX_EXPORTS = {settings.DEFAULT_MODEL: "Xenova/all-MiniLM-L6-v2"}


class ModelFiles(NamedTuple):
    identity: str  # recorded with every vector
    folder: Path
    onnx: tuple[Path, Recipe] | None  # None unless ONNX Runtime is here and gives what torch would
    has_torch_weights: bool

    @property
    def query_backend(self) -> Backend | None:
        if not faiss_is_installed():
            return None
        if self.onnx:
            return "onnx"
        return "torch" if self.has_torch_weights and torch_is_installed() else None


def onnx_is_installed() -> bool:
    """It is left out of an install on a Python for which it has no wheel."""
    return find_spec("onnxruntime") is not None


def faiss_is_installed() -> bool:
    """It is left out as ONNX Runtime is."""
    return find_spec("faiss") is not None


def can_embed() -> bool:
    """Whether something that can run a model is installed, and FAISS to search its vectors."""
    return (onnx_is_installed() or torch_is_installed()) and faiss_is_installed()


def torch_is_installed() -> bool:
    return all(find_spec(name) for name in ("torch", "sentence_transformers"))


def model_is_wanted() -> bool:
    return settings.model().lower() != NO_MODEL


def chosen_folder() -> Path | None:
    """The setting as a folder, which may not exist. None where it is a hub name."""
    name = settings.model()
    folder = _expanded(name)
    return folder if name.startswith((".", "~")) or folder.is_absolute() or folder.is_dir() else None


def hub_name() -> str:
    """The setting as a hub name. A bare name is one of sentence-transformers' own."""
    name = settings.model()
    return name if "/" in name else f"sentence-transformers/{name}"


def hub_cache() -> Path:
    if cache := os.environ.get("HF_HUB_CACHE") or os.environ.get("HUGGINGFACE_HUB_CACHE"):
        return _expanded(cache)
    caches = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    return _expanded(os.environ.get("HF_HOME") or caches / "huggingface") / "hub"


def find_model() -> ModelFiles | None:
    if not model_is_wanted():
        return None
    if folder := chosen_folder():
        return _inspect(f"{folder.resolve()}@{_stamp(folder)}", folder, None)
    name = hub_name()
    snapshot = _snapshot(name)
    export = _snapshot(ONNX_EXPORTS[name]) if name in ONNX_EXPORTS else None
    return _inspect(name, snapshot, export) if snapshot else None


def _expanded(path: str | Path) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path.expanduser raises for a user with no home)


def _inspect(identity: str, folder: Path, export: Path | None) -> ModelFiles | None:
    graphs = [place / name for place in (folder, export) if place for name in ONNX_FILES]
    graph = next(filter(Path.is_file, graphs), None)
    has_torch_weights = any((folder / name).is_file() for name in TORCH_FILES)
    if not graph and not has_torch_weights:
        return None
    recipe = read_recipe(folder) if onnx_is_installed() else None
    return ModelFiles(identity, folder, (graph, recipe) if graph and recipe else None, has_torch_weights)


def _snapshot(name: str) -> Path | None:
    repository = hub_cache() / f"models--{name.replace('/', '--')}"
    try:
        return repository / "snapshots" / (repository / "refs" / "main").read_text(encoding="ascii").strip()
    except (OSError, ValueError):
        return None


def _stamp(folder: Path) -> str:
    """Changes when a model is trained again into the same folder, without reading its weights."""
    files = [folder / name for name in (*ONNX_FILES, *TORCH_FILES)]
    sizes_and_times = [(file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.is_file()]
    return hashlib.sha256(repr((sizes_and_times, read_recipe(folder))).encode()).hexdigest()[:8]
