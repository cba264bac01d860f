"""Installed packages against each other."""

import re
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import PathDistribution
from pathlib import Path

from packaging.specifiers import SpecifierSet

from kb.checking.edits import lacking
from kb.checking.environment import Environment
from kb.checking.imports import Loaded, Need
from kb.checking.knowledge import known
from kb.checking.loading import is_for_numpy_1, still_takes
from kb.checking.names import is_there, known_package
from kb.checking.on_disk import Package
from kb.checking.problems import Place, Problem, Remedy
from kb.checking.windows import window_of
from kb.installing.releases import admits, requirements_of, version_of
from kb.installing.setup import Setup
from kb.releases.published import date_of
from kb.releases.release_numbers import minor, numbers

Starts = Mapping[str, Place | None]  # each distribution that is loaded, with the project's line that loads it


def failing_imports(needs: Sequence[Need], environment: Environment) -> Iterator[Problem]:
    """A problem for each package that takes from another what is not there, or needs a missing one."""
    reported = set()
    for use, module, asker, start in needs:
        giver, known_as = environment.owner(use.target.dotted), known_package(use.target.dotted)
        pair = (asker, giver or use.target.module.partition(".")[0])
        if pair in reported or giver == asker:
            continue
        absent = known_as.requirement if known_as and not is_there(use.target, environment) else None
        missing = environment.missing_part(use.target)
        package = environment.package(module)
        if not ((absent or missing) and package and still_takes(package, module, use.target.dotted)):
            continue
        if _brings_its_own(package, use.target.module.partition(".")[0]):
            continue
        reported.add(pair)
        fails = f"`{module}` of {asker} {environment.version(asker)} fails to import (line {use.place.line})."
        if absent:
            message = f"{fails} `{use.target.module.partition('.')[0]}` is not installed."
            yield Problem("failing-import", message, start, remedy=Remedy((absent,)))
        elif giver and missing:
            remedy, sure = _older_or_newer(asker, giver, needs, environment)
            edit = "" if remedy else f"Upgrade {asker}, or install the {giver} that it was written for."
            yield Problem(
                "failing-import", f"{fails} {lacking(missing, environment)}.", start, edit, remedy, sure
            )


def unmet_requirements(starts: Starts, environment: Environment, setup: Setup) -> Iterator[Problem]:
    """The requirements that a package enforces itself, and torch's family out of step."""
    for name, enforced in known()["enforced"].items():
        version = version_of(environment.version(name)) if name in starts else None
        for requirement in requirements_of(name, version, setup) if version else ():
            other = requirement.name
            if other not in enforced or other not in environment.installed:
                continue
            has = environment.version(other)
            if admits(requirement, version_of(has)) or (
                other == "torch" and _suits_torch(requirement.specifier, has)
            ):
                continue
            message = f"{name} {version} needs `{requirement}`, and {other} {has} is installed."
            wanted = (str(requirement), f"{name}=={version}")
            if other == "torch":  # torch's build suits the machine, so it is the one to stay
                wanted = (f"torch=={has}", f"{name}!={version}")
            yield Problem("out-of-step", message, starts[name], remedy=Remedy(wanted))
            break


def numpy_1_builds(loaded: Loaded, environment: Environment) -> Iterator[Problem]:
    """The packages that were compiled for NumPy 1, under NumPy 2."""
    if "numpy" not in environment.installed or numbers(environment.version("numpy")) < (2,):
        return
    for top, start in loaded.starts.items():
        package, name = environment.package(top), environment.owner(top)
        if package and name and name != "numpy" and is_for_numpy_1(package):
            message = (
                f"{name} {environment.version(name)} was compiled for NumPy 1, "
                f"and does not work with numpy {environment.version('numpy')}."
            )
            yield Problem("numpy-1-build", message, start, remedy=Remedy(("numpy<2",)))


def doubles(starts: Starts, environment: Environment) -> Iterator[Problem]:
    """Two distributions in one place, two releases in one folder, or a `--user` copy before conda's own."""
    for group in known()["rivals"]:
        rivals = [name for name in group if name in environment.installed]
        loaded = [name for name in rivals if name in starts]
        if (
            loaded
            and len(rivals) > 1
            and len({environment.installed[name].installer for name in rivals} - {"conda"})
        ):
            message = f"{' and '.join(rivals)} are installed together, and overwrite each other's files."
            kept = min(rivals, key=lambda name: _overwritten(environment.copies(name)))
            remedy = Remedy((f"{kept}<={environment.version(kept)}",), tuple(rivals))
            yield Problem("two-copies", message, starts[loaded[0]], remedy=remedy)
    for name, start in starts.items():
        copies = [copy for copy in environment.copies(name) if _version_in(copy)]
        others = [copy for copy in copies[1:] if _version_in(copy) != _version_in(copies[0])]
        if not others:
            continue
        both = f"{name} is installed twice, as {_version_in(copies[0])} and {_version_in(others[0])}"
        if others[0].parent == copies[0].parent:
            newest = max(map(_version_in, copies), key=numbers)
            remedy = Remedy((f"{name}=={newest}",), (name, name))
            yield Problem("two-copies", f"{both}, in one folder.", start, remedy=remedy)
        elif (
            copies[0].parent == environment.interpreter.user_site
            and (environment.interpreter.prefix / "conda-meta").is_dir()
        ):
            message = f"{both}. The first, from `pip install --user`, hides the environment's own."
            yield Problem("two-copies", message, start, remedy=Remedy(removed=(name,)))


def _brings_its_own(package: Package, other: str) -> bool:
    """Whether a package has a copy of another, which it puts on `sys.path`, as setuptools does."""
    return "sys.path" in package.source(package.package) and any(
        each.endswith(f".{other}") for each in package.files
    )


def _older_or_newer(
    asker: str, giver: str, needs: Sequence[Need], environment: Environment
) -> tuple[Remedy | None, bool]:
    """The giver's releases that have all that the asker takes, or else those of the asker's own time."""
    uses = [
        each.use
        for each in needs
        if each.asker == asker and environment.owner(each.use.target.dotted) == giver
    ]
    history = environment.history(uses[0].target.dotted)
    date = date_of(asker, environment.version(asker))
    window = window_of(giver, history, uses, None, date)
    for specifier, sure in ((window.undated, True), (window.specifier, False)):
        if not SpecifierSet(specifier).contains(environment.version(giver), prereleases=True):
            return Remedy((giver + specifier,)), sure
    return None, False


def _suits_torch(specifier: SpecifierSet, torch: str) -> bool:
    """Another patch of the release that a package was built for does as well, and a nightly is not judged."""
    is_final = bool(re.fullmatch(r"[\d.]+", torch))
    return not is_final or any(
        part.operator == "==" and minor(part.version) == minor(torch) for part in specifier
    )


def _overwritten(copies: list[Path]) -> int:
    """How many of a distribution's files are no longer of the size that it recorded."""
    files = (file for copy in copies[:1] for file in PathDistribution(copy).files or () if file.size)
    sizes = {Path(file.locate()): file.size for file in files}
    return sum(not path.exists() or path.stat().st_size != size for path, size in sizes.items())


def _version_in(metadata: Path) -> str:
    """The release that a `.dist-info` folder is named for, or nothing."""
    found = re.search(r"-(\d+(?:\.\d+)+)[^-]*\.dist-info$", metadata.name)
    return found[1] if found else ""
