"""`kb new`, from two scripts to a verified answer, in the miniature corpus."""

import re

import pytest
from click.testing import CliRunner

import kb
from kb.cli.main import main
from kb.failure_loader import load
from kb.failure_loader.drafting import Example
from kb.failure_loader.extending import add_cause
from kb.failure_loader.parse import parse_failure
from kb.receipts.evidence import evidence

HALF = "import tiny\n\ntiny.half({})\n"


@pytest.fixture
def new(corpus, tmp_path, monkeypatch):
    monkeypatch.setenv("KB_MODEL", "none")
    monkeypatch.chdir(tmp_path)

    def new(name, broken, fixed, *options, typed=None):
        (tmp_path / "broken.py").write_text(broken)
        (tmp_path / "fixed.py").write_text(fixed)
        arguments = ["new", name, "--broken", "broken.py", "--fixed", "fixed.py", *map(str, options)]
        return CliRunner().invoke(main, arguments, input=typed, catch_exceptions=False)

    return new


def finish(path):
    text = re.sub("draft: true(, |\n)", "", path.read_text())
    path.write_text(re.sub("<!--.*-->", "Make it even.", text).replace("symptoms: []", "symptoms: [odd]"))


@pytest.mark.parametrize(
    "script",
    [
        HALF,
        "import tiny\ntiny.guess({})\n",
        "import tiny\ntiny.insist({})\n",
        "number = {}\nassert number % 2 == 0\n",
        'import tiny\nfence = """\n```\n"""\ntiny.half(len(fence) + 1 + {})\n',
    ],
)
def test_two_scripts_become_a_failure_that_verifies(corpus, new, script):
    new("odd", script.format(5), script.format(6), "--folder", load.BUILT_IN)
    finish(load.BUILT_IN / "odd.md")
    cause = corpus.failure().causes[0]
    assert (cause.repro, cause.fixed) == (script.format(5), script.format(6))
    assert (corpus.verify("odd").code, corpus.evidence().status) == (0, "verified")


@pytest.mark.parametrize(
    ("broken", "fixed", "said"),
    [
        (HALF.format(3), HALF.format(3), "are the same"),
        (HALF.format(2), HALF.format(4), "broken.py does not fail"),
        (HALF.format(3), HALF.format(5), "fixed.py fails: ValueError: cannot halve the odd number 5"),
        ("half(", HALF.format(4), "not a Python script"),
        (f"token = 'hf_{'aB3x' * 9}'", HALF.format(4), "holds a token"),
    ],
)
def test_scripts_that_show_nothing_are_refused(new, tmp_path, broken, fixed, said):
    result = new("odd", broken, fixed)
    assert (result.exit_code, said in result.stderr, list(tmp_path.rglob("*.md"))) == (2, True, [])


def test_with_a_report_the_scripts_are_not_run(new, tmp_path):
    assert new("stuck", "import absent\n", "import missing\n", "OSError: the valve is stuck").exit_code == 0
    assert "-import absent\n+import missing" in (tmp_path / "stuck.md").read_text()


@pytest.mark.parametrize("folder", ["failures", "team"])
def test_a_known_error_is_not_drafted_twice_but_takes_a_cause(corpus, new, sound, folder):
    path = corpus.add(sound, folder=folder)
    arguments = ("five", HALF.format(5), HALF.format(6), "--folder", path.parent)
    before = load.read_failure(path)

    result = new(*arguments)
    assert (result.exit_code, "already known: Odd (odd)" in result.stderr) == (2, True)
    assert "--add-to odd" in result.stderr and list(path.parent.glob("*.md")) == [path]

    assert new(*arguments, "--add-to", "odd").exit_code == 0
    assert load.read_failure(path) == before  # it is served as it was, until the cause is finished
    assert "already has a cause five" in new(*arguments, "--add-to", "odd").stderr
    finish(path)
    assert [cause.id for cause in load.read_failure(path).causes] == ["one", "five"]

    assert new(*arguments, "--anyway").exit_code == 0
    assert (path.parent / "five.md").exists()


@pytest.mark.parametrize(("typed", "is_added"), [("y\n", True), ("n\n", False)])
def test_at_a_terminal_it_asks(corpus, new, sound, monkeypatch, typed, is_added):
    monkeypatch.setattr("click.testing._NamedTextIOWrapper.isatty", lambda self: True, raising=False)
    path = corpus.add(sound)
    result = new("five", HALF.format(5), HALF.format(6), "--folder", path.parent, typed=typed)
    assert ("Add five to them?" in result.stderr, "## five" in path.read_text()) == (True, is_added)


def test_a_team_adds_to_a_copy_of_a_built_in_failure_which_stays_verified(corpus, new, sound, monkeypatch):
    built_in, team = corpus.add(sound), corpus.root / "team"
    corpus.verify("odd")
    before = built_in.read_text()
    team.mkdir()
    monkeypatch.setenv("KB_FAILURES", str(team))

    assert new("five", HALF.format(5), HALF.format(6), "--add-to", "odd").stdout.endswith("kb verify odd\n")
    assert (built_in.read_text(), corpus.failure().path) == (before, str(team / "odd.md"))
    assert corpus.evidence().status == "verified"
    assert "FAIL odd/five it is still marked `draft: true`" in corpus.verify("odd").output
    finish(team / "odd.md")
    assert corpus.verify("odd").code == 0
    assert evidence(corpus.failure(), corpus.failure().causes[1]).status == "verified"
    assert len(kb.search("ValueError: cannot halve the odd number 9").failures[0].causes) == 2


@pytest.mark.parametrize(
    "causes",
    [
        "",
        "causes:\n  one:\n",
        "causes: {}\n",
        "causes: {one: {sure: true}}\n",
        "Causes:  # two\n\n    one:\n",
    ],
)
def test_a_cause_is_added_however_the_others_are_laid_out(tmp_path, causes):
    path = tmp_path / "odd.md"
    path.write_text(
        f"---\ntitle: Odd\nsymptoms: [odd]\n{causes}---\nOdd.\n## one: Odd\nEven it.", newline="\r\n"
    )
    example = Example(None, ["https://example.com/1?a=b,c"], "-a\n+b")
    path.write_text(add_cause(load.read_failure(path), "two", example))
    finish(path)
    assert parse_failure(path.read_text(), "odd").causes[1].sources == tuple(example.sources)
