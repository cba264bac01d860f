"""From the text of a failure file to a `Failure`, or to an error that says what to mend."""

import re
from dataclasses import dataclass, field, replace

from markdown_it import MarkdownIt
from packaging.requirements import InvalidRequirement, Requirement

from kb.errors import InputError, one_line
from kb.failure_loader import released_bugs
from kb.failure_loader.arithmetic import names_in
from kb.failure_loader.fields import read_fields
from kb.failure_loader.prose import PLACEHOLDER
from kb.failure_loader.rules import rule_from
from kb.failure_loader.schema import BugFields, CauseFields, FailureFields
from kb.failure_loader.templates import compile_template
from kb.model.failure import LARGEST_FILE, Cause, Expectation, Failure, Message, Run

CUE_KINDS = {
    *("message", "frames", "line", "code", "says", "tried", "text"),
    *("numbers", "versions", "platform", "gpu-memory"),
}

_ID = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)", re.DOTALL)
_SHORT_FORM = re.compile(r"^affects *:", re.IGNORECASE | re.MULTILINE)
_MARKDOWN = MarkdownIt("commonmark").disable("inline")
_LABELS = _CHECK, _HOSTED, _OBSERVED, _BECAUSE = [
    re.compile(rf"(\*\*|){label}(?:\1:|:\1)", re.IGNORECASE)
    for label in ("Check", "On Colab or Kaggle", "When observed", "Observed because")
]


class Draft(InputError):
    """A failure file that is well formed but not finished, and so is not served."""


@dataclass
class _Section:
    heading: str
    prose: list[str] = field(default_factory=list)
    scripts: list[tuple[str, str]] = field(default_factory=list)  # language, code


def parse_failure(text: str, id: str, path: str = "") -> Failure:
    try:
        return _parse(text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), id, path)
    except InputError as error:
        raise type(error)(f"{path or id}: {one_line(str(error))}") from None


def is_short_form(text: str) -> bool:
    """Whether a failure file is a released bug's."""
    front = FRONT_MATTER.match(text)
    return bool(front and _SHORT_FORM.search(front[1]))


def _parse(text: str, id: str, path: str) -> Failure:
    if not _ID.fullmatch(id):
        raise InputError("name the file in lower-case words joined by hyphens, since its name is its id")
    if len(text) > LARGEST_FILE:
        raise InputError(f"a failure file holds at most {LARGEST_FILE:,} characters")
    front = FRONT_MATTER.match(text)
    if not front:
        raise InputError("it must begin with front matter between two `---` lines")
    model = BugFields if is_short_form(text) else FailureFields
    fields = read_fields(model, front[1], path or id, text.count("\n", 0, front.start(1)) + 1)
    if fields.draft:
        raise Draft("it is still marked `draft: true`")
    if not (fields.messages or fields.symptoms):
        raise Draft("it needs a message or a symptom")
    messages = tuple(Message(**dict(message)) for message in fields.messages)
    for message in messages:
        _check_message(message)
    if isinstance(fields, BugFields):
        meaning, causes = _short_body(text[front.end() :], fields)
        messages = tuple(replace(one, versions=fields.affects | one.versions) for one in messages)
    else:
        meaning, causes = _long_body(text[front.end() :], fields)
    failure = Failure(
        id=id,
        meaning=meaning,
        messages=messages,
        causes=causes,
        path=path,
        **fields.model_dump(include=FailureFields.model_fields.keys() - {"draft", "messages", "causes"}),
    )
    _check_cues(failure)
    return failure


def _long_body(body: str, fields: FailureFields) -> tuple[str, tuple[Cause, ...]]:
    """What the message means, and a cause for each heading."""
    intro, *sections = _sections(body)
    drafts = {id for id, cause in fields.causes.items() if cause.draft}
    sections = [section for section in sections if section.heading.partition(":")[0].strip() not in drafts]
    if not sections:
        raise Draft("it needs a cause, under a heading `## id: title` with two # and a plain space")
    if not intro.prose:
        raise Draft("it needs a paragraph before the first cause, on what the message means")
    causes = tuple(_cause(section, fields) for section in sections)
    ids = [cause.id for cause in causes]
    if len(set(ids)) < len(ids):
        raise InputError("two causes have the same id")
    if undescribed := fields.causes.keys() - set(ids) - drafts:
        raise InputError(f"cause `{min(undescribed)}` has no `## {min(undescribed)}: title` section")
    return "\n\n".join(intro.prose), causes


def _short_body(body: str, fields: BugFields) -> tuple[str, tuple[Cause, ...]]:
    """As `_long_body`, for a released bug: its whole body is its one cause, less the action."""
    ranges = released_bugs.read_ranges(fields.affects)
    releases = released_bugs.in_words(ranges)
    _, section, *others = _sections(f"## {released_bugs.CAUSE_ID}: It happens in {releases}\n{body}")
    if others or fields.causes:
        raise InputError("a failure with `affects` has one cause, so it takes no heading and no `causes`")
    if not section.prose:
        raise Draft("it needs a paragraph on what goes wrong in those releases")
    own = {name: getattr(fields, name) for name in CauseFields.model_fields}
    own["applies"] = fields.affects | fields.applies
    causes = {released_bugs.CAUSE_ID: CauseFields.model_construct(**own)}
    cause = _cause(section, fields.model_copy(update={"causes": causes}))
    if cause.repro is None and cause.not_run is None:
        cause = replace(cause, not_run="it has no script")
    meaning = "This error comes from the releases that are installed, not from a mistake in your code."
    return meaning, (released_bugs.with_advice(cause, ranges, fields.fix),)


def _sections(body: str) -> list[_Section]:
    lines = body.split("\n")
    sections = [_Section("")]
    tokens = _MARKDOWN.parse(body)
    for index, token in enumerate(tokens):
        if token.level or not token.map:
            continue
        source = "\n".join(lines[token.map[0] : token.map[1]]).strip()
        language = token.info.strip().lower()
        if token.type == "heading_open" and token.tag == "h2":
            sections.append(_Section(tokens[index + 1].content))
        elif token.type == "fence" and language in ("diff", "python") and len(sections) > 1:
            sections[-1].scripts.append((language, token.content))
        elif token.type == "paragraph_open":
            sections[-1].prose.append(" ".join(source.split()))
        elif token.type != "html_block":
            sections[-1].prose.append(source)
    return sections


def _cause(section: _Section, failure: FailureFields) -> Cause:
    id, _, title = (part.strip() for part in section.heading.partition(":"))
    if not (_ID.fullmatch(id) and title):
        raise InputError(f"`## {section.heading}` should read `## cause-id: Title`")
    advice = [block for block in section.prose if not any(label.match(block) for label in _LABELS)]
    if not advice:
        raise Draft(f"cause `{id}` gives no advice")
    if len(section.scripts) > 1:
        raise InputError(f"cause `{id}` has more than one diff or python block")
    fields = failure.causes.get(id, CauseFields())
    language, code = section.scripts[0] if section.scripts else (None, None)
    diff = code if language == "diff" else None
    if fields.fixed_pins and (diff or not fields.pins):
        raise InputError(f"cause `{id}`: `fixed_pins` goes with `pins` and a python block")
    repro, fixed = _split_diff(id, diff) if diff is not None else (code, code)
    usual: Expectation = "exit" if fields.run.signal else "exception" if failure.messages else "assertion"
    return Cause(
        id=id,
        title=title,
        advice="\n\n".join(advice),
        check=_labelled(section, _CHECK),
        hosted_advice=_labelled(section, _HOSTED),
        diff=diff,
        repro=repro,
        fixed=fixed,
        run=Run(fields.run.fresh, fields.run.expect or usual, fields.run.signal),
        observed=rule_from(id, fields.observed, _labelled(section, _OBSERVED), _labelled(section, _BECAUSE)),
        **fields.model_dump(exclude={"draft", "run", "observed"}),
    )


def _labelled(section: _Section, label: re.Pattern[str]) -> str | None:
    labelled = filter(None, map(label.match, section.prose))
    return next((found.string[found.end() :].strip() for found in labelled), None)


def _split_diff(id: str, diff: str) -> tuple[str, str]:
    lines = diff.removesuffix("\n").split("\n")
    for line in lines:
        if line[:1] not in ("", " ", "+", "-"):
            raise InputError(f"cause `{id}`: diff line {line!r} must start with a space, `+` or `-`")
    repro, fixed = ("".join(f"{line[1:]}\n" for line in lines if line[:1] != mark) for mark in "+-")
    if repro == fixed:
        raise InputError(f"cause `{id}`: the diff changes nothing")
    return repro, fixed


def _check_message(message: Message) -> None:
    template = compile_template(message.text)
    if unknown := message.where.keys() - template.names:
        raise InputError(f"message {message.text!r} has no {{{min(unknown)}}} for its `where`")
    if not template.size and not (message.type and (message.frames or message.where or message.context)):
        raise InputError(
            f"message {message.text!r} has no words, so it needs a `type` and `frames` or `where`"
        )


def _check_cues(failure: Failure) -> None:
    names = {name for message in failure.messages for name in compile_template(message.text).names}
    for cause in failure.causes:
        signs = (*cause.cues, *cause.hints, *cause.ruled_out_by, *cause.only_if)
        cues = [(kind, pattern) for sign in signs for kind in sign for pattern in sign[kind]]
        prose = " ".join(filter(None, (failure.meaning, cause.advice, cause.check, cause.hosted_advice)))
        sums = [("numbers", found["sum"]) for found in PLACEHOLDER.finditer(prose) if found["sum"]]
        try:
            for kind, pattern in cues + sums:
                _check_cue(kind, pattern, names)
        except InputError as error:
            raise InputError(f"cause `{cause.id}`: {error}") from None


def _check_cue(kind: str, pattern: str, names: set[str]) -> None:
    if kind not in names | CUE_KINDS:
        raise InputError(f"cue `{kind}` is no placeholder, nor one of {', '.join(sorted(CUE_KINDS))}")
    if kind == "gpu-memory" and pattern != "held-elsewhere":
        raise InputError("the only `gpu-memory` cue is `held-elsewhere`")
    if kind == "numbers" and (unknown := set(names_in(pattern)) - names):
        raise InputError(f"`{min(unknown)}` in {pattern!r} is no placeholder")
    if kind == "versions":
        try:
            Requirement(pattern)
        except InvalidRequirement:
            raise InputError(f"write {pattern!r} as in `torch<2.6`") from None
