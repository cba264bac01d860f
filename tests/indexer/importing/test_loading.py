import json
import subprocess
import time

import pytest

from indexer.importing.loading import Importer
from indexer.importing.records import read_records
from kb.store.store import Store

URL = "https://github.com/Acme/Trainer/issues/"


def issue(number, **fields):
    return {"html_url": f"{URL}{number}", "number": number, "title": f"Bug {number}", **fields}


@pytest.fixture
def saved(tmp_path):
    def save(*records):
        path = tmp_path / "issues.jsonl"
        path.write_text("".join((r if isinstance(r, str) else json.dumps(r)) + "\n" for r in records))
        return path

    return save


def test_rest_objects_import_as_they_sync(hub, repo, kb, store, saved):
    first = repo.open(body=None, labels=("bug",), state="closed")
    first.comment("Pin numpy").reactions.append(("a", "+1"))
    first.comment("Stale", "stale[bot]")
    repo.open(is_pull=True).comment("LGTM")
    comments, issues = map(hub.shapes.comment, repo.comments), map(hub.shapes.issue, repo.issues.values())
    said = kb("import", saved(list(comments), {"total_count": 2, "items": list(issues)})).stdout
    assert "Imported 1 issue and 1 comment from 1 repository" in said
    assert "Skipped 3" in said
    imported = list(store.threads(repo.name))
    store.forget(repo.name)
    kb("sync", repo.name)
    assert imported == list(store.threads(repo.name))


def test_gh_output(kb, store):
    comment = {
        "id": "IC_kwDO",
        "url": f"{URL}7#issuecomment-55",
        "author": {"login": "maintainer"},
        "authorAssociation": "MEMBER",
        "body": "Fixed in 1.2",
        "createdAt": "2024-05-01T11:30:00+02:00",
        "reactionGroups": [{"content": "THUMBS_UP", "users": {"totalCount": 3}}],
    }
    listed = {
        "url": f"{URL}7",
        "title": "Crash",
        "state": "CLOSED",
        "stateReason": "NOT_PLANNED",
        "author": {"login": "reporter", "is_bot": False},
        "comments": [comment, {"author": {"login": "github-actions"}, "body": "Stale"}],
    }
    kb("import", "-", input=json.dumps([listed]))
    thread = store.thread("acme/trainer", 7)
    assert (thread.state, thread.state_reason, thread.author) == ("closed", "not_planned", "reporter")
    (kept,) = thread.comments
    assert (kept.id, kept.association, kept.reactions) == (55, "MEMBER", {"+1": 3})
    assert kept.created_at == "2024-05-01T09:30:00Z"


def test_as_powershell_and_pandas_write_it(kb, store, saved):
    comment = {
        "ID": 55.0,
        "Body": "Pin",
        "AuthorAssociation": "member",
        "Reactions": {"+1": "3", "Heart": 1.0},
    }
    record = {"Number": 7.0, "Title": "Crash", "BODY": "12", "User": {"Login": "Ann"}, "Comments": [comment]}
    kb("import", saved({"value": [record], "Count": 1}), "--repo", "acme/trainer")
    thread = store.thread("acme/trainer", 7)
    assert (thread.title, thread.body, thread.author) == ("Crash", "12", "Ann")
    (kept,) = thread.comments
    assert (kept.id, kept.body, kept.association, kept.reactions) == (
        55,
        "Pin",
        "MEMBER",
        {"+1": 3, "heart": 1},
    )


def test_records_without_an_address_need_a_repository(kb, store, saved):
    path = saved([{"number": 4, "title": "Crash"}])
    assert "--repo" in kb("import", path, exits=2).stderr
    kb("import", path, "--repo", "acme/trainer")
    assert store.numbers("acme/trainer") == [4]


def test_an_import_is_private_unless_marked_and_a_second_changes_nothing(kb, store, saved):
    path = saved(issue(1, comments=[{"body": "no id"}]))
    assert "count as private" in kb("import", path).stdout
    assert store.repository("acme/trainer").private
    assert "(0 new or changed)" in kb("import", path, "--public").stdout
    assert not store.repository("acme/trainer").private


def test_an_import_cannot_publish_what_github_calls_private(hub, repo, kb, store, saved, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", hub.token())
    repo.private = True
    path = saved(hub.shapes.issue(repo.open()))
    kb("sync", repo.name)
    assert "stay private: acme/trainer" in kb("import", path, "--public").stdout
    assert store.repository(repo.name).private


def test_namesakes_on_two_hosts_do_not_mix(repo, kb, store, saved):
    kb("import", saved(issue(1)))
    assert "already stored from github.com" in kb("sync", repo.name, exits=2).stderr
    assert store.repository(repo.name).private


def test_secrets_are_redacted(kb, store, saved):
    secret = "ghp_" + "aB3dE6gH9k" * 4
    kb("import", saved(issue(1, body=secret, comments=[{"body": f"mine: {secret}"}])))
    thread = store.thread("acme/trainer", 1)
    assert (thread.body, thread.comments[0].body) == ("[redacted]", "mine: [redacted]")


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ('{"title": "cut', "not valid JSON"),
        ("12", "not an issue or a comment"),
        (issue(2, title=None), 'it has no "title"'),
        (issue(2, body=5), '"body" is not text'),
        (issue(2, state="merged"), '"state" is neither'),
        (issue(2, created_at="01/02/2024"), "\"created_at\" is '01/02/2024', not a time"),
        (issue(2, comments=["hello"]), '"comments" holds something other'),
        (issue(2, comments=[{}] * 50_001), "it has a list of over 50,000 items"),
        (issue(2, html_url="javascript:alert(1)"), "it has no issue's address"),
        (issue(10**12), "it has no issue's address"),
    ],
)
def test_a_malformed_line_is_named_and_the_rest_are_kept(kb, store, saved, bad, cause):
    said = kb("import", saved(issue(1), bad, issue(3)), exits=2).stderr
    assert f"issues.jsonl, line 2: {cause}" in said
    assert "1 record could not be read. The rest were imported." in said
    assert store.numbers("acme/trainer") == [1, 3]


def test_a_missing_or_empty_file_is_named(kb, saved, tmp_path):
    assert "No such file" in kb("import", tmp_path / "typo.json", exits=2).stderr
    assert "Is a directory" in kb("import", tmp_path, exits=2).stderr
    assert "There are no issues in" in kb("import", saved("[]"), exits=2).stderr


def test_after_kill_9_the_next_import_ends_as_an_undisturbed_one(kb, start_kb, store, saved, tmp_path):
    path = saved(*(issue(n, unread="x" * 1500, comments=[{"body": f"reply {n}"}]) for n in range(1, 801)))
    process = start_kb("import", "-", stdin=subprocess.PIPE)
    process.stdin.write(path.read_bytes())  # with the pipe left open, it cannot finish
    process.stdin.flush()
    while not store.numbers("acme/trainer") and process.poll() is None:
        time.sleep(0.02)
    process.kill()
    assert process.wait() == -9
    process.stdin.close()
    assert 0 < len(store.numbers("acme/trainer")) < 800
    kb("import", path)
    with Store(tmp_path / "undisturbed.sqlite") as undisturbed, path.open("rb") as file:
        Importer(undisturbed).load(read_records(file), pytest.fail)
        assert list(store.threads("acme/trainer")) == list(undisturbed.threads("acme/trainer"))


def test_every_real_thread_imports(shared, store):
    importer = Importer(store)
    with (shared / "data" / "threads.jsonl.gz").open("rb") as file:
        importer.load(read_records(file), lambda line, problem: pytest.fail(f"line {line}: {problem}"))
    assert sum(known.threads for known in store.repositories()) == 6222
    assert importer.result.comments == 11309


def test_a_huge_text_is_stored_whole(kb, store, saved):
    body = (
        "Hello 🤗\n" + "".join(f"step {n} of 90000, loss 0.25\n" for n in range(45_000)) + "KeyError: '显存'"
    )
    kb("import", saved(issue(1, body=body)))
    assert len(body) > 1024**2 and store.thread("acme/trainer", 1).body == body
