"""One line of error, with no traceback and no version, against the histories that ship."""

import pytest

import kb


@pytest.fixture(autouse=True)
def no_model(monkeypatch):
    monkeypatch.setenv("KB_MODEL", "none")


def action(text):
    advice = kb.search(text).advice
    return advice.text.split("\n\n")[0] if advice else ""


@pytest.mark.parametrize(
    ("text", "step"),
    [
        (
            "AttributeError: 'ZebraModel' object has no attribute '_prepare_decoder_attention_mask'",
            '"transformers<4.35"',
        ),
        (
            "TypeError: Zebra._from_pretrained() missing 2 required keyword-only arguments: 'proxies' and "
            "'resume_download'",
            '"huggingface-hub<1.0"',
        ),
        ("AttributeError: 'Chatbot' object has no attribute 'style'", '"gradio<4.0"'),
        ("AttributeError: 'ModelPatcher' object has no attribute 'stripes'", "Update ComfyUI"),
        ("When I resize it, PIL.Image has no attribute 'ANTIALIAS'", '"pillow<10.0"'),
    ],
)
def test_the_name_alone_gives_the_step(text, step):
    assert step in action(text)


@pytest.mark.parametrize(
    "text",
    [
        "AttributeError: 'Zebra' object has no attribute 'hidden_size'",
        "AttributeError: 'Namespace' object has no attribute 'num_workers'",
        "TypeError: forward() got an unexpected keyword argument 'labels'",
    ],
)
def test_a_name_that_anybody_may_have_gets_no_release(text):
    assert "pip install" not in action(text)
