"""Calls a tool on an MCP server, and asks a server what its tools take."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import httpx2
import msgspec
from mcp import MCPError, types
from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError

from agents.tools.failure import ToolFailure
from agents.tools.sources.base import Attempt, Connections
from agents.tools.sources.flat_schema import flattened
from agents.tools.sources.mcp_session import START_SECONDS, Exchange, Sessions, exchange, http_failure, server_key
from agents.tools.sources.results import LONGEST_DETAIL, bounded
from agents.tools.sources.settings import McpSource

KEY_IN_META = "replyline/idempotency-key"
_LISTING_HOLDS_SECONDS = 30
#: By server and folder: until when it holds, and the tools or the reason that there are none.
_listings: dict[tuple[str, Path], tuple[float, dict[str, types.Tool] | str]] = {}


def declared(source: McpSource, folder: Path) -> dict[str, Any]:
    key = (server_key(source), folder)
    until, tools = _listings.get(key, (0.0, ""))
    if time.monotonic() >= until:
        with ThreadPoolExecutor(1) as thread:  # this one may be running a loop already
            tools = thread.submit(asyncio.run, _listing(source, folder)).result()
        _listings[key] = (time.monotonic() + _LISTING_HOLDS_SECONDS, tools)
    if isinstance(tools, str):
        raise ValueError(f"cannot list the MCP server's tools ({tools}); fix `mcp`, or write `input` and `access`")
    if (tool := tools.get(source.tool)) is None:
        raise ValueError(f"the MCP server has no tool {source.tool}; it has: {', '.join(tools) or 'none'}")
    return {
        "title": tool.title or "",
        "description": tool.description or "",
        "access": "read" if tool.annotations and tool.annotations.read_only_hint else "approve",
        "input": flattened(tool.input_schema),
        "output": flattened(tool.output_schema) if tool.output_schema else None,
    }


async def _listing(source: McpSource, folder: Path) -> dict[str, types.Tool] | str:
    sessions = Sessions(folder)
    exchange.set(Exchange({}))
    try:
        async with asyncio.timeout(START_SECONDS):
            client = await sessions.of(source, {}).client()
            pages = [await client.list_tools()]
            while cursor := pages[-1].next_cursor:
                pages.append(await client.list_tools(cursor=cursor))
        return {tool.name: tool for page in pages for tool in page.tools}
    except ToolFailure as failure:
        return failure.problem.detail
    except TimeoutError:
        return f"no answer in {START_SECONDS} s"
    except (MCPError, ValueError) as error:
        return str(error)[:LONGEST_DETAIL]
    finally:
        await sessions.close()


class McpTool:
    def __init__(self, source: McpSource, connections: Connections, *, writes: bool, timeout: float) -> None:
        self._source, self._writes = source, writes
        # Giving up before the caller does keeps it known that nothing was sent.
        self._wait_for_start = timeout * 0.8
        self._sessions = connections.shared("mcp", lambda: Sessions(connections.folder))

    async def __call__(self, arguments: dict[str, Any], attempt: Attempt) -> Any:
        try:
            result = await self._call(arguments, attempt)
        except SessionNotFoundError:  # the server restarted, and turned the call away unread
            try:
                result = await self._call(arguments, attempt)
            except SessionNotFoundError:
                raise ToolFailure("unreachable", "the MCP server lost the session", transient=True) from None
        return bounded(self._data(result), attempt.max_bytes)

    async def _call(self, arguments: dict[str, Any], attempt: Attempt) -> types.CallToolResult:
        session = self._sessions.of(self._source, attempt.headers)
        try:
            client = await asyncio.wait_for(session.client(), self._wait_for_start)
        except TimeoutError:
            raise ToolFailure("unreachable", "the MCP server is still starting", transient=True) from None
        meta: Any = {KEY_IN_META: attempt.idempotency_key} if attempt.idempotency_key else None
        token = exchange.set(http := Exchange(attempt.headers))
        try:
            return await client.call_tool(self._source.tool, arguments, meta=meta)
        except SessionNotFoundError:
            session.end()
            raise
        except MCPError as error:
            raise _failure(error, http) from None
        except (RuntimeError, ValueError) as error:
            raise ToolFailure("bad_response", type(error).__name__, uncertain=True) from None
        finally:
            exchange.reset(token)

    def _data(self, result: types.CallToolResult) -> Any:
        texts = [part.text for part in result.content if isinstance(part, types.TextContent)]
        if result.is_error:
            # MCP has one flag for a refusal and for a crash halfway through.
            kind = "tool_error" if self._writes else "refused"
            raise ToolFailure(kind, "\n".join(texts)[:LONGEST_DETAIL], uncertain=self._writes)
        if result.structured_content is not None:
            return result.structured_content
        if result.content and not texts:
            raise ToolFailure("bad_response", "expected text or structured content", uncertain=True)
        values = [_json_or_text(text) for text in texts]
        return values[0] if len(values) == 1 else values or {}


def _json_or_text(text: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except (ValueError, RecursionError):
        return text


def _failure(error: MCPError, http: Exchange) -> ToolFailure:
    status = str(error.code)
    if isinstance(error, ConnectionClosedError):
        sent = not isinstance(error.__cause__, httpx2.ConnectError)
        return ToolFailure("unreachable", "no connection to the MCP server", transient=True, uncertain=sent)
    if error.code == types.INVALID_PARAMS:
        return ToolFailure("refused", error.message[:LONGEST_DETAIL], status=status)
    if http.refusal:
        return http_failure(http.refusal)
    return ToolFailure("server_error", f"MCP error {status}", status=status, uncertain=True)
