"""The short form of a failure: a bug of some releases, whose advice is worked out from their ranges."""

from dataclasses import dataclass, replace

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from kb.errors import InputError
from kb.model.failure import Cause

CAUSE_ID = "affected-release"


@dataclass(frozen=True)
class Affected:
    """The releases of one package that have the bug."""

    name: str
    first_bad: str | None
    first_good: str | None


@dataclass(frozen=True)
class Move:
    """A way out of one package's range."""

    words: str
    requirement: str

    @property
    def action(self) -> str:
        return f'{self.words}: `python -m pip install "{self.requirement}"`.'


def read_ranges(affects: dict[str, str]) -> list[Affected]:
    """The ranges in the file's order. Raises `InputError` for one that is not a single stretch."""
    ranges = []
    for name, text in affects.items():
        bounds = {part.operator: part.version for part in SpecifierSet(text)}
        if not bounds or bounds.keys() - {">=", "<"} or len(bounds) < len(SpecifierSet(text)):
            raise InputError(f'affects.{name}: write it as ">=FIRST_BAD,<FIRST_GOOD", or as either half')
        if len(bounds) == 2 and Version(bounds[">="]) >= Version(bounds["<"]):
            raise InputError(f"affects.{name}: no release is in `{text}`")
        ranges.append(Affected(name, bounds.get(">="), bounds.get("<")))
    if all(one.name == "python" for one in ranges):
        raise InputError("`affects` must name a package")
    return ranges


def in_words(ranges: list[Affected]) -> str:
    """Such as "datasets before 2.18 with fsspec from 2023.10"."""
    parts = []
    for one in ranges:
        words = ["Python" if one.name == "python" else one.name]
        if one.first_bad:
            words.append(f"from {one.first_bad}")
        if one.first_good:
            words.append(f"{'until' if one.first_bad else 'before'} {one.first_good}")
        parts.append(" ".join(words))
    return " with ".join(parts)


def with_advice(cause: Cause, ranges: list[Affected], fix: str | None) -> Cause:
    """The cause, whose advice so far is only the reason, with an action before that and another way after."""
    first, other = _moves(ranges)
    reason = cause.advice
    if fix:
        return replace(cause, advice=f"{fix}\n\n{reason}\n\n{_as_alternative(first)}")
    if not cause.fix_not_run:
        _check_script(cause, first)
    if other is None:
        return replace(cause, advice=f"{first.action}\n\n{reason}")
    return replace(
        cause,
        advice=f"{first.action}\n\n{reason}\n\n{_as_alternative(other)}",
        fallback_advice=f"{other.action}\n\n{reason} `{first.requirement}` does not fit your setup.",
    )


def _moves(ranges: list[Affected]) -> tuple[Move, Move | None]:
    """The first package's way out, forward if it can be, and the last one's, back if it can be."""
    packages = [one for one in ranges if one.name != "python"]
    first = _forward(packages[0]) or _back(packages[0])
    other = _back(packages[-1]) or _forward(packages[-1])
    assert first
    return first, None if other == first else other


def _forward(package: Affected) -> Move | None:
    """A patch stays in its series, and any other upgrade in its major version: later ones break more."""
    if package.first_good is None:
        return None
    good = Version(package.first_good)
    cap = f"{good.major}.{good.minor + 1}" if good.micro else f"{good.major + 1}"
    return Move(f"Upgrade {package.name}", f"{package.name}>={package.first_good},<{cap}")


def _back(package: Affected) -> Move | None:
    if package.first_bad is None:
        return None
    return Move(f"Go back to an earlier {package.name}", f"{package.name}<{package.first_bad}")


def _as_alternative(move: Move) -> str:
    return f"Or {move.action[0].lower()}{move.action[1:]}"


def _check_script(cause: Cause, move: Move) -> None:
    """A script may vouch for the action only if its passing run has a release that the action installs."""
    if cause.repro is None:
        return
    if cause.diff:
        raise InputError("a diff shows an edit, so it needs a `fix` that says what to write")
    wanted = Requirement(move.requirement)
    pins = (pin.lower().replace("_", "-").partition("==") for pin in cause.fixed_pins)
    if not any(name == wanted.name and version in wanted.specifier for name, _, version in pins):
        raise InputError(f"`fixed_pins` must hold a release that `{move.requirement}` installs")
