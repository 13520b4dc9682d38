"""A response on its way in: its names normalised, checked against the contract, and trimmed to it."""

import re
from collections.abc import Iterator
from contextvars import ContextVar
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from typing import Any

import msgspec
from jsonschema import Draft202012Validator, ValidationError, validators
from referencing import Registry

from agents.tools.failure import ToolFailure
from agents.tools.shapes import Shape, Shapes, similar, type_of

MAX_DEPTH = 64
_ERRORS_KEPT = 8
_KEYS_COMPARED = 200
# Narrower than for arguments: from another system, "1,200" and "20%" each have two readings.
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,18})(?:\.[0-9]{1,18})?")
# Any other key may be data, such as an address or an order number.
_FIELD_NAME = re.compile(r"(?:[^\W\d]|-){1,64}[0-9]{0,2}")
_verdicts: ContextVar[dict[tuple[str, int], list[ValidationError]]] = ContextVar("verdicts")


def _reference(validator: Any, reference: str, instance: Any, schema: Any) -> Iterator[ValidationError]:
    """$ref, once for each value. Otherwise alternatives that recurse double the work at every level."""
    verdicts, key = _verdicts.get(), (reference, id(instance))
    if key not in verdicts:
        errors = Draft202012Validator.VALIDATORS["$ref"](validator, reference, instance, schema)
        verdicts[key] = [_cause(error) for error in islice(errors, _ERRORS_KEPT)]
    yield from map(_cause, verdicts[key])


def _unique(validator: Any, wanted: bool, instance: Any, schema: Any) -> Iterator[ValidationError]:
    """uniqueItems, without comparing every pair."""
    if wanted and isinstance(instance, list):
        distinct = {msgspec.json.encode(item, order="sorted") for item in instance}
        if len(distinct) < len(instance):
            yield ValidationError("an item is repeated")


_Validator = validators.extend(Draft202012Validator, {"$ref": _reference, "uniqueItems": _unique})  # type: ignore[no-untyped-call]


class OutputContract:
    def __init__(self, schema: dict[str, Any], *, finds_renames: bool = False) -> None:
        """`finds_renames` also fails an optional field that seems renamed. After a write, that would cost a ticket."""
        self._finds_renames = finds_renames
        # Given $schema, jsonschema would go back to its own validator.
        schema = {key: value for key, value in schema.items() if key != "$schema"}
        self._shape = Shapes(schema).top
        # An empty registry: a $ref is never fetched from the network.
        self._validator = _Validator(schema, registry=Registry())

    def conforming(self, result: Any) -> Any:
        token = _verdicts.set({})
        try:
            result = _normalised(result, self._shape, ())
            if error := next(self._validator.iter_errors(result), None):
                raise self._failure(_cause(error), result)
            return self._trimmed(result, self._shape, ())
        except RecursionError:
            raise _bad((), "is nested too deeply to be checked") from None
        finally:
            _verdicts.reset(token)

    def _trimmed(self, value: Any, shape: Shape, path: tuple[str, ...]) -> Any:
        if not shape.schemas or not isinstance(value, dict | list):
            return value
        shape = shape.narrowed(lambda option: self._validator.evolve(schema=option).is_valid(value))
        if isinstance(value, list):
            return [self._trimmed(item, shape.item(index), (*path, str(index))) for index, item in enumerate(value)]
        kept = {}
        for name, item in value.items():
            if field := shape.field(str(name)):
                kept[name] = self._trimmed(item, field, (*path, name if name in shape.fields else "*"))
            elif self._finds_renames and (missing := _former_name(str(name), value, shape)):
                raise _bad((*path, missing), f"is missing{_rename_hint(name)}; if it is not, declare it too")
        return kept

    def _failure(self, error: ValidationError, value: Any) -> ToolFailure:
        """Never the error's own message, which repeats the response."""
        shape, path = self._shape, []
        for key in error.path:
            indexed = isinstance(value, list)
            path.append(str(key) if indexed or key in shape.fields else "*")
            shape = shape.item(int(key)) if indexed else shape.field(str(key)) or shape
            value = value[key]
        keys = map(str, islice(value, _KEYS_COMPARED)) if isinstance(value, dict) else ()
        strangers = [key for key in keys if key not in shape.fields and _FIELD_NAME.fullmatch(key)]
        expected: Any = error.validator_value
        match error.validator:
            case "required":
                missing = next(name for name in expected if name not in value)
                arrived = similar(missing, strangers)
                return _bad((*path, missing), f"is required, and missing{_rename_hint(arrived) if arrived else ''}")
            case "type":
                wanted = expected if isinstance(expected, str) else " or ".join(expected)
                return _bad(tuple(path), f"breaks `type`: expected {wanted}, got {type_of(value)}")
            case "additionalProperties" if strangers:
                return _bad(tuple(path), f"breaks `additionalProperties`: {strangers[0]} is not declared")
        return _bad(tuple(path), f"breaks `{error.validator}`" if error.validator else "is not allowed")


def _rename_hint(arrived: str) -> str:
    return f"; {arrived} arrived instead; if it is the same field, add x-aliases: [{arrived}]"


def _former_name(key: str, value: dict[str, Any], shape: Shape) -> str | None:
    """The absent field that `key` is with words put in or taken out of its middle, as risk_score is riskLevelScore.

    Mere likeness is not enough: created_at is no new name for updated_at.
    """
    if _FIELD_NAME.fullmatch(key) and len(new := _words(key)) > 1:
        for name in shape.fields:
            old = _words(name)
            same_ends = (old[0], old[-1]) == (new[0], new[-1])
            if name not in value and same_ends and (set(old) < set(new) or set(new) < set(old)):
                return name
    return None


@lru_cache(maxsize=4096)
def _words(name: str) -> tuple[str, ...]:
    return tuple(re.split(r"[_-]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()))


def _bad(path: tuple[str, ...], problem: str) -> ToolFailure:
    return ToolFailure("bad_response", f"{'.'.join(path) or 'the response'}: {problem}", uncertain=True)


def _cause(error: ValidationError) -> ValidationError:
    """A copy of the error or, among alternatives, of one from the alternative that was meant."""
    options: dict[Any, list[ValidationError]] = {}
    for inner in error.context or ():
        options.setdefault(next(iter(inner.relative_schema_path), None), []).append(_cause(inner))
    cause = min(options.values(), key=_misfit)[0] if options else error
    path = [*error.path, *cause.path] if options else error.path
    return ValidationError("", validator=cause.validator, validator_value=cause.validator_value, path=path)


def _misfit(errors: list[ValidationError]) -> tuple[bool, bool, int]:
    other_type = any(error.validator == "type" and not error.path for error in errors)
    other_kind = any(error.validator in ("const", "enum") and len(error.path) == 1 for error in errors)
    return other_type, other_kind, len(errors)


def _normalised(value: Any, shape: Shape | None, path: tuple[str, ...]) -> Any:
    if shape is None or not shape.schemas:
        return value
    if len(path) > MAX_DEPTH:
        raise _bad((), f"is nested over {MAX_DEPTH} levels deep")
    if isinstance(value, list):
        return [_normalised(item, shape.item(index), (*path, str(index))) for index, item in enumerate(value)]
    if not isinstance(value, dict):
        return _coerced(value, shape.types)
    fields: dict[str, Any] = {}
    for key, raw in value.items():
        declared = shape.declared_name(str(key))
        name, where = declared or key, (*path, declared or "*")
        item = _normalised(raw, shape.field(str(name)), where)
        first = fields.setdefault(name, item)
        if first is not item and (first != item or isinstance(first, bool) != isinstance(item, bool)):
            spellings = [str(each) for each in value if shape.declared_name(str(each)) == name]
            raise _bad(where, f"arrived with different values, as {spellings[0][:64]} and as {str(key)[:64]}")
    return fields


def _coerced(value: Any, types: frozenset[str]) -> Any:
    if type_of(value) in types:
        return value
    if type(value) is int and "string" in types:
        return str(value)
    if type(value) is float and "integer" in types and value.is_integer():
        return int(value)
    if isinstance(value, str) and "boolean" in types and value.lower() in ("true", "false"):
        return value.lower() == "true"
    if isinstance(value, str) and "integer" in types and _NUMBER.fullmatch(value):
        exact = Decimal(value)
        if exact == int(exact):
            return int(exact)
        if "number" in types and Decimal(repr(float(value))) == exact:
            return float(value)
    return value
