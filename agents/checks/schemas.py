"""Faults in a schema that the metaschema lets through."""

from collections.abc import Iterator
from typing import Any

from agents.checks.values import Fault
from agents.tools.shapes import Schema, Shapes

_NAMED = {"properties", "patternProperties", "dependentSchemas", "$defs", "definitions"}
_LISTED = {"allOf", "anyOf", "oneOf", "prefixItems"}
_SINGLE = {"items", "additionalProperties", "contains", "propertyNames", "not", "if", "then", "else"}
_SINGLE |= {"unevaluatedItems", "unevaluatedProperties"}


def schema_faults(schema: Schema) -> Iterator[Fault]:
    shapes = Shapes(schema)
    for path, part in _subschemas(schema, ()):
        if "$ref" in part:
            target = shapes.target(part["$ref"])
            if target is None:
                yield (*path, "$ref"), f"{part['$ref']} is not in this schema; put it under $defs, as #/$defs/NAME"
            elif any(other is part for other in shapes.parts([target])):
                yield (*path, "$ref"), f"{part['$ref']} leads back to itself; refer to it from a property or an item"
        aliases = part.get("x-aliases", [])
        if not isinstance(aliases, list) or not all(isinstance(alias, str) for alias in aliases):
            yield (*path, "x-aliases"), "write a list of names here, such as [a, b]"


def is_sound(schema: Schema) -> bool:
    """Whether a value can be validated against it."""
    return not any(schema_faults(schema))


def _subschemas(schema: Any, path: tuple[str | int, ...]) -> Iterator[tuple[tuple[str | int, ...], Schema]]:
    if not isinstance(schema, dict):
        return
    yield path, schema
    for keyword, value in schema.items():
        if keyword in _SINGLE:
            yield from _subschemas(value, (*path, keyword))
        elif keyword in _NAMED or keyword in _LISTED:
            for key, inner in value.items() if keyword in _NAMED else enumerate(value):
                yield from _subschemas(inner, (*path, keyword, key))
