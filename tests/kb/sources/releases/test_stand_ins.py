"""A library's own line that meets a patch or a copy of one of its classes."""

import pytest

from kb.sources.releases.source import explain
from tests.kb.sources.releases.reports import installed, own, report

LLAMA = installed("transformers/models/llama/modeling_llama.py", "out = self.self_attn(", "forward")
CALL = installed("torch/nn/modules/module.py", "return forward_call(*args, **kwargs)", "_call_impl")
REFUSES = "() got an unexpected keyword argument"


@pytest.mark.parametrize(
    ("message", "frames", "pin"),
    [
        (f"llama_forward{REFUSES} 'position_embeddings'", [LLAMA, CALL], "transformers<4.43"),
        (f"forward{REFUSES} 'padding_mask'", [LLAMA, CALL], "transformers<4.34"),
        (
            f"wrap.<locals>.forward{REFUSES} 'encoder_hidden_states'",
            [installed("diffusers/models/attention.py", "out = self.attn1(", "forward"), CALL],
            "diffusers<0.11",
        ),
        ("'ZebraConfig' object has no attribute 'mlp_bias'", [LLAMA], "transformers<4.41"),
    ],
)
def test_the_classes_near_the_line_date_it(message, frames, pin):
    advice = explain(report(message, own("main()"), *frames)).advice
    assert advice.commands == (f'python -m pip install "{pin}"',) and not advice.sure


@pytest.mark.parametrize(
    ("message", "code"),
    [
        (f"forward{REFUSES} 'padding_mask'", "model(x, padding_mask=mask)"),
        ("'ZebraConfig' object has no attribute 'hidden_size'", "main()"),
    ],
)
def test_a_keyword_of_the_readers_or_a_name_that_was_always_there_dates_nothing(message, code):
    assert explain(report(message, own(code), LLAMA)) is None
