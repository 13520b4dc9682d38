"""Calls an HTTP tool once, and says how sure the outcome is."""

from typing import Any

import aiohttp
import msgspec

from agents.retry_after import retry_after
from agents.tools.failure import ToolFailure
from agents.tools.sources.base import Attempt, Connections
from agents.tools.sources.encoding import Encoder
from agents.tools.sources.results import LONGEST_DETAIL, too_large
from agents.tools.sources.settings import HttpSource, revealed


def _session(*, force_close: bool) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0, force_close=force_close),
        cookie_jar=aiohttp.DummyCookieJar(),  # one customer's cookie must not ride on another's call
        timeout=aiohttp.ClientTimeout(),
        middlewares=(_never_resend,) if force_close else (),
    )


async def _never_resend(request: aiohttp.ClientRequest, handler: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """aiohttp sends a PUT or DELETE again when the connection drops, unless the error is not its own."""
    try:
        return await handler(request)
    except aiohttp.ClientError as error:
        raise _network_failure(error) from None


def _network_failure(error: aiohttp.ClientError) -> ToolFailure:
    connected = not isinstance(error, aiohttp.ClientConnectorError)
    return ToolFailure("unreachable", type(error).__name__, transient=True, uncertain=connected)


class HttpTool:
    def __init__(self, source: HttpSource, connections: Connections, *, writes: bool) -> None:
        self._method = source.method
        # A kept-alive connection may be dead without showing it, which would make a write's outcome unknown.
        self._session = connections.shared(f"http {writes}", lambda: _session(force_close=writes))
        self._encode = Encoder(source)
        self._headers = revealed(source.headers)

    async def __call__(self, arguments: dict[str, Any], attempt: Attempt) -> Any:
        url, from_arguments, body = self._encode(arguments)
        key = {"Idempotency-Key": attempt.idempotency_key} if attempt.idempotency_key else {}
        # Later ones win, whatever their case, so an argument never replaces a credential.
        layers = ({"Accept": "application/json"}, from_arguments, self._headers, attempt.headers, key)
        headers = dict({name.lower(): (name, value) for layer in layers for name, value in layer.items()}.values())
        try:
            async with self._session.request(
                self._method, url, data=body, headers=headers, allow_redirects=False
            ) as response:
                try:
                    return _interpret(response, await _read(response, attempt.max_bytes))
                except ToolFailure as failure:
                    failure.status = str(response.status) if response.status >= 300 else ""
                    raise
        except aiohttp.ClientError as error:
            raise _network_failure(error) from None


async def _read(response: aiohttp.ClientResponse, limit: int) -> bytes:
    body = bytearray()
    async for chunk in response.content.iter_any():
        body += chunk
        if len(body) > limit:
            raise too_large(limit)
    return bytes(body)


def _interpret(response: aiohttp.ClientResponse, body: bytes) -> Any:
    status = response.status
    is_page = "html" in response.content_type or body.lstrip().startswith(b"<")
    if status == 429:
        raise ToolFailure("throttled", "HTTP 429", transient=True, retry_after=retry_after(response.headers))
    if status >= 500 or status == 408:
        wait = retry_after(response.headers)
        raise ToolFailure("server_error", f"HTTP {status}", transient=True, uncertain=True, retry_after=wait)
    if status == 401:
        raise ToolFailure("unauthorized", "HTTP 401")
    if status >= 400:
        detail = "" if is_page else body[:LONGEST_DETAIL].decode(errors="ignore")
        raise ToolFailure("not_found" if status == 404 else "refused", f"HTTP {status} {detail}".strip())
    if status >= 300:
        raise ToolFailure("bad_response", f"HTTP {status}: redirects are not followed", uncertain=True)
    try:
        return msgspec.json.decode(body) if body.strip() else {}
    except (ValueError, RecursionError):
        if is_page or "json" in response.content_type:
            raise ToolFailure("bad_response", "expected JSON", uncertain=True) from None
        return body.decode(errors="replace")
