"""`kb index`."""

import click


@click.command("index")
@click.option(
    "--device",
    type=click.Choice(["auto", "cuda", "mps", "cpu"], case_sensitive=False),
    default="auto",
    help="Where to embed. By default a GPU if one works; one that is named and does not is an error.",
)
@click.option(
    "--backend",
    type=click.Choice(["auto", "onnx", "torch"], case_sensitive=False),
    default="auto",
    help="What embeds. By default sentence-transformers (torch) on a GPU, and ONNX Runtime on the CPU.",
)
def command(device: str, backend: str) -> None:
    """Embed the curated failures and the stored threads into FAISS.

    Downloads the model the first time. Only what is new or changed is embedded, and a missing or damaged
    index is rebuilt. `kb sync` and `kb import` index their threads themselves.

    \b
    Example:
      kb index --device cuda
    """
    from functools import partial

    from indexer.devices import bulk_encoder
    from indexer.indexing import update_index
    from kb.embedding.model_files import can_embed, model_is_wanted
    from kb.failure_loader.load import load_corpus
    from kb.wording import counted

    say = partial(click.echo, err=True)
    encoder = None
    if (model_is_wanted() and can_embed()) or (device, backend) != ("auto", "auto"):
        encoder = bulk_encoder(device, backend, say)
        from kb.sources.corpus.semantic import build_index

        click.echo(f"Device: {encoder.runs_on}\nModel: {encoder.model}")
        failures = load_corpus()
        build_index(failures, encoder)
        click.echo(f"Indexed {counted(len(failures), 'curated failure')}.")
    run = update_index(say, encoder, thorough=True)
    wrote = " Wrote their FAISS index." if run.wrote_file else ""
    click.echo(f"Read {counted(run.read, 'thread')} and embedded {run.embedded:,}.{wrote}")
