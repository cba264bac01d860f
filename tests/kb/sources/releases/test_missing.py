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
        ("simple_knn", "submodules/simple-knn --no-build-isolation", False),
        ("flash_attn", "flash-attn --no-build-isolation", False),
    ],
)
def test_a_package_that_a_plain_install_would_not_give_gets_its_own_command(name, arguments, sure):
    advice = kb.search(traceback(f"ModuleNotFoundError: No module named '{name}'")).advice
    assert (advice.commands, advice.sure) == ((f"python -m pip install {arguments}",), sure)
