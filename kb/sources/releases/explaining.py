"""The explanations that an error is offered to, in their order."""

from kb.model.finding import Finding
from kb.model.report import Error
from kb.sources.releases.architectures import explain_model_type
from kb.sources.releases.complaints import Complaint
from kb.sources.releases.copies import explain_namesake, explain_unbuilt
from kb.sources.releases.missing import explain_missing
from kb.sources.releases.plugins import explain_plugin
from kb.sources.releases.situation import Situation
from kb.sources.releases.skew import explain_skew
from kb.sources.releases.unrecorded import explain_failed_import, explain_unrecorded


def explain_error(
    error: Error, model_type: str | None, complaint: Complaint | None, situation: Situation
) -> Finding | None:
    """The first explanation that has something to say."""
    if model_type:
        return explain_model_type(model_type, error, situation)
    if complaint is None:
        return explain_failed_import(error, situation)
    explanations = [explain_plugin, explain_unbuilt, explain_missing, explain_namesake, explain_skew]
    if error not in situation.report.warnings:  # a library may try an import, and do without
        explanations.append(explain_unrecorded)
    for explanation in explanations:
        if finding := explanation(complaint, situation):
            return finding
    return explain_failed_import(error, situation)


def offer_to_read(situation: Situation) -> Finding | None:
    """A note on the packages whose releases were wanted, and could not or might not be read."""
    if situation.notes:
        return Finding(note=" ".join(situation.notes))
    if situation.question.online or not situation.unread:
        return None
    names = " and ".join(situation.unread[:2])
    note = f"--online (or KB_ONLINE=1) would read the releases of {names} from the index, for a surer step."
    return Finding(note=note, assumes=("no-curated-wording",))
