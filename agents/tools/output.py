"""A response on its way in: checked against the contract, and trimmed to it."""

from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match
from referencing import Registry

from agents.tools.failure import ToolFailure


class OutputContract:
    def __init__(self, schema: dict[str, Any]) -> None:
        self._schema = schema
        # An empty registry: a $ref is never fetched from the network.
        self._validator = Draft202012Validator(schema, registry=Registry())

    def conforming(self, result: Any) -> Any:
        if error := best_match(self._validator.iter_errors(result)):
            # Not the error's own message, which would repeat the response.
            broken = error.message if error.validator == "required" else f"breaks `{error.validator}`"
            where = ".".join(map(str, error.absolute_path)) or "the object"
            raise ToolFailure("bad_response", f"{where}: {broken}", uncertain=True)
        return _trimmed(result, self._schema)


def _trimmed(value: Any, schema: Any) -> Any:
    if isinstance(schema, dict) and isinstance(value, list):
        return [_trimmed(item, schema.get("items")) for item in value]
    if isinstance(schema, dict) and isinstance(value, dict) and "properties" in schema:
        declared, open_ended = schema["properties"], schema.get("additionalProperties")
        return {
            name: _trimmed(item, declared.get(name)) for name, item in value.items() if name in declared or open_ended
        }
    return value
