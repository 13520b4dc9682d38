"""The one shape that every error has."""

import msgspec
from aiohttp import web
from msgspec import Struct

_CODES = {
    400: "malformed",
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    408: "timeout",
    409: "conflict",
    413: "too_large",
    422: "invalid",
    500: "internal",
    503: "unavailable",
}


class Fault(Struct):
    code: str
    message: str


class Error(Struct):
    error: Fault


class ApiError(Exception):
    def __init__(self, status: int, message: str, headers: dict[str, str] | None = None) -> None:
        self.status, self.message, self.headers = status, message, headers

    def response(self) -> web.Response:
        body = msgspec.json.encode(Error(Fault(_CODES[self.status], self.message)))
        return web.Response(status=self.status, body=body, content_type="application/json", headers=self.headers)
