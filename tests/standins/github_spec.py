"""Holding the stand-in's replies, and the bodies sent to it, against GitHub's OpenAPI description."""

import gzip
import json
from functools import cache
from pathlib import Path

SPECS = Path(__file__).resolve().parents[3] / "shared" / "specs"
# Fields whose value the description constrains. Of the rest, only the type matters.
ENUMERATED = {"state", "state_reason", "author_association", "type", "content", "permission"}
_passed = set()


@cache
def description():
    path = SPECS / "github-rest.json.gz"
    return json.loads(gzip.decompress(path.read_bytes()), object_hook=_with_null) if path.exists() else None


def _with_null(schema):
    """GitHub means `nullable` to admit null beside an `enum`, which OpenAPI 3.0.3 read strictly does not."""
    if schema.get("nullable") is True and "enum" in schema:
        schema["enum"].append(None)
    return schema


def outline(value, key=None):
    if isinstance(value, dict):
        return tuple((name, outline(inner, name)) for name, inner in value.items())
    if isinstance(value, list):
        return frozenset(map(outline, value))
    return value if key in ENUMERATED else type(value)


def check_reply(method, route, status, body):
    if description() and status < 300:
        response = description()["paths"][route][method.lower()]["responses"][str(status)]
        if body is not None:
            _check((method, route, status), response, body)


def check_request(method, route, body):
    if description() and body:
        _check((method, route), description()["paths"][route][method.lower()]["requestBody"], body)


def _check(place, part, body):
    """Validation is slow, so each outline of a value is validated once."""
    from openapi_schema_validator import OAS30Validator, oas30_format_checker

    schema = {**part["content"]["application/json"]["schema"], "components": description()["components"]}
    schema.pop("discriminator", None)  # it cannot tell a folder's listing, which is an array
    for value in [[item] for item in body] if isinstance(body, list) else [body]:
        if (key := (place, outline(value))) not in _passed:
            OAS30Validator(schema, format_checker=oas30_format_checker).validate(value)
            _passed.add(key)
