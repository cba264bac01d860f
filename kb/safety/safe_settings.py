"""The settings that are safe to advise, from data/safe_settings.toml."""

from functools import cache

from kb.tables import read_table


@cache
def safe_settings() -> dict[str, dict[str, dict[str, str]]]:
    """By kind and then by name, each with its `value` and perhaps a `risk`."""
    return read_table("safe_settings.toml")


def risks_in(text: str) -> list[str]:
    """A sentence for each setting in the text that lowers a protection, on when that is safe."""
    settings = (one for kind in safe_settings().values() for name, one in kind.items() if name in text)
    return list(dict.fromkeys(one["risk"] for one in settings if "risk" in one))
