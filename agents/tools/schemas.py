"""What a contract's JSON Schemas say about single fields."""

from collections.abc import Iterator
from typing import Any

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


def leaves(value: Any, schema: Any, name: str = "") -> Iterator[tuple[str, dict[str, Any], Any]]:
    """Each plain value in `value`, with the name and the schema of its field."""
    schema = schema if isinstance(schema, dict) else {}
    inherited = {key: part for key, part in schema.items() if key.startswith("x-")}
    if isinstance(value, dict):
        declared = properties(schema)
        for key, item in value.items():
            yield from leaves(item, inherited | declared.get(key, {}), key)
    elif isinstance(value, list):
        items = schema.get("items")
        for item in value:
            yield from leaves(item, inherited | (items if isinstance(items, dict) else {}), name)
    elif value is not None:
        yield name, schema, value


def listed_values(schema: Any) -> str:
    """The values that the configuration itself gives. Examples are not among them."""
    if not isinstance(schema, dict):
        return ""
    own = [str(schema[key]) for key in ("enum", "const", "default") if key in schema]
    return " ".join([*own, *map(listed_values, schema.values())])
