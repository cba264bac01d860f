"""The GitHub App under load: signed deliveries, 50 at a time, with a `kill -9` in the middle.

python -m benchmarks.deliveries [DELIVERIES]

Each issue gets two deliveries that both want an answer. The server is the real one, without an embedding
model, and GitHub is the loopback stand-in. Fails unless every issue ends with exactly one comment.
"""

import http.client
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from tests.standins.github import GitHub
from tests.standins.github_app import AppServer, event_about

AT_ONCE, ISSUES_PER_REPOSITORY, GITHUB_DEADLINE_SECONDS = 50, 25, 10
ERROR = (
    "RuntimeError: Expected tensor for argument #1 'indices' to have scalar type Long; "
    "but got torch.FloatTensor instead"
)


def main(count: int = 1000) -> None:
    with GitHub(validate=False) as hub, tempfile.TemporaryDirectory() as folder:
        # Mentions this old are not caught up on after the restart, which would hide a lost delivery.
        hub.clock.now -= 7 * 86400
        with AppServer(hub, Path(folder)) as server:
            server.wait_for("caught up")
            issues, deliveries = _deliveries(hub, count)
            waits, sent_again = _send(server, deliveries)
            server.settle(1800)
    comments = [sum(comment.user.endswith("[bot]") for comment in issue.comments) for issue in issues]
    mentions = [post for issue in issues for post in (issue, issue.comments[0])]
    lost = comments.count(0) + sum(not post.reactions for post in mentions)
    posted = sum(call.status == 201 for call in hub.called("POST .*/comments$"))
    doubled = max(posted - len(issues), sum(number > 1 for number in comments))
    waits.sort()
    print(f"{len(deliveries):,} deliveries for {len(issues):,} issues; {sent_again} sent again after kill -9")
    for label, wait in (("median", waits[len(waits) // 2]), ("slowest", waits[-1])):
        print(f"{label} acknowledgement: {wait / GITHUB_DEADLINE_SECONDS:.1%} of GitHub's deadline")
    print(f"lost: {lost}, doubled: {doubled}")
    if lost or doubled or waits[-1] >= GITHUB_DEADLINE_SECONDS:
        sys.exit(1)


def _deliveries(hub: GitHub, count: int) -> tuple[list[Any], list[tuple[Any, ...]]]:
    issues, deliveries = [], []
    for number in range(count // 2):
        if number % ISSUES_PER_REPOSITORY == 0:
            repo = hub.repo(f"acme/project-{number}")
        issues.append(repo.open(body=f"{ERROR}\n\n/kb", user=f"reporter-{number}"))
        for post in (issues[-1], issues[-1].comment("/kb", f"reporter-{number}")):
            deliveries.append((*event_about(hub, post), f"delivery-{post.id}"))
    return issues, deliveries


def _send(server: AppServer, deliveries: list[tuple[Any, ...]]) -> tuple[list[float], int]:
    """How long each acknowledgement took, and how many deliveries had to be sent again."""
    waits: list[float] = []
    sent_again: set[str] = set()
    faults: Counter[object] = Counter()
    halfway, running = threading.Event(), threading.Event()
    running.set()

    def send(delivery: tuple[Any, ...]) -> None:
        for _ in range(3):
            running.wait()
            started = time.perf_counter()
            try:
                outcome: object = server.deliver(*delivery)
            except (OSError, http.client.HTTPException) as error:
                outcome = type(error).__name__
            if outcome == 202:
                waits.append(time.perf_counter() - started)
                break
            faults[outcome] += 1
            sent_again.add(delivery[-1])
        if len(waits) >= len(deliveries) // 2:
            halfway.set()

    with ThreadPoolExecutor(AT_ONCE) as pool:
        sending = pool.map(send, deliveries)
        halfway.wait(600)
        running.clear()
        server.kill()
        server.start()
        running.set()
        list(sending)
    print(f"not acknowledged at first: {dict(faults)}", flush=True)
    if len(waits) < len(deliveries):
        sys.exit(f"{len(deliveries) - len(waits)} deliveries were never acknowledged")
    return waits, len(sent_again)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
