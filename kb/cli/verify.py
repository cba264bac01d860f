"""`kb verify`: run the repros and their fixes."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kb.errors import InputError, KbError

if TYPE_CHECKING:
    from kb.verify.output import Remark


@click.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--stack", metavar="NAME", help="current (the default), 2024, 2023, 2022, 2020 or all.")
@click.option("--python", metavar="PATH", help="Run in this environment instead, and change no receipt.")
@click.option(
    "--check", is_flag=True, help="Write nothing; also find stale or missing receipts of any stack."
)
@click.option(
    "--sample",
    type=click.IntRange(0),
    metavar="N",
    help="With --check, rerun only N failures, which the commit chooses.",
)
@click.option("--since", metavar="COMMIT", help="With --sample, first rerun the failures changed since then.")
@click.option(
    "--minutes",
    type=click.FloatRange(0, min_open=True),
    metavar="N",
    help="With --sample, begin no repro after this long.",
)
@click.option("--missing", is_flag=True, help="Run only what has no sound receipt.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, 86_400, min_open=True),
    default=120,
    metavar="SECONDS",
    help="Stop a script after this long (120).",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write the receipts to this folder instead.",
)
@click.option(
    "--merge",
    type=click.Path(exists=True, path_type=Path),
    help="Take in receipts that --out made elsewhere.",
)
def command(
    ids: tuple[str, ...],
    stack: str | None,
    python: str | None,
    check: bool,
    sample: int | None,
    since: str | None,
    minutes: float | None,
    missing: bool,
    timeout: float,
    out: Path | None,
    merge: Path | None,
) -> None:
    """Run repros and their fixes, and write their receipts. Exits 1 if any falls short.

    \b
    Example:
      kb verify embedding-indices-not-integer --stack all
    """
    from kb.failure_loader.load import failure_files
    from kb.sources.corpus.signatures import SignatureIndex
    from kb.verify import audit, merging, sampling, sandbox, selection, worker_pool
    from kb.verify.environments import Environment
    from kb.verify.execution import Limits
    from kb.verify.verifier import Mode, Verifier

    if stack is not None and python is not None:
        raise InputError("give --stack or --python, not both")
    if merge and (ids or stack or python or check or missing or out):
        raise InputError("--merge runs nothing, and takes no other argument")
    if python and (check or missing):
        raise InputError("--check and --missing are about the stacks' receipts, and do not go with --python")
    if check and out:
        raise InputError("--check writes nothing, and does not go with --out")
    if sample is None and (since is not None or minutes):
        raise InputError("--since and --minutes go with --sample")
    if sample is not None and (not check or missing or stack == "all"):
        raise InputError("--sample needs --check, and goes with neither --missing nor --stack all")

    drawn = None
    usable = selection.usable_failures()
    index = SignatureIndex(usable.values())
    if merge:
        remarks = merging.merge(merge, usable, index)
    else:
        wheres = selection.chosen_places(stack, python)
        failures, unusable = selection.chosen_failures(ids, usable)
        if sandbox.bubblewrap() is None:
            click.echo("No working bubblewrap: scripts run as plain processes, with your rights.", err=True)
        mode: Mode = "check" if check else "try" if python or out else "write"
        audited = (remark for failure in failures if check for remark in audit.audit(index, failure))
        orphaned = audit.orphans(failure_files()) if check and not ids else ()
        if sample is None:
            ran = worker_pool.share_out(
                failures,
                lambda share, stopping: Verifier(index, mode, out, missing, stopping).verify(
                    share, [Environment(where, Limits(timeout), click.echo) for where in wheres]
                ),
            )
        else:
            drawn = sampling.draw(failures, str(wheres[0]), sample, since)
            ran = drawn.run(index, minutes or float("inf"), Limits(timeout), click.echo)
        remarks = chain(unusable, orphaned, audited, ran)

    counts = _printed(remarks)
    if drawn:
        click.echo("\n".join(drawn.summary()))
    skipped = "" if drawn else f"{counts['skip']} not run, "
    click.echo(f"{counts['ok']} ok, {counts['note']} noted, {skipped}{counts['FAIL']} fell short")
    if counts["FAIL"]:
        raise SystemExit(1)


def _printed(remarks: Iterable["Remark"]) -> Counter[str]:
    """How many of each level there were, once each has been printed."""
    counts: Counter[str] = Counter()
    try:
        for remark in remarks:
            counts[remark.level] += 1
            click.echo(remark)
    except OSError as error:
        if error.filename is None:  # a closed pipe, which click knows
            raise
        raise KbError(f"{error.filename}: {error.strerror}") from None
    return counts
