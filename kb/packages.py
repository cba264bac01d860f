"""What is true of each package, from `data/packages.toml`, whose head explains every field and trait."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Literal, NamedTuple

from kb.tables import read_table

Trait = Literal[
    "application",
    "beneath",
    "compiles_with_torch",
    "core",
    "known_in_checkout",
    "moves_with_torch",
    "named_in_prose",
    "never_suggested",
    "often_broken",
    "often_extended",
    "often_pickled",
    "optional_backends",
    "other_framework",
    "own_instructions",
    "parts_need_importing",
    "preloaded",
    "quoted",
    "stated",
    "without_torch",
]


class Package(NamedTuple):
    """One import name, as `Frame.library` has it."""

    name: str
    distribution: str
    bound: str = ""
    source: str = ""
    conda: str = ""
    aliases: Mapping[str, str] = {}
    spellings: Sequence[str] = ()
    mention: str = ""
    repositories: Sequence[str] = ()
    commands: Sequence[str] = ()
    inner_paths: str = ""
    path_marks: Sequence[str] = ()
    history_since: str = ""
    private: Sequence[str] = ()
    unpublished: Sequence[str] = ()
    served_until: Mapping[str, str] = {}
    made_at_run_time: Sequence[str] = ()
    released_with: Sequence[str] = ()
    classes: Sequence[str] = ()
    plugins: str = ""
    title: str = ""
    host_modules: Sequence[str] = ()
    built_on: str = ""
    loads_late: Sequence[str] = ()
    traits: Sequence[Trait] = ()

    @property
    def key(self) -> str:
        """The distribution's name as `Report.versions` has it."""
        return canonical(self.distribution)

    @property
    def requirement(self) -> str | None:
        """What to give pip for this import name, unquoted. None where no plain install is to be advised."""
        if "own_instructions" in self.traits or "never_suggested" in self.traits:
            return None
        return self.distribution + self.bound


@cache
def registry() -> Mapping[str, Package]:
    """Every package by its import name, in the file's order."""
    data = read_table("packages.toml")
    entries = {name: {} for name in data["plain"].split()} | data["packages"]
    for name, release in data["history_since"].items():
        entries[name]["history_since"] = release
    return {
        name: Package(name, **{"distribution": name.replace("_", "-"), **fields})
        for name, fields in entries.items()
    }


@cache
def having(trait: Trait) -> tuple[Package, ...]:
    """The packages with a trait, in the file's order."""
    return tuple(package for package in registry().values() if trait in package.traits)


def has(import_name: str | None, trait: Trait) -> bool:
    """Whether the package of this import name is known, and has the trait."""
    package = registry().get(import_name or "")
    return package is not None and trait in package.traits


@cache
def mentions(trait: Trait) -> re.Pattern[str]:
    """A pattern that finds any package with the trait in prose, a path or a repository's name."""
    return re.compile("|".join(each.mention or re.escape(each.name) for each in having(trait)), re.IGNORECASE)


def canonical(distribution: str) -> str:
    """A distribution's name in lower case with hyphens, so that all its spellings are equal."""
    return re.sub(r"[-_.]+", "-", distribution).lower()


def key_of(import_name: str) -> str:
    """The name that a version of this import goes by. For an unknown one it is a guess: never install it."""
    package = registry().get(import_name)
    return package.key if package else canonical(import_name)


def of_distribution(distribution: str) -> Package | None:
    """The package that a distribution, however spelt, is chiefly imported as."""
    wanted = canonical(distribution)
    found = [package for package in registry().values() if package.key == wanted]
    return min(found, key=lambda package: canonical(package.name) != wanted, default=None)


def unaliased(dotted: str) -> str:
    """A dotted name with a usual alias spelt out: `np.float` gives `numpy.float`."""
    first, dot, rest = dotted.partition(".")
    return _aliases().get(first, first) + dot + rest


def is_unpublished(module: str) -> bool:
    """Whether only some library's makers have this module, so that importing it fails for everybody else."""
    return f"{module}.".startswith(_unpublished())


@cache
def _unpublished() -> tuple[str, ...]:
    return tuple(f"{module}." for package in registry().values() for module in package.unpublished)


@cache
def _aliases() -> dict[str, str]:
    return {alias: module for package in registry().values() for alias, module in package.aliases.items()}
