"""From a file to a checked Config, or to every fault in it."""

import os
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar, get_args

from dotenv import dotenv_values
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from agents.tools.sources.registry import completed
from channels import ChannelSettings
from channels.registry import channel_class, channel_types
from gateway.config import checks
from gateway.config.document import ConfigError, Document, KeyPath
from gateway.config.settings import Config, GatewaySettings

ModelT = TypeVar("ModelT", bound=BaseModel)


def load(file: Path, additions: dict[str, Any] | None = None) -> Config:
    """`additions` replace top-level keys of the file."""
    document = Document({**_dotenv(file.parent / ".env"), **os.environ})
    data = document.read(file)
    if not isinstance(data, dict):
        raise ConfigError(document.describe((), "write a block of keys, such as channels: and agents:"))
    # A block whose entries are all commented out reads as null.
    data = {key: value for key, value in data.items() if value is not None} | (additions or {})
    for name, workflow in _entries(data.get("workflows")):
        if isinstance(workflow, str):
            data["workflows"][name] = document.read(file.parent / workflow, ("workflows", name))
    for name, tool in _entries(data.get("tools")):
        try:
            data["tools"][name] = completed(tool, file.parent.absolute()) if isinstance(tool, dict) else tool
        except ValueError as error:
            document.fault(("tools", name), str(error))
    document.raise_faults()
    settings = validated(GatewaySettings, data, (), document)
    channels = {name: _channel(name, block, document) for name, block in _entries(data.get("channels"))}
    document.raise_faults()
    assert settings
    config = Config(file.parent.absolute(), settings, {name: block for name, block in channels.items() if block})
    for path, message in checks.faults(config):
        document.fault(path, message)
    document.raise_faults()
    config.warnings = [document.describe(path, message) for path, message in checks.warnings(config)]
    return config


def _dotenv(file: Path) -> dict[str, str | None]:
    try:
        return dotenv_values(file, encoding="utf-8-sig", interpolate=False)
    except UnicodeDecodeError:
        raise ConfigError(f"{file}:1: this is not UTF-8 text; save the file as UTF-8") from None
    except OSError as error:
        raise ConfigError(f"{file}: cannot read it: {error.strerror}") from None


def _entries(block: Any) -> list[tuple[str, Any]]:
    return list(block.items()) if isinstance(block, dict) else []


def _channel(name: str, block: Any, document: Document) -> ChannelSettings | None:
    if not isinstance(block, dict):
        return None
    if block.get("type") not in channel_types():
        document.fault(("channels", name, "type"), f"write one of: {', '.join(channel_types())}")
        return None
    return validated(channel_class(block["type"]).settings_model, block, ("channels", name), document)


def validated(model: type[ModelT], data: Any, at: KeyPath, document: Document) -> ModelT | None:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        # Without the input: it may be a secret.
        for detail in error.errors(include_input=False):
            document.fault((*at, *(part for part in detail["loc"] if part != "[key]")), _advice(model, detail))
        return None


def _advice(model: type[BaseModel], detail: ErrorDetails) -> str:
    match detail["type"]:
        case "missing":
            return "this key is missing; add it"
        case "extra_forbidden":
            known = list(_keys_at(model, detail["loc"][:-1]))
            close = get_close_matches(str(detail["loc"][-1]).lower(), known, 1)
            return f"unknown key; did you mean {close[0]}?" if close else f"unknown key; use: {', '.join(known)}"
        case "model_type" | "dict_type":
            return "write a block of keys here"
        case "list_type":
            return "write a list here, such as [a, b]"
        case "string_pattern_mismatch" if detail["loc"][-1] == "[key]":
            return "a name takes letters, digits, _ and - only"
        case _:
            return detail["msg"].removeprefix("Value error, ")


def _keys_at(annotation: Any, path: KeyPath) -> Iterable[str]:
    """The keys that the block at `path` takes."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        fields = annotation.model_fields
        return _keys_at(fields[str(path[0])].annotation, path[1:]) if path else fields
    rest = path[1:] if getattr(annotation, "__origin__", None) in (dict, list) else path
    return [key for inner in get_args(annotation) for key in _keys_at(inner, rest)]
