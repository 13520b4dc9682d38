"""Reads DingTalk's JSON, where a field may be missing, null or of another type from one client to the next."""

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


def seconds(milliseconds: str) -> float | None:
    return int(milliseconds) / 1000 if milliseconds.isdecimal() and len(milliseconds) <= 16 else None


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()
