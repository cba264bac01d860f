import pytest

import kb
from kb.corpus import load

OURS = """---
title: The feature store is down
messages: ["feature store {host} refused the lease"]
---
The store at `{host}` is restarting.

## restart: It is being restarted
Wait a minute.
"""


@pytest.fixture
def team(tmp_path, monkeypatch):
    monkeypatch.setenv("KB_FAILURES", str(tmp_path / "team"))
    (tmp_path / "team").mkdir()
    (tmp_path / "team" / "store-down.md").write_text(OURS, encoding="utf-16")
    return tmp_path / "team"


def test_a_teams_failure_is_answered_and_an_edit_is_seen(team):
    question = "OSError: feature store fs-2 refused the lease"
    (failure,) = kb.search(question).failures
    assert (failure.meaning, failure.causes[0].status) == ("The store at `fs-2` is restarting.", "not_run")
    (team / "store-down.md").write_text(OURS.replace("a minute", "an hour"))
    assert kb.search(question).failures[0].causes[0].fix == "Wait an hour."


def test_a_broken_file_is_named_and_costs_only_itself(team, caplog):
    (team / "broken.md").write_text("no front matter")
    (team / "README.md").write_text("About this folder")
    assert "store-down" in {failure.id for failure in load.load_corpus()}
    (warning,) = caplog.messages
    assert "broken.md: it must begin with front matter" in warning


def test_a_missing_folder_is_an_error(monkeypatch):
    monkeypatch.setenv("KB_FAILURES", "/no/such/folder")
    with pytest.raises(kb.InputError, match="KB_FAILURES names /no/such/folder"):
        load.load_corpus()


@pytest.mark.parametrize("damage", [None, b"", b"[1]", b'{"parser": 1'])
def test_the_cache_changes_nothing(team, kb_home, damage):
    parsed = load.load_corpus()
    load._load.cache_clear()
    if damage is not None:
        (kb_home / "cache" / "failures.json").write_bytes(damage)
    assert load.load_corpus() == parsed
