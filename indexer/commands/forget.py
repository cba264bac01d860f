"""`kb forget`."""

from functools import partial

import click

from kb.errors import InputError


@click.command("forget")
@click.argument("repos", metavar="OWNER/REPO...", nargs=-1, required=True)
def command(repos: tuple[str, ...]) -> None:
    """Remove repositories, with their threads and all that was derived from them.

    \b
    Example:
      kb forget pytorch/vision
    """
    from indexer.github.host import repo_name
    from indexer.indexing import update_index
    from kb.store.store import Store
    from kb.wording import counted

    names = list(dict.fromkeys(map(repo_name, repos)))
    with Store() as store:
        sizes = {known.name: known.threads for known in store.repositories()}
        if unknown := [name for name in names if name not in sizes]:
            raise InputError(f"Not in the store: {', '.join(unknown)}. `kb status` lists what is.")
        for name in names:
            store.forget(name)
            click.echo(f"Forgot {name} and its {counted(sizes[name], 'thread')}.")
    update_index(partial(click.echo, err=True))
