from tests.standins.github_fixtures import hub, kb, repo, start_kb, store

__all__ = ["hub", "kb", "repo", "start_kb", "store"]
