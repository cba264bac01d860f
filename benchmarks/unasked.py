"""How many issues the GitHub bot would comment on unasked, and each comment beside its issue, for a judge.

Each line of ISSUES has a `title`, a `body` and a `repo` (OWNER/NAME), and may have a `date` (YYYY-MM-DD),
after which no release is advised. Every issue counts as a newcomer's. There are no threads to link to, and no
requirements of the repository.
"""

import argparse
from pathlib import Path

from benchmarks.thread_data import Item, read_lines, scratch_home, write_lines
from bot.replay.outcomes import replay, summary
from kb.engine import Engine
from kb.store.model import Thread


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("issues", type=Path, metavar="ISSUES")
    parser.add_argument("comments", type=Path, metavar="COMMENTS", help="the JSONL file to write")
    arguments = parser.parse_args()
    issues = read_lines(arguments.issues)
    with scratch_home():
        engine = Engine()
        outcomes = [replay(engine, _as_thread(issue, line)) for line, issue in enumerate(issues, 1)]
    comments = [
        issue | {"line": outcome.number, "failure": outcome.reason, "comment": outcome.comment}
        for issue, outcome in zip(issues, outcomes, strict=True)
        if outcome.comment
    ]
    write_lines(arguments.comments, comments)
    print(f"commented on {len(comments)} of {len(issues)} ({len(comments) / max(len(issues), 1):.1%})")
    for kind, label, count in summary(outcomes):
        if kind == "silent":
            print(f"{count:6}  {label}")


def _as_thread(issue: Item, line: int) -> Thread:
    repo, body = issue["repo"].lower(), issue["body"] or ""
    return Thread(repo, line, "", issue["title"], body, created_at=issue.get("date"))


if __name__ == "__main__":
    main()
