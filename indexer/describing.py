"""What a stored thread is about, in the forms that it is searched by."""

import json

from kb.report_reader import read_report
from kb.report_reader.distilling import distil
from kb.report_reader.fingerprints import fingerprint, headline, project_frame
from kb.report_reader.skimming import skimmed
from kb.sources.corpus.signatures import SignatureIndex, settling_letters
from kb.store.model import Thread

_READ_WHOLE = 1024**2  # characters. The reader skims a longer text anyway, but copies it several times first.


def describe(thread: Thread, signatures: SignatureIndex) -> dict[str, str | None]:
    """Returns the columns of `derived` and `letters` that come from a thread's title and body."""
    body = skimmed(thread.body) if len(thread.body) > _READ_WHOLE else thread.body
    report = read_report(body, thread.title)
    distilled = distil(report)
    whole, short = settling_letters(report)
    return {
        "summary": distilled.summary,
        "terms": json.dumps(list(distilled.terms), ensure_ascii=False, separators=(",", ":")),
        "error": headline(report.error) if report.error else None,
        "fingerprint": fingerprint(report.error),
        "frame": project_frame(report, thread.repo),
        "failure": next((match.failure.id for match in signatures.match(report, sure_only=True)), None),
        "whole": whole,
        "short": short,
    }
