from dataclasses import replace
from itertools import product
from typing import get_args

import pytest

from kb.advice.choosing import ORDER, choose, with_threads
from kb.advice.quoting import advice_from_threads
from kb.advice.writing import advice_from_cause
from kb.model.answer import Advice, Answer, Basis, CauseAnswer, FailureAnswer, ThreadAnswer, ThreadFix
from kb.model.finding import Finding

THREAD = ThreadAnswer("u", "T", 1, "a/b", 1, "closed", ThreadFix("use `@all`", "u"), same_error=True)


def curated(id, *, sure=False, known=True):
    cause = CauseAnswer("usual", "Usual", f"Mend {id}.", "not_run", "Not run", sure=sure)
    failure = FailureAnswer(id, id, 0, "It means this.", (cause,))
    advice = advice_from_cause(cause, "cause") if known else None
    return Finding(advice, cause, failure_id=id, known=known, failure=failure)


def said(basis, sure, **fields):
    return Finding(Advice(basis, sure, basis), **fields)


def test_every_kind_of_advice_has_a_place():
    assert sorted(ORDER) == sorted(product(get_args(Basis), (True, False)))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (said("program", True), curated("f", sure=True)),
        (curated("f", sure=True), said("releases", True)),
        (said("releases", True), curated("f")),
        (said("thread", False), curated("f")),
        (curated("f"), said("releases", False)),
    ],
)
def test_the_order_does_not_depend_on_who_was_asked_first(first, second):
    assert choose([first, second]).advice == choose([second, first]).advice == first.advice


def test_a_runner_up_does_not_advise_under_the_first_failures_name():
    answer = choose([curated("first"), curated("second", sure=True), curated("guess", known=False)])
    assert [failure.id for failure in answer.failures] == ["first", "second"]
    assert answer.advice.text.startswith("Mend first.")


def test_a_finding_that_another_contradicts_is_dropped():
    assuming = replace(curated("f", sure=True), assumes=("release-change",))
    answer = choose([assuming, said("releases", False, rules_out=("release-change",))])
    assert (answer.verdict, answer.advice.basis) == ("unknown", "releases")


def test_advice_from_a_thread_goes_with_its_fix():
    answer = choose([curated("f"), Finding(advice_from_threads([THREAD], {}), thread=THREAD)])
    assert "`use '@all'`" in answer.advice.text
    assert with_threads(answer, [THREAD]) == answer
    assert with_threads(answer, [replace(THREAD, fix=None)]).advice == curated("f").advice
    assert with_threads(replace(answer, verdict="possible"), []).advice is None


def test_a_fix_that_the_reader_has_outgrown_never_takes_a_deleted_ones_place():
    merged = ThreadFix("Fixed in #9", "u", "2021-01-01", "#9", confirmed=True)
    old = replace(THREAD, repo="huggingface/transformers", number=2, fix=merged)
    versions = {"transformers": "4.57.1"}
    answer = Answer(
        "unknown", advice=advice_from_threads([THREAD], {}), threads=(old, THREAD), versions=versions
    )
    assert with_threads(answer, [old, THREAD]) == answer
    assert with_threads(answer, [old]).advice is None
    assert "#9" in advice_from_threads([old], {"transformers": "4.0.0"}).text


def test_a_last_resort_leads_only_where_there_is_no_other_advice():
    unconfirmed = said("thread", False, last_resort=True)
    assert choose([unconfirmed, curated("f")]).advice.basis == "cause"
    assert choose([unconfirmed]).advice.basis == "thread"


@pytest.mark.parametrize(("sure", "numbers"), [(True, [1, 2]), (False, [1, 2, 3, 4])])
def test_threads_that_are_merely_alike_stay_out_of_a_sure_answer(sure, numbers):
    others = [
        replace(THREAD, number=number, same_error=False, failure=failure)
        for number, failure in ((2, "f"), (3, "g"), (4, None))
    ]
    answer = choose([curated("f", sure=sure), *(Finding(thread=one) for one in (THREAD, *others))])
    assert [thread.number for thread in answer.threads] == numbers


def test_a_guess_that_names_no_release_gives_way_to_a_computed_pin():
    pin = Finding(Advice("Run `pip install a==1`.", False, "releases", ("pip install a==1",)))
    vague = replace(curated("f"), advice=Advice("Give pip the number in the README.", False, "cause"))
    assert choose([vague, pin]).advice == pin.advice
    assert choose([vague]).advice == vague.advice
    assert choose([curated("f"), pin]).advice.basis == "cause"
