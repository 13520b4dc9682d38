"""Reads a platform's JSON, where a field may be missing, null or of another type from one client to the next."""

from typing import Any

import msgspec

Fields = dict[str, Any]
_decode = msgspec.json.Decoder(Fields).decode


def parsed(value: object) -> Fields | None:
    """An object, given as it is or as JSON text."""
    if not isinstance(value, str | bytes):
        return value if isinstance(value, dict) else None
    try:
        return _decode(value)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None


def part(fields: Fields, name: str) -> Fields:
    return parsed(fields.get(name)) or {}


def string(fields: Fields, name: str) -> str:
    value = fields.get(name)
    return str(value) if type(value) in (str, int) else ""


def parts(fields: Fields, name: str) -> list[Fields]:
    listed = fields.get(name)
    return [item for item in listed if isinstance(item, dict)] if isinstance(listed, list) else []


def after_second(stamp: str) -> float | None:
    """The latest moment that a stamp in whole seconds can stand for."""
    return int(stamp) + 1 if stamp.isdecimal() and len(stamp) <= 16 else None


def seconds(milliseconds: str) -> float | None:
    return int(milliseconds) / 1000 if milliseconds.isdecimal() and len(milliseconds) <= 16 else None


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()
