"""Renews the release data that ships, in place: `python -m kb.releases.building.renewal`."""

import os
import sys
from tempfile import TemporaryDirectory

import click

from kb import packages
from kb.errors import KbError
from kb.files import write_atomically
from kb.package_index.index import Index
from kb.releases import changes, published, storage
from kb.releases.building import histories


def renew(distributions: list[str], afresh: bool) -> list[str]:
    """Renew each distribution's data, and return a line for each that failed. The rest are kept."""
    index = Index()
    failures = []
    for distribution in distributions:
        click.echo(distribution, err=True)
        try:
            _renew_one(distribution, afresh, index)
        except KbError as error:
            failures.append(f"{distribution}: {error}")
    write_indexes()
    return failures


def write_indexes() -> None:
    """Write the two indexes of the histories that ship. Nobody extends an application's classes."""
    paths = sorted(storage.SHIPPED.glob(f"*{storage.SUFFIX}"))
    write_atomically(storage.SHIPPED / storage.DEFINERS, storage.encode_definers(map(storage.History, paths)))
    extended = [
        path
        for path in paths
        if packages.has(path.stem, "named_in_prose") and not packages.has(path.stem, "application")
    ]
    write_atomically(storage.SHIPPED / changes.INDEX, changes.encode(map(storage.History, extended)))


def _renew_one(distribution: str, afresh: bool, index: Index) -> None:
    releases = histories.releases_of(distribution, index)
    histories.write_published(distribution, releases, index, published.SHIPPED)
    package = packages.of_distribution(distribution)
    if package and package.history_since:
        is_new = afresh or histories.history_named(distribution) is None
        since = package.history_since if is_new else None
        histories.add_releases(distribution, releases, index, storage.SHIPPED, _say_if_left_out, since)


def _say_if_left_out(line: str) -> None:
    if line.startswith("left out"):
        click.echo(f"  {line}", err=True)


def _all_shipped() -> list[str]:
    with_history = {package.key for package in packages.registry().values() if package.history_since}
    return sorted(with_history | {path.stem for path in published.SHIPPED.glob(f"*{published.SUFFIX}")})


@click.command()
@click.argument("distributions", nargs=-1)
@click.option("--afresh", is_flag=True, help="Read every release again, as after a change to the reader.")
def main(distributions: tuple[str, ...], afresh: bool) -> None:
    """Add the new releases of these distributions, or of all that ship, to kb/data."""
    with TemporaryDirectory() as empty:
        os.environ["KB_HOME"] = empty  # so that nothing the developer added gets shipped
        failures = renew([*map(packages.canonical, distributions)] or _all_shipped(), afresh)
    if failures:
        sys.exit("\n".join(failures))


if __name__ == "__main__":
    main()
