import ast
import json
import subprocess
import sys

import pytest

from kb import code_stamps
from kb.code_stamps import ROOT, code_stamp, stamped_files
from kb.store.fixes import FINDER_MODULES
from kb.store.stamps import READER_MODULE

FILES = {
    "kb/__init__.py": "",
    "kb/toy/__init__.py": "UNUSED = 1\n",
    "kb/toy/main.py": '''"""A toy."""

import numpy
from kb.toy import (
    helper as aid,
)

RULES = DATA / "rules.toml"
PATTERN = """a
# b

c"""


def run():
    """Returns one."""
    from kb.toy.lazy import late

    return "#1"  # the first
''',
    "kb/toy/helper.py": "LIMIT = 1\n",
    "kb/toy/lazy.py": "late = 1\n",
    "kb/toy/other.py": "APART = 1\n",
    "kb/data/rules.toml": "# The rules.\npath = 'C:\\' # a drive\nmark = '#1'\n",
}


@pytest.fixture
def stamp(tmp_path_factory, monkeypatch):
    """The toy's stamp in a new folder, with some text replaced in all its files."""

    def make(old="", new=""):
        root = tmp_path_factory.mktemp("install")
        assert any(old in text for text in FILES.values())
        for name, text in FILES.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(text.replace(old, new).encode())
        monkeypatch.setattr(code_stamps, "ROOT", root)
        return code_stamp.__wrapped__("kb.toy.main")

    return make


@pytest.mark.parametrize(
    "edit",
    [
        ("\n", "\r\n"),
        ("the first", "it's the one"),
        ("  # the first", ""),
        ("RULES =", "\n# Why.\nRULES ="),
        ("import numpy\n", "import numpy\n# Why.\n"),
        ("Returns one.", 'Returns\n\n    "one".\n    '),
        ('    """Returns one."""\n', ""),
        ("A toy.", "A plaything."),
        ("The rules.", "Rules"),
        ("a drive", "the drive"),
        ("APART = 1", "APART = 2"),
        ("UNUSED = 1", "UNUSED = 2"),
    ],
)
def test_what_changes_no_result_changes_no_stamp(stamp, edit):
    assert stamp(*edit) == stamp()


@pytest.mark.parametrize(
    "edit",
    [
        ('"#1"', '"#2"'),
        ("# b", "# d"),
        ("b\n\nc", "b\nc"),
        ("    return", "return"),
        ("LIMIT = 1", "LIMIT = 2"),
        ("late = 1", "late = 2"),
        ("'#1'", "'#2'"),
    ],
)
def test_any_change_to_code_or_data_changes_the_stamp(stamp, edit):
    assert stamp(*edit) != stamp()


def test_a_stamp_depends_on_nothing_but_the_text(stamp):
    assert stamp() == "a6514d682f86b53e"


def statements(source):
    """Returns the source's tree as text, without docstrings."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            del node.body[0]
    return "".join(ast.unparse(tree).split())


def test_only_comments_and_docstrings_are_left_out_of_our_own_sources():
    for name, text in stamped_files(READER_MODULE, *FINDER_MODULES).items():
        if name.endswith(".py") and name != "kb/errors.py":  # whose classes are only docstrings
            assert statements(text) == statements((ROOT / name).read_text(encoding="utf-8")), name


WATCH = """
import json, sys
from kb.store.model import Comment, Thread
text = 'api_key = "q8Zr2LmX7vTn4KpW9sYd3HcB"\\nRuntimeError: CUDA out of memory\\nit is not working at all'
fix = "I fixed it with `pip install -U torch --extra-index-url https://example.test/simple`"
thread = Thread("a/b", 1, "", "Crash", text, comments=(Comment(fix), Comment("Thanks, that worked!")))
vague = Thread("a/b", 2, "", "Help", "cannot open the shard: no such device")
used = set()
def note_data(path):
    if ".py" not in path.rpartition("/")[2]:
        used.add(path)
def note_code(frame, event, _):
    if frame.f_code.co_name != "<module>":
        used.add(frame.f_code.co_filename)
sys.addaudithook(lambda event, details: event == "open" and note_data(str(details[0])))
{prepare}
sys.setprofile(note_code)
{work}
sys.setprofile(None)
print(json.dumps(sorted(used)))
"""


@pytest.mark.parametrize(
    ("modules", "prepare", "work"),
    [
        (["kb.safety.redaction"], "from kb.safety.redaction import redact", "redact(text)"),
        (FINDER_MODULES, "from kb.store.fix_finder.finding import find_outcome", "find_outcome(thread)"),
        (
            [READER_MODULE],
            f"from {READER_MODULE} import SignatureIndex, describe",
            "for one in (thread, vague): describe(one, SignatureIndex([]))",
        ),
    ],
    ids=["redaction", "finder", "reader"],
)
def test_a_stamp_covers_every_file_that_the_work_runs_or_reads(modules, prepare, work):
    script = WATCH.format(prepare=prepare, work=work)
    printed = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    ours = tuple(str(ROOT / package / "_")[:-1] for package in ("kb", "indexer"))
    used = {path for path in json.loads(printed) if path.startswith(ours) and "__pycache__" not in path}
    used = {path for path in used if not path.endswith(".toml.parsed")}  # which equals the table beside it
    assert used
    assert used <= {str(ROOT / name) for name in stamped_files(*modules)}
