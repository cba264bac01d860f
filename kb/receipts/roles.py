"""What a cause is expected to do in an environment, and which receipts together prove it."""

from collections.abc import Mapping, Sequence
from typing import Literal

from kb.model.failure import Cause
from kb.receipts.stacks import read_lock, split_pin
from kb.receipts.storage import Receipt

Role = Literal["fail", "pass"]
SHOWN = ("reproduced", "fails")  # the outcomes in which the repro failed as described


def is_version_fix(cause: Cause) -> bool:
    return cause.repro is not None and cause.repro == cause.fixed


def with_pins(cause: Cause, versions: Mapping[str, str]) -> dict[str, str]:
    return {**versions, **dict(split_pin(pin) for pin in cause.pins if "==" in pin)}


def _within(versions: Mapping[str, str], package: str, specifier: str) -> bool:
    from packaging.specifiers import SpecifierSet
    from packaging.version import InvalidVersion, Version

    try:
        return SpecifierSet(specifier).contains(Version(versions[package]), prereleases=True)
    except (KeyError, InvalidVersion):
        return False


def role_in(cause: Cause, versions: Mapping[str, str]) -> Role | None:
    """Whether the unchanged repro should fail or pass on these versions. None: it is not run there."""
    if cause.repro is None or not all(_within(versions, *bound) for bound in cause.runs_on.items()):
        return None
    if cause.fixed_in and all(
        _within(versions, name, f">={first}") for name, first in cause.fixed_in.items()
    ):
        return "pass"
    if all(_within(versions, name, specifier) for name, specifier in cause.applies.items()):
        return "fail"
    stands_alone = is_version_fix(cause) and not cause.pins and not cause.fixed_in
    return "pass" if stands_alone and cause.applies.keys() <= versions.keys() else None


def role_in_stack(cause: Cause, stack: str) -> Role | None:
    return role_in(cause, with_pins(cause, read_lock(stack).versions))


def proof(cause: Cause, fresh: Sequence[Receipt]) -> tuple[list[Receipt], list[Receipt]]:
    """The receipts in which the cause was reproduced, and those in which a newer or older release cured it.

    Both are empty unless the cause is verified.
    """
    if any(receipt.outcome == "rejected" for receipt in fresh):
        return [], []
    cured = [each for each in fresh if each.outcome == "passes" and role_in(cause, each.versions) == "pass"]
    shown = [
        each
        for each in fresh
        if each.outcome == "reproduced" or (each.outcome == "fails" and cured and is_version_fix(cause))
        if role_in(cause, each.versions) == "fail"
    ]
    return (shown, cured) if shown else ([], [])
