import pytest


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["od"], "there is no failure 'od': did you mean odd?"),
        (["--stack", "1999"], "choose from 2020, 2022, current or all"),
        (["--python", "/no/such/python"], "not a program"),
        (["--python", "python3", "--stack", "current"], "not both"),
        (["--python", "python3", "--check"], "do not go with --python"),
        (["--check", "--out", "somewhere"], "does not go with --out"),
        (["--check", "--since", "main"], "go with --sample"),
        (["--sample", "5"], "--sample needs --check"),
        (["--check", "--sample", "5", "--stack", "all"], "nor --stack all"),
        (["--check", "--sample", "5", "--since", "no-such-commit"], "does not know as a commit"),
        (["odd", "--merge", "."], "takes no other argument"),
    ],
)
def test_bad_arguments_get_one_line(corpus, sound, arguments, said):
    corpus.add(sound)
    result = corpus.verify(*arguments)
    assert (result.code, result.output.count("\n"), said in result.output) == (2, 1, True)


def test_a_program_that_is_not_python_is_named(corpus, sound):
    corpus.add(sound)
    result = corpus.verify("--python", "false")
    assert (result.code, "is not Python 3.7 or later" in result.output) == (2, True)


def test_a_broken_file_falls_short_only_when_it_is_asked_for(corpus, sound):
    corpus.add(sound).with_name("broken.md").write_text("no front matter")
    result = corpus.verify("odd")
    assert (result.code, "broken" in result.output) == (0, False)
    result = corpus.verify()
    assert (result.code, "FAIL broken" in result.output, "ok   odd/one" in result.output) == (1, True, True)


def test_a_large_run_is_shared_out_and_loses_nothing(corpus, sound, monkeypatch):
    monkeypatch.setattr("kb.verify.worker_pool.FAILURES_A_WORKER", 1)
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    corpus.add(sound)
    corpus.add("-int('x')\n+int('1')", id="literal", messages=["invalid literal for int()"])
    corpus.add("-float('1')\n+float('2')", id="passes", messages=["could not convert string"])
    assert corpus.verify().output.endswith("2 ok, 1 noted, 0 not run, 1 fell short\n")
    assert [corpus.evidence(id).status for id in ("odd", "literal", "passes")] == [
        "verified",
        "verified",
        "not_run",
    ]
    monkeypatch.setenv("KB_STACKS", str(corpus.root / "unbuilt"))
    monkeypatch.setattr("shutil.which", lambda name: None)
    assert "needs micromamba" in corpus.verify().output
