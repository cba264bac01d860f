"""One line of error, with no traceback and no version, against the histories that ship."""

import pytest

from kb.report_reader import read_report
from kb.sources.releases.source import explain


def action(text):
    finding = explain(read_report(text))
    advice = finding and finding.advice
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
        ("TypeError: Client.__init__() got an unexpected keyword argument 'proxies'", '"httpx<0.28"'),
        ("TypeError: Audio.__init__() got an unexpected keyword argument 'source'", '"gradio<4.0"'),
        ("TypeError: Blocks.queue() got an unexpected keyword argument 'concurrency_count'", '"gradio<4.0"'),
        ("TypeError: __init__() got an unexpected keyword argument 'compute_on_step'", '"torchmetrics<0.9"'),
        ("TypeError: resample() takes 1 positional argument but 3 were given", "`orig_sr=`, `target_sr=`"),
        ("TypeError: Module.load_state_dict() got an unexpected keyword argument 'assign'", '"torch>=2.1.0'),
        ("AttributeError: 'ZebraTrainer' object has no attribute 'use_apex'", '"transformers<5.0"'),
        ("AttributeError: 'CLIPTextModel' object has no attribute 'text_model'", '"transformers<5.6"'),
        ("AttributeError: 'Word2Vec' object has no attribute 'most_similar'", '"gensim>=3.8.0,<4.0"'),
        ("AttributeError: 'CountVectorizer' object has no attribute 'get_feature_names'", "names_out`"),
        (
            "AttributeError: 'ExtraTreeRegressor' object has no attribute 'monotonic_cst'",
            '"scikit-learn<1.4"',
        ),
        ("AttributeError: module 'scipy.signal' has no attribute 'kaiser'", '"scipy<1.13"'),
        ("AttributeError: module 'matplotlib.style' has no attribute 'core'", '"matplotlib<3.11"'),
        ("AttributeError: module 'torch.multiprocessing' has no attribute 'pool'", "Add `import torch.multi"),
        ("ImportError: cannot import name 'PipelineImageInput' from 'diffusers.image_processor'", ",<0.31"),
        (
            "TypeError: LlamaAttention.forward() missing 1 required positional argument: "
            "'position_embeddings'",
            '"transformers<4.48"',
        ),
        (
            "ValidationError: 1 validation error for DeepSpeedZeroConfig\nzero_hpz_partition_size\n"
            "  extra fields not permitted (type=value_error.extra)",
            '"deepspeed>=0.10.0',
        ),
        ("AttributeError: 'ZebraModel' object has no attribute '_get_logits_warper'", '"transformers<4.45"'),
        (
            "ImportError: cannot import name 'flash_attn_varlen_func' from 'flash_attn'",
            "--no-build-isolation",
        ),
        ("AttributeError: module 'torchvision.transforms' has no attribute 'Resize'", "-U torchvision"),
        ("ImportError: cannot import name 'AutoModel' from 'transformers'", "-U transformers"),
        (
            "AttributeError: module 'torchvision.transforms.functional' has no attribute '_get_image_size'",
            "Write `get_image_size`",
        ),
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
        "AttributeError: 'MistralTokenizer' object has no attribute 'init_kwargs'",
        "AttributeError: module 'PIL.Image' has no attribute 'BILINEAR'",
        "AttributeError: module 'torch.cuda' has no attribute 'FloatTensor'",
        "TypeError: __init__() got an unexpected keyword argument 'in_channels'",
        "TypeError: on_init_end() missing 1 required positional argument: 'trainer'",
        "TypeError: load() takes 1 positional argument but 2 were given",
        "AttributeError: 'ZebraTrainer' object has no attribute 'num_gpus'",
        "TypeError: Encoder.__init__() got an unexpected keyword argument 'dropout'",
        "AttributeError: 'Phi3VProcessor' object has no attribute 'chat_template'",
        "TypeError: evaluate() takes 2 positional arguments but 3 were given",
        "transformers==4.30.2\nAttributeError: 'ZebraModel' object has no attribute 'lm_head'",
        "TypeError: forward() got an unexpected keyword argument 'labels'",
    ],
)
def test_a_name_that_anybody_may_have_gets_no_release(text):
    assert "pip install" not in action(text)


def test_a_keyword_whose_work_went_to_another_function_is_not_just_removed():
    frame = 'Traceback (most recent call last):\n  File "a.py", line 3, in <module>\n'
    code = "    sklearn.metrics.mean_squared_error(a, b, squared=False)\n"
    error = "TypeError: mean_squared_error() got an unexpected keyword argument 'squared'"
    assert '"scikit-learn<1.6"' in action(frame + code + error)


def test_a_fork_is_suggested_only_of_a_library_in_pure_python():
    assert "fork" in action("ImportError: cannot import name 'ZebraStripePipeline' from 'diffusers'")
    assert "fork" not in action("ImportError: cannot import name 'ZebraStripes' from 'scipy.signal'")


def test_a_name_with_other_digits_is_no_typo():
    assert "Write" not in action(
        "ImportError: cannot import name 'Qwen2_5_VLVideoProcessor' from 'transformers'"
    )


@pytest.mark.parametrize(
    "error",
    [
        "ModuleNotFoundError: No module named 'cv2'",
        "ImportError: cannot import name 'HfFolder' from 'huggingface_hub'",
    ],
)
def test_a_title_does_not_revive_an_error_that_was_fixed(error):
    traceback = f'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\n    go()\n{error}'
    assert "pip install" in action(f"{error}\n```\n{traceback}\n```")
    assert "pip install" not in action(
        f"{error}\n```\n{traceback}\n```\nI fixed that, but now the loss is nan."
    )


def test_a_missing_library_that_changes_fast_is_to_be_taken_at_the_projects_version():
    assert "its requirements" in action("ModuleNotFoundError: No module named 'pytorch_lightning'")
    assert "its requirements" not in action("ModuleNotFoundError: No module named 'yaml'")
