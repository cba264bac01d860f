"""Receipts: one JSON file a failure, with a line for each cause in each stack."""

import hashlib
import json
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal, get_args

from kb.errors import InputError
from kb.failure_loader import load
from kb.files import write_atomically
from kb.model.failure import Cause, Failure
from kb.receipts.stacks import OWN, lock_digest
from kb.settings import DATA

FORMAT = 1
SHIPPED = DATA / "receipts"
BESIDE = ".receipts.json"

Outcome = Literal[
    "reproduced",  # the repro failed as described, and the fix passed
    "fails",  # a script whose fix is a version failed as described: half of the proof
    "passes",  # the unchanged repro ran to its end
    "cannot_run",  # it needs something that this environment lacks
    "other_error",  # it failed in words that its failure does not have
    "fix_fails",
    "rejected",  # it did not come by its result honestly
    "stopped",  # by the limit on time or memory
]


class NewerFormat(InputError):
    """The file must be left as it is."""


@dataclass(frozen=True)
class Receipt:
    cause: str
    stack: str
    hash: str
    outcome: Outcome
    versions: dict[str, str]
    device: str = "cpu"
    platform: str = "linux"
    sandbox: str = "bubblewrap"  # or "none"
    type: str | None = None
    message: str | None = None
    frames: tuple[tuple[str, ...], ...] = ()  # path, function and code
    minimal: bool | None = None  # None where it was not checked

    @property
    def key(self) -> tuple[str, str, str, str]:
        return self.cause, self.stack, self.platform, self.device


def receipt_hash(cause: Cause, stack: str, versions: dict[str, str]) -> str:
    """Covers all that decides what happens in a run. Wordings and version ranges only interpret it."""
    environment = sorted(versions.items()) if stack == OWN else lock_digest(stack)
    run = (cause.run.fresh, cause.run.expect, cause.run.signal)
    facts = [cause.repro, cause.fixed, sorted(cause.pins), sorted(cause.needs), run, environment]
    facts += sorted(cause.fixed_pins)
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:20]


def is_fresh(receipt: Receipt, failure: Failure) -> bool:
    cause = next((cause for cause in failure.causes if cause.id == receipt.cause), None)
    return cause is not None and receipt.hash == receipt_hash(cause, receipt.stack, receipt.versions)


def is_shipped(failure: Failure) -> bool:
    return not failure.path or Path(failure.path).is_relative_to(load.BUILT_IN)


def receipts_file(failure: Failure) -> Path:
    if is_shipped(failure):
        return SHIPPED / f"{failure.id}.json"
    return Path(failure.path).with_name(failure.id + BESIDE)


def read_receipts(path: Path) -> list[Receipt]:
    try:
        return list(_parse(path, path.read_bytes()))
    except FileNotFoundError:
        return []
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is not a file of receipts: {error}") from None


# An answer asks once for each cause. The key is the content, so a changed file is never answered from here.
@lru_cache(512)
def _parse(path: Path, content: bytes) -> tuple[Receipt, ...]:
    saved = json.loads(content)
    if saved["format"] > FORMAT:
        raise NewerFormat(f"{path} was written by a newer knownfail: upgrade to use it")
    return tuple(_revive(**fields) for fields in saved["receipts"])


def _revive(frames: Iterable[list[str]] = (), **fields: object) -> Receipt:
    receipt = Receipt(frames=tuple((path, name, code) for path, name, code in frames), **fields)  # type: ignore[arg-type]
    words = (
        *receipt.key,
        receipt.hash,
        receipt.type or "",
        receipt.message or "",
        *receipt.versions.values(),
    )
    if receipt.outcome not in get_args(Outcome) or not all(isinstance(word, str) for word in words):
        raise ValueError(f"a field of {receipt.cause!r} is malformed")
    return receipt


def fresh_receipts(failure: Failure, cause: Cause) -> list[Receipt]:
    """Those that still speak for the cause. A file that cannot be read speaks for nothing."""
    try:
        receipts = read_receipts(receipts_file(failure))
    except InputError:
        return []
    return [receipt for receipt in receipts if receipt.cause == cause.id and is_fresh(receipt, failure)]


def update_receipts(
    path: Path, new: Iterable[Receipt], keep: Callable[[Receipt], bool] | None = None
) -> None:
    """A new receipt replaces the one with its key. A damaged file is replaced, and an empty one removed."""
    from filelock import FileLock
    from platformdirs import user_cache_path

    # One lock for all files, kept where nobody would commit it: it is held for a millisecond.
    with FileLock(user_cache_path("knownfail", appauthor=False, ensure_exists=True) / "receipts.lock"):
        try:
            before = read_receipts(path)
        except NewerFormat:
            raise
        except InputError:
            before = []
        after = {receipt.key: receipt for receipt in (*filter(keep, before), *new)}
        lines = [
            json.dumps({name: value for name, value in asdict(receipt).items() if value not in (None, ())})
            for _, receipt in sorted(after.items())
        ]
        if not lines:
            path.unlink(missing_ok=True)
        elif before != [after[key] for key in sorted(after)]:
            body = ",\n".join(lines)
            write_atomically(path, f'{{"format": {FORMAT}, "receipts": [\n{body}\n]}}\n'.encode())
