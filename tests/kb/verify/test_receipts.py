"""Receipts across stacks: what they let an answer claim, and how CI finds the ones that cannot stand."""

import json
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from kb.receipts import storage as receipts
from kb.verify import environments

BOTH_WORDINGS = ["cannot halve the odd number {n}", "no half exists for {n}"]
LEGACY = "import tiny\ntiny.legacy()"


def test_a_new_wording_is_reported_and_counts_only_once_it_is_added(corpus, sound):
    corpus.add(sound)
    result = corpus.verify("--stack", "all")
    assert result.code == 0
    assert "a wording that its failure lacks\n       ValueError: no half exists for 3" in result.output
    assert corpus.evidence().sentence == "Reproduced on tiny 2.0 to 3.1 (CPU)"
    assert corpus.verify("--check").code == 0

    corpus.add(sound, messages=BOTH_WORDINGS)
    assert "[2020] its receipt is stale: the failure has that wording now" in corpus.verify("--check").output
    assert corpus.verify("--stack", "all", "--missing").output.endswith(
        "1 ok, 0 noted, 0 not run, 0 fell short\n"
    )
    assert corpus.evidence().sentence == "Reproduced on tiny 1.0 to 3.1 (CPU)"
    assert [each.stack for each in corpus.evidence().verified] == ["2020", "2022", "current"]
    assert [each.minimal for each in corpus.receipts().values()] == [None, None, True]


def test_a_missing_api_is_no_reproduction(corpus):
    corpus.add("import tiny\n-tiny.third(3)\n+tiny.third(4)")
    assert corpus.verify("--stack", "all").code == 0
    assert corpus.outcomes() == {"2020": "cannot_run", "2022": "cannot_run", "current": "reproduced"}
    assert corpus.evidence().sentence == "Reproduced on tiny 3.1 (CPU)"


def test_a_range_never_spans_a_release_that_behaved_otherwise(corpus):
    corpus.add(
        "import tiny\n-tiny.half(3 + ('2022' in tiny.__file__))\n+tiny.half(4)", messages=BOTH_WORDINGS
    )
    corpus.verify("--stack", "all")
    assert corpus.evidence().sentence == "Reproduced on tiny 1.0 and 3.1 (CPU)"


def test_a_cause_that_reproduces_nowhere_it_applies_falls_short(corpus, sound):
    corpus.add(sound, applies={"tiny": "<2"})
    assert "not verified yet: it has not run in 2020" in corpus.verify().output
    result = corpus.verify("--stack", "2020")
    assert (result.code, "reproduces in no stack" in result.output) == (1, True)


def test_runs_on_picks_the_stacks(corpus, sound):
    corpus.add(sound, runs_on={"tiny": ">=3"})
    assert corpus.verify("--stack", "all").code == 0
    assert corpus.outcomes() == {"current": "reproduced"}


def test_a_version_fix_needs_both_halves(corpus):
    corpus.add(LEGACY, messages=BOTH_WORDINGS, applies={"tiny": "<3"}, fixed_in={"tiny": "3.0"})
    corpus.verify("--stack", "2020")
    assert (corpus.outcomes(), corpus.evidence().status) == ({"2020": "fails"}, "not_run")
    assert corpus.verify("--stack", "all").code == 0
    assert (
        corpus.evidence().sentence
        == "Reproduced on tiny 1.0 to 2.0 (CPU); the same script passes on tiny 3.1"
    )
    assert corpus.verify("--check").code == 0


def test_a_version_fix_is_held_to_be_minimal(corpus):
    corpus.add(f"{LEGACY}\nprint('done')", applies={"tiny": "<3"})
    assert "does as well without `print('done')`" in corpus.verify("--stack", "2022").output


def test_fixed_in_is_put_to_the_test(corpus):
    diff = "import tiny\n-tiny.legacy()\n+tiny.half(2)"
    corpus.add(diff, messages=BOTH_WORDINGS, fixed_in={"tiny": "2.0"})
    result = corpus.verify("--stack", "all")
    assert (result.code, "[2022] the repro fails as described, though `fixed_in`" in result.output) == (
        1,
        True,
    )
    corpus.add(diff, messages=BOTH_WORDINGS, fixed_in={"tiny": "3.0"})
    assert "[2022] its receipt is stale: the fix has not run" in corpus.verify("--check").output
    assert corpus.verify("--stack", "2022").code == 0
    assert corpus.evidence().sentence.endswith("1.0 to 2.0 (CPU); the unchanged repro passes on tiny 3.1")


@pytest.fixture
def wheels(tmp_path, monkeypatch):
    broken = "def legacy(): raise ValueError('cannot halve the odd number 1')"
    for version, code in {"0.5": broken, "0.7": broken, "0.8": "def legacy(): pass"}.items():
        info = f"tiny-{version}.dist-info"
        with zipfile.ZipFile(tmp_path / f"tiny-{version}-py3-none-any.whl", "w") as wheel:
            wheel.writestr("tiny.py", code)
            wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: tiny\nVersion: {version}\n")
            wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
            wheel.writestr(f"{info}/RECORD", "")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))


def test_fixed_pins_must_cure_it_whatever_the_stack_does(corpus, wheels):
    corpus.add(LEGACY, pins=["tiny==0.5"], fixed_pins=["tiny==0.8"])
    assert corpus.verify().code == 0
    assert corpus.evidence().sentence == "Reproduced on tiny 0.5 (CPU); the same script passes with tiny==0.8"
    corpus.add(LEGACY, pins=["tiny==0.5"], fixed_pins=["tiny==0.7"])
    assert corpus.evidence().status == "not_run"
    assert "with its `fixed_pins`, the script fails" in corpus.verify().output
    assert corpus.evidence().status == "not_run"


def test_a_pin_is_really_installed_over_the_stack(corpus, wheels):
    corpus.add(LEGACY, pins=["tiny==0.5"])
    corpus.add(LEGACY, id="absent", messages=["some other words"], pins=["tiny==0.6"])
    result = corpus.verify()
    assert "FAIL absent/one [current] could not install tiny==0.6" in result.output
    assert (
        corpus.evidence().sentence == "Reproduced on tiny 0.5 (CPU); the same script passes without tiny==0.5"
    )


def test_an_edited_script_is_no_longer_verified(corpus, sound):
    corpus.add(sound)
    corpus.verify("--stack", "all")
    corpus.add(sound.replace("4", "6"))
    assert corpus.evidence().status == "not_run"
    saved = corpus.receipts()
    result = corpus.verify("--check")
    assert (result.code, result.output.count("its receipt is stale"), corpus.receipts()) == (1, 3, saved)
    corpus.verify()
    assert corpus.outcomes() == {"current": "reproduced"}  # the others could not be renewed, and are dropped
    assert corpus.verify("--check").output.count("it has no receipt") == 2


def test_a_changed_lock_is_found_without_building_its_stack(corpus, sound, monkeypatch):
    corpus.add(sound)
    corpus.verify("--stack", "all")
    corpus.lock("2022", "tiny==2.5")
    monkeypatch.setattr("kb.verify.building.install", lambda *_: pytest.fail("it built a stack"))
    assert "FAIL odd/one [2022] its receipt is stale" in corpus.verify("--check").output
    assert [each.stack for each in corpus.evidence().verified] == ["current"]


def test_check_reruns_rather_than_trusting_a_receipt(corpus):
    corpus.add("import tiny\n-tiny.half(2)\n+tiny.half(4)", applies={"tiny": ">=3"})
    corpus.verify()
    forged = replace(corpus.receipts()["current"], outcome="reproduced", minimal=True)
    forged = replace(forged, type="ValueError", message="cannot halve the odd number 2")
    receipts.update_receipts(receipts.receipts_file(corpus.failure()), [forged])
    result = corpus.verify("--check")
    assert (result.code, "the repro did not fail" in result.output) == (1, True)


def test_orphans_are_found(corpus, sound):
    path = corpus.add(sound, applies={"tiny": ">=3"})
    corpus.verify()
    path.write_text(path.read_text().replace("one:", "two:"))
    assert "odd/one [current] its receipt is orphaned" in corpus.verify("--check").output
    path.unlink()
    assert "odd.json these receipts are orphaned" in corpus.verify("--check").output


def test_receipts_are_stable_and_hold_no_path_of_this_machine(corpus):
    script = "import os, tiny\n-open(os.getcwd() + tiny.__file__)\n+open(tiny.__file__)"
    corpus.add(script, messages=["No such file or directory"])
    texts = [corpus.verify() and (corpus.root / "receipts/odd.json").read_text() for _ in range(2)]
    assert texts[0] == texts[1]
    assert "reproduced" in texts[0] and "kb-" not in texts[0] and str(corpus.stacks) not in texts[0]


def test_writers_at_once_lose_nothing(corpus, sound):
    corpus.add(sound)
    corpus.verify()
    path, receipt = corpus.root / "receipts/odd.json", corpus.receipts()["current"]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: receipts.update_receipts(path, [replace(receipt, cause=f"c{n}")]), range(6)))
    assert len(receipts.read_receipts(path)) == 7


@pytest.mark.parametrize("damage", ["{", "[]", '{"format": 1, "receipts": [{"cause": 1}]}'])
def test_a_damaged_file_claims_nothing_and_is_written_anew(corpus, sound, damage):
    corpus.add(sound)
    corpus.verify()
    (corpus.root / "receipts/odd.json").write_text(damage)
    assert corpus.evidence().status == "not_run"
    assert "is not a file of receipts" in corpus.verify("--check").output
    assert (corpus.verify().code, corpus.evidence().status) == (0, "verified")


def test_a_newer_format_is_refused_and_kept(corpus, sound):
    corpus.add(sound)
    (corpus.root / "receipts").mkdir()
    (corpus.root / "receipts/odd.json").write_text(newer := json.dumps({"format": 2}))
    result = corpus.verify()
    assert (result.code, "newer knownfail" in result.output) == (2, True)
    assert (corpus.root / "receipts/odd.json").read_text() == newer


def test_a_teams_receipts_go_beside_its_files(corpus, sound, monkeypatch):
    monkeypatch.setenv("KB_FAILURES", str(corpus.add(sound, folder="team").parent))
    corpus.verify()
    assert (corpus.root / "team/odd.receipts.json").exists() and not (corpus.root / "receipts").exists()
    assert corpus.evidence().status == "verified"


def test_an_own_python_leaves_the_receipts_alone(corpus, sound):
    corpus.add(sound, applies={"tiny": ">=3"})
    result = corpus.verify("--python", corpus.python)
    assert (result.code, "[own] reproduced" in result.output, corpus.receipts()) == (0, True, {})


def test_what_needs_a_gpu_is_not_run_without_one(corpus, sound):
    corpus.add(sound, needs=["cuda"])
    for arguments in ([], ["--python", corpus.python], ["--check"]):
        result = corpus.verify(*arguments)
        assert (result.code, "not run: needs a GPU" in result.output) == (0, True)
    assert (corpus.evidence().status, corpus.evidence().sentence) == ("not_run", "Not run: needs a GPU")


def test_receipts_from_another_platform_are_merged_while_they_fit(corpus, sound, monkeypatch):
    corpus.add(sound, needs=["macos"])
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(environments, "PLATFORM", "macos")
        assert corpus.verify("--python", corpus.python, "--out", corpus.root / "out").code == 0
    assert corpus.evidence().sentence == "Not run: needs macOS"
    assert corpus.verify("--merge", corpus.root / "out").code == 0
    assert corpus.verify("--stack", "all").code == corpus.verify("--check").code == 0
    assert corpus.evidence().sentence == "Reproduced on tiny 3.1 (CPU, macOS)"

    corpus.add(sound.replace("4", "6"), needs=["macos"])
    result = corpus.verify("--merge", corpus.root / "out/odd.json")
    assert (result.code, "not merged: its receipt is stale" in result.output) == (1, True)
