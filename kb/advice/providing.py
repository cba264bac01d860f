"""The advice for a package that is not installed."""

from kb import packages
from kb.advice.writing import commands_in, install
from kb.model.answer import CauseAnswer

_IT_IS_ABSENT = "`python -m pip list` does not show it."
_IT_CAN_BE_BUILT = "`nvcc --version` shows the CUDA release of `torch.version.cuda`, which the build needs."


def not_installed(import_name: str, requirement: str) -> CauseAnswer:
    """The cause, with its command. It is not sure where pip must compile, which often fails in its turn."""
    compiles = packages.has(import_name, "compiles_with_torch")
    command = install(requirement, "--no-build-isolation") if compiles else install(requirement)
    action = f"Install it with the Python that runs your code: {command}."
    if packages.has(import_name, "quoted") and not packages.has(import_name, "without_torch"):
        action += " For a cloned project, add the version that its requirements name."
    fix = f"{action}\n\n{origin(import_name, requirement)}"
    return CauseAnswer(
        id="not-installed",
        title="It is not installed in this environment",
        fix=fix,
        status="not_run",
        evidence="Not run: the fix is an installation",
        check=_IT_CAN_BE_BUILT if compiles else _IT_IS_ABSENT,
        sure=not compiles,
        commands=commands_in(fix),
    )


def origin(import_name: str, requirement: str) -> str:
    """A sentence on where the import name comes from."""
    if requirement.startswith("git+"):
        return (
            f"`{import_name}` comes from its makers' repository. One of that name on PyPI may be another's."
        )
    if import_name == requirement:
        return f"`{import_name}` is on PyPI."
    return f"`{import_name}` comes from the package `{requirement}`."
