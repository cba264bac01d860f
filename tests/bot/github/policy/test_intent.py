import pytest

from bot.github.policy import intent


@pytest.mark.parametrize(
    ("title", "words", "knows"),
    [
        ("[Solved] crash at start", "", True),
        ("Tip: raise the shared memory", "", True),
        ("Crash at start", "I fixed it by moving the mask to the GPU.", True),
        ("Crash at start", "The workaround is to set another port. Any thoughts?", True),
        ("Crash at start", "This can be solved by pinning numpy.", True),
        ("Crash at start", "It is caused by the mask, which stays on the CPU.", True),
        ("[FIXED] Crash at start", "", True),
        ("Crash at start", "After investigating, the mask stays on the CPU.", True),
        ("Crash because the images are small", "", True),
        ("Crash at start", "If I change it to `x.reshape(-1)`, it works. Can anyone help?", True),
        ("Crash at start", "When I change the size, nothing works.", False),
        ("Crash at start", "Is it caused by my images? Any ideas?", False),
        ("Crash at start", "I reinstalled twice and nothing fixed it.", False),
        ("Crash at start", "Has anyone solved this?", False),
        ("How can this be solved", "", False),
    ],
)
def test_who_knows_the_cause(title, words, knows):
    assert intent.knows_the_cause(title, f"{title}\n{words}") == knows


@pytest.mark.parametrize(
    ("words", "asks"),
    [
        ("Crash\nCould someone have a look", True),
        ("Crash\nI don’t understand the message", True),
        ("训练报错\n请问怎么解决", True),
        ("Where is the port set?\nI ran it twice.", True),
        ("Crash\nHow to reproduce: run it twice.", False),
        ("Crash\nDid you search the issues first? Yes.", False),
    ],
)
def test_a_templates_questions_are_not_the_reporters(words, asks):
    assert intent.asks_for_help(words) == asks
