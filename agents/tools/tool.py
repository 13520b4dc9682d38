"""A contract, ready to use: checks arguments on the way in and results on the way out."""

import asyncio
from typing import Any

from jsonschema import Draft202012Validator, ValidationError
from jsonschema.exceptions import best_match
from referencing import Registry

from agents.journal import Clock, Sender
from agents.tools.coercion import coerce
from agents.tools.contract import ToolSettings
from agents.tools.failure import ToolFailure
from agents.tools.output import OutputContract
from agents.tools.sources.base import Attempt, Connections
from agents.tools.sources.registry import open_source

RETRY_WAITS = (1.0, 2.0)
_LONGEST_RETRY_AFTER = 30.0


def offered_schema(contract: ToolSettings) -> dict[str, Any]:
    """The input as the model and workflows see it, without the parameters that are bound to the sender."""
    schema = {"type": "object", **contract.input}
    schema["properties"] = {k: v for k, v in contract.input.get("properties", {}).items() if k not in contract.bind}
    if "required" in schema:
        schema["required"] = [name for name in schema["required"] if name not in contract.bind]
    return schema


class Tool:
    def __init__(self, name: str, contract: ToolSettings, connections: Connections, clock: Clock) -> None:
        self.name = name
        self.contract = contract
        self.writes = contract.level != "read"
        self.schema = offered_schema(contract)
        self._clock = clock
        # An empty registry: a $ref is never fetched from the network.
        self._input = Draft202012Validator(self.schema, registry=Registry())
        self._output = OutputContract(contract.output) if contract.output else None
        self._source = open_source(contract, connections)

    def offer(self) -> dict[str, Any]:
        function = {"name": self.name, "description": self.contract.description, "parameters": self.schema}
        return {"type": "function", "function": function}

    def checked(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Coerce and validate. A value given for a bound parameter is dropped."""
        declared, required = self.schema["properties"], self.schema.get("required", ())
        given: dict[str, Any] = {name: value for name, value in arguments.items() if name not in self.contract.bind}
        if not self.schema.get("additionalProperties"):
            undeclared = [name for name in given if name not in declared and name not in required]
            # A read can do without them. A write without its `dry_run` would be another write.
            if undeclared and self.writes:
                detail = f"{undeclared[0]} is not a parameter; the parameters are: {', '.join(declared) or 'none'}"
                raise ToolFailure("invalid_arguments", detail)
            given = {name: value for name, value in given.items() if name not in undeclared}
        given = {k: coerce(v, declared.get(k)) for k, v in given.items() if v is not None or self._takes_null(k)}
        if error := best_match(self._input.iter_errors(given)):
            raise ToolFailure("invalid_arguments", f"{_where(error)}: {error.message[:300]}")
        return given

    def bound(self, arguments: dict[str, Any], sender: Sender) -> dict[str, Any]:
        identity = {name: getattr(sender, path.removeprefix("sender.")) for name, path in self.contract.bind.items()}
        return {**arguments, **identity}

    async def call(self, arguments: dict[str, Any], key: str | None = None, *, uncertain: bool = False) -> Any:
        """Call it, retrying where that is safe. `uncertain` says that an earlier attempt may have taken effect."""
        waits = iter(RETRY_WAITS if self.contract.idempotent or not self.writes else ())
        while True:
            try:
                return self._conforming(await self._attempt(arguments, key))
            except ToolFailure as failure:
                uncertain = failure.uncertain = uncertain or failure.uncertain
                too_long = failure.retry_after > _LONGEST_RETRY_AFTER
                if not failure.transient or too_long or (wait := next(waits, None)) is None:
                    raise
                await self._clock.sleep(max(wait, failure.retry_after))

    async def _attempt(self, arguments: dict[str, Any], key: str | None) -> Any:
        try:
            async with asyncio.timeout(self.contract.timeout):
                return await self._source(arguments, Attempt(key, {}, self.contract.max_response_bytes))
        except TimeoutError:
            detail = f"no answer in {self.contract.timeout:g} s"
            raise ToolFailure("timeout", detail, transient=True, uncertain=True) from None

    def _conforming(self, result: Any) -> Any:
        return self._output.conforming(result) if self._output else result

    def _takes_null(self, name: str) -> bool:
        """Models write null for a parameter that they mean to leave out."""
        return self._input.evolve(schema=self.schema["properties"].get(name, False)).is_valid(None)


def _where(error: ValidationError) -> str:
    return ".".join(map(str, error.absolute_path)) or "the object"
