"""`kb import`."""

from functools import partial

import click

from kb.errors import InputError

_MOST_COMPLAINTS = 20


@click.command("import")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--public", is_flag=True, help="Let the bots show these threads to anyone.")
@click.option("--repo", metavar="OWNER/REPO", help="The repository of records that have no address.")
def command(files: tuple[str, ...], public: bool, repo: str | None) -> None:
    """Load issues from JSON or JSON Lines, compressed or not.

    A file holds issues or comments as GitHub's REST API gives them, or the output of `gh issue list --json`.
    A dash is standard input. Bad records are named and passed over, and the exit code is then 2.

    \b
    Example:
      gh issue list -s all -L 500 --json url,title,body,state,author,comments > issues.json
      kb import issues.json --public
    """
    from indexer.github.host import repo_name
    from indexer.importing.loading import Importer
    from indexer.importing.records import read_records
    from indexer.indexing import update_index
    from kb.cli.inputs import opened
    from kb.store.store import Store
    from kb.wording import counted

    def complain(name: str, line: int, problem: str) -> None:
        if importer.result.problems <= _MOST_COMPLAINTS:
            click.echo(f"kb: {name}, line {line}: {problem}", err=True)

    with Store() as store:
        importer = Importer(store, public, repo_name(repo) if repo else None)
        for name in files:
            with opened(name) as file:
                importer.load(read_records(file), partial(complain, name))
        result = importer.result
        private = [known for known in store.repositories() if known.private and known.name in result.repos]
    if result.repos:
        click.echo(
            f"Imported {counted(result.issues, 'issue')} and {counted(result.comments, 'comment')} from "
            f"{counted(len(result.repos), 'repository', 'repositories')} ({result.changed:,} new or changed)."
        )
        if result.skipped:
            click.echo(f"Skipped {result.skipped:,} from pull requests or bots.")
        if private and not public:
            click.echo("They count as private. Import them with --public to let the bots show them anywhere.")
        elif private:
            click.echo(f"GitHub says otherwise, so these stay private: {', '.join(r.name for r in private)}.")
        update_index(partial(click.echo, err=True))
    if result.problems:
        rest = " The rest were imported." if result.repos else ""
        raise InputError(f"{counted(result.problems, 'record')} could not be read.{rest}")
    if not result.repos:
        raise InputError(f"There are no issues in {', '.join(files)}.")
