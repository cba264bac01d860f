import pickle
import shutil

import pytest

import kb
from kb import code_stamps
from kb.engine import Engine
from kb.failure_loader import cache, load
from kb.model.failure import LARGEST_FILE
from kb.model.question import Question
from kb.sources.corpus import lexical
from kb.sources.corpus.prebuilding import prebuild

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
    """With no built-in failures, which would be parsed again for every test."""
    (tmp_path / "built-in").mkdir()
    monkeypatch.setattr(load, "BUILT_IN", tmp_path / "built-in")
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


def test_a_broken_file_is_named_by_every_process(team, caplog):
    (team / "broken.md").write_text("no front matter")
    assert as_a_new_process() == as_a_new_process()
    assert len(caplog.messages) == 2


def test_a_missing_folder_is_an_error(monkeypatch):
    monkeypatch.setenv("KB_FAILURES", "/no/such/folder")
    with pytest.raises(kb.InputError, match="KB_FAILURES names /no/such/folder"):
        load.load_corpus()


def as_a_new_process():
    load._load.cache_clear()
    return load.load_corpus()


def test_the_cache_changes_nothing():
    files = load.failure_files()
    for failure in load.load_corpus()[::10]:
        assert failure == load.read_failure(files[failure.id])


def test_a_file_is_parsed_once_and_not_read_again(team, monkeypatch):
    parsed = load.load_corpus()
    monkeypatch.delattr(load, "_content")
    assert as_a_new_process() == parsed


def test_a_kept_corpus_can_be_sent_to_another_process_and_outlives_its_file(team, kb_home):
    parsed = load.load_corpus()
    load._load.cache_clear()
    corpus = load.open_corpus()
    shutil.rmtree(kb_home / "cache")
    assert pickle.loads(pickle.dumps(corpus)).failures == corpus.failures == parsed


def test_only_the_edited_file_is_parsed_again(team, monkeypatch):
    (team / "other.md").write_text(OURS)
    load.load_corpus()
    (team / "other.md").write_text(OURS.replace("a minute", "an hour"))
    seen, parse = [], load._parsed
    monkeypatch.setattr(load, "_parsed", lambda path, content: seen.append(path.stem) or parse(path, content))
    assert [failure.causes[0].advice for failure in as_a_new_process()] == ["Wait an hour.", "Wait a minute."]
    assert seen == ["other"]


@pytest.mark.parametrize("damage", [lambda _: b"", lambda old: old[:-9], lambda old: old[:-9] + bytes(9)])
def test_a_damaged_cache_is_made_again(team, kb_home, damage):
    parsed = load.load_corpus()
    for path in kb_home.glob("cache/failures.*"):
        path.write_bytes(damage(path.read_bytes()))
        assert as_a_new_process() == parsed


def test_an_answer_unpacks_only_the_failures_that_it_needs():
    load._load.cache_clear()
    engine = Engine()
    answer = engine.answer(Question("RuntimeError: Could not infer dtype of NoneType"))
    assert answer.failures[0].id in engine.corpus._unpacked
    assert len(engine.corpus._unpacked) < len(engine.corpus) / 50


def test_what_was_built_serves_an_install_elsewhere_until_a_file_or_the_parser_changes(
    team, tmp_path, monkeypatch
):
    monkeypatch.setattr(cache, "BUILT", tmp_path / "built")
    prebuild(cache.BUILT)
    assert not any(bytes(tmp_path) in path.read_bytes() for path in cache.BUILT.iterdir())
    installed = shutil.copytree(team, tmp_path / "installed", copy_function=shutil.copy)
    monkeypatch.setenv("KB_FAILURES", str(installed))
    monkeypatch.setenv("KB_HOME", str(tmp_path / "new-home"))
    with monkeypatch.context() as patch:
        patch.delattr(load, "_parsed")
        patch.delattr(lexical, "_fill")
        assert load.load_corpus()[0].path == str(installed / "store-down.md")
        assert list(lexical.LexicalIndex(load.open_corpus()).scores("lease")) == ["store-down"]

        patch.setattr(cache, "stamp_of_code", lambda _: "another parser")
        with pytest.raises(NameError, match="_parsed"):
            as_a_new_process()

    (installed / "store-down.md").write_text(OURS.replace("lease", "tenancy"))
    assert list(lexical.LexicalIndex(load.open_corpus()).scores("tenancy")) == ["store-down"]


def test_the_stamp_of_the_code_follows_its_files(tmp_path, monkeypatch):
    monkeypatch.setattr(code_stamps, "ROOT", tmp_path)
    (tmp_path / "kb").mkdir()
    (tmp_path / "kb" / "maker.py").write_text('TABLE = "table.toml"')
    stamps = []
    for table in ("a = 1", "a = 22"):
        (tmp_path / "kb" / "table.toml").write_text(table)
        code_stamps.code_stamp.cache_clear()
        stamps.append(cache.stamp_of_code.__wrapped__("kb.maker"))
    monkeypatch.delattr(code_stamps, "code_stamp")
    assert stamps[0] != stamps[1] == cache.stamp_of_code.__wrapped__("kb.maker")


def test_files_as_editors_leave_them(team, caplog):
    for name in (
        "upper.MD",
        "notepad.md.txt",
        "._mac.md",
        ".ipynb_checkpoints/a-checkpoint.md",
        "z/upper.md",
    ):
        (team / name).parent.mkdir(exist_ok=True)
        (team / name).write_text(OURS)
    files = {id: path for id, path in load.failure_files().items() if path.is_relative_to(team)}
    assert files.keys() == {"store-down", "upper", "notepad.md"}
    (warning,) = caplog.messages
    assert "upper.MD" in warning and "has the same name" in warning
    with pytest.raises(kb.InputError, match=r"with no \.txt after it"):
        load.read_failure(files["notepad.md"])


def test_the_size_limit(team):
    path = team / "store-down.md"
    path.write_text(OURS.ljust(LARGEST_FILE, "."), encoding="utf-32", newline="\r\n")
    assert load.read_failure(path).title == "The feature store is down"
    path.write_text(OURS.ljust(LARGEST_FILE + 1, "."))
    (team / "endless.md").symlink_to("/dev/zero")
    for over in (path, team / "endless.md"):
        with pytest.raises(kb.InputError, match="at most 200,000 characters"):
            load.read_failure(over)
