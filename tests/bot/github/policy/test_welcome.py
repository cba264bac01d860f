"""Whole issues, read and matched by the real engine."""

import pytest

from bot.github.policy.conversation import Conversation, Post
from bot.github.policy.rules import why_not_unasked
from kb.engine import shared_engine
from kb.model.project import Declared, Project
from kb.model.question import Question

REPO = "acme/trainer"
SITE = "/env/lib/python3.11/site-packages"
SIZES = (
    "RuntimeError: The size of tensor a (8) must match the size of tensor b (5) at non-singleton dimension 1"
)
MASK = "RuntimeError: Subtraction, the `-` operator, with a bool tensor is not supported."
MEMORY = "torch.cuda.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB"
CARD_IN_USE = (
    f"{MEMORY} (GPU 0; 24.00 GiB total capacity; 3.00 GiB already allocated; 1.00 GiB free; "
    "3.50 GiB reserved in total by PyTorch)"
)
FORK = "RuntimeError: Cannot re-initialize CUDA in forked subprocess."
HEADER = "safetensors_rust.SafetensorError: Error while deserializing header: InvalidHeaderDeserialization"
REMOVED = "ImportError: cannot import name 'is_offline_mode' from 'transformers.utils'"
NO_TQDM = "ModuleNotFoundError: No module named 'tqdm'"
LONG = "The run began in the evening and went through the first files as usual. " * 5

SCRIPT = ["/home/ann/experiment.py"]
CHECKOUT = ["/home/ann/trainer-main/train.py", "/home/ann/trainer-main/nets/head.py"]
PACKAGE = [*SCRIPT, f"{SITE}/trainer/head.py"]
SERVER = [f"{SITE}/vllm/engine.py", f"{SITE}/vllm/layers.py"]
WEB_UI = ["D:/ComfyUI/execution.py", "D:/ComfyUI/custom_nodes/painter/nodes.py"]


def why_silent(error, paths, words="", title="It stops", repo=REPO, own=(), project=None):
    frames = "".join(
        f'  File "{path}", line 7, in {"step" if index else "<module>"}\n    out = torch_model(x)\n'
        for index, path in enumerate(paths)
    )
    body = f"{words}\n\n```\n{'Traceback (most recent call last):' * bool(paths)}\n{frames}{error}\n```"
    answer = shared_engine().answer(Question(body, title, project=project))
    assert answer.verdict == "known"
    failures = {failure.id: failure for failure in shared_engine().failures if failure.id not in own}
    conversation = Conversation(title, (Post(1, "ann", body, ""),))
    return why_not_unasked(answer, conversation, repo, failures) or "speaks"


@pytest.mark.parametrize("error", [SIZES, MEMORY, "RuntimeError: No CUDA GPUs are available"])
@pytest.mark.parametrize("paths", [[], SCRIPT, CHECKOUT])
def test_a_guess_is_not_offered(error, paths):
    assert "only the likeliest" in why_silent(error, paths, "Any ideas?", error)


def test_not_even_a_guess_that_is_one_command_is_offered():
    assert "only the likeliest" in why_silent(HEADER, PACKAGE, "Please help.", HEADER)


@pytest.mark.parametrize("paths", [PACKAGE, CHECKOUT, SERVER])
def test_a_step_that_was_worked_out_is_for_anybody_who_has_no_other_subject(paths):
    assert why_silent(REMOVED, paths, LONG) == "speaks"
    assert "something other" in why_silent(REMOVED, paths, LONG * 2, REMOVED)
    assert why_silent(REMOVED, paths, title="The demo does not start") == "speaks"
    assert "for a change" in why_silent(REMOVED, paths, "Do you plan to support this model?", REMOVED)


@pytest.mark.parametrize(
    "words", ["It is on an XPU.", "I built Dockerfile.rocm.", "With torch_npu.", "I compiled it."]
)
def test_no_install_is_offered_to_whoever_needs_other_builds(words):
    assert "usual builds" in why_silent(REMOVED, CHECKOUT, words)


def test_nobody_is_sent_back_to_an_older_release_of_the_project_itself():
    assert "project itself" in why_silent(REMOVED, SERVER, repo="huggingface/transformers")


def test_a_listing_that_only_asks_about_other_hardware_names_none():
    listing = "ROCM used to build PyTorch: N/A\nIs XPU available: False\nThe input is short."
    assert why_silent(REMOVED, CHECKOUT, listing) == "speaks"


def test_nobody_is_told_what_the_error_says():
    assert "misses too often" in why_silent(NO_TQDM, CHECKOUT, title=NO_TQDM)
    error = "ImportError: Please install bitsandbytes>=0.45.0 via `pip install bitsandbytes>=0.45.0` to use "
    assert "only repeats" in why_silent(f"{error}bitsandbytes quantizer.", SERVER)


def test_a_lesson_on_code_needs_a_line_to_change():
    error = "RuntimeError: Expected all tensors to be on the same device, but found at least two devices, "
    assert why_silent(f"{error}cuda:0 and cuda:1!", SCRIPT) == "speaks"
    assert "no traceback" in why_silent(f"{error}cuda:0 and cuda:1!", [])


def test_the_repositorys_requirements_make_an_answer_sure():
    error = "ModuleNotFoundError: No module named 'acmekit'"
    project = Project((Declared("acmekit", "", "requirements.txt", 1),))
    assert why_silent(error, CHECKOUT, project=project) == "speaks"
    assert why_silent(error, CHECKOUT[:1]) != "speaks"


def test_whoever_says_more_than_the_error_must_ask_for_help_or_make_it_the_title():
    assert why_silent(CARD_IN_USE, SERVER) == "speaks"
    assert "something other" in why_silent(CARD_IN_USE, SERVER, LONG)
    assert why_silent(CARD_IN_USE, SERVER, LONG, MEMORY) == "speaks"
    assert why_silent(CARD_IN_USE, SERVER, f"{LONG} Any ideas?") == "speaks"
    assert "something other" in why_silent(CARD_IN_USE, SERVER, f"{LONG * 2} Any ideas?", MEMORY)


def test_a_change_of_code_is_explained_to_whoever_can_make_it_or_asks():
    assert why_silent(MASK, CHECKOUT) == why_silent(MASK, SCRIPT, LONG, MASK) == "speaks"
    assert "project's package" in why_silent(MASK, PACKAGE)
    assert why_silent(MASK, PACKAGE, "Please help.") == "speaks"


@pytest.mark.parametrize(
    ("paths", "repo"),
    [
        (SERVER, REPO),
        ([*SCRIPT, *SERVER, f"{SITE}/timm/layers.py"], REPO),
        (WEB_UI, REPO),
        ([], "acme/sd-webui-painter"),
        (SCRIPT, "acme/vllm"),
    ],
)
def test_somebody_running_an_application_gets_advice_on_settings_but_not_on_code(paths, repo):
    assert "inside an application" in why_silent(MASK, paths, "Please help.", repo=repo)
    assert why_silent(CARD_IN_USE, paths, "Please help.", repo=repo) == "speaks"


@pytest.mark.parametrize(
    ("title", "words", "reason"),
    [
        ("Masks are not inverted", "", "for a change"),
        ("It stops", LONG, "something other"),
        (MASK, "It should accept this.", "for a change"),
        (MASK, "There is a bug in the head. Can you look?", "for a change"),
    ],
)
def test_a_bug_report_is_not_answered_with_a_lesson(title, words, reason):
    assert reason in why_silent(MASK, CHECKOUT, words, title)


def test_an_error_from_listing_the_environment_is_not_the_issues():
    assert "something other" in why_silent(NO_TQDM, ["collect_env.py"])


def test_nobody_is_told_what_they_know_or_have_tried():
    assert "already knows" in why_silent(MASK, SCRIPT, "I solved it by inverting the rows.")
    assert "that cure" in why_silent(REMOVED, SCRIPT, title="Fails with the latest transformers")
    variable = "```\nexport VLLM_WORKER_MULTIPROC_METHOD=spawn\n```"
    assert "that cure" in why_silent(FORK, SERVER, variable, FORK)


def test_another_frameworks_error_gets_no_advice_on_pytorch():
    error = "RuntimeError: CUDA error: no kernel image is available for execution on the device"
    assert "not from the libraries" in why_silent(error, [], "I built MXNet on an RTX 5090. Any ideas?")


def test_an_error_of_pythons_own_is_answered_in_a_program_without_torch():
    error = "TypeError: unsupported operand type(s) for |: 'type' and 'NoneType'"
    assert why_silent(error, PACKAGE, "It also warns about TensorFlow.") == "speaks"


def test_a_projects_own_failure_is_for_errors_in_its_own_code():
    assert why_silent(SIZES, PACKAGE, own={"broadcast-size-mismatch"}) == "speaks"
