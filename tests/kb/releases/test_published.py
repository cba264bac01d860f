import pytest

from kb.errors import KbError
from kb.package_index.index import Index
from kb.releases import published as storage
from kb.releases.building import publications
from kb.releases.published import published
from kb.releases.storage import added_folder


def release(distribution, version):
    return next(each for each in published(distribution) if each.version == version)


@pytest.mark.slow
def test_a_requirement_of_one_systems_wheel_is_marked(package_index, make_wheel, make_source):
    linux = ["Num_Py (>=1.9.*)", "triton==2.0", 'pytest; extra == "test"']
    make_wheel("1.0", {}, requires=linux, tag="cp311-cp311-manylinux1_x86_64")
    make_wheel("1.0", {}, requires=["num-py>=1.9"], tag="cp38-abi3-win_amd64")
    make_wheel("1.0", {}, tag="cp313-cp313t-macosx_11_0_arm64")
    package_index.yanked = {make_source("1.1", {"setup.py": ""}).name}
    index = Index()
    first, second = record = publications.with_requirements(index, index.releases("mylib"))
    assert first.requirements == ("num-py>=1.9", 'triton==2.0; sys_platform == "linux"')
    assert first.wheels == ("3.11 linux-x86_64", "3.8+ windows-x86_64")
    assert second == ("1.1", "2024-06-16", ">=3.9", (), True, True, None)
    added_folder().mkdir(parents=True)
    (added_folder() / "mylib.published").write_bytes(storage.encode(record))
    assert published("MyLib") == (first, second)


@pytest.mark.parametrize(
    ("distribution", "version", "python", "system", "fits"),
    [
        ("torch", "1.13.1", "3.12", None, False),
        ("torch", "2.2.0", "3.12.4", "windows", True),
        ("torch", "2.3.0", None, "macos-x86_64", False),
        ("numpy", "1.26.4", "3.13", None, False),
        ("opencv-python", "4.10.0.84", "3.13", "linux", True),
        ("transformers", "4.40.0", "3.13", "macos", True),
        ("basicsr", "1.4.2", None, None, False),
    ],
)
def test_which_shipped_releases_have_a_wheel(distribution, version, python, system, fits):
    assert release(distribution, version).has_wheel(python, system) is fits


def test_shipped_dates_and_requirements():
    assert release("numpy", "2.0.0").date == "2024-06-16"
    assert "torch==2.2.0" in release("torchvision", "0.17.0").requirements
    assert "torch>=1.7" in release("basicsr", "1.4.2").requirements
    [triton] = [line for line in release("torch", "2.0.1").requirements if line.startswith("triton")]
    assert triton.startswith('triton==2.0.0; sys_platform == "linux"')
    assert published("no-such-thing") == published("../releases/torch") == ()


@pytest.mark.parametrize(
    ("content", "said"), [(b"knownfail-published 2\n", "newer knownfail"), (b"\n", "cannot be read")]
)
def test_a_record_that_cannot_be_used_is_refused_by_name(content, said):
    added_folder().mkdir(parents=True)
    (added_folder() / "mylib.published").write_bytes(content)
    with pytest.raises(KbError, match=f"mylib.published.*{said}"):
        published("mylib")
