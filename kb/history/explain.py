"""What the libraries' releases say about a report. The work is imported only when an error needs it."""

from kb.history.complaints import complaint_of
from kb.history.explanation import Explanation
from kb.report import Report

__all__ = ["Explanation", "explain", "implied_versions"]


def explain(report: Report) -> Explanation | None:
    """None unless the root error is about a missing module, name, attribute or keyword that can be placed."""
    complaint = complaint_of(report.error) if report.error else None
    if complaint is None:
        return None
    from kb.history.missing import explain_missing
    from kb.history.skew import explain_skew

    return explain_missing(complaint) or explain_skew(complaint, report)


def implied_versions(report: Report) -> dict[str, str]:
    """Specifiers, by distribution, for libraries in the traceback whose version is not stated."""
    errors = (report.error, *report.chain) if report.error else ()
    frames = [frame for error in errors for frame in error.frames if frame.library not in (None, "python")]
    if not frames:
        return {}
    from kb.history.implied import specifiers

    return specifiers(frames, report.versions)
