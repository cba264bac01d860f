import sys
import tomllib

import pytest

from kb import tables


@pytest.fixture(autouse=True)
def built(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "BUILT", tmp_path)


def test_every_built_table_is_read_without_the_parser(monkeypatch):
    parsed = {path.name: tomllib.loads(path.read_text("utf-8")) for path in tables.DATA.glob("*.toml")}
    tables.build_tables()
    monkeypatch.setitem(sys.modules, "tomllib", None)
    assert parsed and {name: tables.read_table(name) for name in parsed} == parsed


@pytest.mark.parametrize(("file", "content", "value"), [("a.toml", "a = 2", 2), ("a.toml.parsed", "", 1)])
def test_an_edited_table_or_a_damaged_copy_is_parsed_again(tmp_path, monkeypatch, file, content, value):
    monkeypatch.setattr(tables, "DATA", tmp_path)
    (tmp_path / "a.toml").write_text("a = 1")
    tables.build_tables()
    (tmp_path / file).write_text(content)
    assert tables.read_table("a.toml") == {"a": value}
