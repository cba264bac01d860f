"""Gathering candidates by fingerprint, tag, words and meaning, and scoring them all the same way."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from kb.answer import ThreadAnswer
from kb.encoding import Encoder
from kb.report import Report
from kb.scope import Scope
from kb.threads.database import Database
from kb.threads.distilling import distil
from kb.threads.fingerprints import fingerprint, is_distinctive, project_frame, same_frame
from kb.threads.lexical import WordSearch
from kb.threads.schema import split_id
from kb.threads.showing import show_thread
from kb.threads.visibility import Visible, visible_threads

if TYPE_CHECKING:
    from kb.threads.vectors import Vectors, VectorSearch

MOST_SHOWN = 3
_CANDIDATES = 30  # from each kind of search
_WEAKEST = 0.45
# Different errors share many words, so a thread with neither the message nor the tag needs more.
_WEAKEST_BESIDE_AN_ERROR = 0.52
_WEAKEST_BESIDE_A_KNOWN_FAILURE = 0.65
_SHARE_OF_MEANING = 0.55
# Each closes this share of the gap between a score and 1.
_SAME_MESSAGE = 0.3
_SAME_COMMON_MESSAGE = 0.1
_SAME_FAILURE = 0.45
_LIKELY_FAILURE = 0.35
_SAME_ERROR = 0.6
# Each multiplies a score.
_UNSOLVED = 0.96
_ANOTHER_FAILURE = 0.8
_MORE_OF_THE_SAME = 0.85


@dataclass(frozen=True)
class _Scored:
    score: float
    thread: int
    same_error: bool
    solved: bool
    failure: str | None


class Ranker:
    def __init__(self, get_encoder: Callable[[], Encoder | None]) -> None:
        self._get_encoder = get_encoder
        self._vectors: VectorSearch | None = None

    def related(
        self, database: Database, report: Report, failure_id: str | None, sure: bool, scope: Scope
    ) -> tuple[ThreadAnswer, ...]:
        visible = visible_threads(database, scope)
        if visible is None:
            return ()
        shown: dict[tuple[str, int], ThreadAnswer] = {}
        for scored in _varied(self._scored(database, report, failure_id, sure, visible)):
            answer = show_thread(database, scored.thread, visible, scored.score, scored.same_error)
            if answer.failure in scope.muted:
                answer = replace(answer, failure=None)
            shown.setdefault((answer.repo, answer.number), answer)
            if len(shown) == MOST_SHOWN:
                break
        return tuple(sorted(shown.values(), key=lambda answer: -answer.score))

    def _scored(
        self, database: Database, report: Report, failure_id: str | None, sure: bool, visible: Visible
    ) -> list[_Scored]:
        question = distil(report)
        words = WordSearch(database, question.terms, visible)
        own_fingerprint, distinctive = fingerprint(report.error), is_distinctive(report.error)
        found = {
            *words.candidates(_CANDIDATES),
            *_sharing(database, "fingerprint", own_fingerprint, visible),
            *_sharing(database, "failure", failure_id, visible),
        }
        cosines = self._add_by_meaning(database, question.summary, visible, found)
        frames = {
            name: project_frame(report, name) for name in {visible.repos[split_id(key)[0]] for key in found}
        }

        weakest_unlinked = _WEAKEST_BESIDE_AN_ERROR if report.error else _WEAKEST
        if failure_id and sure:
            weakest_unlinked = _WEAKEST_BESIDE_A_KNOWN_FAILURE

        scored = []
        for thread, terms, its_fingerprint, frame, failure, solved in database.rows(
            "SELECT thread, terms, fingerprint, frame, failure, fixes NOT NULL FROM derived "
            "WHERE thread IN (SELECT value FROM json_each(?)) AND terms NOT NULL",
            (json.dumps(list(found)),),
        ):
            score = words.likeness(json.loads(terms))
            if thread in cosines:
                score += _SHARE_OF_MEANING * (cosines[thread] - score)
            same_message = own_fingerprint is not None and own_fingerprint == its_fingerprint
            own_frame = frames[visible.repos[split_id(thread)[0]]]
            same_error = same_message and distinctive and same_frame(own_frame, frame)
            if same_message:
                score += (1 - score) * (_SAME_MESSAGE if distinctive else _SAME_COMMON_MESSAGE)
            if same_error:
                score += (1 - score) * _SAME_ERROR
            if failure_id and failure == failure_id:
                score += (1 - score) * (_SAME_FAILURE if sure else _LIKELY_FAILURE)
            elif sure and failure_id and failure and not same_message:
                score *= _ANOTHER_FAILURE
            linked = same_message or (failure_id is not None and failure == failure_id)
            if score >= (_WEAKEST if linked else weakest_unlinked):
                score = min(score, 1.0) * (1.0 if solved else _UNSOLVED)
                scored.append(_Scored(score, thread, same_error, solved, failure))
        return sorted(scored, key=lambda one: (-one.score, -one.thread))

    def _add_by_meaning(
        self, database: Database, summary: str, visible: Visible, found: set[int]
    ) -> dict[int, float]:
        """Adds the nearest threads to `found`, and gives the cosine of each one there that has a vector."""
        if not summary or not database.value("SELECT 1 FROM vectors LIMIT 1"):
            return {}
        encoder = self._get_encoder()
        if encoder is None:
            return {}
        from kb.threads.vectors import VectorSearch, unpack

        self._vectors = self._vectors or VectorSearch()
        query: Vectors = encoder.encode([summary])[0]
        found.update(self._vectors.candidates(database, encoder.model, query, visible, _CANDIDATES))
        rows = dict(
            database.rows(
                "SELECT thread, vector FROM vectors "
                "WHERE thread IN (SELECT value FROM json_each(?)) AND model = ?",
                (json.dumps(list(found)), encoder.model),
            )
        )
        return dict(zip(rows, (unpack(list(rows.values())) @ query).tolist(), strict=True)) if rows else {}


def _varied(best_first: list[_Scored]) -> list[_Scored]:
    """One busy project's unsolved reports of a general failure should not fill every place."""
    seen, worth = set(), {}
    for scored in best_first:
        kind = split_id(scored.thread)[0], scored.failure
        repeats = kind in seen and scored.failure and not (scored.solved or scored.same_error)
        worth[scored] = scored.score * (_MORE_OF_THE_SAME if repeats else 1.0)
        seen.add(kind)
    return sorted(best_first, key=lambda scored: -worth[scored])


def _sharing(database: Database, column: str, value: str | None, visible: Visible) -> list[int]:
    """The newest threads with this fingerprint or tag. Among many, the other searches find the most alike."""
    rows = database.rows(
        f"SELECT thread FROM derived INDEXED BY derived_{column} WHERE {column} = ? "
        f"AND {visible.condition('thread')} ORDER BY thread DESC LIMIT ?",
        (value, 2 * _CANDIDATES),
    )
    return [thread for (thread,) in rows]
