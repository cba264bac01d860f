"""The failures that one asker can be answered with."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from kb.failure_loader.corpus import Corpus, as_corpus, entry_of
from kb.model.failure import Failure


class Catalog:
    """The corpus, with a project's own failures over it. Indexes are cached by its identity."""

    def __init__(self, corpus: Corpus | Iterable[Failure], project: Sequence[Failure] = ()):
        self.by_id = as_corpus(corpus)
        if project:
            self.by_id = Corpus([*self.by_id.entries.values(), *(entry_of(_not_run(one)) for one in project)])
        self.project_ids = {failure.id for failure in project}


def _not_run(failure: Failure) -> Failure:
    """A project's failure has no receipts, even where it has the id and the scripts of a built-in one."""
    causes = (replace(cause, not_run="this is the project's own note") for cause in failure.causes)
    return replace(failure, causes=tuple(causes))
