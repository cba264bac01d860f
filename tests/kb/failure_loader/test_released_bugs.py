import re
from pathlib import Path

import pytest

from kb.engine import Engine
from kb.errors import InputError
from kb.failure_loader.parse import parse_failure
from kb.model.question import Question

GUIDE = Path(__file__).parents[3] / "docs" / "writing-a-failure.md"
EXAMPLE = re.findall(r"````markdown\n(.*?)````", GUIDE.read_text(), re.DOTALL)[1]
ERROR = "ValueError: the frobnicator lost its widget"


def entry(affects, more=""):
    return f"---\ntitle: T\nmessages: the frobnicator lost its widget\naffects: {affects}\n{more}---\nWhy.\n"


def commands(text):
    return re.findall(r'pip install "(.*?)"', text or "")


@pytest.fixture
def ask(tmp_path, monkeypatch):
    def answer(affects, text):
        (tmp_path / "team").mkdir(exist_ok=True)
        (tmp_path / "team" / "widget.md").write_text(entry(affects))
        monkeypatch.setenv("KB_FAILURES", str(tmp_path / "team"))
        return Engine().answer(Question(text))

    return answer


@pytest.mark.parametrize(
    ("affects", "wanted"),
    [
        ('{peft: ">=0.5,<0.7"}', ["peft>=0.7,<1", "peft<0.5"]),
        ('{transformers: ">=4.52,<4.52.4"}', ["transformers>=4.52.4,<4.53", "transformers<4.52"]),
        ('{NumPy: ">=2.4"}', ["numpy<2.4"]),
        ('{python: ">=3.12", dill: "<0.3.7"}', ["dill>=0.3.7,<0.4"]),
        ('{datasets: "<2.18", fsspec: ">=2023.10"}', ["datasets>=2.18,<3", "fsspec<2023.10"]),
        ('{fsspec: ">=2023.10", datasets: "<2.18"}', ["fsspec<2023.10", "datasets>=2.18,<3"]),
    ],
)
def test_the_commands_come_from_the_ranges(affects, wanted):
    (cause,) = parse_failure(entry(affects), "x").causes
    assert commands(cause.advice) == wanted
    assert commands(cause.fallback_advice) == wanted[1:]


def test_a_fix_of_ones_own_goes_before_the_command():
    (cause,) = parse_failure(entry('{peft: "<0.7"}', "fix: Set it.\n"), "x").causes
    assert cause.advice == 'Set it.\n\nWhy.\n\nOr upgrade peft: `python -m pip install "peft>=0.7,<1"`.'


def test_the_guides_example_loads_however_it_is_saved():
    failure = parse_failure(EXAMPLE, "x")
    assert failure.helps == "anybody"
    assert failure.causes[0].passing_pins == ("typer==0.16.0", "click==8.2.0")
    assert (
        parse_failure("\ufeff" + EXAMPLE.replace("affects", "Affects").replace("\n", "\r\n"), "x") == failure
    )


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"<0.16"', '"==0.15"', "FIRST_BAD"),
        ('"<0.16"', '">=0.17,<0.16"', "no release is in"),
        ('{typer: "<0.16", click: ">=8.2"}', '{python: "<3.9"}', "must name a package"),
        ("[typer==0.16.0]", "[click==8.1.8]", "must hold a release that `typer>=0.16,<1` installs"),
        ("[typer==0.16.0]", "[typer==0.15.4]", "must hold a release"),
        ("pins: [typer==0.15.3, click==8.2.0]\n", "", "goes with `pins`"),
        ("```python", "## other: Cause\n\n```python", "one cause"),
    ],
)
def test_a_mistake_is_named(old, new, said):
    assert old in EXAMPLE
    with pytest.raises(InputError, match=said):
        parse_failure(EXAMPLE.replace(old, new, 1), "x")


@pytest.mark.parametrize(
    ("stated", "verdict"),
    [("", "known"), ("peft==0.6.0", "known"), ("peft==0.7.0", "unknown"), ("peft==0.4.0", "unknown")],
)
def test_only_a_reader_who_may_be_in_the_range_gets_it(ask, stated, verdict):
    assert ask('{peft: ">=0.5,<0.7"}', f"{ERROR}\n\n{stated}").verdict == verdict


def test_it_goes_back_where_the_upgrade_cannot_be_installed(ask):
    affects = '{scipy: "<1.14", pandas: ">=2.2"}'
    assert "scipy>=1.14" in ask(affects, f"{ERROR}\n\nPython 3.11.2").advice.commands[0]
    advice = ask(affects, f"{ERROR}\n\nPython 3.9.2").advice
    assert advice.sure and commands(advice.commands[0]) == ["pandas<2.2"]
