"""Puts a call's arguments where an HTTP tool wants them: path, query, headers, cookies and body."""

import re
import secrets
from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import quote

import msgspec
from yarl import URL

from agents.tools.failure import ToolFailure
from agents.tools.sources.settings import FORM, MULTIPART, PLACEHOLDER, HttpSource, Parameter, is_json

_SEPARATORS = {"spaceDelimited": "%20", "pipeDelimited": "%7C"}
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")


class Encoded(NamedTuple):
    url: URL
    headers: dict[str, str]
    body: bytes | None


class Encoder:
    def __init__(self, source: HttpSource) -> None:
        self._source = source
        # Fixed text at even positions, argument names at odd ones.
        self._pieces = PLACEHOLDER.split(source.url.partition("#")[0])
        self._pieces[::2] = [quote(piece, safe="%/:?[]@!$&'()*+,;=") for piece in self._pieces[::2]]
        self._in_url = set(self._pieces[1::2])
        self._usual = Parameter.model_validate({"in": "body" if source.has_body else "query"})

    def __call__(self, arguments: dict[str, Any]) -> Encoded:
        source, pieces = self._source, self._pieces.copy()
        pieces[1::2] = [_segment(name, arguments[name], self._how(name)) for name in pieces[1::2]]
        query: list[str] = []
        cookies: list[str] = []
        headers: dict[str, str] = {}
        fields: list[tuple[str, Any, Parameter]] = []
        for argument, value in arguments.items():
            if argument in self._in_url or argument == source.body:
                continue
            how = self._how(argument)
            name = how.name or argument
            if isinstance(value, dict) and (how.place != "body" or source.content_type.startswith(FORM)):
                self._refuse_shadowing(argument, value, arguments)
            if how.place == "body":
                fields.append((name, value, how))
            elif how.place != "header":
                (cookies if how.place == "cookie" else query).extend(_pairs(name, value, how))
            elif value is not None:
                headers[name] = _header(argument, value, how)
        if cookies:
            headers["Cookie"] = "; ".join(cookies)
        url = "".join(pieces)
        if query:
            url += ("&" if "?" in url else "?") + "&".join(query)
        body = None
        if source.has_body and (not isinstance(source.body, str) or source.body in arguments):
            body, headers["Content-Type"] = self._body(arguments, fields)
        return Encoded(URL(url, encoded=True), headers, body)

    def _how(self, argument: str) -> Parameter:
        return self._source.parameters.get(argument, self._usual)

    def _refuse_shadowing(self, argument: str, value: dict[str, Any], arguments: dict[str, Any]) -> None:
        """An exploded object's keys become parameters, and one of the others may be bound to the sender."""
        how = self._how(argument)
        if how.place != "header" and _spreads(how):
            taken = {self._how(other).name or other for other in arguments if other != argument}
            if clash := taken & {*value}:
                raise ToolFailure("invalid_arguments", f"{argument} cannot hold {min(clash)}, which is a parameter")

    def _body(self, arguments: dict[str, Any], fields: list[tuple[str, Any, Parameter]]) -> tuple[bytes, str]:
        media_type, whole = self._source.content_type, self._source.body
        value = arguments[whole] if isinstance(whole, str) else {}
        if isinstance(value, dict):
            # The named fields last, so that a bound one cannot be replaced from inside the whole.
            named = {name: (item, how) for name, item, how in fields}
            parts = {name: (item, self._usual) for name, item in value.items()} | named
            if media_type.startswith(FORM):
                pairs = (pair for name, (item, how) in parts.items() for pair in _pairs(name, item, how))
                return "&".join(pairs).encode(), media_type
            value = {name: item for name, (item, _) in parts.items()}
            if media_type.startswith(MULTIPART):
                return _multipart(value)
        elif fields:
            raise ToolFailure("invalid_arguments", f"{fields[0][0]} has no place; list it under http.parameters")
        return msgspec.json.encode(value) if is_json(media_type) else _text(value).encode(), media_type


def _text(value: Any) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


def _escaped(value: Any) -> str:
    return quote(_text(value), safe="")


def _items(value: Any, how: Parameter, write: Callable[[Any], str] = _escaped) -> list[str]:
    if how.style == "json" or not isinstance(value, dict | list):
        return [write(msgspec.json.encode(value).decode() if how.style == "json" else value)]
    if isinstance(value, list):
        return [write(item) for item in value if item is not None]
    if how.explode:
        return [f"{write(key)}={write(item)}" for key, item in value.items()]
    return [write(part) for pair in value.items() for part in pair]


def _segment(name: str, value: Any, how: Parameter) -> str:
    items = _items(value, how)
    if how.style == "matrix":
        label = "" if how.explode and isinstance(value, dict) else f"{_escaped(name)}="
        text = "".join(f";{label}{item}" for item in (items if how.explode else [",".join(items)]))
    elif how.style == "label":
        text = "." + ("." if how.explode else ",").join(items)
    else:
        text = ",".join(items)
    if text in ("", ".", ".."):
        raise ToolFailure("invalid_arguments", f"{name} cannot be {value!r}")
    return text


def _header(name: str, value: Any, how: Parameter) -> str:
    text = ",".join(_items(value, how, _text))
    if _CONTROL.search(text):
        raise ToolFailure("invalid_arguments", f"{name} cannot hold a line break or another control character")
    return text


def _explodes(how: Parameter) -> bool:
    return how.style in (None, "form") if how.explode is None else how.explode


def _spreads(how: Parameter) -> bool:
    """Whether an object's keys become parameters. Unless the contract says how, it is written as JSON."""
    return bool(how.style or how.explode) and how.style not in ("json", "deepObject") and _explodes(how)


def _pairs(name: str, value: Any, how: Parameter) -> list[str]:
    """name=value, escaped, as a query or a form has them."""
    if value is None:
        return []
    if how.style == "deepObject" and isinstance(value, dict | list):
        entries = value.items() if isinstance(value, dict) else enumerate(value)
        return [pair for key, item in entries for pair in _pairs(f"{name}[{key}]", item, how)]
    if isinstance(value, dict) and how.style is None and how.explode is None:
        return [f"{_escaped(name)}={_escaped(value)}"]
    if isinstance(value, dict) and _spreads(how):
        return [f"{_escaped(key)}={_escaped(item)}" for key, item in value.items() if item is not None]
    items = _items(value, how)
    if items and not _explodes(how):
        items = [_SEPARATORS.get(how.style or "", ",").join(items)]
    return [f"{_escaped(name)}={item}" for item in items]


def _multipart(fields: dict[str, Any]) -> tuple[bytes, str]:
    boundary = secrets.token_hex(16)
    parts = [
        f'--{boundary}\r\nContent-Disposition: form-data; name="{quote(name, safe="[]")}"\r\n\r\n{_text(item)}\r\n'
        for name, value in fields.items()
        for item in (value if isinstance(value, list) else [value])
        if item is not None
    ]
    return "".join([*parts, f"--{boundary}--\r\n"]).encode(), f"{MULTIPART}; boundary={boundary}"
