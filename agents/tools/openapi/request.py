"""An operation's parameters and body as one flat set of arguments, and where each of them travels."""

from typing import Any

from agents.tools.openapi.files import Files, Unusable, mapping, sequence
from agents.tools.openapi.keywords import types
from agents.tools.openapi.schemas import Schemas, alternatives
from agents.tools.sources.settings import FORM, MULTIPART, PLACEHOLDER, is_json

# The transport's or the credential's, so never the model's to choose.
_OWN_HEADERS = {"accept", "authorization", "content-length", "content-type", "host", "transfer-encoding"}


def best_media(content: Any) -> tuple[str, dict[str, Any]]:
    """Of the media types on offer, the one that suits a tool best."""
    offered = mapping(content)
    name = min(
        offered,
        key=lambda name: (name != "application/json", not is_json(name), name != FORM, name != MULTIPART),
        default="",
    )
    return "application/json" if "*" in name and is_json(name) else name, mapping(offered.get(name))


def examples_of(files: Files, holder: dict[str, Any]) -> list[Any]:
    named = [files.resolved(each) for each in list(mapping(holder.get("examples")).values())[:3]]
    return [
        *([holder["example"]] if "example" in holder else []),
        *(each["value"] for each in named if "value" in each),
    ]


class Request:
    def __init__(self, files: Files, schemas: Schemas, method: str) -> None:
        self._files, self._schemas, self._method = files, schemas, method
        self.properties: dict[str, Any] = {}
        self.required: list[str] = []
        self.example: dict[str, Any] = {}
        self.http: dict[str, Any] = {}
        self.takes_idempotency_key = False

    def add_parameters(self, path: str, declared: list[Any], secrets: set[tuple[str, str]]) -> None:
        """A later one replaces an earlier one. `secrets` are the places and names that a credential fills."""
        in_path = PLACEHOLDER.findall(path)
        parameters: dict[tuple[str, str], Any] = {("path", name): {"schema": {"type": "string"}} for name in in_path}
        for parameter in map(self._files.resolved, declared):
            place, name = parameter.get("in"), str(parameter.get("name", ""))
            if place not in ("path", "query", "header", "cookie") or not name:
                raise Unusable(f"the parameter {name!r} needs a name, and `in`: path, query, header or cookie")
            parameters[place, name] = parameter
        for (place, name), parameter in parameters.items():
            header = name.lower() if place == "header" else ""
            if header == "idempotency-key":
                self.takes_idempotency_key = True
            elif place == "path":
                if name in in_path:
                    self._add_parameter(place, name, parameter)
            elif header not in _OWN_HEADERS and (place, name.lower()) not in secrets:
                self._add_parameter(place, name, parameter)

    def _add_parameter(self, place: str, name: str, parameter: dict[str, Any]) -> None:
        media_type, media = best_media(parameter.get("content"))
        schema = (media or parameter).get("schema")
        described = {"allOf": [schema], **_picked(parameter, "description", "example")}
        argument = self._add(place, name, described, required=place == "path" or parameter.get("required") is True)
        how = _picked(parameter, "style", "explode")
        how = {"style": "json"} if is_json(media_type) else how
        flat = self._schemas.flat(schema)
        if place in ("query", "cookie") and ("object" in types(flat) or "properties" in flat):
            how.setdefault("style", "form")
        if place != "path" or how:
            self._route(argument, place, name, how)
        for value in (examples_of(self._files, parameter) or ([flat["example"]] if "example" in flat else []))[:1]:
            self.example[argument] = value

    def add_body(self, declared: Any) -> None:
        body = self._files.resolved(declared)
        media_type, media = best_media(body.get("content"))
        needed = body.get("required") is True
        if not media_type or (self._method in ("GET", "HEAD") and not needed):
            if self._method in ("POST", "PUT", "PATCH"):
                self.http["body"] = False
            return
        if media_type != "application/json":
            self.http["content_type"] = "application/octet-stream" if "*" in media_type else media_type
        schema = media.get("schema")
        flat = self._schemas.flat(schema)
        example = next(iter(examples_of(self._files, media)), flat.get("example"))
        structured = is_json(media_type) or media_type.startswith((FORM, MULTIPART))
        if not structured:
            schema = {"type": "string", "description": f"The request's body, as {media_type} text."}
        fields, required = self._schemas.fields(schema, sent=True)
        open_ended = alternatives(flat) or flat.get("additionalProperties") or flat.get("patternProperties")
        if not fields or open_ended or "array" in types(flat):
            self.http["body"] = self._add("request", "body", schema, required=needed)
            self.example |= {} if example is None else {self.http["body"]: example}
            return
        if self._method not in ("POST", "PUT", "PATCH"):
            self.http["body"] = True
        wanted = dict.fromkeys(required)
        for name, field in (wanted | fields).items():
            argument = self._add("body", name, field, required=name in wanted)
            encoding = mapping(mapping(media.get("encoding")).get(name)) if media_type.startswith(FORM) else {}
            how = _picked(encoding, "style", "explode")
            if how or argument != name:
                self._route(argument, "body", name, how)
            if name in mapping(example):
                self.example[argument] = mapping(example)[name]

    def _add(self, place: str, name: str, schema: Any, *, required: bool) -> str:
        argument = name
        while argument in self.properties:
            argument = f"{place}_{argument}"
        self.properties[argument] = schema
        self.required += [argument] if required else []
        return argument

    def _route(self, argument: str, place: str, name: str, how: dict[str, Any]) -> None:
        renamed = {"name": name} if name != argument else {}
        self.http.setdefault("parameters", {})[argument] = {"in": place, **renamed, **how}


def _picked(block: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: block[key] for key in keys if key in block}


def parameters_of(*holders: dict[str, Any]) -> list[Any]:
    return [parameter for holder in holders for parameter in sequence(holder.get("parameters"))]
