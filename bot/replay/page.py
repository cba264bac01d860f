"""A replay as one HTML page that needs no other file and runs no script."""

from collections import Counter
from collections.abc import Iterable, Sequence
from html import escape

from markdown_it import MarkdownIt

from bot.quoting import shortened, visible
from bot.replay.outcomes import Outcome, summary

# The only HTML in a comment is the bot's own folds: `Markup` has already made all quoted text inert.
_MARKDOWN = MarkdownIt("commonmark").enable("table")
MOST_FAILURES = 10

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --line: #8885; --shade: #8881 }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 54rem; margin: 2rem auto; padding: 0 1rem }
body { overflow-wrap: anywhere }
table { width: 100%; border-spacing: 0 .25rem }
th { font-weight: normal; text-align: left; width: 46% }
td.count { text-align: right; white-space: nowrap; width: 7rem; padding-right: .75rem }
.bar { height: 1rem; background: #8c959f }
.bar.answered { background: #1a7f37 }
.bar.linked { background: #0969da }
article { border: 1px solid var(--line); border-radius: 6px; margin: 1.5rem 0; padding: 0 1rem }
article header { background: var(--shade); margin: 0 -1rem; padding: .5rem 1rem }
article header code { display: block; background: none }
code, pre { background: var(--shade); font-size: 13px }
pre { padding: .6rem; overflow-x: auto }
pre code { background: none }
blockquote { border-left: 3px solid var(--line); margin-left: 0; padding-left: .8rem }
</style>
"""


def page(repo: str, outcomes: Sequence[Outcome]) -> str:
    spoken = [outcome for outcome in outcomes if outcome.comment]
    failures = Counter(outcome.reason for outcome in spoken if outcome.kind == "answered")
    silent = (f"<li>{_issue(o)}: {_text(o.reason)}</li>" for o in outcomes if not o.comment)
    return "\n".join(
        [
            _HEAD,
            f"<title>knownfail on {_text(repo)}</title>",
            f"<h1>knownfail on {_text(repo)}</h1>",
            f"<p>Unasked, the bot would have commented on {len(spoken):,} of {len(outcomes):,} issues.",
            "Each was searched only against the issues before it. Nothing was posted.</p>",
            _chart(summary(outcomes), len(outcomes)),
            "<h2>Commonest failures</h2>" if failures else "",
            _chart((("answered", *pair) for pair in failures.most_common(MOST_FAILURES)), failures.total()),
            "<h2>The comments</h2>",
            *map(_comment, spoken),
            "<details><summary>The issues on which it keeps silent</summary><ul>",
            *silent,
            "</ul></details>\n",
        ]
    )


def _chart(rows: Iterable[tuple[str, str, int]], total: int) -> str:
    bars = (
        f'<tr><th>{_text(label)}</th><td class="count">{count:,} ({count / total:.0%})</td>'
        f'<td><div class="bar {kind}" style="width: {count / total:.1%}"></div></td></tr>'
        for kind, label, count in rows
    )
    return f"<table>{''.join(bars)}</table>"


def _comment(outcome: Outcome) -> str:
    header = f"<header>{_issue(outcome)}<code>{_text(shortened(outcome.error, 300))}</code></header>"
    return f"<article>{header}\n{_MARKDOWN.render(outcome.comment)}</article>"


def _issue(outcome: Outcome) -> str:
    label = f"#{outcome.number} {_text(outcome.title)}"
    return (
        f'<a href="{_text(outcome.url)}">{label}</a>'
        if outcome.url.startswith(("https://", "http://"))
        else label
    )


def _text(quoted: str) -> str:
    return escape(visible(quoted))
