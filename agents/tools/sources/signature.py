"""What a decorated function's annotations say: its schemas, and how JSON becomes its types and back."""

import inspect
from collections.abc import Callable
from typing import Any, cast, get_type_hints

import msgspec
from pydantic import TypeAdapter, ValidationError
from pydantic.json_schema import GenerateJsonSchema

from agents.tools.failure import ToolFailure
from agents.tools.sources.flat_schema import flattened


class _Untitled(GenerateJsonSchema):
    """A title labels a parameter for an approver, so only one that the author wrote is kept."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False


class TypedSignature:
    def __init__(self, function: Callable[..., Any]) -> None:
        hints = get_type_hints(function, include_extras=True)
        parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "idempotency_key"]
        for parameter in parameters:
            if parameter.kind in (parameter.POSITIONAL_ONLY, parameter.VAR_POSITIONAL):
                raise ValueError(f"{parameter.name} cannot be passed by name")

        # pydantic validates a call by making it, so it gets a stand-in that hands the arguments back.
        def collect(**arguments: Any) -> dict[str, Any]:
            return arguments

        by_name = [p if p.kind == p.VAR_KEYWORD else p.replace(kind=p.KEYWORD_ONLY) for p in parameters]
        collect.__dict__["__signature__"] = inspect.Signature(by_name)
        collect.__annotations__ = {p.name: hints.get(p.name, Any) for p in parameters}
        self._arguments: TypeAdapter[dict[str, Any]] = TypeAdapter(cast(Any, collect))
        self._result: TypeAdapter[Any] = TypeAdapter(hints.get("return", Any))

    def schemas(self) -> dict[str, Any]:
        given = self._arguments.json_schema(schema_generator=_Untitled)
        returned = self._result.json_schema(mode="serialization", schema_generator=_Untitled)
        return {"input": flattened(given), "output": flattened(returned) or None}

    def typed(self, arguments: dict[str, Any]) -> dict[str, Any]:
        try:
            return self._arguments.validate_json(msgspec.json.encode(arguments))
        except ValidationError as error:
            first = error.errors()[0]
            raise ToolFailure("invalid_arguments", f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None

    def plain(self, result: Any) -> Any:
        # A result of the wrong type is left for the `output` check, which names the field.
        return self._result.dump_python(result, mode="json", by_alias=True, warnings=False)
