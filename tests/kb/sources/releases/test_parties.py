"""Parties that no history dates: unread packages, plug-ins, checkouts and namesakes."""

from dataclasses import replace

import pytest

from kb.engine import Engine
from kb.model.question import Question
from kb.model.report import Frame
from kb.sources.releases.source import explain
from tests.kb.sources.releases.reports import SITE, installed, own, report, said

NODE = own("", "C:/ComfyUI/custom_nodes/Some-Nodes/nodes.py")


@pytest.mark.parametrize(
    ("message", "frames", "cause"),
    [
        ("No module named 'okapi.legacy'", [], None),
        ("No module named 'okapi.legacy'", [installed("zebra/a.py")], "other-release"),
        (
            f"cannot import name 'a' from 'blip.b' ({SITE}/blip/b.py)",
            [installed("zebra/a.py")],
            "other-release",
        ),
        ("cannot import name 'gcd' from 'fractions'", [installed("okapi/a.py")], "other-release"),
        (
            "Client.__init__() got an unexpected keyword argument 'a'",
            [installed("okapi/a.py")],
            "other-release",
        ),
        (
            "Client.__init__() got an unexpected keyword argument 'a'",
            [own("f(a=1)"), installed("okapi/a.py")],
            None,
        ),
        ("cannot import name 'gcd' from 'fractions'", [own("")], None),
        ("No module named 'okapi.misc'", [installed("okapi/__init__.py")], None),
        ("No module named 'okapi.models'", [own("", "/me/okapi/train.py")], None),
        ("cannot import name 'load_dataset' from 'datasets' (unknown location)", [], "empty-folder"),
        ("cannot import name 'nn' from 'torch' (/home/me/torch.py)", [], "shadowed"),
        ("cannot import name 'AdamW' from 'transformers' (/home/me/app/transformers/__init__.py)", [], None),
        ("module 'execution' has no attribute 'run'", [NODE], "plugin-and-host"),
        ("No module named 'comfy.ldm.new'", [NODE], "plugin-and-host"),
        ("forward_orig() got an unexpected keyword argument 'mask'", [NODE], "plugin-and-host"),
        ("module 'comfy.sd' has no attribute 'a'", [], "plugin-and-host"),
        (
            "module 'modules.shared' has no attribute 'a'",
            [own("", "/sd-webui/extensions/x/a.py")],
            "plugin-and-host",
        ),
        ("module 'modules.shared' has no attribute 'a'", [own("", "/app/extensions/x/a.py")], None),
        ("'NoneType' object has no attribute 'shape'", [NODE], None),
        ("No module named 'cv2'", [NODE], "not-installed"),
        (
            "cannot import name 'Zorp' from 'trl'",
            [own("", "/me/trl/examples/sft.py")],
            "script-from-checkout",
        ),
    ],
)
def test_the_parties(message, frames, cause):
    finding = explain(report(message, *frames))
    assert (finding and finding.cause and finding.cause.id) == cause


def test_with_no_history_nothing_is_called_removed_or_sure():
    advice = explain(report("module 'okapi' has no attribute 'a'", installed("zebra/a.py", "okapi.a"))).advice
    assert not advice.sure and "removed" not in advice.text


def test_a_plugin_is_named_with_its_host():
    assert said("module 'nodes' has no attribute 'a'", NODE)[2].startswith(
        "Update ComfyUI, then update `Some-Nodes`"
    )


def test_a_models_own_code_gets_a_pin_and_no_edit():
    path = "/root/.cache/huggingface/modules/transformers_modules/a/modeling.py"
    frame = Frame(path, 1, "<module>", "from transformers.deepspeed import x", "transformers_modules")
    fix = said("No module named 'transformers.deepspeed'", frame)[2]
    assert fix.startswith("Install a release of transformers") and "came with the model" in fix


def test_a_slip_of_case_is_sure():
    cause, sure, fix = said("module 'torch.nn' has no attribute 'Relu'", own("nn.Relu()"))
    assert (cause, sure) == ("never-released", True) and "`ReLU` instead of `Relu`" in fix


def test_a_package_that_cannot_be_imported_is_upgraded_unless_the_machine_is_at_fault():
    def finding(message, line="import okapi"):
        asked = report(message, own(line), installed("okapi/__init__.py"))
        return explain(replace(asked, error=replace(asked.error, type="ValueError")))

    assert finding("mutable default for field").advice.commands == ("python -m pip install -U okapi",)
    assert finding("CUDA is not available") is None
    assert finding("mutable default for field", "okapi.load(a)") is None


def test_a_note_says_what_reading_the_index_could_add():
    text = f"ImportError: cannot import name 'a' from 'blip' ({SITE}/blip/__init__.py)"
    assert [note for note in Engine().answer(Question(text)).notes if "--online" in note and "blip" in note]
    assert (
        not Engine().answer(Question("ImportError: cannot import name 'a' from 'mine' (/me/mine.py)")).notes
    )
