from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(autouse=True)
def kb_home(tmp_path, monkeypatch):
    """Every test has a store of its own, and none of the developer's settings."""
    for name in ("KB_FAILURES", "KB_MODEL", "GITHUB_TOKEN", "GH_TOKEN", "GITHUB_API_URL", "DISCORD_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("KB_HOME", str(tmp_path / "kb-home"))
    return tmp_path / "kb-home"


@pytest.fixture(scope="session")
def shared():
    """Real reports and service specifications, which are not ours to ship."""
    if not SHARED.is_dir():
        pytest.skip("no shared folder beside the checkout")
    return SHARED
