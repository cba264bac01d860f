"""A larger corpus: copies of the real failures, each with wordings and passages of its own."""

import re
from pathlib import Path
from string import ascii_lowercase

import yaml

from kb.failure_loader.load import failure_files


def write_copies(folder: Path, copies: int) -> None:
    """Writes so many of each failure. No real error fits a copy, but a description finds its words there."""
    folder.mkdir()
    for id, path in failure_files().items():
        _, front, body = re.split(r"(?m)^--- *$", path.read_text(encoding="utf-8"), maxsplit=2)
        for number in range(1, copies + 1):
            fields = yaml.load(front, yaml.CSafeLoader)
            fields["title"] = _turned(fields["title"], number)
            fields["symptoms"] = [_turned(symptom, number) for symptom in fields.get("symptoms", [])]
            messages = [
                each if isinstance(each, dict) else {"text": each} for each in fields.get("messages", [])
            ]
            fields["messages"] = [each | {"text": _shifted(each["text"], number)} for each in messages]
            text = f"---\n{yaml.dump(fields, Dumper=yaml.CSafeDumper, sort_keys=False)}---{body}"
            (folder / f"{id}-copy-{number}.md").write_text(text, encoding="utf-8")


def _turned(text: str, by: int) -> str:
    """The same words, with the first few moved to the end."""
    words = text.split()
    return " ".join(words[by:] + words[:by])


def _shifted(wording: str, by: int) -> str:
    """The wording with every small letter moved along the alphabet, and its placeholders as they are."""
    table = str.maketrans(ascii_lowercase, ascii_lowercase[by:] + ascii_lowercase[:by])
    return re.sub(r"(\{\w+\})|[a-z]+", lambda found: found[1] or found[0].translate(table), wording)
