"""`kb verify --check --sample`, as CI runs it."""

import itertools
import re
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from kb.verify import sampling

SCRIPTS = {
    "literal": ("-int('x')\n+int('1')", "invalid literal for int()"),
    "floating": ("-float('x')\n+float('1')", "could not convert string to float"),
    "domain": ("-chr(-1)\n+chr(1)", "arg not in range"),
    "empty": ("-[].pop()\n+[1].pop()", "pop from empty list"),
}


def git(*arguments):
    command = ["git", "-c", "user.name=A", "-c", "user.email=a@example.com", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def commit():
    git("add", "--all")
    git("commit", "--allow-empty", "--message", "Change")
    return git("rev-parse", "--short", "HEAD")


@pytest.fixture
def checkout(corpus, monkeypatch):
    """Four verified failures, committed."""
    for id, (script, message) in SCRIPTS.items():
        corpus.add(script, id=id, messages=[message], applies={"tiny": ">=3"})
    assert corpus.verify().code == 0
    monkeypatch.chdir(corpus.root)
    git("init")
    commit()
    return corpus


def rerun(result):
    return set(re.findall(r"^ok +(\w+)/", result.output, re.MULTILINE))


def reword(checkout, id):
    path = checkout.root / "failures" / f"{id}.md"
    path.write_text(path.read_text().replace("Even it.", "Make it even."))


def test_what_changed_is_rerun_with_a_sample_and_the_rest_is_counted(checkout, sound):
    reword(checkout, "domain")
    commit()
    checkout.add(sound, applies={"tiny": ">=3"})  # not known to git yet
    checkout.verify("odd")
    result = checkout.verify("--check", "--sample", 1, "--since", "HEAD^")
    assert (result.code, len(rerun(result)), rerun(result) > {"domain", "odd"}) == (0, 3, True)
    assert "5 repros, 3 were rerun and 2 were not" in result.output
    assert "Changed since HEAD^: 2 of 2 rerun" in result.output


def test_a_receipt_that_was_not_earned_is_found_by_the_rerun(checkout):
    checkout.add("-int('x')\n+int('y')", id="literal", messages=["invalid literal"], applies={"tiny": ">=3"})
    checkout.verify("literal")
    commit()
    path = checkout.root / "receipts" / "literal.json"
    path.write_text(path.read_text().replace('"fix_fails"', '"reproduced", "minimal": true'))
    result = checkout.verify("--check", "--sample", 0, "--since", "HEAD")
    assert (result.code, "the fixed script fails" in result.output) == (1, True)


def test_what_is_not_rerun_is_still_read_and_checked(checkout):
    checkout.add("-int('y')\n+int('1')", id="literal", messages=["invalid literal"], applies={"tiny": ">=3"})
    checkout.add("-exec('[].pop()')\n+[1].pop()", id="empty", messages=["pop from empty list"])
    result = checkout.verify("--check", "--sample", 0)
    assert (result.code, rerun(result)) == (1, set())
    assert "literal/one [current] its receipt is stale" in result.output
    assert re.search("FAIL empty/one .*exec", result.output)


def test_when_time_runs_out_the_changed_have_gone_first(checkout, monkeypatch):
    reword(checkout, "domain")
    reword(checkout, "empty")
    with (checkout.root / "receipts" / "empty.json").open("a") as file:
        file.write("\n")
    clock = SimpleNamespace(monotonic=itertools.count(step=60).__next__)  # a minute for each look at it
    for module in ("sampling", "verifier"):
        monkeypatch.setattr(f"kb.verify.{module}.time", clock)
    monkeypatch.setattr(sampling, "BATCH", 1)
    result = checkout.verify("--check", "--sample", 9, "--since", "HEAD", "--minutes", 1.5)
    assert (result.code, rerun(result)) == (0, {"empty"})
    for words in ("1 were rerun and 3 were not", "HEAD: 1 of 2 rerun", "sample: 0 of 2", "time ran out"):
        assert words in result.output


def test_a_commit_draws_the_same_sample_and_later_ones_reach_everything(checkout):
    def drawn():
        return sampling.draw([checkout.failure(id) for id in SCRIPTS], "current", 2, None).drawn

    assert drawn() == drawn()
    seen = set()
    for _ in range(40):
        commit()
        seen.update(failure.id for failure in drawn())
    assert seen == set(SCRIPTS)


def test_outside_git_the_sample_alone_is_rerun(checkout):
    shutil.rmtree(".git")
    result = checkout.verify("--check", "--sample", 2)
    assert (result.code, len(rerun(result)), "no commit to compare with" in result.output) == (0, 2, True)


def test_the_base_is_where_the_work_began(tmp_path, monkeypatch):
    def base():
        return subprocess.run([".ci/base-commit"], check=True, capture_output=True, text=True).stdout.strip()

    shutil.copytree(Path(__file__).parents[3] / ".ci", tmp_path / ".ci")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CI_BASE", "0" * 40)  # as GitHub gives it for a new branch
    assert base() == ""
    git("init", "--initial-branch", "main")
    first = commit()
    assert base() == ""
    second = commit()
    assert base() == first
    git("switch", "--create", "work")
    commit()
    commit()
    assert base() == second
    monkeypatch.setenv("CI_BASE", first)
    assert base() == first
