"""The operations of one OpenAPI file, and the contract of each."""

import re
from collections import Counter
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

from jsonschema import Draft202012Validator
from pydantic import ValidationError

from agents.tools.openapi.files import Files, Unusable, mapping, prose, sequence
from agents.tools.openapi.keywords import weight
from agents.tools.openapi.request import Request, best_media, examples_of, parameters_of
from agents.tools.openapi.schemas import Schemas
from agents.tools.sources.settings import PLACEHOLDER, HttpSource, is_json

#: About how many values one contract's schemas and example may have.
BUDGET = 3000
_SCHEMA_SHARE, _EXAMPLE_SHARE = 0.45, 0.1
NO_SERVER = "https://api.example.invalid"
_READS = ("GET", "HEAD", "OPTIONS")
_METHODS = (*_READS, "POST", "PUT", "PATCH", "DELETE", "TRACE")
_LONGEST_NAME = 64


class Operation(NamedTuple):
    name: str
    method: str
    path: str
    own: dict[str, Any]
    #: What its path declares for all methods.
    shared: dict[str, Any]

    @property
    def route(self) -> str:
        return f"{self.method} {self.path}"


class Api:
    def __init__(self, file: Path) -> None:
        self._files = Files(file)
        self._schemas = Schemas(self._files)
        self.operations: dict[str, Operation] = {}
        #: The paths whose operations cannot even be listed, with the reason.
        self.unreadable: dict[str, str] = {}
        self._uses: Counter[str] = Counter()
        for path, item in mapping(self._files.root.get("paths")).items():
            try:
                shared = {} if path.startswith("x-") else self._files.resolved(item)
            except Unusable as error:
                self.unreadable[path] = str(error)
                continue
            for key, own in shared.items():
                if key.upper() in _METHODS and isinstance(own, dict):
                    name = self._free_name(own.get("operationId"), f"{key} {path}")
                    self.operations[name] = Operation(name, key.upper(), path, own, shared)
        listed = list(self.operations.values())
        self._known: dict[str, Operation] = {
            str(each.own.get("operationId") or each.name): each for each in reversed(listed)
        }
        self._known |= {each.route: each for each in listed} | self.operations

    def _free_name(self, identifier: Any, route: str) -> str:
        names = (re.sub(r"[^A-Za-z0-9-]+", "_", str(text or "")).strip("_") for text in (identifier, route))
        usable = isinstance(identifier, str) and re.fullmatch(r"[\w-]+", identifier, re.ASCII)
        name = stem = (identifier if usable else next(filter(None, names)))[:_LONGEST_NAME]
        while name in self.operations:
            self._uses[stem] += 1
            suffix = f"_{self._uses[stem] + 1}"
            name = stem[: _LONGEST_NAME - len(suffix)] + suffix
        return name

    def find(self, wanted: str) -> Operation:
        """By its tool name, its operationId, or its method and path."""
        if wanted not in self._known:
            close = get_close_matches(wanted, self._known, 1)
            advice = f"did you mean {close[0]}?" if close else 'write an operationId, or "GET /path"'
            raise Unusable(f"there is no operation {wanted}; {advice}")
        return self._known[wanted]

    def server(self, operation: Operation) -> str:
        """Its first full address. Without one, NO_SERVER stands for the host."""
        declared = operation.own.get("servers") or operation.shared.get("servers") or self._files.root.get("servers")
        addresses = [_address(mapping(server)) for server in sequence(declared)]
        full = [each for each in addresses if re.fullmatch(r"https?://[^{}/\s][^{}]*", each)]
        relative = [NO_SERVER + each for each in addresses if re.fullmatch(r"/[^{}]*", each)]
        return [*full, *relative, NO_SERVER][0]

    def security(self, operation: Operation) -> dict[str, dict[str, Any]]:
        """The schemes that it accepts, by name."""
        schemes = mapping(mapping(self._files.root.get("components")).get("securitySchemes"))
        options = sequence(operation.own.get("security", self._files.root.get("security")))
        return {name: self._files.resolved(schemes.get(name)) for option in options for name in mapping(option)}

    def contract(self, operation: Operation, base_url: str | None, budget: float = BUDGET) -> dict[str, Any]:
        try:
            return self._contract(operation, base_url or self.server(operation), budget)
        except RecursionError:
            raise Unusable("its allOf or $ref chain is too long") from None
        except ValidationError as error:
            first = error.errors(include_input=False)[0]
            where = ".".join(map(str, ("http", *first["loc"])))
            raise Unusable(f"{where}: {first['msg'].removeprefix('Value error, ')}") from None

    def _contract(self, operation: Operation, base_url: str, budget: float) -> dict[str, Any]:
        own, reads = operation.own, operation.method in _READS
        path = "/" + operation.path.partition("#")[0].removeprefix("/")
        secrets = {(str(each.get("in")), str(each.get("name")).lower()) for each in self.security(operation).values()}
        request = Request(self._files, self._schemas, operation.method)
        request.add_parameters(path, parameters_of(operation.shared, own), secrets)
        request.add_body(own.get("requestBody"))
        http = {"method": operation.method, "url": base_url.rstrip("/") + path, **request.http}
        HttpSource.model_validate(http)
        arguments = {"type": "object", "properties": request.properties, "required": request.required}
        takes = self._schemas.expanded(arguments, budget * _SCHEMA_SHARE, sent=True)
        responses = {
            status.lower(): self._files.resolved(response)
            for status, response in mapping(own.get("responses")).items()
            if re.fullmatch(r"[245](\d\d|xx)|default", status.lower())
        }
        successes = [best_media(each.get("content")) for status, each in responses.items() if status[0] == "2"]
        gives = None if operation.method == "HEAD" else self._output(successes, budget * _SCHEMA_SHARE)
        said = dict.fromkeys(prose(own.get(key), 500) for key in ("summary", "description"))
        contract = {
            "description": "\n".join(filter(None, said)) or operation.route,
            "domain": prose(next(iter(sequence(own.get("tags"))), ""), 100),
            "access": "read" if reads else "approve",
            "idempotent": request.takes_idempotency_key and not reads,
            "http": http,
            "input": {"type": "object", "properties": {}} | takes,
            "output": gives,
            "examples": self._examples(request.example, takes, successes, gives, budget * _EXAMPLE_SHARE),
            "errors": {
                status: {"means": means}
                for status, response in responses.items()
                if status[0] in "45" and (means := prose(response.get("description"), 200))
            },
        }
        return {key: value for key, value in contract.items() if value}

    def _output(self, successes: list[tuple[str, dict[str, Any]]], budget: float) -> dict[str, Any] | None:
        bodies = [(media_type, media.get("schema")) for media_type, media in successes if media_type]
        if not bodies or not all(is_json(media_type) and schema for media_type, schema in bodies):
            return None
        expanded = (self._schemas.expanded(schema, budget / len(bodies), sent=False) for _, schema in bodies)
        shapes = list({repr(shape): shape for shape in expanded}.values())
        if len(bodies) < len(successes):
            shapes.append({"type": "object", "maxProperties": 0})  # an empty response reads as {}
        return shapes[0] if len(shapes) == 1 else {"anyOf": shapes}

    def _examples(
        self,
        given: dict[str, Any],
        takes: dict[str, Any],
        successes: list[tuple[str, dict[str, Any]]],
        gives: dict[str, Any] | None,
        budget: float,
    ) -> list[dict[str, Any]]:
        def valid(value: Any, schema: dict[str, Any]) -> bool:
            return weight(value) <= budget and Draft202012Validator(schema).is_valid(value)

        if not valid(given, takes):
            return []
        shown = (each for _, media in successes for each in examples_of(self._files, media))
        output = next(({"output": each} for each in shown if gives and valid(each, gives)), {})
        return [{"input": given, **output}] if given or output else []


def _address(server: dict[str, Any]) -> str:
    variables = mapping(server.get("variables"))
    url = PLACEHOLDER.sub(
        lambda name: str(mapping(variables.get(name[1])).get("default", name[0])), str(server.get("url", ""))
    )
    return f"https:{url}" if url.startswith("//") else url
