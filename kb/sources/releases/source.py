"""What the libraries' releases say about a report. The work is imported only when an error needs it."""

from dataclasses import replace

from kb import packages
from kb.failure_loader.catalog import Catalog
from kb.model.finding import Finding
from kb.model.question import Question
from kb.model.report import Error, Report
from kb.sources.context import Context
from kb.sources.releases.complaints import complaint_of, failed_import, model_type_of

NAME = "The release history"
_MOST_LINES = 10


def find(report: Report, context: Context) -> list[Finding]:
    """At most one finding, and perhaps a note on what reading the package index could add."""
    findings = _findings(report, context.question)
    if report.error and report.error.frames and not any(finding.failure_id for finding in findings):
        from kb.sources.releases.eras import explain_era

        findings += filter(None, [explain_era(report, context.question.as_of)])
    if any(finding.failure_id in context.question.scope.muted for finding in findings):
        return []
    assumed = ("root-error", "right-spelling", "undeclared")
    return [replace(each, assumes=(*each.assumes, *assumed)) for each in findings]


def explain(report: Report, question: Question | None = None) -> Finding | None:
    """None unless the root error is about a missing module, name, attribute or keyword that can be placed."""
    findings = _findings(report, question or Question(report.text))
    return next((finding for finding in findings if finding.failure_id), None)


def _findings(report: Report, question: Question) -> list[Finding]:
    error = report.error or _retold(report)
    if error is None:
        return []
    model_type, complaint = model_type_of(error), complaint_of(error, report.text)
    if not (model_type or complaint or failed_import(error)):
        return []
    from kb.sources.releases.explaining import explain_error, offer_to_read
    from kb.sources.releases.situation import Situation

    situation = Situation(report, question)
    findings = [explain_error(error, model_type, complaint, situation), offer_to_read(situation)]
    return [finding for finding in findings if finding]


def _retold(report: Report) -> Error | None:
    """The title or the first sentence that tells of a missing name, unless that error was left behind."""
    past = (complaint_of(error) for error in report.others if error.left_behind)
    mended = {complaint.name for complaint in past if complaint}
    for line in report.words.splitlines()[:_MOST_LINES]:
        complaint = complaint_of(Error(None, line, guessed=True))
        if complaint and complaint.name not in mended:
            return complaint.error
    return None


def implied_versions(report: Report) -> dict[str, str]:
    """Specifiers, by distribution, for libraries in the traceback whose version is not stated."""
    errors = (report.error, *report.chain) if report.error else ()
    frames = [frame for error in errors for frame in error.frames if frame.library not in (None, "python")]
    if not frames:
        return {}
    from kb.sources.releases.traceback_versions import specifiers

    return specifiers(frames, report.versions)


def warm_up(catalog: Catalog) -> None:
    """Unpacks the histories that most answers need."""
    from kb.releases import storage
    from kb.sources.releases import explaining  # noqa: F401

    for package in packages.having("stated"):
        if history := storage.history_of(package.name):
            history.unpack()
