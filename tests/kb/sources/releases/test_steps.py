"""Which step is chosen, on small libraries that the tests publish themselves."""

import pytest

from kb.engine import Engine
from kb.model.question import Environment, Question
from kb.model.report import Frame
from kb.releases import storage
from kb.releases.building import histories
from kb.sources.releases.source import explain
from tests.kb.sources.releases.reports import SITE, installed, own, report, said

GONE = "cannot import name 'old' from 'zebra'"
USES, FREE = "from zebra import old", "import zebra"
IN_USER = installed("user/core.py", USES)


@pytest.fixture
def publish(make_wheel):
    def add(name, releases):
        files = [make_wheel(version, sources, name) for version, sources in releases.items()]
        histories.add_from_files(files, storage.added_folder(), lambda line: None)

    return add


@pytest.fixture
def user(publish):
    """Publishes `zebra`, which drops `older` in 1.1 and `old` in 2.0, and `user` with these `core.py`."""
    names = {"1.0.0": "old = older = 1", "1.1.0": "old = 1", "2.0.0": "new = 1", "3.0.0": "new = newest = 1"}
    publish("zebra", {version: {"__init__.py": source} for version, source in names.items()})

    def add(cores):
        publish("user", {version: {"__init__.py": "", "core.py": core} for version, core in cores.items()})

    return add


def commands(*frames, **versions):
    return [
        each.removeprefix("python -m pip install ")
        for each in explain(report(GONE, *frames, **versions)).advice.commands
    ]


def test_a_dependency_is_upgraded_to_its_first_release_that_does_without(user):
    user({"0.1.0": USES, "0.2.0": USES, "0.3.0": FREE, "0.4.0": FREE})
    finding = explain(report(GONE, IN_USER, user="0.1.0", zebra="2.0.0"))
    assert finding.advice.commands == ('python -m pip install "user>=0.3,<0.4"',)
    assert "user uses it up to 0.2, and 0.3 does not" in finding.advice.text
    assert finding.advice.sure and finding.rules_out == ("no-computed-step",)


def test_a_guarded_import_is_no_use(user):
    user({"0.1.0": USES, "0.2.0": f"try:\n    {USES}\nexcept ImportError:\n    old = None"})
    assert commands(IN_USER) == ['"user>=0.2"']


def test_the_upgrade_goes_past_its_first_minor_version_only_in_a_known_environment(user, tmp_path):
    user({"1.0.0": USES, "1.1.0": FREE, "1.2.0": FREE, "2.0.0": FREE})
    assert commands(IN_USER) == ['"user>=1.1,<1.2"']
    here = Question("", environment=Environment(folders=(str(tmp_path),)))
    assert '"user>=1.1,<2.0"' in explain(report(GONE, IN_USER), here).advice.commands[0]


def test_the_upgrade_passes_over_a_release_that_wants_what_is_not_installed(user):
    user({"0.1.0": USES, "0.2.0": "from zebra import newest", "0.3.0": FREE})
    assert commands(IN_USER, zebra="2.0.0") == ['"user>=0.3"']
    assert commands(IN_USER, zebra="3.0.0") == ['"user>=0.2,<0.3"']


def test_no_upgrade_takes_away_what_the_readers_own_line_imports(user):
    user({"0.1.0": f"{USES}\nhelper = 1", "0.2.0": FREE})
    assert commands(own("from user.core import helper"), IN_USER, zebra="2.0.0") == ['"zebra<2.0"']


def test_the_library_is_pinned_where_the_latest_dependency_is_the_broken_one(user):
    user({"0.1.0": USES, "0.2.0": USES})
    advice = explain(report(GONE, IN_USER, zebra="2.0.0")).advice
    assert advice.commands == ('python -m pip install "zebra<2.0"',)
    assert "No release of user does without it" in advice.text


def test_the_pin_keeps_the_rest_of_what_the_dependency_imports(user):
    user({"0.1.0": "from zebra import old, older"})
    assert commands(IN_USER, zebra="2.0.0") == ['"zebra<1.1"']


def test_a_stated_release_that_uses_the_name_stands_in_for_a_traceback(user):
    user({"0.1.0": USES, "0.2.0": FREE})
    text = "import user"
    assert commands(text=text, user="0.1.0", zebra="2.0.0") == ['"user>=0.2"']
    assert commands(text=text, user="0.2.0", zebra="2.0.0") == ['"zebra<2.0"']


def test_a_pin_has_both_bounds_where_the_library_may_be_too_old(publish):
    sources = ["", "", "", "old = 1", ""]
    publish("zebra", {f"1.{minor}.0": {"__init__.py": source} for minor, source in enumerate(sources)})
    assert commands(own(USES)) == ['"zebra>=1.3.0,<1.4"']


def test_a_name_that_one_patch_lacked_gets_the_patch_that_put_it_back(publish):
    sources = {"1.0.0": "old = 1", "1.1.0": "", "1.1.1": "old = 1"}
    publish("zebra", {version: {"__init__.py": source} for version, source in sources.items()})
    assert commands(own(USES)) == commands(own(USES), zebra="1.1.0") == ['"zebra>=1.1.1"']


def test_an_unread_patch_is_moved_to_the_one_that_was_read(publish):
    publish("zebra", {version: {"__init__.py": "old = 1"} for version in ("1.0.0", "1.1.3")})
    assert commands(own(USES), zebra="1.1.0") == ['"zebra==1.1.3"']


def test_an_edit_names_the_file_and_line_but_never_of_a_pickle(publish):
    files = {"1.0.0": "a.py", "1.1.0": "b.py"}
    publish(
        "zebra", {version: {"__init__.py": "", file: "class Net: ..."} for version, file in files.items()}
    )
    missing = "No module named 'zebra.a'"
    fix = said(missing, own("from zebra.a import Net", "/home/me/train.py"))[2]
    assert fix.startswith("`train.py`, line 1: write `from zebra.b import Net`")
    assert '"zebra<1.1"' in said(missing, own("net = pickle.load(file)"))[2].split("\n")[0]


@pytest.fixture
def moved(publish):
    """Publishes a `zebra` that moves these classes from `a` to `b` in 1.1."""

    def add(*names):
        classes = "".join(f"class {name}: ...\n" for name in names)
        sources = {"1.0.0": {"a.py": classes}, "1.1.0": {"a.py": "", "b.py": classes}}
        publish("zebra", {version: {"__init__.py": "", **files} for version, files in sources.items()})

    return add


def action(message, *frames, **options):
    return said(message, *frames, **options)[2].split("\n")[0]


def test_an_edit_takes_in_every_name_of_the_line_that_moved(moved):
    moved("Net", "Head", "Neck")
    line = own("from zebra.a import Net, Head")
    assert "`from zebra.b import Net, Head`" in action("cannot import name 'Net' from 'zebra.a'", line)


def test_a_moved_attribute_is_rewritten_where_it_is_used(moved):
    moved("Net")
    assert "write `zebra.b.Net` wherever" in action("module 'zebra.a' has no attribute 'Net'", own("a.Net()"))


def test_where_many_names_went_at_once_only_code_that_the_reader_typed_is_edited(moved):
    moved("Net", "Head", "Neck", "Tail")
    message, line = "cannot import name 'Net' from 'zebra.a'", "from zebra.a import Net"
    assert '"zebra<1.1"' in action(message, own(line))
    assert "from zebra.b import Net" in action(message, own(line, "<ipython-input-1-a>"))


def test_a_call_to_a_private_method_is_not_mended_by_dropping_a_keyword():
    message = (
        "GenerationMixin._extract_past_from_model_output() got an unexpected keyword argument "
        "'standardize_cache_format'"
    )
    assert '"transformers' in action(message)


def test_an_old_call_that_lacks_a_new_argument_gets_the_release_before():
    message = (
        "FluxSingleTransformerBlock.forward() missing 1 required positional argument: 'encoder_hidden_states'"
    )
    assert '"diffusers<0.35"' in action(message)


@pytest.mark.parametrize(
    ("message", "code", "bound"),
    [
        ("module 'numpy' has no attribute 'bool8'", "np.bool8", "numpy<2.0"),
        (
            "hf_hub_download() got an unexpected keyword argument 'use_auth_token'",
            "hf_hub_download(",
            "hub<1.0",
        ),
    ],
)
def test_a_pin_goes_no_further_back_than_a_deprecation_served_the_name(message, code, bound):
    assert bound in action(message, installed("zorp/a.py", code))


@pytest.mark.parametrize(
    ("message", "version", "action"),
    [
        (
            "Scheduler.__init__() takes 2 positional arguments but 3 were given",
            "1.1.0",
            "the argument for `verbose`",
        ),
        ("Scheduler.step() takes 1 positional argument but 2 were given", "1.0.0", '"zebra>=1.1.0"'),
        ("mel() takes 0 positional arguments but 2 were given", "1.1.0", "`rate=`, `size=`"),
    ],
)
def test_a_changed_count_of_arguments(publish, message, version, action):
    source = (
        "def mel({}rate, size): ...\n"
        "class Scheduler:\n def __init__(self, rate{}): ...\n def step(self{}): ..."
    )
    versions = {"1.0.0": source.format("", ", verbose=0", ""), "1.1.0": source.format("*, ", "", ", epoch=0")}
    publish("zebra", {version: {"__init__.py": text} for version, text in versions.items()})
    fix = said(message, own("run()"), text="from zebra import Scheduler, mel", zebra=version)[2]
    assert action in fix.split("\n")[0]


def test_a_count_that_was_always_wrong_is_no_release_change(publish):
    publish("zebra", {version: {"__init__.py": "def mel(rate): ..."} for version in ("1.0.0", "1.1.0")})
    message = "mel() takes 1 positional argument but 2 were given"
    assert explain(report(message, text="from zebra import mel")) is None


TRAINING = installed("transformers/trainer.py", "self.training_step(model, inputs)", "train")


@pytest.mark.parametrize(
    ("message", "frames", "text", "bound", "sure"),
    [
        ("'MyTrainer' object has no attribute 'do_grad_scaling'", [TRAINING, own("")], "", "<4.35", True),
        (
            "'Loop' object has no attribute 'use_apex'",
            [],
            "from transformers import Trainer\nclass Loop(Trainer):",
            "<",
            False,
        ),
        ("'XGRPOTrainer' object has no attribute 'num_iterations'", [], "", "trl<0.16", False),
        (
            "__init__() got an unexpected keyword argument 'logging_dir'",
            [],
            "accelerate launch",
            "<0.20",
            False,
        ),
    ],
)
def test_a_class_that_is_not_named_is_found_by_its_base(message, frames, text, bound, sure):
    advice = explain(report(message, *frames, text=text)).advice
    assert bound in advice.commands[0] and advice.sure is sure


def test_could_not_find_is_a_missing_name():
    message = (
        f"Could not find Qwen3ForCausalLM neither in <module 'transformers.models.qwen2' from '{SITE}/a.py'> "
        "nor in <module 'transformers' from 'b.py'>!"
    )
    assert '"transformers>=4.51' in said(message, transformers="4.46.0")[2]


def test_no_release_after_the_questions_date_is_advised():
    asked = report("cannot import name 'Qwen3ForCausalLM' from 'transformers'", transformers="4.46.0")

    def on(date):
        return explain(asked, Question("", as_of=date))

    assert on("2025-03-01").cause.id == "never-released"
    assert on("2025-04-06").advice.commands == ('python -m pip install "transformers>=4.51.0"',)


def test_where_no_pin_has_wheels_the_dependencys_file_is_edited():
    path = "/env/lib/python3.12/site-packages/basicsr/data/degradations.py"
    code = "from torchvision.transforms.functional_tensor import rgb_to_grayscale"
    frame = Frame(path, 8, "<module>", code, "basicsr")
    advice = explain(report("No module named 'torchvision.transforms.functional_tensor'", frame)).advice
    assert advice.text.startswith(
        "`basicsr/data/degradations.py`, line 8: write `from torchvision.transforms."
    )
    assert "pip install" not in advice.text


def test_a_computed_step_leads_a_curated_cue_but_not_in_the_readers_own_code():
    def advice(path):
        text = (
            f'Traceback (most recent call last):\n  File "{path}", line 3, in <module>\n    x = np.float(1)\n'
            "AttributeError: module 'numpy' has no attribute 'float'"
        )
        answer = Engine().answer(Question(text))
        assert answer.failures[0].id == "numpy-removed-alias"
        return answer.advice

    assert advice("train.py").basis == "cause"
    assert "numpy<1.24" in advice(f"{SITE}/zorp/a.py").commands[0]


@pytest.fixture
def environment(tmp_path):
    """A folder of packages with `zorp` from an index, and `local` from a checkout."""
    for name, distribution in (("zorp", "zorp_core"), ("local", "local")):
        info = tmp_path / f"{distribution}-1.0.dist-info"
        info.mkdir()
        (info / "RECORD").write_text(f"{name}/__init__.py,,\n")
        (info / "METADATA").write_text(f"Name: {distribution}\nVersion: 1.0\n")
    (tmp_path / "local-1.0.dist-info/direct_url.json").write_text("{}")
    return Question("", environment=Environment(folders=(str(tmp_path),)))


def test_with_no_history_only_a_name_that_is_installed_from_an_index_goes_to_pip(environment):
    def advice(caller, question=None):
        message = f"cannot import name 'a' from 'blip' ({SITE}/blip/__init__.py)"
        return explain(report(message, installed(f"{caller}/__init__.py")), question).advice

    assert advice("zorp", environment).commands == ("python -m pip install -U zorp-core",)
    assert advice("zorp").commands == advice("local", environment).commands == ()
    assert "`zorp` and `blip`" in advice("zorp").text and not advice("zorp").sure


def test_an_override_is_dated_by_the_first_classes_that_gained_the_keyword():
    assert '"transformers<4.38"' in action(
        "Zebra.forward() got an unexpected keyword argument 'cache_position'"
    )


def test_a_pin_goes_before_the_next_major_version_of_the_package_that_asks(user):
    user({"1.0.0": USES, "2.0.0": FREE})
    advice = explain(report(GONE, IN_USER)).advice
    assert advice.commands == ('python -m pip install "zebra<2.0"',) and '"user>=2.0"' in advice.text


@pytest.mark.parametrize("package", ["mmdet", "quagga"])
def test_a_checkout_that_lacks_its_version_file_is_installed(package):
    frame = own("from .version import __version__", f"/work/repo/{package}/__init__.py")
    assert "install -e ." in action(f"No module named '{package}.version'", frame)


def test_a_newly_required_argument_is_to_be_passed_only_where_the_readers_call_is_shown():
    message = "check_model_inputs() missing 1 required positional argument: 'func'"
    _, _, fix = said(message, own("@check_model_inputs()", "Cell In[1]"))
    assert fix.startswith("Pass `func`")
    for frames in ([own("from speech import Model", "Cell In[1]")], [installed("speech/model.py")], []):
        assert said(message, *frames)[2].startswith("Install the transformers that the call was written for")


@pytest.mark.parametrize(
    "message", ["module 'zebra' has no attribute 'Reader'", "cannot import name 'Reader' from 'zebra.ocr'"]
)
def test_a_name_with_no_history_and_no_package_that_asks_for_it_gets_no_advice(message):
    assert explain(report(message)) is None
