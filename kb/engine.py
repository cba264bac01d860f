"""The one way from a `Question` to an `Answer`: read it, ask each source, choose."""

import gc
from contextlib import suppress
from contextvars import copy_context
from dataclasses import replace
from functools import partial
from importlib import import_module

from kb import settings
from kb.errors import KbError
from kb.failure_loader.catalog import Catalog
from kb.failure_loader.load import open_corpus
from kb.installing.fitting import choose_and_fit
from kb.model.answer import Answer, FailureAnswer, ThreadAnswer
from kb.model.failure import Failure
from kb.model.question import Question
from kb.model.report import Report
from kb.model.scope import EVERYTHING, Scope
from kb.report_reader import read_report
from kb.report_reader.decoding import refuse_unusable
from kb.report_reader.whats_missing import whats_missing
from kb.safety.redaction import redact
from kb.sources import SOURCES
from kb.sources.context import Context
from kb.sources.corpus.root_error import root_error
from kb.sources.corpus.wording import describe
from kb.sources.releases.source import implied_versions

MOST_PROJECTS = 32
# One that needs the model, and one whose commands are resolved.
_TO_WARM_UP = ("the loss does not go down", "AssertionError: Torch not compiled with CUDA enabled")


class Engine:
    """Made once and kept. It may be used from several threads."""

    def __init__(self) -> None:
        self.corpus = open_corpus()
        self._plain_catalog = Catalog(self.corpus)
        self._projects: dict[str, Catalog] = {}
        self._sources = [import_module(name) for name in SOURCES]

    @property
    def failures(self) -> tuple[Failure, ...]:
        """Every failure. For one of them, `corpus` is much quicker."""
        return self.corpus.failures

    def answer(self, question: Question) -> Answer:
        """Raises `InputError` for text that cannot be used."""
        report, leaked_secret = _read(question)
        online = settings.online() or question.online
        # In a context of its own, as what the package index says must not reach the next question.
        answer = copy_context().run(self._answer, replace(question, online=online), report)
        if question.from_picture:
            from kb.pictures.doubting import doubted
            from kb.pictures.masking import KEY_MASK

            unaided = replace(question, asked=False, online=False)
            answer = doubted(answer, report, partial(self._answer, unaided))
            leaked_secret = leaked_secret or KEY_MASK in question.text
        return replace(answer, leaked_secret=leaked_secret)

    def _answer(self, question: Question, report: Report) -> Answer:
        context = self._ask_the_sources(question, report)
        answer = choose_and_fit(context.findings, report, question)
        known = context.catalog.by_id[answer.failures[0].id] if answer.verdict == "known" else None
        # Of a watched program, all the output was read: there is nothing more to paste.
        is_complete = known or question.program
        return replace(
            answer,
            error=root_error(report, known) if known or context.shows_a_problem else None,
            own_frame=report.own_frame,
            raised_in=report.raised_in,
            versions=report.versions,
            missing=() if is_complete else whats_missing(report),
        )

    def _ask_the_sources(self, question: Question, report: Report) -> Context:
        context = Context(question, report, self._catalog(question.scope))
        for source in self._sources:
            with context.doing_without(source.NAME):
                context.findings += list(source.find(report, context))
        return context

    def threads(self, question: Question) -> list[ThreadAnswer]:
        """The related threads, even those that an answer with sure advice leaves out."""
        findings = self._ask_the_sources(question, _read(question)[0]).findings
        return [finding.thread for finding in findings if finding.thread]

    def describe(self, failure_id: str, scope: Scope = EVERYTHING) -> FailureAnswer | None:
        """The failure for no reader in particular, or None for an unknown id."""
        failure = self._catalog(scope).by_id.get(failure_id)
        return describe(failure) if failure else None

    def warm_up(self) -> None:
        """Loads the model and the indexes now, so that no question waits for them."""
        for text in _TO_WARM_UP:
            self.answer(Question(text))
        for source in self._sources:
            if hasattr(source, "warm_up"):
                with suppress(KbError):  # the answers will say so
                    source.warm_up(self._plain_catalog)
        gc.collect()
        gc.freeze()  # or some answers would wait while the collector walks all that was loaded

    def _catalog(self, scope: Scope) -> Catalog:
        if not scope.project_failures:
            return self._plain_catalog
        key = repr(scope.project_failures)
        catalog = self._projects.get(key) or Catalog(self.corpus, scope.project_failures)
        if len(self._projects) >= MOST_PROJECTS:
            self._projects.clear()
        self._projects[key] = catalog
        return catalog


def _read(question: Question) -> tuple[Report, bool]:
    """The report with all that is known laid over it, and whether a secret was taken out of its text."""
    if question.program is None:  # a program may die without a word
        refuse_unusable(question.title + question.text)
    elif question.program.was_killed:  # then nothing that it printed is what ended it
        question = replace(question, text="")
    text, title = (part.encode(errors="replace").decode() for part in (question.text, question.title))
    safe_text, safe_title = redact(text), redact(title)
    report = read_report(safe_text, safe_title)
    if question.program and report.error and report.error.left_behind:  # it went on, and failed with no error
        report = Report(versions=report.versions)
    known = question.environment
    report = replace(
        report, versions=report.versions | known.versions, platform=known.platform or report.platform
    )
    with suppress(KbError):  # a damaged history is named by its source
        report = replace(report, implied_versions=report.implied_versions | implied_versions(report))
    return report, (safe_text, safe_title) != (text, title)


_shared: Engine | None = None


def shared_engine() -> Engine:
    """One engine for all of a program's `kb.search` calls, made anew when a failure file changes."""
    global _shared
    if _shared is None or _shared.corpus is not open_corpus():
        _shared = Engine()
    return _shared
