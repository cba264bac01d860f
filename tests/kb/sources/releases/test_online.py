"""Answers for packages that are not shipped, from an index on loopback."""

import json
import os
import subprocess
import sys
import threading
import venv
import zipfile
from contextlib import suppress

import pytest
from click.testing import CliRunner

import kb
from kb.cli.search import command as search
from kb.engine import Engine
from kb.errors import InputError
from kb.model.question import Environment, Question
from kb.releases.online import cache, sampling, session
from kb.releases.published import published
from tests.standins.package_index import Handler, serving

pytestmark = pytest.mark.slow

SITE = "/venv/lib/python3.11/site-packages"
VERSIONS = [f"1.{minor}.{patch}" for minor in range(15) for patch in (0, 1)]
LACKS_IT = f"ImportError: cannot import name 'old_helper' from 'mylib.tools' ({SITE}/mylib/tools.py)"
IMPORT = "from mylib.tools import old_helper"


def traceback(*frames, error):
    lines = [f'  File "{path}", line 1, in {function}\n    {code}' for path, function, code in frames]
    return "\n".join(["Traceback (most recent call last):", *lines, error])


OWN_IMPORT = traceback(("/work/train.py", "<module>", IMPORT), error=LACKS_IT)
CALLERS_IMPORT = traceback(
    ("/work/train.py", "<module>", "import myapp"),
    (f"{SITE}/myapp/__init__.py", "<module>", IMPORT),
    error=LACKS_IT,
)


def ask(text, **fields):
    return Engine().answer(Question(text, online=True, **fields))


def commands(answer):
    return " ".join(answer.advice.commands)


def is_from_releases(answer):
    return any(cause.status == "from_releases" for failure in answer.failures for cause in failure.causes)


def opened(index):
    return {path for path in index.asked if path.startswith("/files/")}


@pytest.fixture
def index(package_index, make_wheel):
    """`mylib` loses `old_helper` in 1.9.1, and in 1.4.0 gains `new_helper` and a keyword of `Model`."""
    for position, version in enumerate(VERSIONS):
        is_new = position >= VERSIONS.index("1.4.0")
        helpers = "def old_helper(): ...\n" * (position < VERSIONS.index("1.9.1"))
        files = {
            "__init__.py": "from .models import Model\n",
            "tools.py": "from ._helpers import *\n",
            "_helpers.py": helpers + "def new_helper(): ...\n" * is_new,
            "models.py": "from . import base\nclass Model(base.Base): ...\n",
            "base.py": f"class Base:\n    def __init__(self, size{', drop_rate=0' * is_new}): ...\n",
        }
        make_wheel(version, files)
    return package_index


@pytest.fixture
def myapp(index, make_wheel):
    """It moves the import in 0.6.0, and does without it from 0.8.0."""

    def make(requires=()):
        for minor in range(12):
            files = {
                "__init__.py": IMPORT if minor < 6 else "from . import compat",
                "compat.py": IMPORT * (6 <= minor < 8),
            }
            make_wheel(f"0.{minor}.0", files, name="myapp", requires=requires if minor >= 8 else ())

    return make


def test_finds_the_very_patch_that_lost_a_name_from_few_releases(index):
    answer = ask(OWN_IMPORT)
    assert "mylib up to 1.9.0 and gone from 1.9.1" in answer.advice.text
    assert "<1.9.1" in commands(answer)
    assert answer.advice.sure
    assert len(opened(index)) < len(VERSIONS) / 2


def test_upgrades_a_library_that_is_too_old(index):
    answer = ask(OWN_IMPORT.replace("old_helper", "new_helper") + "\n\nmylib==1.2.1")
    assert commands(answer) == 'python -m pip install "mylib>=1.4.0"'


def test_follows_a_keyword_through_a_reexport_to_a_base_class(index):
    error = "TypeError: Base.__init__() got an unexpected keyword argument 'drop_rate'"
    text = traceback(("/work/train.py", "<module>", "mylib.Base(3, drop_rate=0.1)"), error=error)
    assert "mylib>=1.4.0" in commands(ask(f"{text}\n\nmylib==1.2.1"))
    assert "mylib>=1.4.0" in commands(ask(f"{text}\n\nmylib==1.2.1".replace("Base", "Model")))


def test_upgrades_the_caller_to_the_first_release_that_does_without(myapp):
    myapp()
    answer = ask(CALLERS_IMPORT)
    assert commands(answer) == 'python -m pip install "myapp>=0.8,<0.9"'
    assert "myapp uses it up to 0.7, and 0.8 does not" in answer.advice.text


def test_the_callers_requirements_reach_the_resolver_for_that_question_only(myapp):
    myapp(requires=["mylib<0.5"])
    answer = ask(CALLERS_IMPORT)
    assert "myapp" not in commands(answer)
    assert "<1.9.1" in commands(answer)
    assert published("myapp") == published("mylib") == ()


def test_the_pythons_of_a_release_reach_the_resolver(index):
    assert "3.9" in ask(OWN_IMPORT.replace("python3.11", "python3.8")).advice.text


def test_reads_source_archives_without_running_them(package_index, make_source, tmp_path):
    setup = f"open({str(tmp_path / 'ran')!r}, 'w')"
    for version, tools in {"1.0": "def old_helper(): ...", "1.1": ""}.items():
        make_source(version, {"setup.py": setup, "mylib/__init__.py": "", "mylib/tools.py": tools})
    assert "mylib<1.1" in commands(ask(OWN_IMPORT))
    assert not (tmp_path / "ran").exists()


def test_reads_on_from_a_stored_history_only_for_a_newer_release(package_index, library, make_wheel):
    files = {"__init__.py": "", "tools.py": "def old_helper(): ..."}
    library({"1.0.0": files, "1.1.0": files})
    for version in ("1.2.0", "1.3.0", "1.4.0"):
        make_wheel(version, files if version == "1.2.0" else files | {"tools.py": ""})
    ask(f"{OWN_IMPORT}\n\nmylib==1.1.0")
    assert not package_index.asked
    assert "mylib<1.3" in commands(ask(f"{OWN_IMPORT}\n\nmylib==1.4.0"))


def test_advises_no_release_after_the_questions_date(index):
    assert not is_from_releases(ask(OWN_IMPORT, as_of="2020-01-01"))


def test_sends_nothing_without_the_setting_and_says_what_it_would_add(index, myapp, monkeypatch):
    myapp()
    for value in ("", "0", "False"):
        monkeypatch.setenv("KB_ONLINE", value)
        assert any(
            "--online" in note and "mylib and myapp" in note for note in kb.search(CALLERS_IMPORT).notes
        )
    assert not index.asked
    assert not cache.folder().exists()


def test_the_setting_and_the_option_turn_it_on(index, monkeypatch):
    printed = CliRunner().invoke(search, ["--online", "--json", OWN_IMPORT]).output
    assert "<1.9.1" in json.loads(printed)["advice"]["text"]
    printed = (
        CliRunner().invoke(search, ["--online", "--batch", "-"], json.dumps({"body": OWN_IMPORT})).output
    )
    assert "<1.9.1" in json.loads(printed)["advice"]["text"]
    monkeypatch.setenv("KB_ONLINE", "1")
    assert "<1.9.1" in commands(kb.search(OWN_IMPORT))
    monkeypatch.setenv("KB_ONLINE", "maybe")
    with pytest.raises(InputError, match="KB_ONLINE"):
        kb.search(OWN_IMPORT)


@pytest.mark.parametrize(
    "text",
    [
        OWN_IMPORT.replace(SITE, "/work"),
        OWN_IMPORT.replace("/work/", "/work/mylib/"),
        traceback(
            ("/work/train.py", "<module>", "import mylib"),
            error="ModuleNotFoundError: No module named 'mylib'",
        ),
        "AttributeError: module 'mylib' has no attribute 'old_helper'",
    ],
)
def test_sends_no_name_that_may_be_the_projects_own(index, text):
    assert not ask(text).notes
    assert not index.asked
    assert not any("--online" in note for note in kb.search(text).notes)


@pytest.mark.parametrize(
    "frame",
    [
        (f"{SITE}/myapp/private.py", "<module>", IMPORT),
        (f"{SITE}/myapp/__init__.py", "load_private", IMPORT),
        (f"{SITE}/myapp/__init__.py", "<module>", f"{IMPORT}, secret"),
    ],
)
def test_does_not_use_a_look_alike(myapp, frame):
    myapp()
    answer = ask(traceback(frame, error=LACKS_IT))
    assert "myapp" not in commands(answer)
    assert any("no myapp that matches yours" in note for note in answer.notes)


def test_a_namesake_on_a_second_index_is_not_advised(index, make_wheel, tmp_path, monkeypatch):
    make_wheel("0.1.0", {"__init__.py": IMPORT}, name="myapp")
    strangers = make_wheel("99.0.0", {"__init__.py": ""}, name="myapp")
    (tmp_path / "public").mkdir()
    strangers.rename(tmp_path / "public" / strangers.name)
    with serving(tmp_path / "public") as public:
        monkeypatch.setenv("PIP_EXTRA_INDEX_URL", f"{public.url}/simple")
        assert "myapp>" not in ask(CALLERS_IMPORT).advice.text


def test_paths_alone_do_not_identify_a_package_that_never_had_the_name(index):
    assert not is_from_releases(ask(OWN_IMPORT.replace("old_helper", "private_helper")))


def test_a_version_that_the_index_lacks_is_another_package(index):
    assert not is_from_releases(ask(f"{OWN_IMPORT}\n\nmylib==7.0.0"))
    assert not opened(index)


def test_says_of_a_name_in_no_release_only_what_was_read(index):
    frames = [
        (f"{SITE}/mylib/__init__.py", "<module>", "from .models import Model"),
        ("/work/a.py", "f", IMPORT),
    ]
    answer = ask(traceback(*frames, error=LACKS_IT).replace("old_helper", "other_thing"))
    assert f"of the {len(opened(index))} mylib releases that were read" in answer.advice.text


class TestInstalled:
    @pytest.fixture
    def site(self, package_index, make_wheel, tmp_path):
        """`mylib` as the distribution `real-name`."""
        for version, tools in {"1.0.0": "def old_helper(): ...", "1.1.0": "pass"}.items():
            with zipfile.ZipFile(make_wheel(version, {}, name="real_name"), "a") as wheel:
                wheel.writestr("mylib/__init__.py", "NAME = 'public'")
                wheel.writestr("mylib/tools.py", tools)
        site = tmp_path / "site-packages"
        with zipfile.ZipFile(tmp_path / "dist/real_name-1.1.0-py3-none-any.whl") as wheel:
            wheel.extractall(site)
        (site / "real_name-1.1.0.dist-info/RECORD").write_text("mylib/__init__.py,,\n")
        return site

    def answer(self, site):
        return ask(OWN_IMPORT, environment=Environment({"real-name": "1.1.0"}, folders=(str(site),)))

    def test_asks_for_the_distributions_real_name(self, site, package_index):
        assert "real-name<1.1" in commands(self.answer(site))
        assert "/simple/mylib/" not in package_index.asked

    def test_kb_run_takes_the_option(self, site, tmp_path):
        venv.create(tmp_path / "env", symlinks=True)
        site.replace(next(tmp_path.glob("env/lib/*/site-packages")))
        (tmp_path / "train.py").write_text(IMPORT)
        command = [sys.executable, "-m", "kb", "run", "--online", tmp_path / "env/bin/python", "train.py"]
        ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert "real-name<1.1" in ran.stderr

    def test_other_files_under_that_name_are_another_package(self, site):
        (site / "mylib/__init__.py").write_text("NAME = 'private'")
        assert not is_from_releases(self.answer(site))

    def test_a_checkout_is_not_sent(self, site, package_index):
        (site / "real_name-1.1.0.dist-info/direct_url.json").write_text("{}")
        self.answer(site)
        assert not package_index.asked


def does_without(answer):
    return answer.advice is None and any("does without" in each for each in answer.notes)


def test_an_index_that_is_down_costs_only_a_note(index):
    index.status = 503
    answer = ask(OWN_IMPORT)
    assert does_without(answer)
    assert answer.advice == kb.search(OWN_IMPORT).advice


def test_an_index_that_trickles_is_left_behind(index, monkeypatch):
    done = threading.Event()

    def trickle(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 99999\r\n\r\n")
        with suppress(OSError):
            while not done.wait(0.02):
                handler.wfile.write(b" ")

    monkeypatch.setattr(Handler, "do_GET", trickle)
    monkeypatch.setattr(session, "SECONDS", 0.3)
    assert does_without(ask(OWN_IMPORT))
    done.set()


@pytest.mark.parametrize(
    ("module", "limit", "value"),
    [
        (session, "MOST_BYTES", 12_000),
        (sampling, "MOST_RELEASES", 6),
        (session, "_waiting", threading.Semaphore(0)),
    ],
)
def test_a_search_that_meets_a_limit_claims_nothing(index, monkeypatch, module, limit, value):
    monkeypatch.setattr(module, limit, value)
    assert does_without(ask(OWN_IMPORT))


def test_a_damaged_release_is_left_out(index):
    (index.folder / "mylib-1.0.0-py3-none-any.whl").write_bytes(b"no zip")
    assert "<1.9.1" in commands(ask(OWN_IMPORT))


def test_the_cache_serves_again_ages_and_survives_damage(index):
    first = ask(OWN_IMPORT)
    index.asked.clear()
    assert ask(OWN_IMPORT) == first
    assert not index.asked
    for path in cache.folder().iterdir():
        os.utime(path, (0, path.stat().st_mtime - 7200))
    assert ask(OWN_IMPORT) == first
    assert index.asked == ["/simple/mylib/"]
    for path in cache.folder().iterdir():
        path.write_bytes(b"damaged")
    assert ask(OWN_IMPORT) == first
    assert not is_from_releases(kb.search(OWN_IMPORT))


def test_the_cache_is_bounded(index, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 1000)
    ask(OWN_IMPORT)
    assert 0 < sum(path.stat().st_size for path in cache.folder().iterdir()) <= 1000


def test_finds_a_name_that_only_some_patches_of_one_minor_version_had(package_index, make_wheel):
    for patch in range(20):
        make_wheel(f"8.0.{patch}", {"__init__.py": "", "tools.py": "old_helper = 1" * (patch in (6, 7))})
    assert "<8.0.8" in commands(ask(OWN_IMPORT))


def test_finds_a_use_that_only_a_few_of_many_releases_had(index, make_wheel):
    for patch in range(40):
        make_wheel(f"0.1.{patch}", {"__init__.py": IMPORT * (patch in (14, 15))}, name="myapp")
    assert "myapp>=0.1.16" in commands(ask(CALLERS_IMPORT))
