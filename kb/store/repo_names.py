"""A repository's name, as people type or paste it, and as its folders and packages are called."""

import re

_ADDRESS = re.compile(r"(?:https?://|git@)?(?:www\.)?([^/:]+\.[^/:]+)(?::[0-9]+)?[/:](.+/.+)")
_GENERAL_WORDS = {"pytorch", "torch", "py", "python", "models", "model", "code", "tutorial"}


def host_and_repo(typed: str) -> tuple[str | None, str]:
    """In lower case. The host is None where no address was given, and the name may be malformed."""
    text = typed.strip().lower()
    if not (address := _ADDRESS.fullmatch(text)):
        return None, text.rstrip("/")
    path = re.split("[?#]", address[2])[0]  # a browser's address often ends in "?tab=readme-ov-file"
    return address[1], "/".join(path.split("/")[:2]).removesuffix(".git")


def is_named_after(name: str, project: str) -> bool:
    """`mmdet`, `mmdetection-master` and `my_mmdetection` are all named after open-mmlab/mmdetection."""
    ours, theirs = _letters(project.rpartition("/")[2]), _letters(name)
    return bool(ours and theirs) and (
        theirs in (ours, ours.removeprefix("py"))
        or (len(ours) > 3 and ours in theirs)
        or (len(theirs) > 4 and ours.startswith(theirs))
    )


def _letters(name: str) -> str:
    return "".join(word for word in re.findall(r"[a-z\d]+", name.lower()) if word not in _GENERAL_WORDS)
