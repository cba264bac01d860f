"""Changes that the libraries' own release notes record, as the shipped history must know them."""

import pytest

from kb import packages
from kb.releases import published, storage
from kb.releases.lookup import Release, State, target_named, timeline
from kb.releases.name_history import name_history
from kb.releases.release_numbers import minor
from kb.releases.rows import Rows
from kb.releases.usage import users


@pytest.mark.parametrize(
    ("name", "has", "lacks"),
    [
        ("transformers.modeling_bert", "3.5", "4.0"),
        ("transformers.AdamW", "4.49", "4.50"),
        ("transformers.Trainer.compute_loss:num_items_in_batch", "4.46", "4.45"),
        ("transformers.Qwen3ForCausalLM", "4.51", "4.50"),
        ("huggingface_hub.cached_download", "0.25", "0.26"),
        ("accelerate.Accelerator:dispatch_batches", "0.34", "1.0"),
        ("peft.LoraConfig:use_dora", "0.9", "0.8"),
        ("trl.SFTConfig", "0.9", "0.8"),
        ("datasets.load.prepare_module", "1.18", "2.0"),
        ("datasets.load_metric", "2.21", "3.0"),
        ("diffusers.FluxPipeline", "0.30", "0.29"),
        ("pytorch_lightning.Trainer:gpus", "1.9", "2.0"),
        ("torch._six", "1.13", "2.0"),
        ("torch.compile", "2.0", "1.13"),
        ("torch.rfft", "1.7", "1.8"),
        ("torch.nn.functional.scaled_dot_product_attention", "2.0", "1.13"),
        ("torchvision.transforms.functional_tensor", "0.16", "0.17"),
        ("torchvision.io.read_video", "0.25", "0.28"),
        ("torchvision.io.write_video", "0.25", "0.29"),
        ("torchvision.io.VideoReader", "0.24", "0.27"),
        ("sklearn.preprocessing.OneHotEncoder:sparse", "1.3", "1.4"),
        ("numpy.float_", "1.26", "2.0"),
        ("scipy.linalg.triu", "1.12", "1.13"),
        ("pandas.io.json.json_normalize", "1.5", "2.0"),
        ("PIL.Image.ANTIALIAS", "9.0", "10.0"),
        ("moviepy.editor", "1.0", "2.0"),
        ("librosa.output", "0.7", "0.8"),
        ("torchaudio.list_audio_backends", "2.8", "2.9"),
        ("gradio.Audio:source", "3.0", "4.0"),
        ("httpx.Client:proxies", "0.27", "0.28"),
        ("jinja2.escape", "3.0", "3.1"),
        ("google.protobuf.internal.builder", "3.20", "3.19"),
    ],
)
def test_a_known_change(name, has, lacks):
    history = storage.history_of(name.partition(":")[0])
    answers = timeline(history, target_named(history, *name.split(":")))
    states = {minor(version): answer.state for version, answer in zip(history.releases, answers, strict=True)}
    assert (states[has], states[lacks]) == (State.PRESENT, State.ABSENT)


def test_a_change_within_a_minor_version_of_trl():
    history = storage.history_of("trl")
    answers = timeline(history, target_named(history, "trl.trainer.training_configs"))
    states = {version: answer.state for version, answer in zip(history.releases, answers, strict=True)}
    assert (states["0.7.4"], states["0.7.11"]) == (State.PRESENT, State.ABSENT)


def test_the_release_data_leaves_the_wheel_under_thirty_megabytes():
    files = [*storage.SHIPPED.iterdir(), *published.SHIPPED.iterdir()]
    assert sum(path.stat().st_size for path in files) <= 25_000_000


@pytest.mark.parametrize(
    ("user", "name", "uses", "no_longer"),
    [
        ("diffusers", "huggingface_hub.cached_download", "0.28.2", "0.29.0"),
        ("gensim", "scipy.linalg.triu", "4.3.2", "4.3.3"),
        ("gradio", "huggingface_hub.HfFolder", "4.44.1", "5.7.1"),
        ("basicsr", "torchvision.transforms.functional_tensor", "1.4.2", None),
        ("imgaug", "numpy.sctypes", "0.4.0", None),
    ],
)
def test_a_known_use_at_import(user, name, uses, no_longer):
    history = storage.history_of(user)
    modules = dict(zip(history.releases, users(history, name), strict=True))
    assert any(modules[uses].values())
    assert modules[no_longer] == {} if no_longer else history.releases[-1] == uses


def test_the_index_of_names_is_of_the_histories_that_ship():
    assert Rows(storage.SHIPPED / storage.DEFINERS).header["packages"] == [
        path.stem for path in sorted(storage.SHIPPED.glob("*.history"), key=lambda path: path.name)
    ]
    assert "peft" in [each.package for each in storage.histories_defining("LoraConfig")]


def test_the_registry_says_which_histories_ship_and_from_when():
    shipped = {each.distribution: minor(each.releases[0]) for each in storage.all_histories()}
    listed = [package for package in packages.registry().values() if package.history_since]
    assert shipped == {package.key: package.history_since for package in listed}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("np.float", "numpy.float"),
        ("nn.RMSNorm", "torch.nn.RMSNorm"),
        ("F.rms_norm", "torch.nn.functional.rms_norm"),
        ("pl.Trainer.tune", "pytorch_lightning.Trainer.tune"),
    ],
)
def test_a_usual_alias_is_understood(typed, meant):
    assert name_history(typed) == name_history(meant)


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("numpy.NaN", ["Write numpy.nan, which was another name for it."]),
        ("numpy.Infinity", ["Write numpy.inf, which was another name for it."]),
        ("numpy.DataSource", ["It moved to numpy.lib.npyio."]),
        ("numpy.byte_bounds", ["It moved to numpy.lib.array_utils."]),
        ("numpy.NINF", []),
        ("numpy.MAXDIMS", []),
        ("pytorch_lightning.plugins.precision.HPUPrecisionPlugin", []),
        ("huggingface_hub.utils._errors", ["It moved to huggingface_hub.errors."]),
    ],
)
def test_what_to_write_instead(name, said):
    assert [line for line in name_history(name) if line.startswith(("It ", "Write "))] == said


def test_a_type_that_only_some_systems_have_is_never_called_gone():
    history = storage.history_of("numpy")
    answers = timeline(history, target_named(history, "numpy.float128"))
    assert State.ABSENT not in {answer.state for answer in answers}


def test_a_name_that_only_came_into_the_stubs_is_no_successor():
    assert not any("float_power" in line for line in name_history("np.float"))


@pytest.mark.parametrize(
    "name",
    [
        "transformers.Trainer.compute_loss:num_items_in_batch",
        "transformers.BertModel.generate",
        "trl.SFTConfig:evaluation_strategy",
        "numpy.float",
        "torch._C._set_worker_pids",
        "torch.nn.Linear.weight",
    ],
)
def test_a_timeline_passes_over_only_releases_that_would_answer_the_same(name):
    dotted, _, keyword = name.partition(":")
    history = storage.history_of(dotted)
    target = target_named(history, dotted, keyword or None)
    one_by_one = [Release(history, position).find(target) for position in range(len(history.releases))]
    assert timeline(history, target) == one_by_one
