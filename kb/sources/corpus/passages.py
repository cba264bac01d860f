"""The texts that are compared when no wording fits: a failure's, and a report's."""

import hashlib
import re

from kb.failure_loader.corpus import Corpus
from kb.model.failure import Failure
from kb.model.report import Report

MOST_WORDINGS = 3  # later wordings mostly repeat the first ones
PASSAGES = "failures.passages"  # the file that keeps `passage_owners`


def without_placeholders(text: str) -> str:
    return " ".join(re.sub(r"\{[^{}]+\}|`", "", text).split())


def failure_passages(failure: Failure) -> list[str]:
    """Each is embedded by itself: a short question is nearer to one symptom than to their average."""
    wordings = [message.text for message in failure.messages if not message.weak][:MOST_WORDINGS]
    texts = map(without_placeholders, (failure.title, *failure.symptoms, *wordings))
    return [text for text in texts if len(text.split()) > 2 or text == failure.title]


def passage_key(text: str) -> int:
    """The number that a passage's vector is filed under."""
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:7])


def passage_owners(corpus: Corpus) -> dict[int, tuple[str, ...]]:
    """The ids of the failures that have each passage, by its key."""
    owners: dict[int, tuple[str, ...]] = {}
    for id, failure in corpus.items():
        for key in map(passage_key, failure_passages(failure)):
            owners[key] = (*owners.get(key, ()), id)
    return owners


def report_passage(report: Report) -> str:
    error = report.error if report.error and not report.error.wrapper else None
    words = report.words if report.words or error else report.text
    return " ".join((error.message[:300] if error else "", report.title[:200], words[:600]))
