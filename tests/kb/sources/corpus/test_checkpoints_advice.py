"""The first thing said about checkpoints, the Hub, and the libraries round them."""

import pytest

MANY = ", ".join(f'"layer1.{number}.conv1.weight"' for number in range(120))
TOO_MANY = ", ".join([MANY] * 3)
MOVED = "ValueError: `.to` is not supported for `4-bit` or `8-bit` bitsandbytes models."
REFUSED = "_pickle.UnpicklingError: Weights only load failed. "
MIX = "ValueError: Classification metrics can't handle a mix of {} and {} targets"
PERSISTENT = "_pickle.UnpicklingError: A load persistent id instruction was encountered,"
HEADER = "SafetensorError: Error while deserializing header: InvalidHeaderDeserialization"
NOT_AN_ID = "HFValidationError: Repo id must be in the form 'repo_name' or 'namespace/repo_name': '{}'."
NOT_LISTED = "OSError: {} is not a local folder and is not a valid model identifier"
OFFLINE = (
    "OSError: We couldn't connect to 'https://huggingface.co' to load this file, couldn't find it in the "
    "cached files and it looks like {} is not the path to a directory containing a file named config.json."
)
LONG = (
    "Token indices sequence length is longer than the specified maximum sequence length for this model "
    "(9000 > {})."
)
NO_TENSOR = "ValueError: Unable to create tensor, you should probably activate padding with 'padding=True'"
LACKS = "AttributeError: '{}' object has no attribute '{}'"
KEYWORD = "TypeError: Trainer.__init__() got an unexpected keyword argument '{}'"


def keys(missing, unexpected):
    lists = (("Missing", missing), ("Unexpected", unexpected))
    lines = "".join(f"\n\t{kind} key(s) in state_dict: {names}. " for kind, names in lists if names)
    return f"RuntimeError: Error(s) in loading state_dict for Net:{lines}"


def sizes(name, saved, built):
    return (
        f"RuntimeError: Error(s) in loading state_dict for Net:\n\tsize mismatch for {name}: copying a param "
        f"with shape torch.Size({saved}) from checkpoint, the shape in current model is torch.Size({built})."
    )


def inside(path, source, error):
    frame = f'File "/venv/site-packages/{path}", line 9, in load\n    {source}'
    return f"Traceback (most recent call last):\n  {frame}\n{error}"


def script(name, error, source="model.load_state_dict(state)"):
    return f'Traceback (most recent call last):\n  File "{name}", line 9, in main\n    {source}\n{error}'


CASES = [
    (script("train.py", sizes("cls.weight", [81, 64], [3, 64])), "new-head", True, "strict=False"),
    (script("train.py", sizes("final.weight", [19, 64], [3, 64])), "new-head", False, "strict=False"),
    (script("test.py", sizes("final.weight", [19, 64], [3, 64])), "class-count", False, "num_classes=19"),
    (sizes("cls_score.weight", [3, 64], [81, 64]), "class-count", True, "num_classes=3"),
    (sizes("m.0.weight", [21, 64, 1, 1], [255, 64, 1, 1]), "yolo-class-count", True, "to `2`"),
    (script("train.py", sizes("m.0.weight", [255, 64, 1, 1], [21, 64, 1, 1])), "new-head", True, "own"),
    (sizes("conv1.weight", [64, 3, 7, 7], [64, 1, 7, 7]), "input-channels", False, "`3` input"),
    (sizes("pos_embed", [1, 197, 768], [1, 577, 768]), "input-size", False, "img_size"),
    (sizes("pos_embed", [1, 197, 768], [1, 197, 384]), "other-configuration", False, "variant"),
    (sizes("embedding.weight", [9487, 300], [8112, 300]), "rebuilt-vocabulary", False, "`9487`"),
    (sizes("base_model.q.lora_A.weight", [16, 4096], [8, 4096]), "lora-rank", True, "r=16"),
    (
        sizes("base_model.q.lora_A.weight", [8, 5120], [8, 4096]),
        "lora-of-another-base",
        True,
        "adapter_config",
    ),
    (sizes("base_model.embed_tokens.weight", [50000, 8], [32000, 8]), "resized-vocabulary", True, "(50000)"),
    (sizes("down.attn2.to_k.weight", [320, 768], [320, 1024]), "other-diffusion-family", True, "`768`"),
    (
        "RuntimeError: While copying the parameter named fc.weight, whose dimensions in the model are "
        "torch.Size([81, 64]) and whose dimensions in the checkpoint are torch.Size([3, 64]).",
        "class-count",
        True,
        "num_classes=3",
    ),
    (keys("", '"layer3.6.conv1.weight"'), "other-architecture", False, "variant"),
    (keys("", '"bn1.num_batches_tracked"'), "extra-keys", True, "strict=False"),
    (keys('"up.3.weight", "up.3.bi', "")[:-2], "other-architecture", False, "flag"),
    (keys('"conv1.weight", "bn1.wei', "")[:-2], "saved-from-wrapper", False, "module."),
    (keys('"conv1.weight", "fc.bias"', '"stem.weight"'), "other-architecture", False, "variant"),
    (
        'RuntimeError: Unexpected running stats buffer(s) "a.running_mean"',
        "instance-norm-statistics",
        True,
        "True",
    ),
    (script("a.py", PERSISTENT, 'torch.load("archive/data.pkl")'), "unpacked-archive", True, "extracting"),
    (script("a.py", PERSISTENT, "pickle.load(file)"), "read-with-pickle", True, "torch.load"),
    (script("a.py", PERSISTENT, "torch.load(path)"), "torch-too-old", False, "1.6"),
    (HEADER, "old-safetensors", False, "-U safetensors"),
    (inside("peft/peft_model.py", "load_file(name)", HEADER), "empty-adapter", False, "train again"),
    (LACKS.format("Hardswish", "inplace"), "old-hardswish", True, "inplace = False"),
    (LACKS.format("Conv2d", "_non_persistent_buffers_set"), "old-buffers", True, "set()"),
    (
        "AttributeError: Can't get attribute 'SPPF' on <module 'models.common'",
        "class-not-in-this-copy",
        True,
        "SPPF",
    ),
    (
        inside(
            "torch/serialization.py", "unpickler.load()", "ModuleNotFoundError: No module named 'omegaconf'"
        ),
        "package-not-installed",
        True,
        "`omegaconf`",
    ),
    (NOT_AN_ID.format("/data/bert"), "folder-does-not-exist", True, "`/data/bert`"),
    (NOT_AN_ID.format("/data/bert/last.pt"), "weights-file", True, "load_state_dict"),
    ("$ docker run image --model /data/m\n" + NOT_AN_ID.format("/data/m"), "not-mounted", True, ":/data/m"),
    (NOT_LISTED.format("models/chat"), "no-such-repository", True, "absolute path"),
    (NOT_LISTED.format("meta-llama/Llama-2-7b-hf"), "no-token", False, "login"),
    (NOT_LISTED.format("stabilityai/stable-diffusion-2-1"), "sd2-withdrawn", True, "sd2-community/"),
    (OFFLINE.format("bert-base-uncased"), "no-route", True, '"bert-base-uncased"'),
    (OFFLINE.format("models/chat"), "local-copy-not-used", False, "absolute path"),
    ("ConnectionError: Couldn't reach 'squad' on the Hub", "dataset-no-route", False, '"squad"'),
    ("OSError: Can't load tokenizer for './bert-base'", "weights-not-there", False, "snapshot_download"),
    (LACKS.format("Chat", "_extract_past_from_model_output"), "generation-helper-removed", True, "4.48.3"),
    (LACKS.format("Florence2", "_supports_sdpa"), "attention-flags", True, "4.49.0"),
    (NO_TENSOR + " to have batched tensors with the same length.", "numpy-2", False, "numpy<2"),
    (LONG.format(2048), "split-afterwards", False, "Ignore"),
    (LONG.format(512), "not-truncated", False, "max_length=512"),
    (keys('"fc.weight"', '"net"'), "nested-checkpoint", True, 'checkpoint["net"]'),
    (keys(MANY, '"net", "acc", "epoch"'), "nested-checkpoint", True, 'checkpoint["net"]'),
    (keys('"fc.weight"', '"epoch", "optimizer", "model"'), "nested-checkpoint", True, 'checkpoint["model"]'),
    (keys('"fc.weight"', '"epoch", "model_state_dict"'), "nested-checkpoint", True, '["model_state_dict"]'),
    (keys('"fc.weight"', '"epoch", "student"'), "nested-checkpoint", False, "the entry with the weights"),
    (keys('"fc.weight"', '"net.0.weight"'), "other-architecture", False, "variant"),
    (keys('"fc.weight"', '"module.fc.weight"'), "saved-from-wrapper", True, 'replace("module.",'),
    (keys('"fc.weight"', '"_orig_mod.fc.weight"'), "saved-from-wrapper", True, 'replace("_orig_mod.",'),
    (keys('"fc.weight"', '"model.fc.weight"'), "saved-from-wrapper", False, 'replace("model.",'),
    (keys('"module.fc.weight"', '"module.head.weight"'), "other-architecture", False, "variant"),
    (keys('"module.fc.weight"', '"fc.weight"'), "loading-into-wrapper", True, "model.module.load_state_dict"),
    (keys(TOO_MANY, '"module.fc.weight"'), "saved-from-wrapper", True, 'replace("module.",'),
    (keys(TOO_MANY, '"state_dict"'), "nested-checkpoint", True, '["state_dict"]'),
    (keys("", '"aux.weight"'), "extra-keys", False, "strict=False"),
    (keys("", '"bert.embeddings.position_ids"'), "position-ids", True, "strict=False"),
    (sizes("fc.weight", [1000, 512], [5, 512]), "new-head", True, "v.shape == own[k].shape"),
    (sizes("fc.weight", [5, 512], [1000, 512]), "class-count", True, "num_classes=5"),
    (sizes("fc.bias", [7], [5]), "class-count", False, "num_classes=7"),
    (sizes("fc.weight", [1000, 2048], [1000, 512]), "other-configuration", False, "[1000, 2048]"),
    (sizes("conv1.weight", [19, 3, 3, 3], [32, 3, 3, 3]), "other-configuration", False, "`conv1.weight`"),
    (sizes("lm_head.weight", [32001, 64], [32000, 64]), "resized-vocabulary", True, "embeddings(32001)"),
    (sizes("lm_head.weight", [32000, 128], [32000, 64]), "other-configuration", False, "config"),
    (REFUSED, "call-in-a-package", True, "NO_WEIGHTS_ONLY"),
    (f"state = torch.load(path)\n{REFUSED}", "extra-objects", True, "`weights_only=False`"),
    (REFUSED + "WeightsUnpickler error: Unsupported operand 118", "not-downloaded", True, "download"),
    (inside("TTS/utils/io.py", "torch.load(f)", REFUSED), "call-in-a-package", True, "NO_WEIGHTS_ONLY"),
    (inside("TTS/utils/io.py", "torch.load(f, weights_only=True)", REFUSED), "extra-objects", True, "False"),
    ("_pickle.UnpicklingError: invalid load key, '<'.", "web-page", True, "browser"),
    (
        "ValueError: Please pick one among the available configs: ['cola', 'sst2']",
        "subset-not-named",
        True,
        "cola",
    ),
    ("ConnectionError: Failed to resolve 'huggingface.co'", "no-route", False, "snapshot_download"),
    ("OSError: out/run does not appear to have a file named config.json", "wrong-level", False, "folder"),
    ("OSError: Can't load tokenizer for './tuned'", "tokenizer-not-saved", False, './tuned")'),
    ("OSError: Can't load tokenizer for 'acme/chat'", "hub-unreachable", False, '"acme/chat"'),
    ("TypeError: Couldn't cast array of type string to int64", "mixed-types", False, "one type"),
    (MOVED, "moved-by-accelerate", False, "bitsandbytes>=0.43.2"),
    (KEYWORD.format("gpus"), "trainer-arguments", True, "devices=1"),
    (KEYWORD.format("auto_select_gpus"), "written-for-1-x", False, "pytorch-lightning<2"),
    (MIX.format("binary", "continuous"), "probability-not-label", True, "> 0.5"),
    (MIX.format("binary", "continuous-multioutput"), "scores-not-labels", True, "argmax"),
]


@pytest.mark.parametrize(("text", "cause", "sure", "part"), CASES, ids=[case[1] for case in CASES])
def test_the_action_that_leads(first_failure, text, cause, sure, part):
    first = first_failure(text).causes[0]
    assert (first.id, first.sure) == (cause, sure)
    assert part in first.fix.split("\n\n")[0]


def test_an_upgrade_that_was_not_run_is_not_called_verified(first_failure):
    first = first_failure("ValueError: we now require users to upgrade torch to at least v2.6").causes[0]
    assert '"torch>=2.6"' in first.fix
    assert (first.status, first.diff) == ("not_run", None)
