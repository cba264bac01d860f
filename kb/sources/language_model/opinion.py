"""From a report to a model's advice that has passed every check."""

from kb.advice.writing import LONGEST_ADVICE, spans_in
from kb.installing.commands import Command
from kb.installing.setup import setup_of
from kb.model.answer import Advice, Answer
from kb.model.question import Question
from kb.model.report import Report
from kb.releases.published import published
from kb.safety.safe_settings import risks_in
from kb.sources.language_model.client import NoOpinion, configured_server, reply_to
from kb.sources.language_model.fact_checking import check_bounds, check_commands, check_names, check_together
from kb.sources.language_model.prompt import INSTRUCTIONS, prompt_for
from kb.sources.language_model.recommended import moves_in, uses_advised
from kb.sources.language_model.reply import action_and_reason
from kb.sources.language_model.vetting import install_commands, refuse_harm

MOST_CONFIRMED = 4


def opinion_on(report: Report, question: Question, answer: Answer) -> Advice:
    """The model's advice. Raises `NoOpinion` where it gives none that may be shown."""
    server = configured_server()
    reply = reply_to(server, INSTRUCTIONS, prompt_for(report, answer))
    action, reason = action_and_reason(reply)
    shown = f"{action}\n\n{reason}"
    refuse_harm(reply, shown)
    commands = install_commands(shown)
    in_action = {span: commands[span] for span in spans_in(action) if span in commands}
    check_bounds(shown)
    setup, moves = setup_of(report, question), moves_in(action)
    changes = check_commands(in_action.values(), setup) | check_together(in_action.values(), moves, setup)
    check_commands([command for span, command in commands.items() if span not in in_action], setup)
    moved = {*moves, *(name for one in in_action.values() for name in one.names)}
    versions = {name: one for name, one in report.versions.items() if name not in moved} | changes
    libraries = [frame.library for error in report.chain for frame in error.frames if frame.library]
    confirmed = [
        *filter(None, (_resolves(command, changes) for command in in_action.values())),
        *check_names(uses_advised(action, reason, libraries[::-1]), versions),
    ]
    name = " ".join(server.model.replace("`", " ").split())[-80:]
    doubt = f"The language model `{name}` wrote this, as the likeliest fix. To tell, try it and run again."
    parts = [action, reason, " ".join(risks_in(shown)), doubt]
    if len("\n\n".join(parts)) > LONGEST_ADVICE:
        parts.remove(reason)
    text = "\n\n".join(filter(None, parts))
    if len(text) > LONGEST_ADVICE:
        raise NoOpinion("the model's advice lowers several protections at once")
    return Advice(text, False, "model", tuple(in_action), _evidence(confirmed))


def _resolves(command: Command, changes: dict[str, str]) -> str | None:
    """That a command resolves, in words, if all that it installs is on record and the resolver finished."""
    is_on_record = all(map(published, command.names))
    if command.verb == "install" and is_on_record and not changes.keys().isdisjoint(command.names):
        return f"`{' '.join(command.requirements)}` resolves"
    return None


def _evidence(confirmed: list[str]) -> str:
    if not confirmed:
        return "Written by a language model, and not run. The releases could confirm nothing in it"
    return f"Written by a language model, and not run. Checked: {'; '.join(confirmed[:MOST_CONFIRMED])}"
