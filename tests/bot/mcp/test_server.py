"""`kb serve mcp` as a process, through the SDK's own client."""

import json
import os
import sys
from contextlib import contextmanager

import pytest
from anyio.from_thread import start_blocking_portal
from click.testing import CliRunner
from mcp import Client, StdioServerParameters

import kb
from kb.cli.main import main
from tests.kb.checking.conftest import Venv, write
from tests.thread_samples import index, thread, traceback

pytestmark = pytest.mark.slow

ZERO_DIM = traceback("IndexError: invalid index of a 0-dim tensor.", code="total += loss.data[0]")


class Assistant:
    def __init__(self, portal, client, home):
        self._portal, self._client, self.home = portal, client, home

    def tools(self):
        return self._portal.call(self._client.list_tools).tools

    def result(self, tool, **arguments):
        return self._portal.call(self._client.call_tool, tool, arguments)

    def call(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert not result.is_error, result.content
        assert json.loads(result.content[0].text) == result.structured_content
        return json.loads(result.content[0].text)


@contextmanager
def connected(home):
    stray = []

    async def note(message):
        stray.extend([message] * isinstance(message, Exception))

    settings = {
        "PATH": os.environ["PATH"],
        "KB_HOME": str(home),
        "KB_MODEL": "none",
        "XDG_CACHE_HOME": str(home),
    }
    server = StdioServerParameters(command=sys.executable, args=["-m", "kb", "serve", "mcp"], env=settings)
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, message_handler=note)) as client,
    ):
        yield Assistant(portal, client, home)
    assert stray == []  # a line on standard output that is not the protocol


@pytest.fixture(scope="module")
def assistant(tmp_path_factory):
    with connected(tmp_path_factory.mktemp("home")) as assistant:
        yield assistant


def test_five_read_only_tools_that_say_when_to_call_them(assistant):
    tools = {tool.name: tool for tool in assistant.tools()}
    assert set(tools) == {"diagnose", "api_history", "check_project", "show_failure", "search_threads"}
    assert all(tool.annotations.read_only_hint for tool in tools.values())
    assert all(tool.description.startswith("Call this") for tool in tools.values())
    assert tools["diagnose"].input_schema["required"] == ["text"]


def test_a_diagnosis_opens_with_the_same_advice_as_the_terminal(assistant, monkeypatch):
    monkeypatch.setenv("KB_MODEL", "none")
    found, whole = (
        assistant.call("diagnose", text=ZERO_DIM),
        json.loads(json.dumps(kb.search(ZERO_DIM).to_dict())),
    )
    assert next(iter(found)) == "advice" and found["advice"] == whole["advice"]
    assert (found["verdict"], found["failures"][0]["id"]) == ("known", "zero-dim-index")
    assert set(found) <= set(whole)


def test_a_failure_lists_its_causes_and_a_cause_has_its_repro(assistant):
    causes = assistant.call("show_failure", id="zero-dim-index")["causes"]
    assert len(causes) > 1 and not any("repro" in cause for cause in causes)
    (cause,) = assistant.call("show_failure", id="zero-dim-index/old-data-zero")["causes"]
    assert cause["status"] == "verified" and ".data[0]" in cause["repro"] and ".item()" in cause["diff"]


def test_the_history_of_a_keyword(assistant):
    lines = assistant.call("api_history", name="transformers.Trainer", keyword="tokenizer")["history"]
    assert "It was renamed processing_class." in lines


def test_a_packages_releases_have_their_dates_pythons_and_requirements(assistant):
    first, second, *_ = assistant.call("api_history", name=" transformers<4.47 ")["releases"]
    assert (first["version"], first["date"], first["python"]) == ("4.46.3", "2024-11-18", ">=3.8.0")
    assert any(text.startswith("tokenizers") and "0.21" in text for text in first["requires"])
    assert second["version"] == "4.45.2" and "requires" not in second
    (torch,) = assistant.call("api_history", name="torch==2.2.2")["releases"]
    assert torch["wheels_for"] == "3.8 3.9 3.10 3.11 3.12"
    assert assistant.call("api_history", name="sklearn")["package"] == "scikit-learn"


def test_sure_advice_comes_without_the_causes_that_would_contradict_it(assistant):
    found = assistant.call("diagnose", text="ImportError: cannot import name 'AdamW' from 'transformers'")
    assert found["advice"]["sure"] and sum(len(one["causes"]) for one in found["failures"]) == 1


def test_a_project_is_checked_without_running_it_or_its_interpreter(assistant, tmp_path):
    venv, ran = Venv(tmp_path / "env"), tmp_path / "ran"
    venv.install("numpy", "2.1.0", {"numpy/__init__.py": "float64 = 1"})
    (venv.prefix / "bin/python").write_text(f"#!/bin/sh\ntouch {ran}\n")
    code = f"import numpy as np\nopen({str(ran)!r}, 'w')\n"
    write(tmp_path / "project", {"a.py": f"{code}np.float_\n", "b.py": f"{code}np.float_\n"})
    found = assistant.call(
        "check_project", project=str(tmp_path / "project"), python=str(venv.prefix / "bin/python")
    )
    (problem,) = found["problems"]
    assert found["problem_count"] == 2 and problem["line"] == 3 and problem["also_at"][0].endswith("b.py:3")
    assert "float64" in problem["advice"]["text"] and not ran.exists()


def test_a_diagnosis_takes_the_interpreters_packages_without_running_it(assistant, tmp_path):
    venv, ran = Venv(tmp_path / "env"), tmp_path / "ran"
    venv.install("transformers", "4.30.2", {"transformers/__init__.py": ""})
    (venv.prefix / "bin/python").write_text(f"#!/bin/sh\ntouch {ran}\n")
    error = "ImportError: cannot import name 'DynamicCache' from 'transformers'"
    advice = assistant.call("diagnose", text=error, python=str(venv.prefix / "bin/python"))["advice"]
    assert advice["sure"] and "4.30.2" in advice["text"] and "transformers>=4.36" in advice["commands"][0]
    assert not ran.exists()


def test_a_threads_words_are_marked_as_a_strangers(assistant, monkeypatch):
    monkeypatch.setenv("KB_HOME", str(assistant.home))
    error = traceback("ValueError: the shard manifest lists a segment twice")
    monkeypatch.setenv("KB_MODEL", "none")
    index(thread(7, "Cannot resume", error, "Fixed it: delete the stale `manifest.json`, then it works."))
    for tool in ("search_threads", "diagnose"):
        (found,) = assistant.call(tool, text=error)["threads"]
        assert found["title"] == "Cannot resume" and "strangers" in found["quoted"]
    assert assistant.call("search_threads", text=error, repo="other/place") == {"threads": []}


@pytest.mark.parametrize(
    ("tool", "arguments", "said"),
    [
        ("diagnose", {"text": " "}, "empty"),
        ("diagnose", {}, "text"),
        ("diagnose", {"text": 7}, "string"),
        ("diagnose", {"text": "KeyError: 1", "python": "/no/such/python"}, "/no/such/python"),
        ("api_history", {"name": "unheard-of<3"}, "not on record"),
        ("api_history", {"name": "no such name"}, "dotted name"),
        ("api_history", {"name": "torch>99"}, "The latest is"),
        ("show_failure", {"id": "zero-dim-inde"}, "Did you mean zero-dim-index"),
        ("check_project", {"project": "/no/such/folder"}, "/no/such/folder"),
        ("check_project", {"project": "a\0b"}, "path"),
    ],
)
def test_bad_input_is_a_tool_error_and_the_server_stays_up(assistant, tool, arguments, said):
    result = assistant.result(tool, **arguments)
    assert result.is_error and said in result.content[0].text
    assert assistant.call("diagnose", text=ZERO_DIM)["verdict"] == "known"


def test_without_the_sdk_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    result = CliRunner().invoke(main, ["serve", "mcp"])
    assert result.exit_code == 1 and '".[mcp]"' in result.stderr and result.stdout == ""
