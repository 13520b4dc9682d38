"""Lenient in: mends arguments whose meaning is beyond doubt, and leaves the rest for the schema to refuse."""

import re
import unicodedata
from decimal import Decimal
from typing import Any

from agents.tools.shapes import Schema, Shape, Shapes

_NUMBER = re.compile(r"[+-]?(?:[1-9][0-9]{0,2}(?:,[0-9]{3}){1,4}|[0-9]{1,15})(?:\.[0-9]{1,15})?")


def number(text: str) -> int | float | None:
    """Read "300", "1,200.50", "３００" or "20%"."""
    text = unicodedata.normalize("NFKC", text).strip()
    if not _NUMBER.fullmatch(text.removesuffix("%")):
        return None
    value = Decimal(text.removesuffix("%").replace(",", "")) / (100 if text.endswith("%") else 1)
    return int(value) if value == int(value) else float(value)


def coerce(value: Any, schema: Schema) -> Any:
    return coerce_to(value, Shapes(schema).top)


def coerce_to(value: Any, shape: Shape | None) -> Any:
    if shape is None or not shape.schemas:
        return value
    types = shape.types
    if isinstance(value, dict):
        return {name: coerce_to(item, shape.field(name)) for name, item in value.items()}
    if isinstance(value, list):
        return [coerce_to(item, shape.item(index)) for index, item in enumerate(value)]
    if isinstance(value, str):
        return _from_text(value, shape)
    if type(value) is int and "string" in types and not types & {"integer", "number"}:
        return str(value)
    if type(value) is float and "integer" in types and value.is_integer():
        return int(value)
    return value


def _from_text(text: str, shape: Shape) -> Any:
    types, schema = shape.types, shape.fixed_form
    if "string" in types or not types:
        # Free text keeps its full-width punctuation; only a value with a fixed form is normalised.
        fits = re.search(schema.get("pattern", ""), text) and text in schema.get("enum", (text,))
        if "pattern" in schema and text != text.strip():  # `$` lets a final newline through
            fits = False
        return text if fits else unicodedata.normalize("NFKC", text).strip()
    if types & {"integer", "number"} and (read := number(text)) is not None:
        return read
    if "boolean" in types and text.strip().lower() in ("true", "false"):
        return text.strip().lower() == "true"
    return text
