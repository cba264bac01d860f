"""What a failure file's front matter may hold."""

# ruff: noqa: RUF012 (pydantic copies a default)

from typing import Annotated, Any, Literal

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version
from pydantic import AfterValidator, BeforeValidator, Field

from kb.failure_loader.fields import Fields, Several
from kb.model.failure import Audience, Expectation


def _as_words(value: Any) -> Any:
    """One word may stand for a list of one, and a whole number for its digits."""
    items = value if isinstance(value, list) else [value]
    return [str(item) if type(item) is int else item for item in items]


def _as_message(value: Any) -> Any:
    """A wording with no guards may stand alone."""
    if isinstance(value, dict) and "text" not in (str(name).lower() for name in value):
        raise ValueError("it has no `text`. Put a message that holds a colon or a brace in straight quotes")
    return value if isinstance(value, dict) else {"text": value}


def _as_signs(value: Any) -> Any:
    """Each kind of cue is a sign by itself, and `together` lists signs that have several parts."""
    if not isinstance(value, dict):
        raise ValueError("write it as in `{text: [a word, another]}`")
    together = value.get("together", [])
    alone = [{kind: patterns} for kind, patterns in value.items() if kind != "together"]
    return [*alone, *(together if isinstance(together, list) else [together])]


def _parsed_by(parse: Any) -> AfterValidator:
    def check(text: str) -> str:
        parse(text)
        return text

    return AfterValidator(check)


Text = Annotated[str, Field(min_length=1)]
Words = Annotated[tuple[Text, ...], BeforeValidator(_as_words)]
Signs = Annotated[tuple[Annotated[dict[str, Words], Field(min_length=1)], ...], BeforeValidator(_as_signs)]
Package = Annotated[str, AfterValidator(lambda name: name.lower().replace("_", "-"))]
Ranges = dict[Package, Annotated[str, _parsed_by(SpecifierSet)]]


class MessageFields(Fields):
    text: str
    type: str | None = None
    context: Words = ()
    frames: Words = ()
    unless: Words = ()
    where: dict[str, Words] = {}
    versions: Ranges = {}
    weak: bool = False


class RunFields(Fields):
    fresh: bool = False
    expect: Expectation | None = None
    signal: Annotated[str, Field(pattern=r"^SIG[A-Z]+$")] | None = None


class RuleFields(Fields):
    when: Annotated[Words, Field(min_length=1)]
    sure: bool = True
    sure_if: Words = ()
    fallback: bool = False
    at: Words = ()
    mend: dict[str, Text] = {}


class CauseFields(Fields):
    draft: bool = False
    observed: RuleFields | None = None
    cues: Signs = ()
    hints: Signs = ()
    ruled_out_by: Signs = ()
    only_if: Signs = ()
    sure: bool | None = None
    applies: Ranges = {}
    runs_on: Ranges = {}
    fixed_in: dict[Package, Annotated[str, _parsed_by(Version)]] = {}
    pins: Several[Annotated[str, _parsed_by(Requirement)]] = ()
    fixed_pins: Several[Annotated[str, _parsed_by(Requirement)]] = ()
    needs: Several[Literal["cuda", "windows", "macos"]] = ()
    run: RunFields = RunFields()
    not_run: Text | None = None
    fix_not_run: Text | None = None
    not_minimal: Text | None = None
    sources: Several[Annotated[str, Field(pattern=r"^https?://[^\s<>]+$")]] = ()
    helps: Audience | None = None


class FailureFields(Fields):
    title: Text
    draft: bool = False
    messages: Several[Annotated[MessageFields, BeforeValidator(_as_message)]] = ()
    symptoms: Words = ()
    helps: Audience = "editor"
    assumes: Several[Literal["release-change"]] = ()
    causes: dict[str, Annotated[CauseFields, BeforeValidator(lambda fields: fields or {})]] = {}


class BugFields(FailureFields, CauseFields):
    """The short form, in which the fields of its one cause stand beside the failure's."""

    affects: Ranges
    fix: Text | None = None
    helps: Audience = "anybody"
