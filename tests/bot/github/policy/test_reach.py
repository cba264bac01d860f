from pathlib import Path

import pytest

import bot
from bot.github.policy.welcome import reach_of
from kb.errors import InputError
from kb.failure_loader.load import load_corpus
from kb.failure_loader.parse import parse_failure
from kb.model.answer import Advice

FILE = """---
title: It stops
messages: it stopped
{}
---
It stopped.

## one: One
Do this.

## two: Two
Do that.
"""


def reach(fields, leading="one", basis="cause", commands=()):
    advice = Advice("", True, basis, commands, cause=leading)
    return reach_of(advice, parse_failure(FILE.format(fields), "stops"))


@pytest.mark.parametrize(
    ("fields", "leading", "expected"),
    [
        ("", "one", "editor"),
        ("helps: author", "one", "author"),
        ("helps: asker\ncauses: {one: {helps: anybody}}", "one", "anybody"),
        ("helps: asker\ncauses: {one: {helps: anybody}}", "two", "asker"),
    ],
)
def test_the_file_says_whom_the_advice_helps(fields, leading, expected):
    assert reach(fields, leading) == expected


def test_an_install_read_from_the_releases_helps_anybody_and_an_edit_whoever_can_make_it():
    assert reach("helps: asker", "removed", "releases", ("pip install 'timm<1'",)) == "anybody"
    assert reach("helps: asker", "removed", "releases") == "editor"


def test_a_causes_own_audience_holds_even_if_it_was_read_from_the_releases():
    assert reach("causes: {one: {helps: asker}}", "one", "releases") == "asker"


def test_an_unknown_audience_is_refused_with_the_choices():
    with pytest.raises(InputError, match=r"helps.*anybody"):
        reach("helps: everyone")


def test_the_bots_name_no_failure():
    source = "".join(path.read_text() for path in Path(bot.__file__).parent.rglob("*.py"))
    assert [failure.id for failure in load_corpus() if failure.id in source] == []
