"""Plans against the shipped record. Each is made as of a past day, so that no new release changes it."""

import pytest

from kb.installing.planning import plan
from kb.installing.releases import _first_for_numpy_2, applying, release_of
from kb.installing.resolving import Unresolvable, resolve
from kb.installing.setup import Setup
from kb.releases.published import published

INDEX = "https://download.pytorch.org/whl/"


def reader(python="3.11", system="linux", as_of="2026-06-01", **fields):
    return Setup(python, system, as_of=as_of, **fields)


@pytest.mark.parametrize(
    ("wanted", "python", "instead"),
    [
        ("torch<2.0", "3.12", "3.10"),  # its torchvision has none for 3.11
        ("torchvision<0.17", "3.12", "3.11"),
        ("numpy<2", "3.13", "3.12"),
        ("transformers==4.40.2", "3.13", "3.12"),  # its tokenizers would have to be compiled
        ("transformers<4.35", "3.13", "3.12"),  # and not some release from before it bounded tokenizers
        ("gradio<4.0", "3.13", "3.12"),  # nor one from before it bounded NumPy
        ("torch>=2.6", "3.8", "3.9"),
    ],
)
def test_a_bound_with_no_wheels_gives_the_python_that_has_them(wanted, python, instead):
    found = plan([wanted], reader(python))
    assert f"`{wanted}`" in found.obstacle
    assert f"Python {python}" in found.obstacle
    assert found.python == instead
    assert plan([wanted], reader(instead)).fits


def test_with_no_python_known_the_limit_is_given_only_where_there_is_one():
    assert plan(["numpy<2"], reader(None)).python == "3.12"
    assert plan(["numpy<2"], reader(None, installed={"torch": "2.1.0"})).python is None
    assert plan(["transformers<5"], reader(None)).python is None


@pytest.mark.parametrize(
    ("wanted", "python"),
    [("gradio<4.0", "3.12"), ("datasets<2.15", None), ("transformers<4.35", "3.12")],
)
def test_a_guessed_python_narrows_no_bound(wanted, python):
    found = plan([wanted], reader(None))
    assert found.arguments == (wanted,)
    assert found.python == python


def test_the_readers_releases_show_which_pythons_they_may_have():
    found = plan(["numpy<2"], reader(None, installed={"scipy": "1.10.1"}))
    assert (found.arguments, found.python) == (("numpy<2",), None)


def test_one_packages_floor_is_held_against_anothers_cap():
    """torchaudio 2.11 asks only for a torch from 2.11 on, and this torchvision for 2.1."""
    found = plan(["torchvision<0.17"], reader())
    assert found.arguments == ("torchvision<0.17", "torchaudio==2.1.2", "numpy<2")


def test_the_newest_torch_of_an_index_needs_no_bound():
    family = ("torch", "torchvision")
    found = plan(family, reader("3.12", "windows", torch_build="cu118"), removed=family)
    assert found.arguments[:2] == family


def test_the_table_of_builds_for_numpy_2_agrees_with_the_record():
    """No wheel from before NumPy 2's first candidate runs on it, and none that does forbids it."""
    checked = 0
    for name, first in _first_for_numpy_2().items():
        if release := release_of(name, first):
            checked += 1
            needs = [each for each in applying(release.requirements, reader()) if each.name == "numpy"]
            assert release.date >= "2024-03-30" and not release.yanked, name
            assert all("2.0.0" in each.specifier for each in needs), name
        else:
            assert not published(name), name
    assert checked > 10


def test_torch_never_moves_alone():
    found = plan(["torch<2.7"], reader())
    assert found.arguments == ("torch<2.7", "torchvision==0.21.0", "torchaudio==2.6.0")


def test_only_the_installed_companions_move_and_torchcodec_by_its_table(environment):
    setup = environment({"torch==2.9.0": [], "torchcodec==0.8.0": []})
    assert plan(["torch<2.8"], setup).arguments == ("torch<2.8", "torchcodec==0.5")


def test_a_package_that_takes_any_torch_does_not_move_it():
    setup = reader(system="windows", torch_build="cu128")
    assert plan(["bitsandbytes"], setup, upgrade=True).arguments == ("bitsandbytes",)


def test_a_missing_companion_is_fitted_to_the_torch_that_is_there():
    assert plan(["torchvision"], reader(installed={"torch": "2.5.1"})).arguments == ("torchvision==0.20.1",)


@pytest.mark.parametrize(
    ("system", "build", "index"),
    [
        ("windows", "cu121", "cu124"),
        ("windows", "cu126", "cu126"),
        ("linux", "cu118", "cu118"),
        ("linux", "cpu", "cpu"),
    ],
)
def test_the_readers_build_of_torch_is_kept(system, build, index):
    found = plan(["torch<2.7"], reader(system=system, torch_build=build, installed={"torch": "2.7.0"}))
    assert found.arguments[-2:] == ("--index-url", INDEX + index)


def test_an_upgrade_stops_where_the_readers_cuda_does():
    found = plan(["torch>=2.6"], reader(torch_build="cu118", installed={"torch": "2.1.0"}))
    assert found.changes["torch"] == "2.7.1"
    assert found.arguments[-1] == INDEX + "cu118"


def test_an_index_with_nothing_for_the_python_gives_way_unless_the_gpu_needs_it():
    family = ["torch", "torchvision"]
    assert plan(family, reader("3.8"), index="cu128").arguments[-1] == INDEX + "cu124"
    assert plan(family, reader("3.8", least_build="cu128"), index="cu128").python == "3.9"
    assert plan(family, reader(system="macos"), index="cu128").arguments == tuple(family)


def test_a_dependant_that_would_break_moves_too():
    found = plan(
        ["huggingface-hub<1.0"], reader(installed={"transformers": "5.0.0", "huggingface-hub": "1.3.0"})
    )
    assert found.arguments == ("huggingface-hub<1.0", "transformers==4.57.6")


def test_a_dependant_of_unknown_version_is_named_so_that_pip_heeds_it():
    found = plan(["huggingface-hub<1.0"], reader(present=frozenset({"transformers", "numpy"})))
    assert found.arguments == ("huggingface-hub<1.0", "transformers")


def test_an_upgrade_stays_within_what_a_dependant_accepts():
    setup = reader(installed={"transformers": "4.50.0", "huggingface-hub": "0.26.0"})
    found = plan(["huggingface-hub"], setup, upgrade=True)
    assert "transformers" not in found.changes
    assert found.arguments[0].startswith("huggingface-hub==0.36.")


def test_a_package_with_no_record_is_heeded_then_moved_and_never_if_it_is_a_checkout(environment):
    packages = {"numpy==2.2.0": [], "nobodys-tool==3.0": ["numpy>=2,<2.3"], "my-app==1": ["numpy>=1.25"]}
    setup = environment(packages, checkouts=["my-app"])
    assert plan(["numpy>=2.2.1"], setup).arguments == ("numpy>=2.2.1,<=2.2.6",)
    assert plan(["numpy<2"], setup).arguments == ("numpy<2", "nobodys-tool<3.0")
    assert "would break your `my-app` 1, which needs `numpy>=1.25`" in plan(["numpy<1.25"], setup).obstacle


def test_an_old_complaint_is_no_obstacle(environment):
    setup = environment({"numpy==2.2.0": [], "my-app==1": ["numpy==1.19.0"]}, checkouts=["my-app"])
    assert plan(["numpy<2"], setup).arguments == ("numpy<2",)


def test_an_upgrade_does_not_raise_what_it_need_not():
    found = plan(["scipy>=1.11"], reader("3.12", installed={"numpy": "1.26.0"}))
    assert list(found.changes) == ["scipy"]
    assert found.arguments[0].startswith("scipy>=1.11,<=1.16.")


@pytest.mark.parametrize("name", ["basicsr", "deepspeed", "openai-whisper", "nobodys-package"])
def test_source_only_and_unknown_packages_are_installable(name):
    found = plan([name], reader("3.12"))
    assert (found.fits, found.arguments) == (True, (name,))


def test_a_release_that_pins_an_unbuildable_one_does_not_fit():
    assert not plan(["faster-whisper==1.0.0"], reader()).fits
    assert plan(["faster-whisper==1.1.0"], reader()).fits


def test_what_the_reader_has_is_needless():
    assert plan(["imgaug"], reader(installed={"imgaug": "0.4.0"}), upgrade=True).needless
    assert plan(["numpy<2"], reader(installed={"numpy": "1.26.4"})).needless
    assert plan(["transformers>=4.40"], reader(installed={"transformers": "4.57.1"})).needless
    assert not plan(["numpy<2"], reader(installed={"numpy": "1.26.4"}), removed={"numpy"}).needless
    assert not plan(["transformers"], reader(installed={"transformers": "4.50.0"})).needless


def test_no_later_release_than_the_day_is_advised():
    assert (
        plan(["transformers"], reader(as_of="2024-01-01"), upgrade=True).changes["transformers"] == "4.36.2"
    )
    assert "by 2024-01-01" in plan(["transformers>=4.45"], reader(as_of="2024-01-01")).obstacle


def test_a_release_newer_than_the_record_is_no_obstacle():
    assert plan(["accelerate>=900"], reader(as_of=None)).arguments == ("accelerate>=900",)


def test_requirements_resolve_to_pins_or_name_the_conflict():
    pins = resolve(["torch<2.2", "torchvision", "numpy<2"], reader("3.11"))
    assert (pins["torch"], pins["torchvision"], pins["numpy"]) == ("2.1.2", "0.16.2", "1.26.4")
    with pytest.raises(Unresolvable, match="huggingface-hub"):
        resolve(["transformers>=5", "huggingface-hub<1"], reader())


def test_a_release_that_was_built_for_numpy_1_takes_numpy_back_with_it():
    def arguments(numpy):
        return plan(["scikit-learn<1.3"], reader(installed={"numpy": numpy})).arguments

    assert arguments("2.2.0") == ("scikit-learn<1.3", "numpy<2")
    assert arguments("1.26.4") == ("scikit-learn<1.3",)
    assert plan(["scikit-learn<1.3"], reader("3.8")).arguments == ("scikit-learn<1.3",)  # it has no NumPy 2
