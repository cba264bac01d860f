"""Adding a draft cause to a failure that exists."""

from contextlib import suppress
from pathlib import Path

from kb.errors import InputError
from kb.failure_loader.drafting import Example, with_cause
from kb.failure_loader.fields import read_fields
from kb.failure_loader.load import read_failure
from kb.failure_loader.parse import FRONT_MATTER, is_short_form, parse_failure
from kb.failure_loader.schema import FailureFields
from kb.model.failure import Failure
from kb.report_reader.decoding import text_of


def failures_in(folder: Path) -> tuple[Failure, ...]:
    """The usable failures in a folder, which KB_FAILURES need not name."""
    failures = []
    for path in sorted(folder.resolve().rglob("*.md")):
        with suppress(InputError):
            failures.append(read_failure(path))
    return tuple(failures)


def takes_causes(failure: Failure) -> bool:
    """False for a released bug, whose short form has one cause."""
    return not is_short_form(_text(failure))


def draft_causes(failure: Failure) -> list[str]:
    """The ids of the causes that its file has and that are not served."""
    text = _text(failure)
    front = FRONT_MATTER.match(text)
    if not front or "draft" not in front[1].lower() or is_short_form(text):
        return []
    return [
        id
        for id, cause in read_fields(FailureFields, front[1], failure.path, 1).causes.items()
        if cause.draft
    ]


def add_cause(failure: Failure, cause_id: str, example: Example) -> str:
    """The text of the failure's file with that draft cause, which is known to load as before."""
    text = _text(failure)
    if is_short_form(text):
        raise InputError(f"{failure.id} is a released bug in the short form, which has only one cause.")
    if f"\n## {cause_id}:" in text:
        raise InputError(f"{failure.id} already has a cause {cause_id}.")
    longer = with_cause(text, cause_id, example)
    with suppress(InputError):
        if parse_failure(longer, failure.id, failure.path) == parse_failure(text, failure.id, failure.path):
            return longer
    raise InputError(f"{failure.path} is laid out in a way that only an editor can add to.")


def _text(failure: Failure) -> str:
    try:
        content = Path(failure.path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {failure.path}: {error.strerror}.") from None
    return text_of(content).removeprefix("\ufeff").replace("\r\n", "\n")
