import pytest

from tests.standins.github_fixtures import hub, kb, repo, start_kb, store

__all__ = ["hub", "kb", "repo", "start_kb", "store"]


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds that the connection would have slept."""
    asked = []
    monkeypatch.setattr("indexer.github.connection.sleep", asked.append)
    return asked
