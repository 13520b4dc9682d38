"""A contract's JSON Schemas as documents. What they say about a value is in `shapes`."""

from functools import lru_cache
from typing import Any

import msgspec
from jsonschema import Draft202012Validator, SchemaError

_NAMED_PARTS = ("properties", "$defs")
_DATA = ("examples", "default", "enum", "const")


def properties(schema: Any) -> dict[str, dict[str, Any]]:
    declared = schema.get("properties", {}) if isinstance(schema, dict) else {}
    return {name: part if isinstance(part, dict) else {} for name, part in declared.items()}


def without_extensions(schema: Any) -> Any:
    """The x- keywords are for the gateway. To a model they are only tokens."""
    if isinstance(schema, list):
        return [without_extensions(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    plain = {
        key: value if key in _DATA else without_extensions(value) for key, value in schema.items() if key[:2] != "x-"
    }
    return plain | {
        key: {n: without_extensions(s) for n, s in schema[key].items()} for key in _NAMED_PARTS if key in schema
    }


def check_schema(schema: Any) -> None:
    """Raises SchemaError. The metaschema is slow, so it is asked only once about each distinct keyword and value."""
    if not _is_schema(schema):
        Draft202012Validator.check_schema(schema)


def _is_schema(schema: Any) -> bool:
    if not isinstance(schema, dict):
        return isinstance(schema, bool)
    return all(_is_keyword(keyword, value) for keyword, value in schema.items())


def _is_keyword(keyword: str, value: Any) -> bool:
    match keyword, value:
        case (("properties" | "$defs"), dict()):
            return all(map(_is_schema, value.values()))
        case (("allOf" | "anyOf" | "oneOf"), [_, *_]):
            return all(map(_is_schema, value))
        case (("items" | "additionalProperties"), _):
            return _is_schema(value)
    return _metaschema_allows(msgspec.json.encode({keyword: value}))


@lru_cache(maxsize=8192)
def _metaschema_allows(schema: bytes) -> bool:
    try:
        Draft202012Validator.check_schema(msgspec.json.decode(schema))
    except SchemaError:
        return False
    return True
