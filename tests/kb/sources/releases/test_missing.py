import pytest

import kb
from tests.thread_samples import traceback


@pytest.fixture(autouse=True)
def no_model(monkeypatch):
    monkeypatch.setenv("KB_MODEL", "none")


@pytest.mark.parametrize(
    ("name", "arguments", "sure"),
    [
        ("clip", "git+https://github.com/openai/CLIP.git", True),
        ("flash_attn", "flash-attn --no-build-isolation", False),
    ],
)
def test_a_package_that_a_plain_install_would_not_give_gets_its_own_command(name, arguments, sure):
    advice = kb.search(traceback(f"ModuleNotFoundError: No module named '{name}'")).advice
    assert (advice.commands, advice.sure) == ((f"python -m pip install {arguments}",), sure)


def test_a_package_that_comes_with_the_project_is_built_from_its_submodule():
    advice = kb.search(traceback("ModuleNotFoundError: No module named 'simple_knn'")).advice
    assert "git submodule update" in advice.commands[0] and "./submodules/simple-knn" in advice.commands[1]


def test_a_package_that_is_another_on_each_system_gets_no_sure_install_where_the_system_is_unknown():
    error = "ModuleNotFoundError: No module named 'triton'"
    advice = kb.search(error).advice
    assert (advice.sure, advice.commands) == (False, ())
    on_windows = kb.search(f"I am on Windows 11.\n{error}").advice
    assert on_windows.sure and on_windows.commands == ("python -m pip install triton-windows",)


def missing_in(script):
    frame = f'  File "{script}", line 9, in <module>\n    from basicsr.data import create_dataset'
    error = "ModuleNotFoundError: No module named 'basicsr'"
    return kb.search(f"Traceback (most recent call last):\n{frame}\n{error}")


@pytest.mark.parametrize("script", ["basicsr/train.py", "/home/a/BasicSR-master/basicsr/train.py"])
def test_a_script_inside_the_missing_package_is_the_projects_own(script):
    answer = missing_in(script)
    assert answer.failures[0].id == "project-module-not-on-path"
    assert "pip install basicsr" not in answer.advice.text


@pytest.mark.parametrize(("script", "sure"), [("/home/a/basicsr/try.py", False), ("/home/a/try.py", True)])
def test_a_folder_that_only_has_the_packages_name_leaves_the_install_in_doubt(script, sure):
    advice = missing_in(script).advice
    assert (advice.commands, advice.sure) == (("python -m pip install basicsr",), sure)
