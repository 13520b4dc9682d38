"""Shows other people's text inside the gateway's own messages, so that it cannot pass for the gateway's."""

import unicodedata
from typing import Any

import msgspec

_INVISIBLE = ("Cc", "Cf", "Zl", "Zp")


def exact(value: Any) -> str:
    """A value on one line, whole, with line breaks and invisible characters spelt out."""
    text = value if isinstance(value, str) and value else msgspec.json.encode(value).decode()
    if text.isprintable():
        return text
    return "".join(ascii(char)[1:-1] if unicodedata.category(char) in _INVISIBLE else char for char in text)


def brief(value: Any, limit: int = 120) -> str:
    text = exact(" ".join(value[: limit * 4].split()) if isinstance(value, str) else value)
    return text if len(text) <= limit else f"{text[:limit]}…"


def pairs(values: dict[str, Any], most: int = 8) -> str:
    shown = [f"{brief(name, 40)}={brief(value, 60)}" for name, value in list(values.items())[:most]]
    return ", ".join(shown) + (" …" if len(values) > most else "")


def quoted(text: str) -> str:
    """All of a text, with every line marked as someone else's."""
    return "\n".join(f"│ {line}" for line in text.splitlines())
