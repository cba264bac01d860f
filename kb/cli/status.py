"""`kb status`."""

import json
from dataclasses import asdict
from typing import Any

import click

from kb import settings
from kb.embedding.model_files import NO_RUNTIME, can_embed, find_model, model_is_wanted
from kb.failure_loader.load import open_corpus
from kb.store.counts import Counts, count_threads
from kb.store.store import Store, store_path

_MOST_REPOSITORIES = 15
_BACKENDS = {
    "onnx": "queries use ONNX Runtime",
    "torch": "ONNX Runtime cannot run it here, so queries fall back to torch and start slowly",
    None: "not ready, so searches go by words alone: run `kb index`",
}


@click.command("status")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every repository.")
def command(as_json: bool) -> None:
    """Show what is stored and indexed, and which model is in use.

    \b
    Example:
      kb status --json
    """
    status = _status()
    click.echo(json.dumps(status, indent=2) if as_json else "\n".join(_lines(status)))


def _status() -> dict[str, Any]:
    files = find_model()
    backend = files.query_backend if files else None
    counts, repositories = Counts(), []
    if store_path().exists():
        with Store() as store:
            counts = count_threads(store, files.identity if files and backend else None)
            repositories = store.repositories()
    return {
        "home": str(settings.home()),
        "failures": len(open_corpus()),
        "model": settings.model() if model_is_wanted() else None,
        "backend": backend,
        **asdict(counts),
        "repositories": [
            {"name": one.name, "private": one.private, "threads": one.threads} for one in repositories
        ],
    }


def _lines(status: dict[str, Any]) -> list[str]:
    backend = _BACKENDS[status["backend"]] if can_embed() else f"searches go by words alone. {NO_RUNTIME}"
    model = f"{status['model']} ({backend})" if status["model"] else "none (KB_MODEL)"
    lines = [f"Home      {status['home']}", f"Failures  {status['failures']:,}", f"Model     {model}"]
    if not status["repositories"]:
        return [*lines, "Threads   0 (add some with `kb sync OWNER/REPO` or `kb import FILE`)"]
    index = "{embedded:,} embedded" + {
        "none": "",
        "damaged": "; the FAISS file is missing or damaged: run `kb index`",
    }.get(status["index"], ", {index} FAISS search")
    lines += [
        "Threads   {threads:,} ({solved:,} with a fix, {tagged:,} matching a curated failure)".format(
            **status
        ),
        f"Index     {index.format(**status)}",
    ]
    if status["waiting"]:
        lines.append(f"Waiting   {status['waiting']:,} to be indexed: run `kb index`")
    largest = sorted(status["repositories"], key=lambda one: -one["threads"])
    lines.append("")
    for one in largest[:_MOST_REPOSITORIES]:
        lines.append(f"{one['threads']:>9,} {one['name']}{' (private)' if one['private'] else ''}")
    if rest := largest[_MOST_REPOSITORIES:]:
        lines.append(f"{sum(one['threads'] for one in rest):>9,} in {len(rest)} more")
    return lines
