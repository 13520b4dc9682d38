"""The keywords of a schema that hold no other schema, from OpenAPI's dialects to JSON Schema 2020-12."""

import re
import warnings
from typing import Any

from jsonschema import Draft202012Validator

from agents.tools.openapi.files import mapping, prose, sequence

_TYPES = ("string", "integer", "number", "boolean", "array", "object", "null")
_COUNTS = ("minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties")
_LONGEST_INTEGER = 10**18  # the configuration reads a longer one as text
_LARGEST_FLOAT = 1e308


def weight(value: Any, depth: int = 12) -> float:
    """Roughly its values, with long text counting for more. Infinite if a configuration cannot hold it."""
    if isinstance(value, dict | list) and depth:
        return 1 + sum(weight(item, depth - 1) for item in (value.values() if isinstance(value, dict) else value))
    if isinstance(value, str):
        return 1 + len(value) // 24
    fits = value is None or (isinstance(value, int | float) and abs(value) < _limit(value))
    return 1 if fits else float("inf")


def _limit(number: float) -> float:
    return _LONGEST_INTEGER if isinstance(number, int) else float("inf")


def types(schema: dict[str, Any]) -> list[str]:
    declared = schema.get("type")
    return [name for name in _TYPES if name == declared or name in sequence(declared)]


def constraints(schema: dict[str, Any]) -> dict[str, Any]:
    """A keyword with a malformed value is left out."""
    kept: dict[str, Any] = {}
    null = schema.get("nullable") is True
    if names := types(schema):
        names += ["null"] if null and "null" not in names else []
        kept["type"] = names if len(names) > 1 else names[0]
    if isinstance(schema.get("format"), str):
        kept["format"] = schema["format"]
    choices = [schema["const"]] if "const" in schema else sequence(schema.get("enum"))
    if choices and weight(choices) < float("inf"):
        if names == ["string"]:  # enum: [1, 2] under type: string could never be met
            choices = [str(each) if type(each) is int else each for each in choices]
        kept["enum"] = [*choices, None] if null and None not in choices else choices
    if _compiles(schema.get("pattern")):
        kept["pattern"] = schema["pattern"]
    kept |= {key: schema[key] for key in _COUNTS if type(schema.get(key)) is int and 0 <= schema[key] < 1 << 53}
    for bound, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        for key, value in (
            (exclusive if schema.get(exclusive) is True else bound, schema.get(bound)),
            (exclusive, schema.get(exclusive)),
        ):
            if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < _LARGEST_FLOAT:
                kept[key] = value if abs(value) < _LONGEST_INTEGER else float(value)
    # Whole steps only: in floating point, 19.99 is no multiple of 0.01.
    if type(step := schema.get("multipleOf")) is int and 0 < step < _LONGEST_INTEGER:
        kept["multipleOf"] = step
    if schema.get("uniqueItems") is True:
        kept["uniqueItems"] = True
    return kept


def hints(schema: dict[str, Any], rules: dict[str, Any]) -> dict[str, Any]:
    """What helps the model to fill a value in. A default or an example that breaks `rules` is left out."""

    def valid(value: Any) -> bool:
        plain = isinstance(value, str | int | float) and weight(value) < 10
        return plain and Draft202012Validator(rules).is_valid(value)

    kept: dict[str, Any] = {}
    if description := prose(schema.get("description"), 300):
        kept["description"] = description
    if valid(schema.get("default")):
        kept["default"] = schema["default"]
    if examples := [each for each in (schema.get("example"), *sequence(schema.get("examples"))[:3]) if valid(each)]:
        kept["examples"] = examples[:1]
    return kept


def merged(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    """Two parts of an allOf as one schema. Where they cannot be joined, the second wins."""
    both = first | second
    for key in first.keys() & second.keys():
        one, other = first[key], second[key]
        if key == "properties":
            one, other = mapping(one), mapping(other)
            shared = [name for name in one if name in other and one[name] is not other[name]]
            both[key] = one | other | {name: {"allOf": [one[name], other[name]]} for name in shared}
        elif key == "items":
            both[key] = {"allOf": [one, other]}
        elif key == "required":
            both[key] = list({name: 0 for name in sequence(one) + sequence(other) if isinstance(name, str)})
        elif key == "enum":
            allowed = set(map(repr, sequence(one)))
            both[key] = [each for each in sequence(other) if repr(each) in allowed] or other
        elif key == "type":
            both[key] = [name for name in types(first) if name in types(second)] or other
        elif key.startswith(("min", "max")) and {type(one), type(other)} <= {int, float}:
            both[key] = max(one, other) if key.startswith("min") else min(one, other)
    return both


def _compiles(pattern: Any) -> bool:
    """Python warns of what it would read differently, such as [[:alpha:]]."""
    with warnings.catch_warnings(action="error"):
        try:
            return isinstance(pattern, str) and bool(re.compile(pattern))
        except (re.error, Warning, OverflowError, RecursionError):
            return False
