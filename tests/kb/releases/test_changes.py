"""The index of what a library's classes gained or lost all at once."""

from kb.releases import changes, storage
from kb.releases.building import histories
from kb.releases.rows import Rows


def classes(body, count=4):
    return "\n".join(f"class Layer{number}:\n    {body}" for number in range(count))


def rows_of(sources, make_wheel, tmp_path):
    files = [make_wheel(f"{major}.0", {"__init__.py": text}, "zebra") for major, text in enumerate(sources)]
    found = histories.add_from_files(files, storage.added_folder(), lambda line: None)
    (tmp_path / "index").write_bytes(changes.encode(found))
    return Rows(tmp_path / "index")


def test_a_member_and_a_keyword_that_many_classes_lost_are_found_by_name(make_wheel, tmp_path):
    sources = [classes("def run_all(self, pad_mask, size): ..."), classes("def run_all(self): ...")]
    index = rows_of([*sources, classes("pass")], make_wheel, tmp_path)
    assert index.row("where run_all") == index.row("where run_all(pad_mask)")
    assert index.row("where run_all") == [["zebra", "zebra", "Layer0", 4]]
    assert index.row("where run_all(size)") is None  # a plain word


def test_a_change_in_a_few_classes_is_left_out(make_wheel, tmp_path):
    sources = [classes("def run_all(self): ...", 2), classes("pass", 2)]
    assert rows_of(sources, make_wheel, tmp_path).row("where run_all") is None


def test_the_shipped_index_has_the_mask_helper_that_transformers_dropped():
    assert changes.changes_of("_prepare_decoder_attention_mask")[0].package == "transformers"
