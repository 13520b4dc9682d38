"""The OpenAPI document, made from the models that requests are checked against."""

import inspect
from typing import Any

import msgspec

from gateway.api.errors import Error
from gateway.api.idempotency import LONGEST_KEY
from gateway.api.operation import Operation

BASE = "/api/v1"
Json = dict[str, Any]
_ID = {"name": "id", "in": "path", "required": True, "schema": {"type": "string"}}
_KEY = {"name": "Idempotency-Key", "in": "header", "schema": {"type": "string", "maxLength": LONGEST_KEY}}


def document(operations: list[Operation]) -> Json:
    models = list(
        dict.fromkeys([Error, *(model for each in operations for model in (each.takes, each.gives) if model)])
    )
    references, components = msgspec.json.schema_components(models, ref_template="#/components/schemas/{name}")
    schemas = dict(zip(models, references, strict=True))
    paths: Json = {}
    for operation in operations:
        paths.setdefault(BASE + operation.path, {})[operation.method.lower()] = _entry(operation, schemas, components)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Replyline", "version": "1"},
        "security": [{"token": []}],
        "paths": paths,
        "components": {"schemas": components, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }


def _entry(operation: Operation, schemas: dict[Any, Json], components: Json) -> Json:
    def content(model: Any) -> Json:
        return {"content": {"application/json": {"schema": schemas[model]}}}

    parameters: list[Json] = [_ID] if "{id}" in operation.path else []
    entry: Json = {"operationId": operation.handler.__name__, "description": inspect.getdoc(operation.handler)}
    if operation.takes and operation.method == "GET":
        fields = components[operation.takes.__name__]["properties"]
        parameters += [{"name": name, "in": "query", "schema": schema} for name, schema in fields.items()]
    elif operation.takes:
        parameters.append(_KEY)
        entry["requestBody"] = {"required": True, **content(operation.takes)}
    responses = {
        str(operation.status): {"description": "Success.", **content(operation.gives)},
        "default": {"description": "An error.", **content(Error)},
    }
    return entry | {"parameters": parameters, "responses": responses}
