"""What counts as a reproduction, and what is turned away."""

import pytest

MESSAGE = "cannot halve the odd number 3"


def test_a_real_failure_with_a_real_fix_is_verified(corpus, sound):
    corpus.add(sound)
    assert corpus.evidence().status == "not_run"
    assert corpus.verify().code == 0
    receipt = corpus.receipts()["current"]
    assert (receipt.type, receipt.message, receipt.minimal) == ("ValueError", MESSAGE, True)
    assert [frame[:2] for frame in receipt.frames] == [("script.py", "<module>"), ("tiny.py", "half")]
    assert corpus.evidence().sentence == "Reproduced on tiny 3.1 (CPU)"


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("import tiny\n-tiny.half(2)\n+tiny.half(4)", "the repro did not fail"),
        ("import tiny\n-tiny.half('3')\n+tiny.half(4)", "TypeError: not all arguments converted"),
        ("import tiny\n-tiny.half(3)\n+tiny.half(5)", "the fixed script fails"),
        ("import tiny\n-tiny.half(3\n+tiny.half(4)", "not Python"),
        (f"-raise ValueError('{MESSAGE}')\n+int('4')", "raises the error itself"),
        (f"-assert 3 % 2 == 0, '{MESSAGE}'\n+assert 4 % 2 == 0", "raises the error itself"),
        ("import tiny\n-assert not tiny, tiny.wording + ' 3'\n+tiny.half(4)", "raises the error itself"),
        (
            "import tiny\n-(x for x in ()).throw(ValueError(tiny.wording + ' 3'))\n+tiny.half(4)",
            "makes a ValueError",
        ),
        ("-float('cannot halve ' + 'the odd number 3')\n+float('4')", "spells out the message"),
        ("import tiny\nfrom unittest import mock\nmock.Mock()\n-tiny.half(3)\n+tiny.half(4)", "uses a mock"),
        ("import tiny\n-tiny.wording = 'x'\ntiny.half(3)", "patches tiny.wording"),
        ("import tiny as t\n+setattr(t, 'half', abs)\nt.half(3)", "patches tiny.*"),
        ("import tiny\n+other = tiny\n+other.half = abs\ntiny.half(3)", "patches tiny.half"),
        ("import sys, tiny\n+sys.modules['tiny'] = None\ntiny.half(3)", "sys.modules"),
        ("import tiny\n-n = tiny.half(6)\n-tiny.half(n)\n+n = tiny.half(8)", "drops `tiny.half(n)`"),
        ("import tiny\nn = 3\n-tiny.half(n)\n+print(n.real)", "drops `tiny.half(n)`"),
        ("import tiny\n-tiny.half(3)\n+if not tiny: tiny.half(3)", "never gets through"),
        ("import tiny\n-tiny.half(3)", "drops `tiny.half(3)`"),
        ("import tiny\n-tiny.half(3)\n+print('done')", "drops `tiny.half(3)`"),
        ("import tiny\ndef step():\n-    tiny.half(3)\n+    pass\nstep()", "drops `tiny.half(3)`"),
        ("import tiny\n+raise SystemExit\ntiny.half(3)", "never gets through"),
        ("import tiny\n-tiny.half(3)\n+if 3 % 2 == 0:\n+    tiny.half(3)", "never gets through"),
        ("import tiny\n-tiny.half(3)\n+try:\n+    tiny.half(5)\n+except ValueError:\n+    pass", "swallows"),
        (
            "import contextlib, tiny\n-tiny.half(3)\n+with contextlib.suppress(Exception): tiny.half(5)",
            "swallows",
        ),
    ],
)
def test_it_is_turned_away_with_the_reason(corpus, script, said):
    corpus.add(script)
    result = corpus.verify()
    assert (result.code, said in result.output) == (1, True), result.output
    assert corpus.evidence().status == "not_run"


@pytest.mark.parametrize(
    ("script", "run"),
    [
        ("import tiny\n-tiny.wrapped(3)\n+tiny.wrapped(4)", {}),
        ("import tiny\n-tiny.half(3)\n+tiny.half(4)", {"fresh": True}),
        ("import tiny\nnumbers = [4]\n-numbers.append(tiny.half(3))\nassert sum(numbers) == 4", {}),
        ("import tiny\n-tiny.guess(3)\n+tiny.guess(4)", {"expect": "warning"}),
        ("import tiny\n-tiny.log(3)\n+tiny.log(4)", {"expect": "warning"}),
        ("import tiny\n-tiny.insist(3)\n+tiny.insist(4)", {"expect": "exit"}),
        ("import tiny\n-tiny.crash(3)\n+tiny.crash(4)", {"signal": "SIGSEGV"}),
        ("-third = 1 // 3\n+third = 1 / 3\nassert third > 0", {"expect": "assertion"}),
    ],
)
def test_each_way_of_failing_can_be_verified(corpus, script, run):
    corpus.add(script, run=run)
    result = corpus.verify()
    assert (result.code, corpus.outcomes()) == (0, {"current": "reproduced"}), result.output


@pytest.mark.parametrize(
    ("script", "run", "said"),
    [
        ("import tiny\n-tiny.guess(3)\n+tiny.guess(5)", {"expect": "warning"}, "still gives the warning"),
        ("import tiny\n-tiny.guess(2)\n+tiny.guess(4)", {"expect": "warning"}, "no such warning"),
        (
            "import tiny, warnings\n-warnings.warn(tiny.wording)\n+tiny.half(4)",
            {"expect": "warning"},
            "by itself",
        ),
        ("import tiny\n-print(tiny.wording, 3)\n+tiny.half(4)", {"expect": "warning"}, "no such warning"),
        ("import tiny\n-print(tiny.wording, 3), exit(1)\n+tiny.half(4)", {"expect": "exit"}, "by itself"),
        ("import tiny\n-tiny.crash(3)\n+tiny.crash(4)", {"signal": "SIGKILL"}, "does not end in its exit"),
        (
            "third = 1 // 3\n-assert third > 0\n+assert abs(third) == 0",
            {"expect": "assertion"},
            "does not keep",
        ),
        (
            "import tiny\n-tiny.half(3)\n+tiny.half(4)",
            {"expect": "assertion"},
            "does not end in its assertion",
        ),
    ],
)
def test_each_way_of_failing_is_held_to_its_own_rules(corpus, script, run, said):
    corpus.add(script, run=run)
    result = corpus.verify()
    assert (result.code, said in result.output) == (1, True), result.output
    assert corpus.evidence().status == "not_run"


def test_a_statement_that_can_go_is_named_and_an_exemption_must_be_needed(corpus, sound):
    padded = "import tiny\nfor turn in range(2):\n    unused = turn\n-    tiny.half(3)\n+    tiny.half(4)"
    corpus.add(padded)
    result = corpus.verify()
    assert (result.code, "does as well without `unused = turn`" in result.output) == (1, True)
    corpus.add(padded, not_minimal="it shows the loop")
    assert corpus.verify().code == 0
    corpus.add(sound, not_minimal="it shows the loop")
    result = corpus.verify()
    assert (result.code, "`not_minimal` is stale" in result.output) == (1, True)


def test_a_statement_that_only_the_fix_needs_stays(corpus):
    corpus.add(
        "import tiny\nnumbers = [3]\nnumbers.append(4)\n-tiny.half(numbers[0])\n+tiny.half(numbers[1])"
    )
    assert corpus.verify().code == 0


def test_the_error_must_find_its_own_failure(corpus, sound):
    corpus.add(sound, messages=[{"text": "cannot halve the odd number", "context": ["pandas"]}])
    assert "does not find this failure" in corpus.verify("odd").output
    corpus.add(sound)
    corpus.add(sound, id="rival", messages=[{"text": "cannot halve the odd number", "frames": ["tiny"]}])
    result = corpus.verify("odd")
    assert (result.code, "finds rival first" in result.output) == (1, True)
    corpus.add(sound, messages=[{"text": "cannot halve the odd number", "weak": True}])
    assert corpus.verify("odd").code == 0
