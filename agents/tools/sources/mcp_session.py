"""Keeps one session with each MCP server, and opens another when it has ended."""

import asyncio
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from http.cookiejar import CookieJar, DefaultCookiePolicy
from pathlib import Path
from typing import Any

import anyio
import httpx2
from mcp import Client, StdioServerParameters
from mcp.client import stdio
from mcp.client.streamable_http import streamable_http_client

from agents.retry_after import retry_after
from agents.tools.failure import ToolFailure
from agents.tools.sources.settings import McpSource, revealed

START_SECONDS = 20
_CLOSE_SECONDS = 1.8
# The SDK takes no argument for these. Its own 2 s each, before SIGTERM and SIGKILL, would outlast our shutdown.
stdio.PROCESS_TERMINATION_TIMEOUT = 0.7
stdio.FORCE_KILL_TIMEOUT = 0.4


@dataclass
class Exchange:
    """The HTTP side of one call, which the SDK does not expose. It does run each request in its caller's context."""

    headers: Mapping[str, str]
    refusal: httpx2.Response | None = None


exchange: ContextVar[Exchange] = ContextVar("exchange")


async def _add_headers(request: httpx2.Request) -> None:
    request.headers.update(exchange.get().headers)


async def _note_status(response: httpx2.Response) -> None:
    if response.request.method == "POST":
        exchange.get().refusal = response if response.is_error else None


def server_key(source: McpSource) -> str:
    return repr((source.command, source.url, revealed(source.env), revealed(source.headers)))


def http_failure(response: httpx2.Response) -> ToolFailure:
    code = response.status_code
    broke = code >= 500 or code == 408
    return ToolFailure(
        "server_error" if broke else {401: "unauthorized", 429: "throttled"}.get(code, "refused"),
        f"HTTP {code}",
        status=str(code),
        transient=broke or code == 429,
        uncertain=broke,
        retry_after=retry_after(response.headers),
    )


class Session:
    """Lives in a task of its own, since the SDK must be left by the task that entered it."""

    def __init__(self, source: McpSource, folder: Path, headers: Mapping[str, str]) -> None:
        self._source, self._folder = source, folder
        self._handshake = Exchange(headers)
        self._client: Client | None = None
        self._cause = f"no answer in {START_SECONDS} s"
        self._settled = asyncio.Event()
        self._scope = anyio.CancelScope(deadline=anyio.current_time() + START_SECONDS)
        self.task = asyncio.create_task(self._run())

    @property
    def ended(self) -> bool:
        return self._scope.cancel_called or self.task.done()

    def end(self) -> None:
        self._scope.cancel()

    async def client(self) -> Client:
        await self._settled.wait()
        if self._client:
            return self._client
        if self._handshake.refusal:
            failure = http_failure(self._handshake.refusal)
            failure.uncertain = False
            raise failure
        raise ToolFailure("unreachable", f"the MCP server did not start: {self._cause}", transient=True)

    async def _run(self) -> None:
        exchange.set(self._handshake)
        transport = self._http(self._source.url) if self._source.url else self._stdio()
        try:
            with self._scope:
                async with Client(transport, cache=None, validate_tool_results=False) as self._client:
                    self._scope.deadline = float("inf")
                    self._settled.set()
                    await anyio.sleep_forever()
        except Exception as error:  # noqa: BLE001 - the SDK passes on whatever its transport raises
            cause: BaseException = error
            while isinstance(cause, BaseExceptionGroup):
                cause = cause.exceptions[0]
            self._cause = type(cause).__name__  # the message may quote a secret
        finally:
            self._settled.set()

    @asynccontextmanager
    async def _http(self, url: str) -> AsyncIterator[Any]:
        http = await asyncio.to_thread(  # it reads the certificate store
            httpx2.AsyncClient,
            headers=revealed(self._source.headers),
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),  # none may ride on another customer's call
            # A kept-alive connection may be dead without showing it, which would make a write's outcome unknown.
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=0),
            timeout=None,
            trust_env=False,
            event_hooks={"request": [_add_headers], "response": [_note_status]},
        )
        async with (
            http,
            streamable_http_client(
                url, http_client=http, keep_open_on_network_error=True, max_sse_event_size=64 << 20
            ) as streams,
        ):
            yield streams

    @asynccontextmanager
    async def _stdio(self) -> AsyncIterator[Any]:
        """Watches the server's output end, so that no write is handed to a process that died while idle."""
        assert self._source.command and sys.__stderr__
        command, *args = self._source.command
        server = StdioServerParameters(command=command, args=args, env=revealed(self._source.env), cwd=self._folder)
        relay, relayed = anyio.create_memory_object_stream[Any]()
        async with stdio.stdio_client(server, sys.__stderr__) as (read, write), anyio.create_task_group() as group:

            async def watch() -> None:
                with relay:
                    async for message in read:
                        await relay.send(message)
                if self._client:
                    self.end()

            group.start_soon(watch)
            with relayed:
                yield relayed, write
            group.cancel_scope.cancel()


class Sessions:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._current: dict[str, Session] = {}
        self._running: set[Session] = set()

    def of(self, source: McpSource, headers: Mapping[str, str]) -> Session:
        key = server_key(source)
        if key not in self._current or self._current[key].ended:
            self._current[key] = session = Session(source, self._folder, headers)
            self._running.add(session)
            session.task.add_done_callback(lambda _: self._running.discard(session))
        return self._current[key]

    async def close(self) -> None:
        for session in self._running:
            session.end()
        if self._running:
            _, late = await asyncio.wait([session.task for session in self._running], timeout=_CLOSE_SECONDS)
            for task in late:
                task.cancel()
