"""Rewrites a generated JSON Schema so that each field's type and tags stand on the field itself."""

from itertools import count
from typing import Any

_MOST_PARTS = 20_000
_DEEPEST = 64
_ONE_OR_LIST = {"items", "prefixItems", "additionalProperties", "propertyNames", "anyOf", "oneOf", "allOf", "not"}
_BY_NAME = {"properties", "patternProperties"}
_DROPPED = {"$defs", "definitions", "discriminator", "$schema"}


def flattened(root: dict[str, Any]) -> dict[str, Any]:
    """Without $ref, and with "X or null" as one schema. A type is left unchecked where it contains itself."""
    parts = count()

    def flat(schema: Any, inside: tuple[str, ...], depth: int) -> Any:
        if next(parts) > _MOST_PARTS or depth > _DEEPEST:
            raise ValueError(f"its schema has over {_MOST_PARTS} parts or {_DEEPEST} levels; write a smaller one")
        if isinstance(schema, list):
            return [flat(each, inside, depth) for each in schema]
        if not isinstance(schema, dict):
            return schema
        own = {key: value for key, value in schema.items() if key not in _DROPPED}
        if reference := str(own.pop("$ref", "")):
            target = {} if reference in inside else _target(root, reference)
            return flat(target | own, (*inside, reference), depth + 1)
        for key in own.keys() & _ONE_OR_LIST:
            own[key] = flat(own[key], inside, depth + 1)
        for key in own.keys() & _BY_NAME:
            if isinstance(own[key], dict):  # anything else is for the contract's own check to refuse
                own[key] = {name: flat(each, inside, depth + 1) for name, each in own[key].items()}
        return _nullable(own)

    result: dict[str, Any] = flat(root, ("#",), 0)
    return result


def _target(root: dict[str, Any], reference: str) -> dict[str, Any]:
    found: Any = {"#": root}
    for step in reference.split("/"):
        found = found.get(step.replace("~1", "/").replace("~0", "~"))
        if not isinstance(found, dict):
            raise ValueError(f"its schema refers to {reference}, which is not part of it")
    return dict(found)


def _nullable(schema: dict[str, Any]) -> dict[str, Any]:
    match schema.get("anyOf"):
        case [{"type": str(kind)} as only, {"type": "null"}] if "const" not in only:
            merged = {**only, **schema, "type": [kind, "null"]}
            del merged["anyOf"]
            return merged | ({"enum": [*only["enum"], None]} if "enum" in only else {})
    return schema
