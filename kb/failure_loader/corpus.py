"""Failures that stay packed until they are needed, each with enough beside it to tell whether it is."""

import hashlib
import marshal
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from functools import cached_property
from typing import Any, NamedTuple

from kb.failure_loader.templates import longest_literal, opening
from kb.model.failure import Cause, Failure, Message, Rule, Run
from kb.tables import MARSHAL_FORMAT

LONGEST_OPENING = 24  # letters


class Entry(NamedTuple):
    id: str
    path: str
    digest: str  # of its file and of the parser. Empty if it came from neither
    keys: tuple[str, ...]  # `key_of` each wording
    openings: str  # the first run of letters of each wording, or "-". One string loads faster than many
    failure: Failure | bytes | memoryview


class Corpus(Mapping[str, Failure]):
    """Failures by id. Of two entries with one id, the later counts."""

    def __init__(self, entries: Iterable[Entry]):
        self.entries = {entry.id: entry for entry in entries}
        self._unpacked: dict[str, Failure] = {}

    def __getitem__(self, id: str) -> Failure:
        entry = self.entries[id]
        if isinstance(entry.failure, Failure):
            return entry.failure
        if id not in self._unpacked:
            self._unpacked.setdefault(id, _unpacked(entry.failure, entry.path))
        return self._unpacked[id]

    def __reduce__(self) -> tuple[type["Corpus"], tuple[list[Entry]]]:
        """For another process, which cannot be handed a view of a mapped file."""
        entries = [
            entry._replace(failure=bytes(entry.failure)) if isinstance(entry.failure, memoryview) else entry
            for entry in self.entries.values()
        ]
        return Corpus, (entries,)

    def __iter__(self) -> Iterator[str]:
        return iter(self.entries)

    def __len__(self) -> int:
        return len(self.entries)

    @cached_property
    def failures(self) -> tuple[Failure, ...]:
        """All of them, unpacked. No answer needs this."""
        return tuple(self.values())

    @cached_property
    def digest(self) -> str:
        """Changes when any failure does."""
        each = (entry.digest or repr(entry.failure) for entry in self.entries.values())
        return hashlib.sha256(" ".join(each).encode()).hexdigest()


def as_corpus(failures: Corpus | Iterable[Failure]) -> Corpus:
    """The corpus itself, or one that holds these failures as they are."""
    return failures if isinstance(failures, Corpus) else Corpus(map(entry_of, failures))


def entry_of(failure: Failure) -> Entry:
    """The entry of a failure that is not packed."""
    keys = tuple(map(key_of, failure.messages))
    openings = " ".join(opening(message.text)[:LONGEST_OPENING] or "-" for message in failure.messages)
    return Entry(failure.id, failure.path, "", keys, openings, failure)


def key_of(message: Message) -> str:
    """What an error's letters, followed by its `type_key`, hold wherever the wording fits."""
    return longest_literal(message.text) or type_key(message.type)


def type_key(type: str | None) -> str:
    """An exception's bare name, marked so that no run of letters equals it. Empty for None."""
    return f":{type.rpartition('.')[2].lower()}:" if type else ""


def packed(failure: Failure) -> bytes:
    """The failure without its path, so that it holds wherever the file lies."""
    return zlib.compress(marshal.dumps(asdict(failure) | {"path": ""}, MARSHAL_FORMAT))


def _unpacked(content: bytes | memoryview, path: str) -> Failure:
    fields: dict[str, Any] = marshal.loads(zlib.decompress(content))
    fields["messages"] = tuple(Message(**message) for message in fields["messages"])
    for cause in fields["causes"]:
        cause["run"] = Run(**cause["run"])
        cause["observed"] = cause["observed"] and Rule(**cause["observed"])
    fields["causes"] = tuple(Cause(**cause) for cause in fields["causes"])
    fields["path"] = path
    return Failure(**fields)
