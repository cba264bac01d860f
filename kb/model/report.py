"""What was read out of a pasted report."""

from dataclasses import dataclass, field

HOSTED = ("colab", "kaggle")  # the platforms on which the reader has no shell, and no driver to change


@dataclass(frozen=True)
class Frame:
    path: str  # with forward slashes
    line: int | None = None
    function: str = ""
    code: str = ""  # the source line, where the paste shows it
    library: str | None = None  # its top-level import name, "python" for the standard library; None: own code


@dataclass(frozen=True)
class Error:
    type: str | None  # without its module: "ArrowInvalid"; None where the paste names none
    message: str  # without the type; its continuation lines too
    frames: tuple[Frame, ...] = ()  # outermost first
    # True for what only says that something else failed (`CalledProcessError`, `ChildFailedError`).
    wrapper: bool = False
    # True for words with no type, log level or traceback, which only sound like a program's.
    guessed: bool = False
    label: str = ""  # what a program with no types printed in place of one: "fatal: ", "error LNK2001: "
    left_behind: bool = False  # the program carried on after it, or the person says that they fixed it


@dataclass(frozen=True)
class Report:
    title: str = ""
    text: str = ""  # title and body without colours, prefixes, progress bars, template or package listings
    words: str = ""  # the person's own prose, title first: no code, logs or issue template
    error: Error | None = None  # the root cause; one of `warnings` where nothing worse is shown
    chain: tuple[Error, ...] = ()  # the errors that the root caused or came from, the root included, in order
    others: tuple[Error, ...] = ()  # errors outside that chain, such as a second attempt's
    warnings: tuple[Error, ...] = ()
    # By distribution name in lower case with hyphens ("torch", "huggingface-hub"), and "python".
    versions: dict[str, str] = field(default_factory=dict)  # stated: "2.1.0"
    implied_versions: dict[str, str] = field(default_factory=dict)  # by paths, as a specifier: "<4"
    platform: str | None = None  # "colab", "kaggle", "windows", "macos" or "linux"
    has_screenshot: bool = False
    raised_in: str | None = None  # the library whose code called the failing operation, if not the reader's

    @property
    def has_clear_error(self) -> bool:
        """False where the root is missing, a wrapper, a guess or a mere warning: then the words count too."""
        return bool(
            self.error and not (self.error.wrapper or self.error.guessed or self.error in self.warnings)
        )

    @property
    def own_frame(self) -> Frame | None:
        """The last frame in the reader's own code, looking outwards from the root error."""
        for error in (self.error, *self.chain):
            for frame in reversed(error.frames if error else ()):
                if frame.library is None:
                    return frame
        return None
