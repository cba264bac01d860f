"""What the receipts let an answer claim for a cause."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kb import packages
from kb.model.answer import Status, Verification
from kb.model.failure import Cause, Failure
from kb.receipts.roles import is_version_fix, proof
from kb.receipts.stacks import split_pin
from kb.receipts.storage import Receipt, fresh_receipts

NEEDS = {"cuda": "a GPU", "windows": "Windows", "macos": "macOS"}


class Evidence(NamedTuple):
    status: Status
    verified: tuple[Verification, ...]  # where the failure was reproduced, oldest first
    sentence: str


def evidence(failure: Failure, cause: Cause) -> Evidence:
    fresh = fresh_receipts(failure, cause) if cause.repro and not cause.not_run else []
    shown, cured = proof(cause, fresh)
    if not shown:
        return Evidence("not_run", (), f"Not run: {_reason(cause, fresh)}")
    package = _leading_package(cause, shown)
    shown.sort(key=lambda receipt: _release(receipt, package))
    devices = " and ".join(sorted({receipt.device.upper() for receipt in shown}))
    machine = ", ".join([devices, *(NEEDS.get(need, need) for need in cause.needs if need != "cuda")])
    sentence = f"Reproduced on {_span(package, shown, fresh)} ({machine})"
    if cause.fix_not_run:
        return Evidence("not_run", (), f"{sentence}, but this fix was not run: {cause.fix_not_run}")
    if cured and all(package in receipt.versions for receipt in cured):
        script = "the same script" if is_version_fix(cause) else "the unchanged repro"
        sentence += f"; {script} passes on {_span(package, cured, fresh)}"
    elif cause.fixed_pins:
        sentence += f"; the same script passes with {', '.join(cause.fixed_pins)}"
    elif cause.pins and is_version_fix(cause):
        sentence += f"; the same script passes without {', '.join(cause.pins)}"
    verified = tuple(Verification(receipt.stack, receipt.versions, receipt.device) for receipt in shown)
    return Evidence("verified", verified, sentence)


def needs_in_words(needs: Sequence[str]) -> str:
    return "needs " + " and ".join(NEEDS.get(need, need) for need in needs)


def _reason(cause: Cause, fresh: Sequence[Receipt]) -> str:
    if cause.not_run:
        return cause.not_run
    if cause.needs:
        return needs_in_words(cause.needs)
    if cause.repro is None:
        return "it has no script"
    if any(receipt.outcome == "fails" for receipt in fresh):
        return "its script has not been seen to pass on another release"
    return "its script has not been seen to reproduce it"


def _leading_package(cause: Cause, shown: Sequence[Receipt]) -> str:
    # A bound on Python is seldom the point.
    applies = (name for name in cause.applies | cause.runs_on if name != "python")
    wanted = (*(split_pin(pin)[0] for pin in cause.pins if "==" in pin), *cause.fixed_in, *applies)
    recorded = set.intersection(*(set(receipt.versions) for receipt in shown))
    quoted = (package.key for package in packages.having("quoted"))
    candidates = (*wanted, *quoted, *sorted(recorded - {"python"}))
    return next((name for name in candidates if name in recorded), "python")


def _release(receipt: Receipt, package: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", receipt.versions.get(package, ""))[:2]))


def _span(package: str, chosen: Sequence[Receipt], fresh: Sequence[Receipt]) -> str:
    """A range, unless a release inside it was seen to behave otherwise."""
    releases = sorted({_release(receipt, package) for receipt in chosen})
    others = {_release(receipt, package) for receipt in fresh}.difference(releases)
    *earlier, last = (".".join(map(str, release)) for release in releases)
    name = "Python" if package == "python" else package
    if not earlier:
        return f"{name} {last}"
    if any(releases[0] < other < releases[-1] for other in others):
        return f"{name} {', '.join(earlier)} and {last}"
    return f"{name} {earlier[0]} to {last}"
