"""What a failure file's front matter may hold."""

from typing import Annotated, Any, Literal

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from kb.corpus.model import Expectation


def _as_words(value: Any) -> Any:
    """One word may stand for a list of one, and a whole number for its digits."""
    items = value if isinstance(value, list) else [value]
    return [str(item) if type(item) is int else item for item in items]


def _parsed_by(parse: Any) -> AfterValidator:
    def check(text: str) -> str:
        parse(text)
        return text

    return AfterValidator(check)


Text = Annotated[str, Field(min_length=1)]
Words = Annotated[tuple[Text, ...], BeforeValidator(_as_words)]
Package = Annotated[str, AfterValidator(lambda name: name.lower().replace("_", "-"))]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class MessageFields(_Strict):
    text: str
    type: str | None = None
    context: Words = ()
    frames: Words = ()
    unless: Words = ()
    where: dict[str, Words] = {}
    weak: bool = False


class RunFields(_Strict):
    fresh: bool = False
    expect: Expectation | None = None
    signal: Annotated[str, Field(pattern=r"^SIG[A-Z]+$")] | None = None


class CauseFields(_Strict):
    cues: dict[str, Words] = {}
    applies: dict[Package, Annotated[str, _parsed_by(SpecifierSet)]] = {}
    fixed_in: dict[Package, Annotated[str, _parsed_by(Version)]] = {}
    pins: tuple[Annotated[str, _parsed_by(Requirement)], ...] = ()
    needs: tuple[Literal["cuda", "windows", "macos"], ...] = ()
    run: RunFields = RunFields()
    not_run: Text | None = None
    not_minimal: Text | None = None
    sources: tuple[Annotated[str, Field(pattern=r"^https?://[^\s<>]+$")], ...] = ()


class FailureFields(_Strict):
    title: Text
    draft: bool = False
    messages: tuple[
        Annotated[MessageFields, BeforeValidator(lambda m: {"text": m} if isinstance(m, str) else m)], ...
    ] = ()
    symptoms: Words = ()
    causes: dict[str, Annotated[CauseFields, BeforeValidator(lambda fields: fields or {})]] = {}
