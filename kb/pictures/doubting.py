"""No advice is sure that rests on what OCR may have misread.

One rule covers every source: it is asked again without those parts, and the action must stay the same.
"""

import re
from collections.abc import Callable
from dataclasses import replace

from kb import packages
from kb.advice.writing import paragraphs, within_limits
from kb.model.answer import Answer
from kb.model.report import Error, Report
from kb.pictures.vocabulary import WORD, is_known

READ_FROM_A_PICTURE = "This was read from a picture, so a character may be wrong."
DOUBT = (
    "This is the likeliest fix, as it rests on a number or a name read from a picture. "
    "To tell, compare the error shown here with your own, or paste its text."
)


def doubted(answer: Answer, report: Report, ask: Callable[[Report], Answer]) -> Answer:
    """The answer to a picture, with a note that says so, and sure only if `ask` repeats it for less."""
    answer = replace(answer, notes=(*answer.notes, READ_FROM_A_PICTURE))
    advice = answer.advice
    if advice is None or not advice.sure:
        return answer
    again = ask(_beyond_doubt(report, installs=" install " in advice.text)).advice
    if again and again.sure and paragraphs(again.text)[0] == paragraphs(advice.text)[0]:
        return answer
    failures = (
        replace(failure, causes=tuple(replace(cause, sure=False) for cause in failure.causes))
        for failure in answer.failures
    )
    text = within_limits(f"{advice.text}\n\n{DOUBT}", keep_last=True)
    return replace(answer, advice=replace(advice, text=text, sure=False), failures=tuple(failures))


def _beyond_doubt(report: Report, installs: bool) -> Report:
    """The report without its numbers, its versions, its errors' unknown names, and any name to install."""

    def checked(found: re.Match[str]) -> str:
        name = found[0]
        is_familiar = all(is_known(word) and not word.isdigit() for word in WORD.findall(name))
        return name if is_familiar and not (installs and name in packages.registry()) else "?"

    def blanked(error: Error) -> Error:
        return replace(error, message=re.sub(r"\w+", checked, error.message))

    return replace(
        report,
        text=re.sub(r"(?<![A-Za-z\d])\d+", "?", report.text),
        words=re.sub(r"(?<![A-Za-z\d])\d+", "?", report.words),
        title=re.sub(r"\w+", checked, report.title),
        error=report.error and blanked(report.error),
        chain=tuple(map(blanked, report.chain)),
        others=tuple(map(blanked, report.others)),
        warnings=tuple(map(blanked, report.warnings)),
        versions={},
        implied_versions={},
    )
