"""Which releases can be installed on a setup, and what each needs there."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from functools import cache, lru_cache

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version

from kb.installing import torch_builds
from kb.installing.installed import installed_in
from kb.installing.setup import Setup, known_setups
from kb.packages import canonical
from kb.releases.published import Published, published
from kb.releases.release_numbers import minor
from kb.tables import read_table

SETTLING = timedelta(days=180)  # until then, few use a new Python and many packages lack wheels for it

# For each system: its wheels, and its values of the markers below.
_SYSTEMS = {
    "linux": ("linux-x86_64", "linux", "Linux", "posix", "x86_64"),
    "windows": ("windows-x86_64", "win32", "Windows", "nt", "AMD64"),
    "macos": ("macos", "darwin", "Darwin", "posix", "arm64"),
}
_MARKERS = ("sys_platform", "platform_system", "os_name", "platform_machine")


def offered(name: str, setup: Setup) -> Iterator[Published]:
    """The releases that pip would try, the newest first. It may fail to build those with no wheel."""
    return (release for release in reversed(published(name)) if _is_offered(release, setup))


def usable(name: str, setup: Setup, *, yanked: bool = False) -> list[Published]:
    """The releases that install, the newest first.

    One with no wheel for the system counts, unless it is older than one with compiled wheels: a project
    that took to shipping those is hard to build.
    """
    system = _SYSTEMS[setup.system or "linux"][0]
    found, is_compiled = [], False
    for release in reversed(published(name)):
        has_any = release.has_wheel(None, system)
        is_compiled = is_compiled or (has_any and not release.has_wheel(None, "any"))
        if (release.yanked and not yanked) or not _is_offered(release, setup):
            continue
        if _has_wheel(release, setup) or not (has_any or is_compiled):
            found.append(release)
    return found


def requirements_of(name: str, version: Version, setup: Setup, extra: str = "") -> list[Requirement]:
    """What a release needs on the setup, with the torch that PyTorch's table gives it. Empty if not known."""
    return applying(_declared(name, version, setup), setup, extra)


def refuses(name: str, version: Version, other: str, its_version: Version, setup: Setup) -> bool:
    """Whether a release's requirements rule out that release of another package."""
    texts = _naming(other, _declared(name, version, setup))
    return any(each.name == other and not admits(each, its_version) for each in applying(texts, setup))


@lru_cache(maxsize=4096)  # most releases have the requirements of the one before
def _naming(name: str, texts: tuple[str, ...]) -> list[str]:
    """Those of the requirements that may be on this package, told without parsing them."""
    return [text for text in texts if canonical(text.strip()).startswith(name)]


def _declared(name: str, version: Version, setup: Setup) -> tuple[str, ...]:
    """A release's requirements as texts, which take long to parse."""
    local = installed_in(setup.folders).get(name)
    if local and version == version_of(local.version):
        texts = local.requirements
    else:
        release = release_of(name, version)
        texts = (release.requirements if release else None) or ()
        if is_built_for_numpy_1(name, version):
            texts += ("numpy<2",)
    if name in torch_builds.COMPANIONS:
        texts += (f"torch{torch_builds.torch_for(name, version.base_version)}",)
    return texts


def is_built_for_numpy_1(name: str, version: Version) -> bool:
    """Whether the release's wheels fail beside NumPy 2, which its requirements seldom say."""
    return version < _first_for_numpy_2().get(name, version)


def release_of(name: str, version: Version | None) -> Published | None:
    """The record of one release, or None."""
    return next((one for one in reversed(published(name)) if version_of(one.version) == version), None)


def applying(texts: Iterable[str], setup: Setup, extra: str = "") -> list[Requirement]:
    """Those of the requirements that can be read, and whose markers hold on the setup."""
    python = setup.python or current_pythons(setup)[0]
    read = (_applying(text, python, setup.system or "linux", extra) for text in texts)
    return [requirement for requirement in read if requirement]


def current_pythons(setup: Setup) -> list[str]:
    """The Pythons in use by the setup's date, or else by that of the record, the newest first."""
    last = setup.as_of or max((release.date for release in published("numpy")), default="") or "9999-01-01"
    settled = str(date.fromisoformat(last) - SETTLING)
    pythons = known_setups()["pythons"]
    return [python for python in reversed(pythons) if pythons[python] <= settled] or list(pythons)[:1]


@lru_cache(maxsize=20_000)
def version_of(text: str | None) -> Version | None:
    """The version without its local part, or None where there is none to read."""
    with suppress(InvalidVersion):
        return Version((text or "").partition("+")[0])
    return None


def admits(requirement: Requirement, version: Version | None) -> bool:
    """Whether there is a version, and it meets the requirement. A nightly counts."""
    return version is not None and requirement.specifier.contains(version, prereleases=True)


def is_capped(specifier: SpecifierSet) -> bool:
    """Whether it can rule out the newest release."""
    return any(part.operator in ("<", "<=", "==", "~=", "===") for part in specifier)


@lru_cache(maxsize=20_000)
def _applying(text: str, python: str, system: str, extra: str) -> Requirement | None:
    if not extra and "extra ==" in text:  # most are, and parsing is what takes the time
        return None
    try:
        requirement = Requirement(text)
    except InvalidRequirement:
        return None
    environment = dict(zip(_MARKERS, _SYSTEMS[system][1:], strict=True))
    environment |= {"python_version": minor(python), "python_full_version": _in_full(python), "extra": extra}
    try:
        if requirement.marker and not requirement.marker.evaluate(environment):
            return None
    except (ValueError, KeyError):  # a comparison that means nothing
        return None
    requirement.name, requirement.marker = canonical(requirement.name), None
    return requirement


@cache
def _first_for_numpy_2() -> dict[str, Version]:
    table = read_table("numpy_builds.toml")
    wanted = [Requirement(text) for texts in table.values() for text in texts]
    return {each.name: min(Version(part.version) for part in each.specifier) for each in wanted}


def _is_offered(release: Published, setup: Setup) -> bool:
    return (
        (not setup.as_of or "" < release.date <= setup.as_of)
        and _allows(release.requires_python, setup.python)
        and (release.has_source or _has_wheel(release, setup))
    )


def _has_wheel(release: Published, setup: Setup) -> bool:
    return release.has_wheel(setup.python, _SYSTEMS[setup.system or "linux"][0])


@lru_cache(maxsize=4096)
def _allows(requires_python: str, python: str | None) -> bool:
    """As pip does, it overlooks a specifier that it cannot read."""
    with suppress(InvalidSpecifier):
        return python is None or SpecifierSet(requires_python).contains(_in_full(python), prereleases=True)
    return True


def _in_full(python: str) -> str:
    return python if python.count(".") > 1 else f"{python}.99"
