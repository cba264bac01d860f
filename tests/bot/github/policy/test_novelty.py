import pytest

from bot.github.policy import novelty
from kb.model.answer import Advice
from kb.report_reader import read_report

LENGTH = Advice("Start it with `--max-model-len 4096`.\n\nOr raise `--swap-space`.", True, "cause")
PIN = Advice("Go back.", True, "releases", ('python -m pip install "huggingface-hub<0.26" timm',))


@pytest.mark.parametrize(
    ("message", "repeats"),
    [
        ("The cache is too small. Try decreasing `max_model_len`.", True),
        ("Run `pip install vllm`.", True),
        ("got an unexpected keyword argument 'max_model_len'", False),
        ("Try again. The max_model_len is 8192.", False),
        ("Try increasing swap_space.", False),
    ],
)
def test_advice_repeats_a_message_that_gives_the_same_order(message, repeats):
    assert novelty.repeats_the_error(LENGTH, message) == repeats


def test_a_release_is_news_even_where_the_message_says_to_install():
    assert not novelty.repeats_the_error(PIN, "Run `pip install huggingface_hub`.")


def test_a_setting_is_known_in_any_spelling_but_not_for_being_in_a_command():
    said, pasted = "I tried lowering max_model_len too.", "```\nvllm serve m --max-model-len 9000\n```"
    assert novelty.is_known_to_the_reporter(LENGTH, read_report(said), "a/b")
    assert not novelty.is_known_to_the_reporter(LENGTH, read_report(pasted), "a/b")


@pytest.mark.parametrize(
    ("title", "repo", "known"),
    [
        ("Broken by huggingface_hub 0.26", "a/b", True),
        ("Fails with the newest huggingface-hub", "a/b", True),
        ("Which huggingface_hub version is needed?", "a/b", False),
        ("Fails with timm 1.0", "a/b", False),
        ("huggingface_hub 0.26 fails", "huggingface/huggingface_hub", False),
    ],
)
def test_a_title_that_blames_a_dependencys_release_knows_the_cure(title, repo, known):
    assert novelty.is_known_to_the_reporter(PIN, read_report("It stops.", title), repo) == known


@pytest.mark.parametrize(
    ("commands", "package"),
    [
        (("python -m pip install -U --no-deps peft",), "peft"),
        (("conda create -n py311 python=3.11", 'conda run -n py311 python -m pip install "vllm<1"'), "vllm"),
        (("uv pip install --python env sglang",), "sglang"),
        (("export MAX_JOBS=2",), ""),
    ],
)
def test_the_package_that_advice_installs(commands, package):
    assert novelty.package_installed(Advice("", True, "cause", commands)) == package
