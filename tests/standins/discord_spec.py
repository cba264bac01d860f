"""Holding requests against Discord's OpenAPI description, and against the limits that it leaves out."""

import gzip
import json
from functools import cache

from tests.standins.github_spec import SPECS


@cache
def description():
    path = SPECS / "discord-rest.json.gz"
    return json.loads(gzip.decompress(path.read_bytes())) if path.exists() else None


@cache
def _validator(method, route):
    from jsonschema import Draft202012Validator

    operation = description()["paths"][route][method.lower()]
    if "requestBody" not in operation:
        return None
    schema = operation["requestBody"]["content"]["application/json"]["schema"]
    return Draft202012Validator({**schema, "components": description()["components"]})


def check_request(method, route, body):
    if description():
        _check(method, route, json.dumps(_as_described(body)))


@cache
def _check(method, route, text):
    """Validation is slow, and most tests begin with the same requests."""
    if validator := _validator(method, route):
        validator.validate(json.loads(text))


def _as_described(value, key=None):
    """The description's ids are strings. Discord also takes numbers, and discord.py sends some so."""
    if isinstance(value, dict):
        return {name: _as_described(inner, name) for name, inner in value.items()}
    if isinstance(value, list):
        return [_as_described(item) for item in value]
    return (
        str(value) if key in ("id", "message_id", "channel_id", "guild_id") and type(value) is int else value
    )


def _units(text):
    return len((text or "").encode("utf-16-le")) // 2


def check_message(body):
    """Discord's documented limits, and the bot's own promises: no ping and no code block left open."""
    assert body["allowed_mentions"]["parse"] == [], "it may ping"
    assert not any(map(body["allowed_mentions"].get, ("users", "roles", "replied_user"))), "it may ping"
    embeds, rows = body.get("embeds") or [], body.get("components") or []
    assert body.get("content") or embeds, "it is empty"
    assert len(embeds) <= 10
    texts = []
    for embed in embeds:
        assert len(embed.get("fields", [])) <= 25
        texts += [(embed.get("title"), 256), (embed.get("description"), 4096)]
        texts.append((embed.get("footer", {}).get("text"), 2048))
        for field in embed.get("fields", []):
            assert field["name"].strip() and field["value"].strip(), "a field is empty"
            texts += [(field["name"], 256), (field["value"], 1024)]
    assert sum(_units(text) for text, _ in texts) <= 6000, "the embeds are too long together"
    for text, most in [(body.get("content"), 2000), *texts]:
        assert _units(text) <= most, f"over {most}: {text}"
        assert (text or "").count("```") % 2 == 0, f"a code block is left open: {text}"
    assert len(rows) <= 5 and all(1 <= len(row["components"]) <= 5 for row in rows)
    buttons = [button for row in rows for button in row["components"]]
    assert all(len(button["label"]) <= 80 and len(button["custom_id"]) <= 100 for button in buttons)
    assert len({button["custom_id"] for button in buttons}) == len(buttons), "two buttons share an id"
