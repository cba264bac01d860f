import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb.model.report import Error, Frame, Report
from kb.sources.releases.source import explain, implied_versions
from tests.kb.sources.releases.reports import installed, own, report, said

ADAMW = "cannot import name 'AdamW' from 'transformers'"


def test_a_removed_name_gets_its_releases_and_the_pin():
    explanation = explain(report(ADAMW, transformers="4.52.1"))
    assert (
        explanation.facts[0] == "`AdamW` is in transformers up to 4.49 and gone from 4.50; you have `4.52.1`."
    )
    assert (explanation.failure_id, explanation.known) == ("api-changed", True)
    assert explanation.cause.status == "from_releases"
    assert explanation.cause.evidence.endswith("not run")
    assert '`python -m pip install "transformers<4.50"`' in explanation.cause.fix


@pytest.mark.parametrize(
    ("version", "cause", "advice"),
    [
        ("1.0.0", "too-old", '"mylib>=1.0.2,<1.0.3"'),
        ("1.0.2", "broken-install", "in mylib 1.0.2 and gone from 1.0.10"),
        ("1.0.10", "removed", '"mylib<1.0.3"'),
        ("1.1.0", "removed", '"mylib<1.0.3"'),
    ],
)
def test_the_readers_own_patch_decides_where_patches_are_read(library, version, cause, advice):
    without, having = {"__init__.py": "x = 1"}, {"__init__.py": "def brief(): ..."}
    library({"1.0.0": without, "1.0.2": having, "1.0.10": without, "1.1.0": without})
    found, _, facts = said("cannot import name 'brief' from 'mylib'", mylib=version)
    assert found == cause
    assert advice in facts


@pytest.mark.parametrize(
    ("message", "text", "replacement"),
    [
        ("OneHotEncoder.__init__() got an unexpected keyword argument 'sparse'", "", "`sparse_output=`"),
        (
            "ReduceLROnPlateau.__init__() got an unexpected keyword argument 'verbose'",
            "",
            "Remove `verbose=`",
        ),
        (
            "cannot import name 'modeling_bert' from 'transformers'",
            "",
            ".bert.modeling_bert as modeling_bert`",
        ),
        ("No module named 'transformers.modeling_bert'", "", "`transformers.models.bert.modeling_bert`"),
        (
            "No module named 'pytorch_lightning.core.lightning'",
            "",
            "Import from `pytorch_lightning.core.module`",
        ),
        (
            "Trainer.__init__() got an unexpected keyword argument 'tokenizer'",
            "transformers.Trainer",
            "`processing_class=`",
        ),
        (
            "TrainingArguments.init() got an unexpected keyword argument ‘evaluation_strategy’",
            "",
            "`eval_strategy=`",
        ),
    ],
)
def test_the_replacement_comes_before_the_pin(message, text, replacement):
    advice = explain(report(message, text=text)).advice
    assert replacement in advice.text.split("\n\n")[0] and advice.commands == ()
    assert "pip install" in advice.text


def test_a_keyword_is_not_just_removed_where_the_whole_call_changed():
    message = "DPODataCollatorWithPadding.__init__() got an unexpected keyword argument 'tokenizer'"
    assert explain(report(message)).advice.commands[0].startswith('python -m pip install "trl<0.')


def test_a_guessed_replacement_leads_only_where_the_pin_may_not_install():
    message = "'CountVectorizer' object has no attribute 'get_feature_names'"
    advice = explain(report(message, python="3.10")).advice
    assert advice.commands == ('python -m pip install "scikit-learn<1.2"',)
    assert "`get_feature_names_out`" in advice.text
    advice = explain(report(message)).advice
    assert advice.text.startswith("Write `get_feature_names_out`") and not advice.sure


def test_a_name_newer_than_the_install_gets_the_least_version():
    cause, sure, facts = said("No module named 'transformers.models.qwen3'", transformers="4.46.0")
    assert (cause, sure) == ("too-old", True)
    assert "from 4.51 on" in facts and '"transformers>=4.51.' in facts and ',<5.0"' in facts


def test_an_unknown_dependency_is_not_given_a_pip_name():
    _, _, facts = said(ADAMW, installed("colbert/training.py"))
    assert "`colbert` was written for an older" in facts and "-U colbert" not in facts


def test_a_name_in_the_stated_version_means_a_broken_install():
    cause, _, facts = said(ADAMW, transformers="4.40.2")
    assert cause == "broken-install" and "shadowed by a local file" in facts and "<4.50" not in facts


def test_a_local_file_hides_the_library():
    assert said("No module named 'torch.nn'; 'torch' is not a package")[:2] == ("shadowed", True)


def test_a_name_that_no_release_had_gets_the_nearest():
    cause, sure, facts = said("cannot import name 'AutoTokeniser' from 'transformers'")
    assert (cause, sure) == ("never-released", False) and "`AutoTokenizer`" in facts


@pytest.mark.parametrize(
    "unsure",
    [
        report("cannot import name 'AutoModel' from 'transformers'", transformers="99.0.0"),
        report("cannot import name 'Trainer' from 'transformers'"),  # only the oldest releases lack it
        report(ADAMW, installed("transformers/trainer.py")),  # the library disagrees with itself
        report("BertTokenizer has no attribute encode_plus"),  # its class has a `__getattr__`
    ],
)
def test_what_the_source_cannot_settle_is_not_sure(unsure):
    assert explain(unsure).known is False


@pytest.mark.parametrize(
    ("message", "code", "text"),
    [
        ("MyModel.__init__() got an unexpected keyword argument 'tokenizer'", "", "import transformers"),
        ("Trainer.__init__() got an unexpected keyword argument 'gpus'", "Trainer(gpus=1)", "class Trainer:"),
        (
            "Trainer.__init__() got an unexpected keyword argument 'max_epochs'",
            "",
            "from engine import Trainer",
        ),
        ("Trainer.__init__() got an unexpected keyword argument 'tokenizer'", "Trainer(tokenizer=t)", ""),
        ("Trainer.__init__() got an unexpected keyword argument 'num_nodes'", "Trainer(num_nodes=2)", ""),
        ("__init__() got an unexpected keyword argument 'discrete_action'", "MultiAgentEnv(world)", ""),
        ("forward() got an unexpected keyword argument 'mask'", "model(x, mask=m)", "import torch"),
        ("train() got an unexpected keyword argument 'epochs'", "train(epochs=3)", "import torch"),
        ("Trainer.__init__() got an unexpected keyword argument 'eval_dataset'", "", ""),
        ("'GCN' object has no attribute 'fit'", "", "import torch"),
        ("'NoneType' object has no attribute 'dtype'", "", "import torch"),
        ("module 'mymodule' has no attribute 'compile'", "", ""),
        ("CUDA out of memory", "", ""),
    ],
)
def test_the_readers_own_code_gets_no_version_advice(message, code, text):
    assert explain(report(message, own(code), text=text, transformers="5.0.0")) is None


def test_a_name_that_was_served_at_run_time_is_not_called_a_typo(library):
    library({"1.0": {"__init__.py": "def __getattr__(name):\n    if name == 'old':\n        return 1"}})
    assert explain(report("module 'mylib' has no attribute 'old'")) is None


def test_a_bare_class_name_is_the_public_one_and_not_a_deeper_namesake():
    # torch's quantised `Embedding` gained this method late; `torch.nn.Embedding` has always had it.
    assert explain(report("type object 'Embedding' has no attribute 'from_pretrained'")) is None


def test_an_old_python_names_the_class_only_in_the_call():
    message = "__init__() got an unexpected keyword argument 'gpus'"
    cause, sure, facts = said(message, own("trainer = pl.Trainer(gpus=1)"))
    assert (cause, sure) == ("removed", True) and '"pytorch-lightning<2.0"' in facts


def test_an_override_that_lacks_a_new_keyword_is_told_to_take_it():
    call = installed("transformers/trainer.py", "loss = self.compute_loss(model, inputs)", "training_step")
    cause, _, facts = said(
        "Trainer.compute_loss() got an unexpected keyword argument 'num_items_in_batch'", call
    )
    assert (
        cause == "outdated-override"
        and "`num_items_in_batch=None, **kwargs`" in facts
        and "Upgrade:" not in facts
    )


def test_an_override_of_a_private_method_gets_the_release_that_it_was_written_for():
    call = installed(
        "transformers/modeling_utils.py", "self._set_gradient_checkpointing(enable=True)", "enable"
    )
    message = "Zebra._set_gradient_checkpointing() got an unexpected keyword argument 'enable'"
    assert explain(report(message, call)).advice.commands == ('python -m pip install "transformers<4.35"',)


def test_a_keyword_inherited_from_another_library_is_that_librarys_change():
    _, _, facts = said("SFTConfig.__init__() got an unexpected keyword argument 'evaluation_strategy'")
    assert '"transformers<4.51"' in facts


def test_a_library_that_the_user_added_is_used(library):
    library({"1.0": {"__init__.py": "def old(): ..."}, "1.2": {"__init__.py": ""}})
    assert '"mylib<1.1"' in said("module 'mylib' has no attribute 'old'")[2]  # 1.1 was not read


def test_paths_imply_versions_unless_they_are_stated_or_contradict():
    old, new = (
        installed("transformers/modeling_bert.py"),
        installed("transformers/models/llama/modeling_llama.py"),
    )
    assert implied_versions(report("x", old)) == {"transformers": "<4.0"}
    assert implied_versions(report("x", new, own(""))) == {"transformers": ">=4.28"}
    assert implied_versions(report("x", old, transformers="3.1.0")) == {}
    assert implied_versions(report("x", old, new)) == {}


@pytest.mark.parametrize(
    ("name", "frames", "failure", "sure", "install"),
    [
        ("cv2", [], "missing-package", True, "opencv-python"),
        ("sklearn", [], "missing-package", True, "scikit-learn"),
        ("PIL", [], "missing-package", True, "Pillow"),
        ("datasets", [own("from datasets import load_dataset")], "missing-package", True, "datasets"),
        ("datasets", [], "missing-package", False, "datasets"),
        ("apex", [], "missing-package", True, None),
        ("zorp", [], "missing-package", False, None),
        ("zorp", [own("import zorp")], "missing-package", True, None),
        ("zorp", [own("import zorp", "/home/me/thing/train.py")], "missing-package", True, None),
        ("zorp", [own("import zorp", "tools/train.py")], "missing-package", False, None),
        ("zorp", [own("import zorp", "/home/me/thing/tools/train.py")], "missing-package", False, None),
        ("zorp", [own("import zorp", "/home/me/Zorp-main/a.py")], "project-module-not-on-path", True, None),
        ("zorp", [own("import zorp", "/home/me/zorp-fork/train.py")], "missing-package", False, None),
        ("zorp", [own("from zorp.core import go", "tools/a.py")], "project-module-not-on-path", True, None),
        ("zorp", [installed("somelib/a.py")], "missing-package", False, None),
        ("zorp", [own("from .built.zorp import overlaps")], "missing-package", False, None),
        ("zorp_pytorch", [], "missing-package", True, None),
        ("zorp_utils", [own("import zorp_utils")], "project-module-not-on-path", False, None),
        ("zorp.models", [], "project-module-not-on-path", True, None),
        ("zorp.ldm.video", [], "project-module-not-on-path", False, None),
        ("datasets", [own("from datasets import build_dataset")], "project-module-not-on-path", True, None),
        ("datasets.coco", [], "project-module-not-on-path", True, None),
        ("models", [own("import models")], "project-module-not-on-path", True, None),
        ("tts.api", [own("import tts.api", "/home/me/tts/run.py")], "project-module-not-on-path", True, None),
        ("utils", [installed("somelib/a.py")], "project-module-not-on-path", False, None),
    ],
)
def test_a_missing_module(name, frames, failure, sure, install):
    explanation = explain(report(f"No module named '{name}'", *frames))
    assert (explanation.failure_id, explanation.known) == (failure, sure)
    commands = explanation.advice.commands if explanation.advice else ()
    assert commands == ((f"python -m pip install {install}",) if install else ())


@pytest.mark.parametrize(
    "name", ["vllm._C", "_bz2", "tkinter", "tensorflow.contrib", "transformers_modules.a"]
)
def test_a_module_that_is_neither_a_package_nor_a_folder_is_left_alone(name):
    assert explain(report(f"No module named '{name}'")) is None


def test_an_unknown_architecture_gets_the_release_that_brought_it():
    def explained(key, *frames, text="AutoModel fails", **versions):
        error = Error("KeyError", f"'{key}'", frames)
        return explain(Report(text=text, error=error, versions=versions))

    explanation = explained("cohere")
    assert (explanation.failure_id, explanation.known) == ("model-type-unknown", True)
    assert '"transformers>=4.39' in explanation.advice.commands[0]
    assert not explained("cohere", transformers="4.45.0").known
    assert explained("opt", installed("transformers/models/auto/configuration_auto.py")).known
    assert explained("opt") is None
    assert explained("cohere", text="") is None
    assert explained("cohere", own("keys[provider]")) is None
    assert explained("labels") is None


def test_a_package_that_did_import_is_not_off_the_path():
    first = own("from zorp.models.speech import Speech", "/me/zorp/bin/train.py")
    second = own("from zorp.models.gone import Gone", "/me/zorp/models/speech.py")
    assert explain(report("No module named 'zorp.models.gone'", first, second)) is None


def test_a_name_in_every_release_refutes_the_failures_about_removed_ones():
    message = "cannot import name '{}' from 'pytorch_lightning.loggers'"
    assert explain(report(message.format("WandbLogger"))).rules_out == ("release-change",)
    assert explain(report(message.format("LightningLoggerBase"))).rules_out == ()


def test_an_instance_attribute_may_only_be_unset_unless_the_version_lacks_it():
    message, text = "'Trainer' object has no attribute 'split_idx'", "from pytorch_lightning import Trainer"
    assert said(message, text=text)[:2] == ("removed", False)
    assert said(message, text=text, **{"pytorch-lightning": "2.1.0"})[:2] == ("removed", True)


def test_a_trainer_is_no_librarys_until_the_report_says_whose():
    assert explain(report("'Trainer' object has no attribute 'split_idx'", own("self.split_idx"))) is None


def test_an_argument_that_became_required():
    missing = "__init__() missing 1 required positional argument: '{}'"
    cause, sure, facts = said(missing.format("parameters"), own("ema = EMAModel(model=nets, power=0.75)"))
    assert (cause, sure) == ("newly-required", True)
    assert '"diffusers<0.12"' in facts
    assert explain(report(missing.format("out_features"), own("layer = nn.Linear(3)"))) is None


def test_an_attribute_that_an_old_pickle_lacks_is_no_reason_to_upgrade():
    assert explain(report("'Upsample' object has no attribute 'recompute_scale_factor'")) is None


@given(
    st.text(max_size=30),
    st.sampled_from(["No module named '{}'", "module 'peft' has no attribute '{}'", ADAMW]),
)
def test_nothing_from_the_report_leaves_a_code_span(text, message):
    pasted = f"Zq{text}"
    frame = Frame("x.py", library=pasted)
    explanation = explain(report(message.format(pasted), frame, transformers=f"4.52{pasted}"))
    said = (*explanation.facts, explanation.cause.fix if explanation.cause else "") if explanation else ()
    for fact in said:
        assert fact.count("`") % 2 == 0
        assert "Zq" not in "".join(fact.split("`")[::2])


def test_another_kind_of_error_loads_no_history():
    script = (
        "import sys; from kb.sources.releases.source import explain; from kb.model.report import *;"
        "explain(Report(error=Error('RuntimeError', 'CUDA out of memory')));"
        "assert 'kb.releases.storage' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
