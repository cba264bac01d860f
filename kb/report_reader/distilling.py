"""The little of a report that is worth searching by. Questions and stored threads are treated alike."""

import re
from typing import NamedTuple

from kb.model.report import Report
from kb.report_reader.fingerprints import headline

# Embedding takes time in proportion to length, and more than this finds no more.
_SUMMARY_WORDS = 18
_SUMMARY_LENGTH = 200
_MOST_TERMS = 64
_PROSE_WEIGHT = 0.5

_TITLE_TAGS = re.compile(
    r"^\W*(?:\[(?:bug|usage|question|help|feature|misc|issue|error)[\w ]{0,10}\]\W*)+", re.I
)
_PLACES = re.compile(r"https?://\S+|(?:[A-Za-z]:\\|(?<![\w.])/)[^\s'\"]{12,}|\b0x[0-9a-f]+")
_WORD = re.compile(r"[^\W\d_][^\W_]*(?:'[a-z]{1,2}\b)?")
_TERM = re.compile(r"[a-z_][a-z0-9_]+|[^\W\x00-\x7f\u3040-\u9fff]{2,}|[\u3040-\u9fff]{2}")
STOP_WORDS = frozenset(
    """a about after all also am an and any anyone are as at be because been before bug but by can could did
    do does for from get gets getting got had has have hello help here hi how i i'm i've if in into is issue
    it its just like me my of on or our please problem should so some than thank thanks that the their them
    then there these they this to tried try trying up us use used using ve want was we were what when where
    which while who why will with would you your""".split()  # noqa: SIM905
)


class Distilled(NamedTuple):
    summary: str  # what is embedded
    terms: dict[str, float]  # what is looked up, and how much each counts


def distil(report: Report) -> Distilled:
    title = _TITLE_TAGS.sub("", report.title.strip()[:300])
    complaint = report.error or next(iter(report.warnings), None)
    error = headline(complaint) if complaint else ""
    prose = report.words.removeprefix(report.title.strip())[:1500]
    if not (title or error or prose.strip()):
        prose = report.text[:1500]
    terms = dict.fromkeys(_terms(f"{title} {error if report.error else ''}"), 1.0)
    rest = [complaint.message[:400] if complaint else "", prose]
    for term in _terms(" ".join(rest)):
        terms.setdefault(term, _PROSE_WEIGHT)
    return Distilled(
        _summary(title, error if report.error else "", prose), dict(list(terms.items())[:_MOST_TERMS])
    )


def _summary(title: str, error: str, prose: str) -> str:
    """The error or else the title, then what the rest adds. Numbers and punctuation cost and say little."""
    lead, rest = (error, title) if error else (title, prose)
    if not lead:
        lead, rest = prose, ""
    words = _WORD.findall(_PLACES.sub(" ", lead))
    said = {word.lower() for word in words} | STOP_WORDS
    for word in _WORD.findall(_PLACES.sub(" ", rest)):
        if word.lower() not in said:
            words.append(word)
            said.add(word.lower())
    return " ".join(words[:_SUMMARY_WORDS])[:_SUMMARY_LENGTH]


def _terms(text: str) -> list[str]:
    """Each is one token to FTS5, whatever the text holds."""
    found = _TERM.findall(_PLACES.sub(" ", text).lower())
    return [_singular(term) for term in found if term not in STOP_WORDS and len(term) <= 60]


def _singular(term: str) -> str:
    return term[:-1] if len(term) > 3 and term.endswith("s") and not term.endswith("ss") else term
