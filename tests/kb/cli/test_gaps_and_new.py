import json
import re

import pytest
import yaml
from click.testing import CliRunner

import kb
from bot.votes import Votes
from kb.cli.main import main
from kb.failure_loader.drafting import as_template
from kb.failure_loader.templates import Pasted, compile_template
from kb.store.gaps import find_gaps, worth_writing
from kb.store.store import Store


def run(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


FIX = "Set `--shards 4` in the launch command, that fixes it."


def import_threads(path, repo, bodies, *options, said=FIX):
    fix = [{"body": said}, {"body": "Thanks, that worked!"}]
    threads = [
        {
            "html_url": f"https://github.com/{repo}/issues/{number}",
            "number": number,
            "title": "It stops",
            "body": body,
            "state": "closed",
            "comments": fix if number == 2 else [],
        }
        for number, body in enumerate(bodies, 1)
    ]
    path.write_text("".join(json.dumps(thread) + "\n" for thread in threads))
    assert run("import", path, *options).exit_code == 0


@pytest.fixture
def team(tmp_path, monkeypatch):
    monkeypatch.setenv("KB_MODEL", "none")
    monkeypatch.setenv("KB_FAILURES", str(tmp_path / "team"))
    (tmp_path / "team").mkdir()
    return tmp_path / "team"


def test_from_a_gap_to_an_answer(team, tmp_path):
    shards = [f"ValueError: sprocket table wants {n} shards under /data/run{n}" for n in (3, 8, 12)]
    answered = ["RuntimeError: Could not infer dtype of NoneType"] * 5
    wrappers = ["subprocess.CalledProcessError: Command 'x' returned non-zero exit status 1."] * 5
    wrappers += ['Traceback (most recent call last):\n  File "a.py", line 1, in f\nAssertionError'] * 5
    rare = ["OSError: the flux valve is stuck"]
    import_threads(tmp_path / "public.jsonl", "acme/app", shards[:2] + rare + answered + wrappers, "--public")
    import_threads(tmp_path / "private.jsonl", "acme/secret", shards[2:])
    Votes().cast("github:acme/app", 1, "someone", "tensor-from-none", False)

    listed = run("gaps").stdout
    assert listed.index("3 threads, 1 solved") < listed.index("--shards 4") < listed.index("flux valve")
    assert "AssertionError" not in listed
    assert "NoneType" not in listed
    assert "CalledProcessError" not in listed
    assert "tensor-from-none: 1 against, 0 for" in listed
    assert "1 thread, 0 solved" in run("gaps", "--repo", "Acme/Secret").stdout

    assert run("new", "shard-count", "--gap", listed[:6]).exit_code == 0
    drafted = (team / "shard-count.md").read_text()
    assert "sprocket table wants {number} shards under {path}" in drafted
    assert "acme/app/issues/2" in drafted
    assert "acme/secret" not in drafted

    question = "ValueError: sprocket table wants 99 shards under /tmp/x"
    unmarked = drafted.replace("draft: true\n", "", 1)
    for unfinished in (drafted, unmarked):
        (team / "shard-count.md").write_text(unfinished)
        assert kb.search(question).verdict != "known"
    (team / "shard-count.md").write_text(
        unmarked.replace("## first", "Too few.\n\n## first") + "\nUse `{number}`.\n"
    )
    assert kb.search(question).failures[0].causes[0].fix == "Use `99`."


def test_a_draft_overwrites_nothing_and_needs_an_error_and_a_good_id(team):
    assert run("new", "stuck", "OSError: the valve is stuck").exit_code == 0
    for arguments, complaint in [
        (("stuck", "OSError: another"), "already exists"),
        (("../out", "OSError: another"), "lower-case words"),
        (("calm", "all is well here"), "no error message"),
        (("calm", "--gap", "ffff"), "No gaps begin"),
    ]:
        assert complaint in run("new", *arguments).stderr
    assert [path.name for path in team.parent.rglob("*.md")] == ["stuck.md"]


def test_the_next_step_names_a_folder_that_verify_would_not_read(team, tmp_path):
    assert run("new", "near", "OSError: the valve is stuck").stdout.endswith("run: kb verify near\n")
    said = run("new", "far", "OSError: the valve is stuck", "--folder", tmp_path / "my notes").stdout
    assert said.endswith(f"run: KB_FAILURES='{tmp_path / 'my notes'}' kb verify far\n")


def test_a_drafted_template_fits_its_own_message_and_its_kin():
    message = "keys {'a': 1} of [3, 4] need 2.50 GiB at C:\\x\\y.bin (float32, 64x3)"
    template = compile_template(as_template(message))
    assert template.find(Pasted(message))
    assert template.find(Pasted("keys {'a': 7} of [9] need 20 MiB at /tmp/z (float32, 1x2)"))
    assert not template.find(Pasted(message.replace("float32", "int8")))


def test_a_draft_goes_past_a_first_line_that_only_introduces_the_message(team, tmp_path):
    report = 'Traceback (most recent call last):\n  File "a.py", line 1, in f\n'
    report += "ValueError: The sprocket table was refused:\n\tit wants 3 shards at least\n\tsee the manual"
    import_threads(tmp_path / "public.jsonl", "acme/app", [report], "--public")
    run("new", "from-gap", "--gap", run("gaps").stdout[:6])
    run("new", "from-paste", report)
    for name in ("from-gap.md", "from-paste.md"):
        assert "was refused: it wants {number} shards at least'" in (team / name).read_text()


def test_what_search_answers_is_no_gap(team, tmp_path):
    absent = ["ModuleNotFoundError: No module named 'boto3'"] * 3
    removed = ["AttributeError: module 'numpy' has no attribute 'asfarray'"] * 3
    others = ["AssertionError: 185", "AssertionError: 7", "OSError: the flux valve is stuck"]
    import_threads(tmp_path / "threads.jsonl", "acme/app", absent + removed + others)
    assert kb.search(absent[0]).advice and kb.search(removed[0]).advice
    assert re.findall(r"\w+Error.*", run("gaps", "--limit", 1).stdout) == ["OSError: the flux valve is stuck"]
    assert run("gaps").stdout == run("gaps", "--limit", 1).stdout


def test_a_gap_is_ranked_by_its_threads_that_are_left(team, tmp_path):
    bodies = [f"OSError: the flux valve is stuck\n\nOn {system}" for system in ("Linux", "Mars", "Mars")]
    import_threads(tmp_path / "threads.jsonl", "acme/app", bodies + ["OSError: the pump has run dry"] * 2)
    with Store() as store:
        for limit, expected in ((1, [2]), (5, [2, 1])):
            gaps = worth_writing(store, find_gaps(store), limit, lambda text, title: "Mars" in text)
            assert [len(gap.threads) for gap in gaps] == expected


@pytest.mark.parametrize(
    ("said", "quoted"),
    [
        ("Great! If you have a moment, would you try whether #174 fixes your problem?", None),
        ("Could you set `--shards 4` in the launch command", None),
        ("Are you on the latest release? Try updating sprocket.", "Try updating sprocket."),
    ],
)
def test_a_question_is_not_quoted_as_a_fix(team, tmp_path, said, quoted):
    import_threads(
        tmp_path / "threads.jsonl", "acme/app", ["OSError: the flux valve is stuck"] * 2, said=said
    )
    with Store() as store:
        assert any(thread.fixes for thread in find_gaps(store)[0].threads)
    listed = run("gaps").stdout
    assert re.findall('verified: "(.*)"', listed) == ([quoted] if quoted else [])
    assert f"2 threads, {int(bool(quoted))} solved" in listed


@pytest.mark.parametrize("message", ["valve stuck", "the valve is stuck at:"])
@pytest.mark.parametrize(
    "own",
    [
        "kb: no repro could be made for this error, so r.py was not written.",
        "\n--- knownfail ---\nResult   No known failure matches this.\n\nAt       a.py, line 1, in f",
        "FAIL valve/one [current] the repro cannot run here\n0 ok, 0 noted, 0 not run, 1 fell short",
    ],
)
def test_our_own_lines_are_no_part_of_a_wording(team, message, own):
    run(
        "new",
        "stuck",
        f'Traceback (most recent call last):\n  File "a.py", line 1\nOSError: {message}\n{own}',
    )
    front = yaml.safe_load((team / "stuck.md").read_text().split("---\n")[1])
    assert front["messages"] == [{"type": "OSError", "text": message}]


def test_a_short_message_does_not_take_in_the_next_line_of_the_log():
    assert as_template("valve stuck\nUploading the logs") == "valve stuck"
    assert as_template("Bad valve\n  it is stuck") == "Bad valve it is stuck"
