"""The cause that leads for reports about the Hub, checkpoints, tokenizers and datasets."""

import pytest

UNKNOWN = "ValueError: The checkpoint you are trying to load has model type `{}` but Transformers does not"
BAD_ID = "Repo id must be in the form 'repo_name' or 'namespace/repo_name': '{}'. Use `repo_type` argument"
NO_FILE = "OSError: {} does not appear to have a file named {}. Checkout the repository for available files."
NO_TOKENIZER = "OSError: Can't load tokenizer for '{}'. If you were trying to load it from 'https://huggingface.co/models'"
NO_KERNEL = "RuntimeError: \"{}\" not implemented for 'Half'"
NO_KEY = 'RuntimeError: Error(s) in loading state_dict for Net:\n\tMissing key(s) in state_dict: "{}".'


def traceback(path, source, error):
    return f'Traceback (most recent call last):\n  File "{path}", line 9, in load\n    {source}\n{error}'


LEADS = {
    "model-type-unknown": [
        *((UNKNOWN.format(name), None) for name in ("olmo2", "chatglm", "molmo", "qwen", "llava_phi")),
        (
            traceback(
                "transformers/models/auto/configuration_auto.py",
                "model_type = self._reverse_config_mapping[key.__name__]",
                "KeyError: 'Qwen2ScorerConfig'",
            ),
            None,
        ),
    ],
    "hub-offline": [("ConnectionError: Failed to resolve 'huggingface.co'", None)],
    "hub-gated-or-private": [
        ("huggingface_hub.errors.GatedRepoError: 401 Client Error.", "no-token"),
        ("huggingface_hub.errors.GatedRepoError: 403 Client Error.", "access-not-granted"),
        ("OSError: None is not a local folder and is not a valid model identifier", "id-is-none"),
        ("OSError: runwayml/other is not a local folder and is not a valid model identifier", None),
    ],
    "hub-invalid-repo-id": [
        ("HFValidationError: " + BAD_ID.format("F:/models/chat"), "folder-does-not-exist"),
        ("HFValidationError: " + BAD_ID.format("/tmp/tmp1/chat"), "folder-does-not-exist"),
        ("HFValidationError: " + BAD_ID.format("s3://team/models/chat"), "object-store"),
        ("--load-format runai_streamer\nHFValidationError: " + BAD_ID.format("/tmp/tmp1"), "object-store"),
        ("ERROR Error retrieving safetensors: " + BAD_ID.format("/models/chat.gguf"), "harmless-lookup"),
        (
            "ERROR Error retrieving safetensors: timed out\n"
            + traceback("serve.py", "load(name)", "HFValidationError: " + BAD_ID.format("team/chat/final")),
            None,
        ),
        ("HFValidationError: Repo id must be a string, not <class 'dict'>", "object-not-name"),
    ],
    "pretrained-files-missing": [
        (NO_FILE.format("output/checkpoint-50", "config.json"), None),
        ("I have adapter_config.json\n" + NO_FILE.format("tuned", "config.json"), "adapter-only"),
        (NO_FILE.format("output/checkpoint-50", "modeling_chat.py"), "model-code-not-there"),
        (NO_TOKENIZER.format("./models/bert-base-uncased"), None),
        (NO_TOKENIZER.format("bert-base-cased"), "hub-unreachable"),
    ],
    "rope-scaling-format": [
        ("ValueError: `rope_scaling` must be a dictionary with two fields", "llama3-rope"),
        ("ValueError: `rope_scaling` must be a dictionary with three fields", None),
        (traceback("vllm/config.py", 'kind = rope_scaling["type"]', "KeyError: 'type'"), "server-too-old"),
    ],
    "vendored-model-code-vs-transformers": [
        (
            "AttributeError: 'ChatGLMConfig' object has no attribute 'num_hidden_layers'",
            "config-uses-other-name",
        ),
    ],
    "remote-code-missing-import": [
        (
            "ImportError: This modeling file requires the following packages that were not found in your "
            "environment: torchaudio. Run `pip install torchaudio`",
            "package-missing",
        ),
    ],
    "tokenizer-class-missing": [
        ("ValueError: Tokenizer class TokenizersBackend does not exist", "saved-by-transformers-5"),
    ],
    "half-op-not-implemented": [
        (NO_KERNEL.format("div_cpu"), None),
        (NO_KERNEL.format("addmm_impl_cpu_"), "half-model-on-cpu"),
        (NO_KERNEL.format("addmm_sparse_cuda"), "op-lacks-kernel"),
        ("RuntimeError: _th_mm not supported on CPUType for Half", "half-model-on-cpu"),
    ],
    "state-dict-keys": [(NO_KEY.format("module.blocks.7.weight"), None)],
    "datasets-arrow-column": [
        ("TypeError: Couldn't cast array of type int64 to null", "first-rows-empty"),
        ("TypeError: Couldn't cast array of type string to int64", None),
    ],
}


@pytest.mark.parametrize(
    ("failure", "text", "cause"), [(failure, *case) for failure, cases in LEADS.items() for case in cases]
)
def test_the_cause_that_leads(first_failure, failure, text, cause):
    answer = first_failure(text)
    assert (answer.id, answer.favourite and answer.favourite.id) == (failure, cause)


@pytest.mark.parametrize(("name", "offered"), [("CommitInfo", False), ("cached_download", True)])
def test_replacements_are_offered_only_for_the_hub_names_that_were_removed(first_failure, name, offered):
    answer = first_failure(f"ImportError: cannot import name '{name}' from 'huggingface_hub'")
    assert answer.id == "hub-removed-api"
    assert ("removed-name" in [cause.id for cause in answer.causes]) == offered


@pytest.mark.parametrize("repo", ["meta-llama/Llama-3.1-8B", "google/gemma-2b"])
@pytest.mark.parametrize("rest", ["", ", make sure you don't have a local directory with the same name."])
def test_a_repository_known_to_be_gated_is_not_taken_for_a_network_fault(first_failure, repo, rest):
    answer = first_failure(NO_TOKENIZER.format(repo) + rest)
    assert (answer.id, answer.causes[0].id, answer.favourite) == ("hub-gated-or-private", "no-token", None)
