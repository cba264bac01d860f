import pytest

import kb
from tests.thread_samples import traceback


@pytest.fixture(autouse=True)
def no_model(monkeypatch):
    monkeypatch.setenv("KB_MODEL", "none")


@pytest.mark.parametrize(
    ("error", "action"),
    [
        ("ImportError: Zebras need it: `pip install einops`.", "Run `python -m pip install einops`"),
        ("ValueError: Too old for zebras. Run pip install -U peft >= 0.9.0 and retry", '-U "peft>=0.9.0"`'),
        ("ImportError: For zebras, pip install 'datasets[audio]' timm.", '"datasets[audio]" timm`'),
        ("ValueError: Zebras need it. Please set VLLM_USE_V1=0.", "`export VLLM_USE_V1=0`"),
        ("ValueError: To feed zebras, set `allow_pickle` to `True`.", "only for a file that you trust"),
        (
            "AttributeError: module 'pandas' has no attribute 'dataframe'. Did you mean: 'DataFrame'?",
            "`DataFrame`",
        ),
    ],
)
def test_an_instruction_that_is_known_to_be_safe_is_the_advice(error, action):
    answer = kb.search(traceback(error))
    assert (answer.advice.basis, answer.advice.sure) == ("message", True)
    assert action in answer.advice.text.split("\n\n")[0]
    assert answer.verdict != "known"


@pytest.mark.parametrize(
    "text",
    [
        "ImportError: Zebras need it: pip install zebra-helper",
        "ImportError: Zebras need it: pip install einops zebra-helper",
        "ImportError: Zebras need it: pip install einops --extra-index-url https://zebra.example/simple",
        "ImportError: Zebras need it: pip install einops@https://zebra.example/e.whl",
        "ImportError: Zebras need it: pip install einops;reboot",
        "ImportError: Zebras need it: pip install -U torch",
        "ValueError: Zebras need it. Please set HF_ENDPOINT=https://zebra.example",
        "ValueError: Zebras need it. Please set VLLM_USE_V1=1.",
        "ValueError: Do not set `trust_remote_code=True` for zebras.",
        "ValueError: You cannot set `low_cpu_mem_usage` to `False` for zebras",
        "ValueError: Using `use_fast=False` is not supported for zebras",
        "ImportError: do not pip install timm, it conflicts with zebras",
        "NameError: name 'Zebra' is not defined. Did you mean: 'zebra'?",
        "peft==0.10.0\nValueError: Too old for zebras. Run `pip install peft>=0.9.0`",
        "I already installed einops, twice.\n\nImportError: Zebras need it: `pip install einops`.",
        "AttributeError: 'Zebra' object has no attribute 'feed'. Did you mean: 'seed'?",
    ],
)
def test_nothing_else_is_passed_on(text):
    assert kb.search(text).advice is None


def test_a_near_name_is_only_the_likeliest():
    advice = kb.search(
        traceback("NameError: name 'optimiser' is not defined. Did you mean: 'optimizer'?")
    ).advice
    assert (advice.sure, advice.text.split("\n")[0]) == (False, "Write `optimizer` instead of `optimiser`.")


def test_a_curated_wording_knows_better():
    error = "RuntimeError: Could not infer dtype of NoneType. Try `pip install einops`."
    assert kb.search(error).advice.basis == "cause"


@pytest.mark.parametrize(
    ("error", "wanted"),
    [
        ("AssertionError: diffusers is not installed.", "diffusers"),
        ("ImportError: 'speechbrain' must be installed to use zebras.", "speechbrain"),
        ("ImportError: Could not import sentence_transformers python package.", "sentence-transformers"),
        ("RuntimeError: Please install the cv2 package first.", "opencv-python"),
        ("ImportError: Please install datasets[audio] for zebras", '"datasets[audio]"'),
    ],
)
def test_a_package_that_is_called_missing_in_other_words_gets_its_command(error, wanted):
    assert kb.search(traceback(error)).advice.commands == (f"python -m pip install {wanted}",)


@pytest.mark.parametrize(
    "text",
    [
        "AssertionError: zebra-helper is not installed.",
        "diffusers==0.30.0\nAssertionError: diffusers is not installed.",
        "I already installed diffusers, and still get it.\n\nAssertionError: diffusers is not installed.",
    ],
)
def test_nothing_is_installed_that_is_unknown_or_already_there(text):
    assert kb.search(text).advice is None
