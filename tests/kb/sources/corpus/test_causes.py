from dataclasses import replace

import pytest

from kb.model.failure import Cause, Failure, Message
from kb.model.report import Report
from kb.sources.corpus.clues import Clues
from kb.sources.corpus.signatures import Match
from kb.sources.corpus.version_ranges import within
from kb.sources.corpus.wording import advise

FAILURE = Failure(
    "example",
    "Example",
    "It got `{n}`.",
    (Message("got {n} items"),),
    (),
    (
        Cause("old", "Old", "Work round it.", diff="-a\n+b\n", fixed_in={"torch": "1.8"}),
        Cause("driver", "Driver", "Install a driver.", hosted_advice="Pick a GPU runtime."),
        Cause("single", "Single", "Add one.", cues=({"n": ("1",)},)),
        Cause("capital", "Capital", "Use tensor.", cues=({"text": ("torch.Tensor(", "truncat")},)),
    ),
)


def answered(values=None, **report):
    return advise(Match(FAILURE, values or {}, True, 1), Clues(Report(**report)))


def fix_of(cause_id, **report):
    return next(cause.fix for cause in answered(**report).causes if cause.id == cause_id)


def test_with_no_cue_there_is_no_favourite():
    failure = answered({"n": "128"}, text="ids = torch.tensor(x)")
    assert [cause.id for cause in failure.causes] == ["old", "driver", "single", "capital"]
    assert (failure.favourite, failure.meaning) == (None, "It got `128`.")


def test_a_cue_is_quoted_and_a_value_outweighs_a_word():
    assert answered(text="with truncation on").favourite.cue == "truncation"
    causes = answered({"n": "1"}, text="torch.Tensor(x)").causes
    assert [(cause.id, cause.cue) for cause in causes[:2]] == [("single", "1"), ("capital", "torch.Tensor(")]


def test_nobody_is_told_to_upgrade_to_what_they_have():
    assert 'pip install "torch>=1.8"' in fix_of("old", versions={"torch": "1.4.0"})
    assert "old" not in [cause.id for cause in answered(versions={"torch": "2.1.0"}).causes]


@pytest.mark.parametrize(("bound", "is_shown"), [("applies", False), ("runs_on", True)])
def test_what_bounds_only_the_script_hides_the_cause_from_nobody(bound, is_shown):
    bounded = Cause("bounded", "Bounded", "Swap them.", diff="-a\n+b\n", **{bound: {"torch": ">=2.3"}})
    match = Match(replace(FAILURE, causes=(bounded, *FAILURE.causes)), {}, True, 1)
    failure = advise(match, Clues(Report(versions={"torch": "1.13.1"})))
    assert (failure.causes[0].id == "bounded") == is_shown


def test_advice_fits_colab():
    assert fix_of("driver", platform="colab") == "Pick a GPU runtime."
    assert fix_of("old", platform="kaggle").endswith('`python -m pip install "torch>=1.8"`.')


@pytest.mark.parametrize(
    ("stated", "implied", "wanted", "expected"),
    [
        ("4.0.0.dev0", None, ">=4", True),
        ("4.50.1", None, "<4.6", False),
        (None, "<4", "<4", True),
        (None, "<4", ">=4.5", False),
        (None, "<4", ">=3.1,<3.2", None),
        (None, "==3.8.*", "<3.9", True),
        (None, ">=4", "<4.46", None),
        ("main", None, "<4", None),
        (None, None, "<4", None),
    ],
)
def test_versions_settle_only_what_they_can(stated, implied, wanted, expected):
    report = Report(
        versions={"x": stated} if stated else {}, implied_versions={"x": implied} if implied else {}
    )
    assert within(report, "x", wanted) is expected
