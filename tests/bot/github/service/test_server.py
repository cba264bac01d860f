import asyncio
import gzip
import json
import re
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from aiohttp.test_utils import TestClient, TestServer

from bot.github.service.app import Connections, configured_app
from bot.github.service.event_writer import EventWriter
from bot.github.service.records import Records
from bot.github.service.webhook import MOST_BYTES, Routes, signature_of
from bot.votes import tallies
from kb.store.database import StoreError
from kb.store.stamps import changed
from kb.store.store import Store
from tests.bot.github.reports import FLOAT_IDS
from tests.standins.github import Refusal
from tests.standins.github_app import SECRET, AppServer, app_settings, event_about, eventually

ASKING = f"{FLOAT_IDS}\n/kb"


@pytest.fixture
def configured(hub, tmp_path, monkeypatch):
    for name, value in app_settings(hub, tmp_path).items():
        monkeypatch.setenv(name, value)


def test_githubs_worked_example_of_a_signature():
    digest = "757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    assert signature_of(b"Hello, World!", SECRET.encode()) == f"sha256={digest}"


def test_what_is_unsigned_oversized_or_malformed_is_refused(app):
    server, issue = app.server, app.repo.open(body=ASKING)
    name, payload = event_about(app.hub, issue)
    assert server.deliver(name, payload, secret=None) == 401
    assert server.deliver(name, payload, secret="another") == 401
    assert server.request("POST", "/webhook", b"{}", {"X-Hub-Signature-256": "sha256=é"})[0] == 401
    assert server.deliver(name, b" " * (MOST_BYTES + 1)) == 413
    assert server.deliver("", payload) == 400
    changes = [
        {"issue": None},
        {"issue": {"number": "1"}},
        {"installation": None},
        {"repository": {"full_name": "a/.."}},
    ]
    for body in (b"", b"\xff{", b"[]", b"[" * 5000, *(payload | change for change in changes)):
        assert server.deliver(name, body) == 400
    assert server.deliver("ping", {"zen": "Keep it simple."}) == 200
    assert json.loads(server.request("GET", "/healthz")[1]) == {"ok": True, "waiting": 0}
    assert issue.comments == []


def test_redeliveries_and_other_events_at_once_end_in_one_comment(app):
    issue = app.repo.open(body=ASKING)
    events = [(*event_about(app.hub, post), str(post.id)) for post in (issue, issue.comment("/kb"))]
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda event: app.server.deliver(*event), events * 4)) == {202}
    app.server.settle()
    assert len(app.hub.called(f"POST /repos/{app.repo.name}/.*/comments$")) == 1


def test_a_delivery_that_cannot_be_stored_is_not_acknowledged(tmp_path, monkeypatch):
    def disk_is_full(self, events):
        raise StoreError("the disk is full")

    async def deliver():
        with closing(EventWriter(tmp_path)) as writer:
            routes = Routes(b"secret", writer, pytest.fail, lambda: False)
            async with TestClient(TestServer(routes.application())) as client:
                reply = await client.post("/webhook", data=body, headers=headers)
                return reply.status, (await client.get("/healthz")).status

    body = b'{"action": "created", "installation": {"id": 1}}'
    headers = {"X-GitHub-Event": "installation", "X-GitHub-Delivery": "1"}
    headers["X-Hub-Signature-256"] = signature_of(body, b"secret")
    monkeypatch.setattr(Records, "add", disk_is_full)
    assert asyncio.run(deliver()) == (503, 503)


def test_a_refusal_is_not_retried_and_a_revoked_token_is_replaced(app):
    app.hub.on("POST .*/comments$", Refusal(403, "Resource not accessible by integration"))
    assert "dropped: 127.0.0.1 answered 403: Resource not" in app.tell(app.repo.open(body=ASKING))
    app.hub.on("POST .*/comments$", Refusal(401, "Bad credentials"))
    app.tell(app.repo.open(body=ASKING))
    assert [len(issue.comments) for issue in app.repo.issues.values()] == [0, 1]


def test_issues_are_indexed_as_they_arrive_and_go_with_the_installation(app):
    issue = app.repo.open(body=FLOAT_IDS)
    app.tell(issue)
    about = {"repository": app.hub.shapes.repo(app.repo), "installation": {"id": 1}}
    with Store() as store:
        eventually(lambda: not changed(store.database, ["read_by"]))
        app.repo.private = True
        app.send("repository", {"action": "privatized", **about})
        assert store.repository(app.repo.name).private
        app.send(
            "installation_repositories",
            {"action": "removed", "repositories_removed": [about["repository"]], **about},
        )
        assert store.repository(app.repo.name) is None


def test_a_crash_at_any_step_ends_in_one_comment_and_downtime_is_caught_up_on(hub, repo, tmp_path):
    hub.clock.now -= 2 * 86400  # too old to be caught up on: only the stored delivery can bring an answer
    unread, unrecorded, forgotten = (repo.open(body=ASKING) for _ in range(3))
    hub.clock.now += 2 * 86400
    voted = repo.open()
    voted.comment("<!-- knownfail answer failure=oom -->", "knownfail[bot]").reactions = [("ann", "-1")]
    held = threading.Event()
    hub.on("GET .*/issues/1$", lambda: held.wait(120))
    with AppServer(hub, tmp_path) as server:
        hub.on("POST .*/2/comments$", lambda: (held.wait(120), server.kill()), after=True)
        hub.on("GET .*/issues/1$", lambda: server.process.wait(120))
        assert [server.deliver(*event_about(hub, issue)) for issue in (unread, unrecorded)] == [202, 202]
        eventually(lambda: unrecorded.comments)
        held.set()
        assert server.process.wait(120) == -signal.SIGKILL
        hub.hooks.clear()
        missed = hub.repo("other/private", private=True, installation=2).open(body=FLOAT_IDS)
        missed.comment("@knownfail are you there?")
        server.start().wait_for("caught up")
        server.settle()
        assert [len(issue.comments) for issue in (unread, unrecorded, forgotten, missed)] == [1, 1, 0, 2]
        assert len(hub.called("POST .*/comments$")) == 3
        assert [(tally.failure, tally.down) for tally in tallies()] == [("oom", 1)]

        in_hand = repo.open(body=ASKING)
        hub.on("POST .*/reactions$", server.process.terminate)
        server.deliver(*event_about(hub, in_hand))
        assert server.process.wait(120) == 0
        assert len(in_hand.comments) == 1 and server.log.endswith("stopped\n")


def test_a_dry_run_prints_and_a_new_installation_is_synced(hub, tmp_path, kb, configured):
    with AppServer(hub, tmp_path, "--dry-run") as server:
        server.wait_for("caught up")
        hub.repo().open(body=ASKING)
        server.deliver("installation", {"action": "created", "installation": {"id": 1}})
        server.wait_for("would have commented")
        server.wait_for("(?s)is listening.*warmed up")  # in that order: no delivery waits for it
        server.wait_for("acme/trainer: . issues? and")
        assert "--- acme/trainer#1 ---\n<!-- knownfail answer" in server.log
        assert "is running on" in kb("serve", "github", "--dry-run", "--port", 0, exits=1).stderr
    assert hub.called("POST /repos") == []
    assert not (server.home / "github.sqlite").exists()


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("GITHUB_WEBHOOK_SECRET", " ", "GITHUB_WEBHOOK_SECRET is not set"),
        ("GITHUB_APP_KEY_FILE", "missing.pem", "Cannot read GITHUB_APP_KEY_FILE"),
        ("GITHUB_APP_KEY_FILE", __file__, "is not a private key"),
        ("GITHUB_APP_ID", "78", "refused the App's id or private key"),
    ],
)
def test_it_does_not_start_with_bad_settings(kb, configured, monkeypatch, name, value, said):
    monkeypatch.setenv(name, value)
    assert said in kb("serve", "github", "--port", 0, exits=1 if name == "GITHUB_APP_ID" else 2).stderr


@pytest.mark.parametrize(("life", "tokens"), [(3600, 1), (10, 2)])
def test_an_installations_token_is_kept_until_it_is_about_to_expire(hub, repo, configured, life, tokens):
    hub.token_life, connections = life, Connections(configured_app())
    for _ in range(2):
        connections.of(1).get("/repos/acme/trainer")
    connections.close()
    assert len(hub.called("access_tokens")) == tokens


def test_githubs_own_example_payloads_are_understood(bot, shared):
    repo = bot.hub.repo("Codertocat/Hello-World")
    issue = repo.open(body=ASKING)
    examples = json.loads(
        gzip.decompress((shared / "specs" / "github-webhook-examples.json.gz").read_bytes())
    )
    payloads = [(e["name"], payload) for e in examples if "issue" in e["name"] for payload in e["examples"]]
    if bot.login == "github-actions[bot]":  # a run is slow, and the documented workflow has only these
        wanted = ("opened", "created", "edited", "deleted", "transferred")
        payloads = {(name, p["action"]): (name, p) for name, p in payloads if p["action"] in wanted}.values()
    for name, payload in payloads:
        logged = bot.send(name, {"installation": {"id": 1}} | payload)
        assert re.search("silent|dropped|commented|up to date|edited", logged), logged
    assert len(bot.said(issue)) == 1
