"""Likeliest steps where no history dates the error, and histories that are no evidence."""

import pytest

import kb
from kb.sources.releases.eras import explain_era
from tests.kb.sources.releases.reports import SITE, installed, report

REMOTE = "/root/.cache/huggingface/modules/transformers_modules/a/modeling_a.py"
GENERATE = f"{SITE}/transformers/generation/utils.py"


def advice(monkeypatch, error, *paths, before=""):
    monkeypatch.setenv("KB_MODEL", "none")
    frames = "".join(f'  File "{path}", line 9, in run\n    go()\n' for path in ("run.py", *paths))
    return kb.search(f"{before}\n\nTraceback (most recent call last):\n{frames}{error}").advice


@pytest.mark.parametrize(
    ("error", "paths", "before", "action"),
    [
        ("TypeError: 'Stripes' object is not subscriptable", [REMOTE], "", "`transformers_version`"),
        (
            "TypeError: 'Stripes' object is not subscriptable",
            [REMOTE],
            "transformers==5.1.0",
            "transformers<5",
        ),
        ("IndexError: tuple index out of range", [GENERATE, "a/modeling_a.py"], "", "`transformers_version`"),
        ("NameError: name 'Stripe' is not defined", [f"{SITE}/okapi/a.py"], "", "-U okapi"),
        ("AttributeError: 'Stripes' object has no attribute 'zebra'", [f"{SITE}/okapi/a.py"], "", "-U okapi"),
        ("AttributeError: 'Trainer' object has no attribute 'accelerator_backend'", [], "", "lightning<"),
    ],
)
def test_the_likeliest_step_says_how_to_tell(monkeypatch, error, paths, before, action):
    found = advice(monkeypatch, error, *paths, before=before)
    assert action in found.text.split("\n\n")[0] and not found.sure and "To tell" in found.text


@pytest.mark.parametrize(
    ("error", "path"),
    [
        ("ValueError: give me a zebra", REMOTE),
        ("TypeError: 'Stripes' object is not subscriptable", "a/modeling_a.py"),
        ("NameError: name 'Stripe' is not defined", "a/b.py"),
        ("NameError: name 'timm' is not defined", f"{SITE}/okapi/a.py"),
        ("AttributeError: 'NoneType' object has no attribute 'decoder_zebra'", f"{SITE}/okapi/a.py"),
        ("AttributeError: 'Stripes' object has no attribute 'zebra'", f"{SITE}/transformers/trainer.py"),
    ],
)
def test_other_errors_there_get_none(monkeypatch, error, path):
    assert advice(monkeypatch, error, path) is None


def test_a_plain_attribute_of_releases_that_cannot_be_installed_is_a_coincidence(monkeypatch):
    error = "AttributeError: 'GPT2TokenizerFast' object has no attribute 'tokenizer'"
    assert advice(monkeypatch, error, f"{SITE}/okapi/a.py").commands == (
        "python -m pip install -U transformers",
    )


def test_an_eggs_name_gives_the_release(monkeypatch):
    path = f"{SITE}/transformers-2.8.0-py3.8.egg/transformers/modeling_roberta.py".replace("3.11", "3.8")
    error = f"cannot import name 'RobertaPreTrainedModel' from 'transformers.modeling_roberta' ({path})"
    assert ",<4.0" in advice(monkeypatch, f"ImportError: {error}").commands[0]


def test_a_hosts_verdict_is_read_where_the_title_repeats_it(monkeypatch):
    monkeypatch.setenv("KB_MODEL", "none")
    verdict = "Error occurred when executing Zebra:"
    text = f"{verdict}\nThe loader fails with my file\n\n{verdict}\n\nmodule 'comfy.sd' has no attribute 'a'"
    assert kb.search(text).advice.cause == "plugin-and-host"


def test_sister_packages_move_together(monkeypatch):
    monkeypatch.setenv("KB_MODEL", "none")
    text = "import unsloth\n\nImportError: cannot import name 'a' from 'unsloth_zoo.b'"
    assert kb.search(text).advice.commands == ("python -m pip install -U unsloth unsloth-zoo",)


def test_an_upgrade_stops_where_another_package_would_have_to_follow(monkeypatch):
    error = "TypeError: Trainer.__init__() got an unexpected keyword argument 'processing_class'"
    monkeypatch.setenv("KB_MODEL", "none")
    (command,) = kb.search(f"trl==0.12.2\n\n{error}").advice.commands
    assert command.endswith(',<4.47"')


@pytest.mark.parametrize(
    ("versions", "pin"),
    [
        ("peft==0.4.0\ntransformers==4.46.0", "transformers==4.30.2"),
        ("peft==0.4.0", None),
        ("peft==0.13.2\ntransformers==4.46.0", None),
    ],
)
def test_a_package_much_older_than_its_library_gets_the_library_of_its_day(monkeypatch, versions, pin):
    error = "ValueError: too many values to unpack (expected 2)"
    found = advice(
        monkeypatch, error, f"{SITE}/peft/peft_model.py", f"{SITE}/transformers/a.py", before=versions
    )
    assert (pin in found.commands[0] and not found.sure) if pin else found is None


def test_an_undefined_name_of_an_extra_gets_that_package():
    found = explain_era(report("name 'LoraConfig' is not defined", installed("trl/trainer/a.py")), None)
    assert found.advice.commands == ("python -m pip install peft",) and not found.advice.sure
