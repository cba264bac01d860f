"""The advice that leads for errors of transformers, its tokenizers and Trainer, and TRL."""
# ruff: noqa: E501

import pytest

import kb

KEYWORD = "TypeError: {}() got an unexpected keyword argument '{}'"
ATTRIBUTE = "AttributeError: '{}' object has no attribute '{}'"
AUTO = "ValueError: Unrecognized configuration class <class '{}'> for this kind of AutoModel: AutoModelForCausalLM."
UNKNOWN = "ValueError: The checkpoint you are trying to load has model type `{}` but Transformers does not"
GROUPS = "ValueError: The global train batch size ({}) must be evenly divisible by the number of generations per prompt (8)."
NO_TENSOR = (
    "ValueError: Unable to create tensor, you should probably activate truncation and/or padding with "
    "'padding=True' 'truncation=True' to have batched tensors with the same length. Perhaps your features "
    "(`{}` in this case) have excessive nesting"
)
TOO_LONG = (
    "RuntimeError: The expanded size of the tensor (700) must match the existing size (514) "
    "at non-singleton dimension 1."
)
SAVES = (
    "ValueError: --load_best_model_at_end requires the saving steps to be a round multiple of the evaluation "
    "steps, but found 500, which is not a round multiple of 200."
)
NO_TEMPLATE = "ValueError: Cannot use chat template functions because tokenizer.chat_template is not set"
SEEN = ATTRIBUTE.format("DynamicCache", "seen_tokens")
LOSS = KEYWORD.format("{}.compute_loss", "num_items_in_batch")


def raised(path, source, error):
    return f'Traceback (most recent call last):\n  File "{path}", line 9, in run\n    {source}\n{error}'


# fmt: off
CASES = [
    (AUTO.format("transformers.models.t5.T5Config"), "no-such-head", True, "AutoModelForSeq2SeqLM"),
    (AUTO.format("transformers.models.vit.ViTConfig"), "no-such-head", False, "for its kind"),
    (AUTO.format("transformers.models.qwen2_vl.Qwen2VLConfig"), "vision-language-model", True, "ImageTextToText"),
    (UNKNOWN.format("gemma3"), "transformers-too-old", True, '"transformers>=4.50'),
    ("transformers 4.57.1\n" + UNKNOWN.format("gemma3"), "other-interpreter", True, "__file__"),
    (UNKNOWN.format("qwen9"), "transformers-too-old", False, "-U transformers"),
    (UNKNOWN.format("llava_llama"), "type-not-registered", False, "project's class"),
    (TOO_LONG, "not-truncated", True, "max_length=512"),
    (SEEN, "removed-method", True, "transformers==4.48.3"),
    (raised("transformers_modules/m/modeling_phi3.py", "n = past.seen_tokens", SEEN), "built-in-model", True, "trust_remote_code=False"),
    (ATTRIBUTE.format("Florence2ForConditionalGeneration", "_supports_sdpa"), "attention-flags", True, "4.49.0"),
    (ATTRIBUTE.format("SequenceClassifierOutput", "argmax"), "whole-output-as-tensor", True, ".logits"),
    (KEYWORD.format("ChatGLMTokenizer._pad", "padding_side"), "internals-changed", True, "padding_side=None"),
    (KEYWORD.format("LlavaLlamaForCausalLM.forward", "cache_position"), "internals-changed", True, "cache_position=None"),
    (KEYWORD.format("BertModel.forward", "offset_mapping"), "extra-key", True, 'pop("offset_mapping")'),
    (KEYWORD.format("BertModel.forward", "labels"), "no-task-head", True, "with a head"),
    (KEYWORD.format("Tagger.forward", "labels"), "no-task-head", False, "with a head"),
    ("ValueError: The following `model_kwargs` are not used by the model: ['max_tokens']", "generate-option-misspelt", True, "max_new_tokens="),
    (KEYWORD.format("TrainingArguments.__init__", "warmup_ratio"), "warmup-ratio", True, "warmup_steps"),
    (KEYWORD.format("Trainer.__init__", "processing_class"), "processing-class-too-new", True, "Write `tokenizer="),
    (KEYWORD.format("Accelerator.__init__", "logging_dir"), "logging-dir", True, "project_dir="),
    (KEYWORD.format("Accelerator.__init__", "use_seedable_sampler"), "needs-last-before-1", True, "==0.34.2"),
    (KEYWORD.format("SFTTrainer.__init__", "packing"), "moved-to-config", True, "move `packing`"),
    ("AttributeError: 'TrainingArguments' object has no attribute 'model_init_kwargs'", "moved-to-config", True, "DPOConfig"),
    (KEYWORD.format("DPOTrainer.__init__", "beta"), "dpo-config", True, "DPOConfig"),
    (KEYWORD.format("SFTConfig.__init__", "max_seq_length"), "max-length-renamed", True, "SFTConfig(max_length="),
    (KEYWORD.format("SFTConfig.__init__", "max_length"), "max-length-too-new", True, "Write `max_seq_length`"),
    (LOSS.format("CustomDPOTrainer"), "own-subclass", True, "num_items_in_batch=None"),
    (LOSS.format("DPOTrainer"), "library-subclass", True, "-U trl"),
    (SAVES, "steps-differ", True, "save_steps=200"),
    (GROUPS.format("7 x 1"), "accumulation-not-counted", True, "`num_generations=7` and `per_device_train_batch_size=1`"),
    (GROUPS.format("1 x 1"), "accumulation-not-counted", True, "`num_generations=2` and `per_device_train_batch_size=2`"),
    ("ValueError: generation_batch_size (2) must be divisible by num_generations (6).", "train-batch", True, "accumulation_steps=6"),
    (NO_TENSOR.format("sentence"), "text-column", True, 'remove_columns(["sentence"])'),
    (NO_TENSOR.format("label"), "string-labels", False, "class_encode_column"),
    (NO_TENSOR.format("labels"), "labels-not-padded", False, "DataCollatorForSeq2Seq"),
    (NO_TEMPLATE, "no-template-shipped", False, "-Instruct"),
    (f"vllm serve base\n{NO_TEMPLATE}", "served-without-template", False, "--chat-template"),
]
# fmt: on


@pytest.mark.parametrize(("text", "cause", "sure", "part"), CASES)
def test_the_advice_that_leads(text, cause, sure, part):
    advice = kb.search(text).advice
    assert (advice.cause, advice.sure) == (cause, sure)
    assert part in advice.text.split("\n\n")[0]
