import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from bot.discord.service.records import Records as DiscordRecords
from bot.github.service.events import Event
from bot.github.service.records import Records as GitHubRecords
from bot.limits import Limit, Limits
from bot.votes import Tally, Votes, tallies
from indexer.indexing import update_index
from kb.embedding import download_model, query_encoder
from kb.store import scrubbing
from kb.store.database import Database, StoreError
from kb.store.store import Store
from tests.indexer.test_indexing import TEAM_FAILURE
from tests.old_stores import made_up
from tests.old_stores.made_up import SECRET
from tests.standins.github_fixtures import hub, kb
from tests.thread_samples import ask

__all__ = ["hub", "kb"]

WRITTEN = Path(__file__).with_name("4ef0ae0")
OPENERS = {
    "threads": lambda home: Store(),
    "github": GitHubRecords,
    "discord": lambda home: DiscordRecords(),
    "limits": Limits,
    "votes": lambda home: Votes(),
}


@pytest.fixture(autouse=True)
def home(kb_home):
    shutil.copytree(WRITTEN / "home", kb_home)
    return kb_home


@pytest.fixture(params=["writable", "read-only"])
def either_home(request, monkeypatch):
    """SQLite's own read-only mode, since permissions would not stop a root user."""
    if request.param == "read-only":
        connect = Database._connect
        monkeypatch.setattr(Database, "_connect", lambda self, options="": connect(self, "?immutable=1"))


def rows_of(path, like=None):
    """Returns each table's columns and rows. With `like`, only the tables and columns that it has."""
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as database:
        tables = like or [
            name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        ]
        found = {}
        for table in tables:
            rows = database.execute(f"SELECT {', '.join(like[table][0]) if like else '*'} FROM {table}")
            found[table] = [column[0] for column in rows.description], rows.fetchall()
        return found


def stored_bytes(home):
    return b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file()).lower()


def first_thread(kb, question):
    return json.loads(kb("search", "--json", question).stdout)["threads"][0]


@pytest.mark.parametrize("name", OPENERS)
def test_opening_keeps_every_row(home, name):
    before = rows_of(WRITTEN / "home" / f"{name}.sqlite")
    OPENERS[name](home).close()
    after = rows_of(home / f"{name}.sqlite", like=before)
    if name == "threads":  # all but where the listing of comments resumes
        for tables in (before, after):
            states = [json.loads(row[-1] or "{}") for row in tables["repos"][1]]
            tables["states"] = [(state.get("id"), state.get("host"), state.get("issues")) for state in states]
            tables["repos"] = [row[:-1] for row in tables["repos"][1]]
    assert any(table for table in before.values())
    assert after == before


def test_the_threads_read_as_they_were_imported(either_home):
    with Store() as store:
        sizes = [(one.name, one.private, one.threads) for one in store.repositories()]
        threads = [*store.threads("acme/vision"), *store.threads("acme/internal")]
    assert sizes == [("acme/internal", True, 1), ("acme/trainer", False, 3), ("acme/vision", False, 3)]
    records = json.loads(json.dumps(made_up.PUBLIC[:3] + made_up.PRIVATE).replace(SECRET, "[redacted]"))
    assert [(t.url, t.title, t.body, t.labels, [c.body for c in t.comments]) for t in threads] == [
        (r["html_url"], r["title"], r["body"], ("bug",), [c["body"] for c in r["comments"]]) for r in records
    ]


def test_the_first_search_gives_the_fix(kb, either_home):
    assert first_thread(kb, made_up.SHARDS)["fix"]["text"] == made_up.SHARDS_FIX


def test_the_first_search_quotes_no_secret(kb, either_home):
    assert "[redacted]" in first_thread(kb, made_up.LOGIN)["title"]
    printed = kb("search", "--json", made_up.LOGIN).stdout + kb("gaps").stdout
    assert "the tracker refused" in printed
    assert SECRET not in printed


def test_the_first_search_quotes_no_untrusted_fix(kb, either_home):
    thread = first_thread(kb, made_up.WARMUP)
    assert (thread["number"], thread["fix"]) == (3, None)


def test_a_synced_thread_is_shown_unquoted_as_its_fix_may_be_hidden(kb, either_home):
    thread = first_thread(kb, made_up.DRIFT)
    assert (thread["number"], thread["fix"]) == (2, None)


def test_the_next_sync_finds_the_hidden_comment_however_large_the_store(hub, kb, monkeypatch):
    monkeypatch.setattr("indexer.github.rechecking.MOST_REQUESTS", 0)
    made_up.fill(hub)
    assert "Run `kb sync` to have the fixes of acme/trainer quoted again" in kb("index").stderr
    assert first_thread(kb, made_up.DRIFT)["fix"] is None
    assert "1 dropped" in kb("sync").stdout
    assert first_thread(kb, made_up.DRIFT)["fix"] is None
    assert first_thread(kb, made_up.HANG)["fix"]["text"] == made_up.HANG_FIX


def test_the_vectors_and_their_file_are_used_as_they_are(kb, monkeypatch):
    monkeypatch.delenv("KB_MODEL")
    download_model()
    status = json.loads(kb("status", "--json").stdout)
    assert (status["embedded"], status["index"]) == (7, "exact")
    for question, title in (
        ("warmup scheduler resets on resume", made_up.WARMUP),  # in the file
        ("dataloader freezes with persistent worker processes", made_up.HANG),  # newer than it
    ):
        assert ask(question) == ()
        assert ask(question, query_encoder())[0].title == title


def test_a_wording_added_after_the_upgrade_tags_its_threads(kb, tmp_path, monkeypatch):
    kb("index")
    (tmp_path / "team").mkdir()
    (tmp_path / "team" / "stale-manifest.md").write_text(TEAM_FAILURE)
    monkeypatch.setenv("KB_FAILURES", str(tmp_path / "team"))
    assert "Read 1 thread " in kb("index").stdout
    assert first_thread(kb, made_up.SHARDS)["failure"] == "stale-manifest"


def test_every_thread_waits_for_the_new_reader(kb, either_home):
    assert json.loads(kb("status", "--json").stdout)["waiting"] == 7


def test_indexing_leaves_no_copy_of_a_secret_and_scrubs_once(kb, home):
    assert SECRET.lower().encode() in stored_bytes(home)
    with Store():  # as a running bot does, which keeps the log in being
        assert "Masked secrets in 4 stored texts" in kb("index").stderr
        assert SECRET[4:16].lower().encode() not in stored_bytes(home)
    assert first_thread(kb, made_up.SHARDS)["fix"]["text"] == made_up.SHARDS_FIX
    assert "secrets" not in kb("index").stderr


def test_a_change_of_the_rules_scrubs_again(kb, home, monkeypatch):
    kb("index")
    monkeypatch.setattr(scrubbing, "redaction_stamp", lambda: "later")
    monkeypatch.setattr(scrubbing, "redact", lambda text: text.replace("Tuesday", "[redacted]"))
    assert "Masked secrets in 1 stored text" in kb("index").stderr
    assert b"tuesday" not in stored_bytes(home)


def test_a_scrub_that_is_stopped_resumes(home, monkeypatch):
    def stop_at_the_comments(text):
        if text == made_up.THANKS:
            raise KeyboardInterrupt
        return redact(text)

    redact = scrubbing.redact
    monkeypatch.setattr(scrubbing, "_ROWS_A_TRANSACTION", 1)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(scrubbing, "redact", stop_at_the_comments)
        update_index()
    update_index()
    assert SECRET.lower().encode() not in stored_bytes(home)


def test_a_scrub_with_no_room_to_end_says_so_and_ends_later(kb, home, monkeypatch):
    def rewrite(self):
        raise StoreError("the disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(Database, "rewrite", rewrite)
        assert "until `kb index` succeeds: the disk is full" in kb("index").stderr
    assert "Masked secrets in 0 stored texts" in kb("index").stderr


def test_the_github_bot_takes_up_what_waited(home):
    with closing(GitHubRecords(home)) as records:
        first = records.next_job([])
        second = records.next_job([str(first.event)])
        assert (first.event, second.event) == (
            Event("thread", "acme/trainer", 1, 2, wrote=1005),
            Event("added", "", 1),
        )
        assert records.answered(Event("thread", "acme/trainer", 1, 1)) == {0, 1002}


def test_the_discord_bot_remembers_choices_and_answered_posts():
    with closing(DiscordRecords()) as records:
        server = records.servers()[7]
        assert (server.help_channels, server.repos, server.muted) == (
            {"70"},
            {"acme/vision"},
            {"tensor-rank"},
        )
        assert not records.claim("post:71")


def test_limits_and_votes_still_count():
    with closing(Limits()) as limits:
        for whose in ("github:reporter", "discord:42"):
            assert limits.take("second", Limit(whose, 1, 60)) == Limit(whose, 1, 60)
    assert tallies() == [Tally("tensor-rank", up=1, down=1)]


def test_a_teams_receipt_still_verifies_its_cause(kb, tmp_path, monkeypatch):
    monkeypatch.setenv("KB_FAILURES", str(shutil.copytree(WRITTEN / "failures", tmp_path / "failures")))
    error = "IndexError: too many indices for array: array is 1-dimensional, but 2 were indexed"
    (cause,) = json.loads(kb("search", "--json", error).stdout)["failures"][0]["causes"]
    assert (cause["id"], cause["status"]) == ("flattened", "verified")


def test_an_added_api_history_answers(kb):
    assert re.search(r"1\.0 +yes.*\n +2\.0 +no", kb("api", "acmelib.load_shards").stdout)
