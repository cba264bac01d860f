from contextlib import closing

from bot.limits import Limit, Limits

ANN, BOB, PLACE = Limit("ann", 2, 60), Limit("bob", 2, 60), Limit("place", 3, 60)


def take(request, *limits):
    with closing(Limits()) as opened:
        return opened.take(request, *limits)


def test_a_refused_or_repeated_request_is_not_counted():
    assert [take(request, ANN, PLACE) for request in "abbc"] == [None, None, None, ANN]
    assert [take(request, BOB, PLACE) for request in "de"] == [None, PLACE]


def test_a_use_expires(monkeypatch):
    for now, request, refusal in [(0, "a", None), (30, "b", None), (59, "c", ANN), (60, "c", None)]:
        monkeypatch.setattr("bot.limits.time", lambda now=now: now)
        assert take(request, ANN) == refusal
