"""What is shown of an answer, in what order and in which words. A front end only draws these blocks."""

from typing import Literal, NamedTuple

from kb.advice.choosing import is_about
from kb.advice.writing import paragraphs
from kb.model.answer import Advice, Answer, CauseAnswer, FailureAnswer, OwnRepro, ThreadAnswer, ThreadFix

MOST_OTHER_CAUSES, MOST_THREADS = 3, 3
LONGEST_ERROR, LONGEST_LINE, LONGEST_QUOTATION = 180, 120, 300  # characters

Form = Literal[
    "prose",  # our own Markdown
    "item",  # the same, as one entry of a list
    "python",  # our own script
    "diff",
    "text",  # somebody's words on one line, which must stay text
    "link",  # somebody's title, with a `url`
    "quotation",  # somebody's comment, which must stay text
]


class Block(NamedTuple):
    form: Form
    text: str
    url: str = ""


class Section(NamedTuple):
    label: str  # a word or two
    blocks: tuple[Block, ...]


def answer_view(answer: Answer) -> list[Section]:
    """The advice, why, the repro that was run, the other causes, related threads, and notes."""
    lead = _leading_cause(answer)
    sections = []
    if answer.advice:
        sections.append(_advice(answer.advice, lead))
    if lead:
        sections.append(_cause(lead))
    if answer.verdict == "known":
        sections.append(_failure("Failure", answer.failures[0], answer.advice))
    elif not answer.advice:
        sections.append(_prose("Result", _result(answer)))
    sections += _what_was_read(answer)
    if lead:
        sections += _example(lead)
    elif answer.advice:
        sections.append(_prose("Status", answer.advice.evidence))
    if answer.verdict == "known":
        sections.append(_other_causes(answer.failures[0], lead))
    else:
        sections += [_candidate(failure, lead) for failure in answer.failures]
    if answer.second_opinion:
        sections.append(_prose("Or try", answer.second_opinion.text, answer.second_opinion.evidence))
    sections += [_thread(thread, answer) for thread in answer.threads[:MOST_THREADS]]
    sections += [_prose("Needed", *answer.missing), _prose("Note", *answer.notes)]
    return [section for section in sections if section.blocks]


def own_repro_view(repro: OwnRepro) -> list[Section]:
    """The reader's own repro, which comes after the rest of the answer."""
    caption = f"{repro.evidence}, and the fix passed. It holds none of your code or data:"
    return [Section("Repro", (Block("prose", caption), Block("diff", repro.diff)))]


def failure_view(failure: FailureAnswer) -> list[Section]:
    """Everything about a failure, for no reader in particular."""
    sections = [_failure("Failure", failure, None)]
    for cause in failure.causes:
        sections += cause_view(cause, f"{failure.id}/{cause.id}")
        sections += [Section("Source", (Block("link", "", source),)) for source in cause.sources]
    return sections


def cause_view(cause: CauseAnswer, name: str = "") -> list[Section]:
    """One cause in full, with the name that `kb show` takes if one is given."""
    sections = [
        _prose("Cause", f"{cause.title} (`{name}`)" if name else cause.title),
        _prose("Check", cause.check or ""),
        _prose("Fix", cause.fix),
        *_example(cause),
    ]
    return [section for section in sections if section.blocks]


def clipped(text: str, most: int) -> str:
    """The text on one line of at most so many characters."""
    line = " ".join(text[: 4 * most].split())
    return line if len(line) <= most else f"{line[: most - 1]}…"


def _leading_cause(answer: Answer) -> CauseAnswer | None:
    if answer.advice and answer.advice.cause is not None and answer.failures:
        return answer.failures[0].causes[0]
    return None


def _advice(advice: Advice, lead: CauseAnswer | None) -> Section:
    """The advice, then whatever of its cause's fix did not fit in it."""
    rest = [each for each in paragraphs(lead.fix) if each not in advice.text] if lead else []
    return _prose("Fix" if advice.sure else "Try", advice.text, *rest)


def _cause(cause: CauseAnswer) -> Section:
    if not cause.cue:
        return _prose("Cause", cause.title)
    cue = clipped(cause.cue, LONGEST_LINE).replace("`", "'")
    return _prose("Cause", f"{cause.title}, because your report shows `{cue}`")


def _failure(label: str, failure: FailureAnswer, advice: Advice | None) -> Section:
    facts = [fact for fact in failure.facts if not (advice and fact in advice.text)]
    return _prose(label, f"{failure.title} (`{failure.id}`)", " ".join([failure.meaning, *facts]))


def _result(answer: Answer) -> str:
    if answer.failures:
        return "No certain match."
    return "No known failure matches this." if answer.error else "No error message was found in this."


def _what_was_read(answer: Answer) -> list[Section]:
    sections = []
    if answer.error:
        error = ": ".join(filter(None, (answer.error.type, answer.error.message)))
        sections.append(_text("Error", clipped(error, LONGEST_ERROR)))
    frame = answer.own_frame
    if frame:
        place = [frame.path if len(frame.path) <= 60 else f"…{frame.path[-59:]}"]
        if frame.line:
            place.append(f"line {frame.line}")
        if frame.function:
            place.append(f"in {clipped(frame.function, 40)}")
        sections.append(_text("At", ", ".join(place), clipped(frame.code, LONGEST_LINE)))
    if answer.raised_in:
        sections.append(_text("Inside", clipped(answer.raised_in, 40)))
    return sections


def _example(cause: CauseAnswer) -> list[Section]:
    """The cause's script, if it has one, and what is known of its fix."""
    verified = cause.status == "verified"
    evidence = _prose("Verified" if verified else "Status", cause.evidence)
    if cause.diff:
        script = Block("diff", cause.diff)
    elif cause.repro:
        script = Block("python", cause.repro)
    else:
        return [evidence]
    caption = "A script that was run, not your code:" if verified else "An example, not your code:"
    return [Section("Example", (Block("prose", caption), script)), evidence]


def _other_causes(failure: FailureAnswer, lead: CauseAnswer | None) -> Section:
    others = [cause for cause in failure.causes if cause is not lead]
    blocks = [_with_its_fix(cause) for cause in others[:MOST_OTHER_CAUSES]]
    if len(others) > MOST_OTHER_CAUSES:
        blocks.append(Block("item", f"And {len(others) - MOST_OTHER_CAUSES} more."))
    return Section("If not", tuple(blocks))


def _candidate(failure: FailureAnswer, lead: CauseAnswer | None) -> Section:
    """A failure that may be the reader's, with the fix of its likeliest cause unless that leads already."""
    cause, title = failure.causes[0], Block("prose", f"{failure.title} (`{failure.id}`)")
    if cause is lead:
        return Section("Maybe", (title,))
    meaning = " ".join([failure.meaning.split("\n\n")[0], *failure.facts])
    return Section("Maybe", (title, Block("prose", meaning), _with_its_fix(cause)))


def _with_its_fix(cause: CauseAnswer) -> Block:
    return Block("item", f"{cause.title.rstrip('.')}. {paragraphs(cause.fix)[0]}")


def _thread(thread: ThreadAnswer, answer: Answer) -> Section:
    """Beside a known fix, a thread that is only alike gets a link and no quotation."""
    is_discussion = thread.url.endswith(f"/discussions/{thread.number}")  # which stays open once answered
    is_open = thread.state == "open" and not is_discussion
    state = "discussion" if is_discussion else "closed"
    if is_open:
        state = "still open"
    if thread.same_error:
        state += ", same error"
    title = f"{clipped(thread.title, LONGEST_LINE) or 'Untitled'} (`{thread.repo}#{thread.number}`, {state})"
    blocks = [Block("link", title, thread.url)]
    if thread.fix and (answer.verdict != "known" or is_about(thread, answer)):
        for fix in (thread.fix, *thread.other_fixes[:1]):
            blocks += _quoted(fix)
    return Section("Reported" if is_open else "Thread", tuple(blocks))


def _quoted(fix: ThreadFix) -> list[Block]:
    origin = ["Quoted, not verified"]
    if fix.date:
        origin.append(fix.date)
    if fix.fixed_in:
        origin.append(f"fixed in {clipped(fix.fixed_in, 100)}")
    text = fix.text if len(fix.text) <= LONGEST_QUOTATION else f"{fix.text[: LONGEST_QUOTATION - 1]}…"
    return [Block("quotation", text), Block("link", ", ".join(origin), fix.url)]


def _prose(label: str, *texts: str) -> Section:
    return Section(label, tuple(Block("prose", text) for text in texts if text))


def _text(label: str, *texts: str) -> Section:
    return Section(label, tuple(Block("text", text) for text in texts if text))
