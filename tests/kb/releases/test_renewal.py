import pytest
from click.testing import CliRunner

from kb.releases import changes, published, storage
from kb.releases.building import renewal
from kb.releases.rows import Rows


@pytest.mark.slow
def test_renewal_adds_new_releases_and_one_failure_costs_only_itself(
    package_index, make_wheel, tmp_path, monkeypatch
):
    for module in (storage, published):
        monkeypatch.setattr(module, "SHIPPED", tmp_path / "data")
    make_wheel("0.1.0", {"__init__.py": "class First: ..."}, "peft")
    assert CliRunner().invoke(renewal.main, ["peft"]).exit_code == 0
    make_wheel("0.2.0", {"__init__.py": "class Second: ..."}, "peft", requires=["torch"])
    make_wheel("1.0", {"__init__.py": ""}, "no_history")
    package_index.asked.clear()

    result = CliRunner().invoke(renewal.main, ["withdrawn", "peft", "no_history"])

    assert result.exit_code == 1
    assert "withdrawn: the package index has no release" in result.output
    assert not [path for path in package_index.asked if "0.1.0" in path]
    assert storage.history_of("peft").releases == ["0.1.0", "0.2.0"]
    assert [each.requirements for each in published.published("peft")] == [(), ("torch",)]
    assert Rows(tmp_path / "data" / storage.DEFINERS).row("where Second") == [0]
    assert (tmp_path / "data" / changes.INDEX).exists()
    assert published.published("no-history") and not storage.history_of("no_history")
