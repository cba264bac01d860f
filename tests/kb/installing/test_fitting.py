from dataclasses import replace

import pytest

from kb.advice.writing import advice_from_cause, commands_in
from kb.engine import Engine
from kb.failure_loader.load import load_corpus
from kb.installing.fitting import choose_and_fit, fitted_advice
from kb.installing.rewriting import Rewriter
from kb.installing.setup import Setup
from kb.model.answer import CauseAnswer, FailureAnswer
from kb.model.finding import Finding
from kb.model.question import Environment, Question
from kb.present.view import answer_view
from kb.report_reader import read_report
from kb.sources.corpus.wording import describe

PIN = 'Go back: `python -m pip install "numpy<2"`.'


def traceback(path, error="ValueError: no", before=""):
    frame = f'  File "{path}", line 1, in <module>\n    f()'
    return f"{before}\nTraceback (most recent call last):\n{frame}\n{error}"


def on_python(version, before=""):
    return traceback(f"/home/a/env/lib/python{version}/site-packages/x/y.py", before=before)


def finding(fix, basis="cause", sure=True):
    cause = CauseAnswer(
        "c", "A cause", fix, "verified", "Reproduced on X", sure=sure, commands=commands_in(fix)
    )
    if basis != "cause":
        return Finding(advice_from_cause(cause, basis))
    failure = FailureAnswer("f", "A failure", 1, "", (cause,))
    return Finding(advice_from_cause(cause, basis), cause, failure_id="f", known=True, failure=failure)


def answer(text, *findings, **known):
    return choose_and_fit(findings, read_report(text), Question(text, as_of="2026-06-01", **known))


@pytest.mark.parametrize(
    ("text", "command", "words"),
    [
        (on_python("3.11"), 'python -m pip install "numpy<2"', "Go back"),
        (traceback("<ipython-input-3-abc>"), '%pip install "numpy<2"', "restart"),
        (on_python("3.11", "$ uv run main.py"), 'uv add "numpy<2"', "Go back"),
        (on_python("3.11", "$ uv pip install x"), 'uv pip install "numpy<2"', "Go back"),
        (
            traceback(r"D:\ComfyUI_windows_portable\python_embeded\Lib\site-packages\x\y.py"),
            r'python_embeded\python.exe -m pip install "numpy<2"',
            "folder that holds",
        ),
        (
            traceback(r"C:\stable-diffusion-webui\venv\lib\site-packages\x\y.py"),
            r'venv\Scripts\python.exe -m pip install "numpy<2"',
            "web UI's folder",
        ),
        (
            r"ImportError: cannot import name 'a' from 'x' (E:\C\python_embeded\Lib\site-packages\x\y.py)",
            r'python_embeded\python.exe -m pip install "numpy<2"',
            "folder that holds",
        ),
        ("ValueError: no", 'python -m pip install "numpy<2"', "Python 3.12 or older"),
    ],
)
def test_a_command_is_spelt_for_the_setup(text, command, words):
    found = answer(text, finding(PIN))
    assert found.advice.commands == found.failures[0].causes[0].commands == (command,)
    assert f"`{command}`" in found.advice.text
    assert words in found.advice.text
    assert found.failures[0].causes[0].status == "verified"


def test_the_commands_round_a_pip_command_are_spelt_too():
    fix = "Run `export A=1 B=on`, then `python -m pip install openmim`, then `python -m mim install mmcv`."
    assert answer(traceback("<ipython-input-3-abc>"), finding(fix)).advice.commands == (
        'import os; os.environ.update(A="1", B="on")',
        "%pip install openmim",
        "!python -m mim install mmcv",
    )
    bundled = answer(traceback(r"D:\C\python_embeded\Lib\site-packages\x\y.py"), finding(fix))
    assert bundled.advice.commands[-1] == r"python_embeded\python.exe -m mim install mmcv"


def test_words_on_a_build_go_when_the_command_takes_another():
    fix = "Run `python -m pip install torch --index-url https://download.pytorch.org/whl/cu130`.\n\n"
    fix += "Yours has no CUDA. This build needs driver 580. Or write `cu126` for `cu130`."
    assert answer(on_python("3.12"), finding(fix)).advice.text.endswith("for `cu130`.")
    assert answer(on_python("3.8"), finding(fix)).advice.text.endswith("cu124`.\n\nYours has no CUDA.")


def test_uv_upgrades_only_what_is_named():
    found = answer(on_python("3.11", "$ uv pip list"), finding("Run `python -m pip install -U peft`."))
    assert found.advice.commands == ("uv pip install peft -P peft",)


@pytest.mark.parametrize(
    ("marks", "installer", "command"),
    [
        ({".venv/pyvenv.cfg": "home = /usr\nuv = 0.9\n"}, "uv", 'uv pip install "numpy<2"'),
        ({".venv/pyvenv.cfg": "home = /usr\nuv = 0.9\n", "uv.lock": ""}, "uv", 'uv add "numpy<2"'),
        ({".venv/conda-meta/numpy-2.2.0-py311.json": ""}, "conda", 'conda install "numpy<2"'),
        ({".venv/conda-meta/history": ""}, "pip", 'python -m pip install "numpy<2"'),
    ],
)
def test_the_tool_that_made_a_local_environment_changes_it(environment, tmp_path, marks, installer, command):
    setup = environment({"numpy==2.2.0": []}, installer=installer)
    for path, content in marks.items():
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text(content)
    known = Environment({"python": "3.11.7"}, folders=setup.folders)
    assert answer("ValueError: no", finding(PIN), environment=known).advice.commands == (command,)


def test_where_nothing_fits_the_answer_gives_a_python_and_is_not_verified():
    found = answer(on_python("3.13"), finding(PIN))
    assert found.advice.commands == ("python3.12 -m venv py312", 'py312/bin/python -m pip install "numpy<2"')
    assert "no wheels for your Python 3.13" in found.advice.text
    assert found.failures[0].causes[0].status == "not_run"
    assert "this fix was not run" in found.advice.evidence


def test_an_edit_leads_where_nothing_fits():
    findings = finding(PIN), finding("Write `float`.", "releases")
    assert answer(on_python("3.12"), *findings).advice.text == PIN
    assert answer(on_python("3.13"), *findings).advice.text == "Write `float`."


def test_an_aside_that_cannot_work_says_so():
    found = answer(on_python("3.13"), finding(f"Write `float`.\n\nIt went. {PIN}"))
    assert "pip install" not in found.advice.text
    assert "It went. `numpy<2` has no wheels" in found.advice.text


def test_what_the_reader_has_is_not_advised():
    text = on_python("3.11", "imgaug==0.4.0")
    found = answer(text, finding("Upgrade: `python -m pip install -U imgaug`."))
    assert (found.advice.commands, found.advice.sure) == ((), False)
    assert "`imgaug` 0.4.0 already" in found.advice.text
    found = answer(text, finding('Run `python -m pip install "imgaug==0.4.0"`, and pass `x=1`.'))
    assert (found.advice.text, found.advice.sure) == ("Pass `x=1`.", True)


def test_a_command_that_was_changed_is_not_said_to_have_been_run():
    found = answer(on_python("3.11"), finding('Go back: `python -m pip install "torch<2.7"`.'))
    assert "torchvision==0.21.0" in found.advice.commands[0]
    assert found.advice.evidence.endswith("fitted to your packages, and not run")


def test_advice_that_grows_keeps_to_its_size_and_keeps_its_doubt():
    fix = f'{"Word " * 45}it: `python -m pip install "torch<2.7"`.\n\n{"Why. " * 70}'
    advice = answer(traceback(r"C:\Python311\Lib\site-packages\x\y.py"), finding(fix, sure=False)).advice
    assert len(advice.text) <= 700
    assert len(advice.text.split("\n\n")[0]) <= 300
    assert "download.pytorch.org" in advice.commands[0]
    assert "likeliest" in advice.text


@pytest.mark.parametrize(
    ("library", "stated", "wanted"),
    [("pandas", "", "pandas>=2.2.2,<3"), ("pandas", "pandas==2.2.3", "numpy<2"), ("nobodys", "", "numpy<2")],
)
def test_a_package_built_for_numpy_1_is_named(library, stated, wanted):
    error = "ValueError: numpy.dtype size changed, may indicate binary incompatibility. "
    error += "Expected 96 from C header, got 88 from PyObject"
    text = traceback(f"/env/lib/python3.11/site-packages/{library}/__init__.py", error, stated)
    assert Engine().answer(Question(text)).advice.commands == (f'python -m pip install "{wanted}"',)


def test_every_action_of_the_corpus_still_holds_its_commands_in_their_longest_spelling():
    embedded = {"interpreter": r"python_embeded\python.exe", "folder": "the folder that holds it"}
    rewriter = Rewriter(Setup("3.12", "windows", torch_build="cu126", **embedded))
    cut = []
    for failure in load_corpus():
        for cause in describe(failure).causes:
            if any("/whl/rocm" in command for command in cause.commands):
                assert "build for Windows" in rewriter.rewritten(cause.fix).text
                continue
            advice = fitted_advice(advice_from_cause(cause, "cause"), rewriter)
            action = advice.text.split("\n\n")[0]
            assert len(action) <= 300 and len(advice.text) <= 700
            if action.startswith("Use a build of the application"):  # its command is not for this one
                assert action.endswith("` there.")
            elif action.startswith("No release that fits `deepspeed=="):  # few were built for Windows
                assert not advice.commands
            elif len(advice.commands) < len(cause.commands) or not all(
                one in action for one in advice.commands
            ):
                cut.append(f"{failure.id}/{cause.id}: {action}")
    assert not cut, "\n".join(cut)


def test_with_no_python_shown_a_pin_that_needs_an_old_one_does_not_lead():
    error = "ModuleNotFoundError: No module named 'torchvision.transforms.functional_tensor'"
    text = traceback("/env/site-packages/basicsr/data/degradations.py", error).replace(
        "f()", "from torchvision.transforms.functional_tensor import rgb_to_grayscale"
    )
    advice = Engine().answer(Question(text)).advice
    action = advice.text.split("\n\n")[0]
    assert (
        "`from torchvision.transforms.functional import rgb_to_grayscale`" in action and not advice.commands
    )
    found = Engine().answer(Question("AttributeError: module 'PIL.Image' has no attribute 'ANTIALIAS'"))
    assert "pillow<9.1" not in found.advice.text


def test_the_package_to_rebuild_is_named():
    error = "ImportError: libcudart.so.11.0: cannot open shared object file: No such file or directory"
    found = Engine().answer(Question(traceback("/env/lib/python3.11/site-packages/mmcv/ops.py", error)))
    assert any("Reinstall `mmcv` in its build" in cause.fix for cause in found.failures[0].causes)


def test_a_brief_answer_is_drawn_as_the_whole_one_is_and_resolves_nothing_unseen():
    lead = finding("Cast it.\n\nIt is a float.")
    other = CauseAnswer("d", "Another", f"Wrap it.\n\n{PIN}", "not_run", "Not run", check="Run `pip show x`.")
    lead = replace(lead, failure=replace(lead.failure, causes=(lead.cause, other)))
    whole, brief = (answer(traceback("<ipython-input-3-abc>"), lead, brief=each) for each in (False, True))
    assert answer_view(brief) == answer_view(whole)
    assert "%pip install" in whole.failures[0].causes[1].fix
    assert [cause.fix for cause in brief.failures[0].causes] == [lead.cause.fix, "Wrap it."]


def test_a_brief_answer_fits_the_action_of_every_cause():
    lead = finding("Cast it.")
    other = CauseAnswer("d", "Another", f"{PIN}\n\nIt is too new.", "not_run", "Not run")
    lead = replace(lead, failure=replace(lead.failure, causes=(lead.cause, other)))
    whole, brief = (answer(traceback("<ipython-input-3-abc>"), lead, brief=each) for each in (False, True))
    assert answer_view(brief) == answer_view(whole)
    assert "%pip install" in brief.failures[0].causes[1].fix
