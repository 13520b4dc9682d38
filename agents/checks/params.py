"""Compares the `params` of a call with the input of its tool."""

from collections.abc import Iterator
from typing import Any

from jsonschema import Draft202012Validator
from referencing import Registry

from agents.checks.schemas import is_sound
from agents.checks.values import Fault, Reader, Value, at, leaves, spelt
from agents.tools.arguments import offered_schema
from agents.tools.coercion import coerce
from agents.tools.contract import ToolSettings
from agents.tools.shapes import Schema, Shapes, similar
from agents.workflows.expressions import malformed_references, referenced


def params_faults(params: dict[str, Any], name: str, tool: ToolSettings, reader: Reader, forms: str) -> Iterator[Fault]:
    """`forms` are the references that may be written here."""
    schema = offered_schema(tool)
    wanted = Shapes(schema).top
    for missing in schema.get("required", ()):
        if missing not in params:
            yield (), f"{name} needs {missing}; add it"
    for extra in params:
        if extra not in wanted.fields and not schema.get("additionalProperties"):
            close = similar(extra, wanted.fields)
            fix = f"did you mean {close}?" if close else f"it takes: {', '.join(wanted.fields) or 'none'}"
            yield (extra,), f"{name} takes no {extra}; {fix}"
    for path, text in leaves(params):
        yield from at(path, (f"{wrong} is no reference; write {forms}" for wrong in malformed_references(text)))
        if dotted := referenced(text):
            seen = len(reader.problems)
            given = reader.follow(reader.top, dotted).types
            yield from at(path, reader.problems[seen:])
            taken = Reader({}).follow(Value(wanted, (name,)), ".".join(map(str, path))).types
            if not fits(given, taken):
                yield path, f"{text} has the type {spelt(given)}, and {name} takes {spelt(taken)} here"
    if is_sound(tool.input):
        yield from _literals(params, name, schema)


def fits(given: frozenset[str], taken: frozenset[str]) -> bool:
    """Whether a value of one of the `given` types can be taken. A whole number is sent as text if need be."""
    given -= {"null"}
    return not given or not taken or bool(given & taken) or (given == {"integer"} and "string" in taken)


def _literals(params: dict[str, Any], name: str, schema: Schema) -> Iterator[Fault]:
    required = schema.get("required", ())
    given = coerce({key: value for key, value in params.items() if value is not None or key in required}, schema)
    for error in Draft202012Validator(schema, registry=Registry()).iter_errors(given):
        undecided = any(referenced(leaf) for _, leaf in leaves(error.instance))
        structural = error.validator in ("type", "required") and isinstance(error.instance, dict | list)
        if error.path and (structural or not undecided):
            # Not the value: it may come from the environment.
            rule = f"{error.validator}: {error.validator_value}"
            yield tuple(error.path), f"{name} would refuse this value; it takes {rule[:200]}"
