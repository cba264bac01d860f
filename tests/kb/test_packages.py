import re
import tomllib
from typing import get_args

import pytest

from kb import packages
from kb.settings import DATA

TEXT = (DATA / "packages.toml").read_text(encoding="utf-8")


def test_the_head_of_the_file_explains_every_field_and_trait():
    explained = set(re.findall(r"^#   (\w+)  ", TEXT, re.MULTILINE))
    assert explained == {*packages.Package._fields, *get_args(packages.Trait)} - {"name"}


def test_the_traits_in_use_are_those_declared():
    used = {trait for package in packages.registry().values() for trait in package.traits}
    assert used == set(get_args(packages.Trait))


def test_no_package_or_alias_is_listed_twice():
    data = tomllib.loads(TEXT)
    aliases = [alias for package in packages.registry().values() for alias in package.aliases]
    names = [*data["plain"].split(), *data["packages"], *aliases]
    assert len(names) == len(set(names))


@pytest.mark.parametrize(
    ("name", "requirement"),
    [
        ("cv2", "opencv-python"),
        ("flash_attn", "flash-attn"),
        ("google.protobuf", "protobuf"),
        ("pkg_resources", "setuptools<81"),
        ("apex", None),
        ("cuda", None),
    ],
)
def test_what_to_install(name, requirement):
    assert packages.registry()[name].requirement == requirement


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("np.float", "numpy.float"), ("F", "torch.nn.functional"), ("npx.np", "npx.np"), ("", "")],
)
def test_aliases_are_spelt_out(typed, meant):
    assert packages.unaliased(typed) == meant


def test_import_names_and_distributions_lead_to_each_other():
    assert [packages.key_of(name) for name in ("PIL", "my_Lib")] == ["pillow", "my-lib"]
    assert packages.of_distribution("Scikit_Learn").name == "sklearn"
    assert packages.of_distribution("setuptools").name == "setuptools"
    assert packages.of_distribution("nobody-knows") is None


def test_traits():
    assert packages.has("triton", "beneath")
    assert not any(packages.has(name, "beneath") for name in ("peft", "unheard_of", None))
    assert packages.mentions("application").search("AUTOMATIC1111/stable-diffusion-WebUI")
    assert not packages.mentions("other_framework").search("an ajax call")
