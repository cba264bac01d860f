"""What is asked. Facts that the asker knows travel as fields, and overrule what the text says."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from kb.model.scope import EVERYTHING, Scope

if TYPE_CHECKING:  # a pasted error has neither, and their classes are slow to make
    from kb.model.observed import Observed
    from kb.model.project import Project


@dataclass(frozen=True)
class Environment:
    """Where the failing code ran."""

    versions: dict[str, str] = field(default_factory=dict)  # as in `Report.versions`
    platform: str | None = None  # as in `Report.platform`
    folders: tuple[str, ...] = ()  # its folders of packages, where they are on this machine and may be read


@dataclass(frozen=True)
class Program:
    """How a program that was watched came to its end."""

    exit_code: int  # negative for a signal
    killed_for_memory: bool = False  # the kernel counted such a kill while it ran

    @property
    def was_killed(self) -> bool:
        """Whether SIGKILL ended it, seen directly or through a shell."""
        return self.exit_code in (-9, 137)


@dataclass(frozen=True)
class Question:
    text: str  # a paste, or the end of the program's output
    title: str = ""
    scope: Scope = EVERYTHING
    environment: Environment = field(default_factory=Environment)
    program: Program | None = None
    observed: "Observed | None" = None  # what the probe saw in the frames of the root error
    asked: bool = False  # somebody asked for this very answer, so their language model may be asked too
    online: bool = False  # releases that are not shipped may be read from the package index
    as_of: str | None = None  # YYYY-MM-DD: no later release is advised, to replay the past
    from_picture: bool = False  # the text was read from a screenshot, and may hold misread characters
    # Only the answer's view is drawn, so a cause that does not lead needs only its action.
    brief: bool = False
    project: "Project | None" = None  # whose code failed, or whose tracker the question is in
