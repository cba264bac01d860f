"""Run by check-install with the new environment's Python: is everything there, and does it answer?"""

import json
import os
import subprocess
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

PACKAGES = ("kb", "indexer", "bot")
# These run in a script's own environment, or need an extra.
NOT_IMPORTED = (
    "kb.__main__",
    "kb.verify.guest",
    "kb.probe.guest",
    "kb.embedding.torch_encoder",
    "bot.mcp.server",
)
if sys.platform == "win32":
    NOT_IMPORTED += ("kb.running.signals", "kb.running.terminal")
HAS_ONNX = sys.version_info < (3, 15)
if not HAS_ONNX:
    NOT_IMPORTED += ("kb.embedding.onnx_encoder", "kb.embedding.sessions")
if not HAS_ONNX and sys.platform == "win32":  # nor FAISS
    NOT_IMPORTED += ("kb.sources.corpus.semantic",)
KB = Path(sys.executable).with_name("kb")


def kb(*arguments: str | Path) -> str:
    return subprocess.run([KB, *arguments], stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def check_files(checkout: Path) -> None:
    installed = Path(import_module("kb").__path__[0]).parent
    assert installed.is_relative_to(sys.prefix), installed
    paths = [path.relative_to(checkout) for package in PACKAGES for path in (checkout / package).rglob("*")]
    wanted = [path for path in paths if not any(part.startswith((".", "__pycache__")) for part in path.parts)]
    missing = [path for path in wanted if (checkout / path).is_file() and not (installed / path).is_file()]
    assert not missing, f"not installed: {missing}"


def check_dependencies(gpu: bool) -> None:
    assert bool(find_spec("torch")) == gpu, "torch comes with the gpu extra, and only with it"
    for package in PACKAGES:
        folder = Path(import_module(package).__path__[0])
        for file in sorted(folder.rglob("*.py")):  # pkgutil would import each package to walk it
            name = ".".join(file.relative_to(folder.parent).with_suffix("").parts).removesuffix(".__init__")
            if not name.startswith(NOT_IMPORTED):
                import_module(name)


def check_answers(checkout: Path, embeds: bool) -> None:
    report = checkout / "examples" / "traceback.txt"
    issue = {
        "url": "https://github.com/acme/trainer/issues/7",
        "title": "Crash",
        "body": report.read_text("utf-8"),
    }
    Path("issue.json").write_text(json.dumps(issue))
    kb("import", "issue.json")
    assert json.loads(kb("status", "--json"))["embedded"] == embeds

    answer = kb("search", report)
    for part in ("kb show embedding-indices-not-integer", "\nVerified Reproduced on torch", issue["url"]):
        assert part in answer, answer

    answer = kb("search", "--json", "ImportError: cannot import name 'AdamW' from 'transformers'")
    assert json.loads(answer)["failures"][0]["facts"], answer


def check_run() -> None:
    script = "raise RuntimeError('Could not infer dtype of NoneType')"
    run = subprocess.run([KB, "run", "--", sys.executable, "-c", script], capture_output=True)
    assert run.returncode == 1 and b"kb show tensor-from-none" in run.stderr, run


def check_a_project() -> None:
    Path("project").mkdir()
    Path("project/main.py").write_text("import numpy as np\nnp.float_\n")
    run = subprocess.run([KB, "check", "project", "--python", sys.executable], capture_output=True)
    assert run.returncode == 1 and b"main.py:2" in run.stdout, run


def check_mcp_is_an_extra() -> None:
    run = subprocess.run([KB, "serve", "mcp"], stdin=subprocess.DEVNULL, capture_output=True)
    assert run.returncode == 1 and b".[mcp]" in run.stderr, run


def check_mcp_answers() -> None:
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}
    question = {"name": "diagnose", "arguments": {"text": "RuntimeError: Could not infer dtype of NoneType"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": question},
    ]
    with subprocess.Popen([KB, "serve", "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        for message in messages:
            server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            server.stdin.flush()
            if "id" in message:
                reply = server.stdout.readline()
    assert b"tensor-from-none" in reply, reply


def check_torch_embeds() -> None:
    """As `kb index --backend torch` does, without its minute on the whole corpus."""
    from indexer.devices import bulk_encoder

    assert len(bulk_encoder("cpu", "torch").encode(["the loss is nan"])) == 1


if __name__ == "__main__":
    checkout, extras = Path(sys.argv[1]), sys.argv[2].split(",")
    gpu = "gpu" in extras
    os.environ["KB_HOME"] = str(Path("Jürgen 李").resolve())
    check_files(checkout)
    check_dependencies(gpu)
    check_answers(checkout, embeds=HAS_ONNX or gpu)
    check_run()
    check_a_project()
    if "mcp" in extras:
        check_mcp_answers()
    else:
        check_mcp_is_an_extra()
    if gpu:
        check_torch_embeds()
