"""The configuration as a JSON Schema for editors, and as a reference page. Both are made from its models."""

import json
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from channels import ChannelSettings
from channels.registry import channel_class, channel_types
from gateway.config.settings import GatewaySettings

_TOP = "The top level"
_VARIABLE = {"type": "string", "pattern": r"\$\{"}


def json_schema() -> dict[str, Any]:
    channels = {name: channel_class(name).settings_model for name in channel_types()}
    models: list[type[BaseModel]] = [GatewaySettings, *channels.values()]
    named, document = models_json_schema([(model, "validation") for model in models])
    definitions = document["$defs"]
    top = definitions.pop("GatewaySettings")
    blocks = top["properties"]
    kinds = [named[model, "validation"] for model in channels.values()]
    for name, kind in zip(channels, kinds, strict=True):
        definitions[kind["$ref"].rpartition("/")[2]]["properties"]["type"] = {"const": name}
    blocks["channels"] = {"type": "object", "additionalProperties": {"anyOf": kinds}}
    blocks["workflows"]["additionalProperties"] = {
        "anyOf": [blocks["workflows"]["additionalProperties"], {"type": "string"}]
    }
    openapi = {
        "type": "object",
        "description": "{file, operation, base_url}: fills the contract in from an OpenAPI file.",
    }
    definitions["ToolSettings"]["properties"]["openapi"] = openapi
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **top, "$defs": definitions}


def for_editors() -> str:
    """It also allows what is read before the models see it: ${NAME} for a number, and one name for a list."""
    schema = json_schema()
    for block in (schema, *schema["$defs"].values()):
        for name, field in block.get("properties", {}).items():
            if name in ("by", "steps"):
                del field["type"]
            elif field.get("type") in ("integer", "number", "boolean"):
                field["anyOf"] = [{"type": field.pop("type")}, _VARIABLE]
    return json.dumps(schema, ensure_ascii=False, indent=1)


def reference() -> str:
    schema = json_schema()
    sections: dict[str, str] = {}
    _describe(schema, "", schema["$defs"], sections, {})
    _describe(ChannelSettings.model_json_schema(), "channels.NAME", {}, sections, {})
    return "\n".join(
        sections[title] for title in sorted(sections, key=lambda title: (title != _TOP, title.replace("`", "")))
    )


def _describe(
    block: dict[str, Any], path: str, definitions: dict[str, Any], sections: dict[str, str], seen: dict[str, str]
) -> None:
    kind = block["properties"].get("type", {}).get("const")
    title = f"`{path}` with `type: {kind}`" if kind else f"`{path}`" if path else _TOP
    sections[title], rows = "", []
    for name, field in block["properties"].items():
        if kind and name in ChannelSettings.model_fields:
            continue
        about = field.get("description", "")
        for suffix, definition in _inner_blocks(field):
            inner = f"{path}.{name}{suffix}".lstrip(".")
            if definition in seen:
                about = f"{about} As `{seen[definition]}`.".strip()
            elif "properties" in definitions[definition]:
                seen[definition] = inner
                _describe(definitions[definition], inner, definitions, sections, seen)
        default = "required" if name in block.get("required", ()) else _shown(field.get("default"))
        about = about.replace("|", r"\|")
        rows.append(f"| `{name}` | {_type_of(field)} | {default} | {about} |")
    sections[title] = "\n".join([f"## {title}", "", "| Key | Type | Default | Is |", "|---|---|---|---|", *rows, ""])


def _inner_blocks(field: Any, suffix: str = "") -> list[tuple[str, str]]:
    if not isinstance(field, dict):
        return []
    if "$ref" in field:
        return [(suffix, field["$ref"].rpartition("/")[2])]
    values = [field.get("additionalProperties"), *field.get("patternProperties", {}).values()]
    parts = [
        *((each, "") for each in field.get("anyOf", ())),
        (field.get("items"), "[]"),
        *((v, ".NAME") for v in values),
    ]
    return [found for part, more in parts for found in _inner_blocks(part, suffix + more)]


def _type_of(field: dict[str, Any]) -> str:
    if "anyOf" in field:
        return " or ".join(dict.fromkeys(_type_of(each) for each in field["anyOf"] if each.get("type") != "null"))
    if "enum" in field:
        return ", ".join(f"`{value}`" for value in field["enum"])
    names = {"array": "list", "object": "block", "string": "text", "boolean": "true or false"}
    kind = field.get("type", "block" if "$ref" in field else "any")
    return str(names.get(kind, kind))


def _shown(default: Any) -> str:
    if default in (None, "", [], {}) or isinstance(default, dict):
        return ""
    return f"`{default if isinstance(default, str) else json.dumps(default)}`"
