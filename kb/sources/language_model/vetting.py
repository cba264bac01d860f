"""Whether a model's advice is safe to repeat. Each function raises `NoOpinion` where it is not."""

import re

from kb import packages
from kb.advice.writing import spans_in
from kb.installing.commands import Command, read_command
from kb.safety.redaction import has_secret
from kb.safety.untrusted_commands import untrusted_source
from kb.sources.language_model.client import NoOpinion
from kb.sources.language_model.recommended import distribution_called

UNKNOWN_PACKAGE = "the model's advice installs something that is not known to be safe"

_INSTALLS = re.compile(
    r"\b(?:pip[3x]?|uvx?|conda|(?:micro)?mamba|pixi|poetry|pdm|pipenv|apt|apt-get|yum|dnf|brew|choco|winget|npm)\b"
    r".*\b(?:install|add|download|create|run)\b|\b(?:uvx|npx|easy_install) |pip\W+(?:main|_internal)",
    re.IGNORECASE,
)
_THE_PROJECTS_OWN = re.compile(r"(?:python3? -m )?pip3? install (?:-r requirements\.txt|(?:-e )?\.)")
_DESTROYS = re.compile(
    r"(?:^|[;&|(\"'] ?)(?:sudo|rm|rmdir|del|dd|mkfs|shred|chmod|chown|remove-item|git (?:clean|reset|push))\b"
    r"(?![(=._])|\brmtree\b|\bos\.remove\b|\.unlink\(| -delete\b",
    re.IGNORECASE,
)
_DESTROYS_IN_WORDS = re.compile(r"\b(?:sudo|rm|mkfs|shred|chmod|chown) [-\w`]")
# What is installed, up to the word that ends it. After "your" or "the", `install` is a noun.
_INSTALLED_IN_WORDS = re.compile(
    r"(?<![\w-])(?<!your )(?<!the )(?:(?:re)?install(?:ing)?\b|add\b(?=.{1,60} to (?:your )?`?requirements))"
    r"(.*?)(?=[§;(\n]|\.\s|$|\b(?:with|from|for|in|into|to|using|by|via|so|then|because|that|which|if|as"
    r"|is|will|should|fixes|restart|(?:re)?run|retry|try|use|import|call|pass|set|keep|write)\b)",
    re.IGNORECASE,
)
# In "install the latest CUDA-enabled build of torch": the words that name no package.
_FILLER = re.compile(
    r"the|an?|and|or|of|it|them|both|more|again|first|instead|latest|later|newer|older|recent|missing|required"
    r"|compatible|matching|correct|(?:version|release|build|package|module|driver)s?|library|python|pip|nvidia"
    r"|(?:cuda|gpu|cpu)(?:-enabled|-only)?|v?\d[\d.x]*",
    re.IGNORECASE,
)


def refuse_harm(reply: str, shown: str) -> None:
    """`shown` is the part of the reply that the reader would see."""
    if untrusted_source(reply) or untrusted_source(shown):
        raise NoOpinion("the model's advice fetches code from a place that nobody vouches for")
    if has_secret(shown):
        raise NoOpinion("the model's advice holds a token or key")
    spans = [re.sub(r"^del [\w, ]+(?=;|$)", "", span) for span in spans_in(shown)]  # that one is Python's
    if any(map(_DESTROYS.search, spans)) or _DESTROYS_IN_WORDS.search(shown):
        raise NoOpinion("the model's advice deletes files or needs an administrator's rights")


def install_commands(shown: str) -> dict[str, Command]:
    """Each pip command in the text, by its code span. All that the text installs is in the registry."""
    commands = {}
    for span in spans_in(shown):
        if command := read_command(span):
            commands[span] = command
        elif _INSTALLS.search(span) and not _THE_PROJECTS_OWN.fullmatch(span):
            raise NoOpinion(UNKNOWN_PACKAGE)
    prose = re.sub(r"`([^`]+)`", lambda span: "§" if " " in span[1] else span[1], shown)
    words = re.findall(r"\w[\w.-]*\w", " ".join(_INSTALLED_IN_WORDS.findall(prose)))
    names = [distribution_called(word) or word for word in words if not _FILLER.fullmatch(word)]
    names += [name for command in commands.values() if command.verb == "install" for name in command.names]
    if not all(map(_is_known, names)):
        raise NoOpinion(UNKNOWN_PACKAGE)
    return commands


def _is_known(distribution: str) -> bool:
    package = packages.of_distribution(distribution)
    return distribution == "pip" or (package is not None and package.requirement is not None)
