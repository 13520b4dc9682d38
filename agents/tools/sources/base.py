"""What every kind of tool has in common: one attempt at one call."""

from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar


class Attempt(NamedTuple):
    #: Set on a write, and the same on each of its attempts.
    idempotency_key: str | None
    #: The credential's, and `traceparent`.
    headers: Mapping[str, str]
    max_bytes: int


class Source(Protocol):
    async def __call__(self, arguments: dict[str, Any], attempt: Attempt) -> Any:
        """Try once, and return plain JSON data. The caller owns the timeout and every retry.

        Raise ToolFailure, with `uncertain` unless it is sure that the other system did nothing.
        """


class Closable(Protocol):
    def close(self) -> Awaitable[None]: ...


ClosableT = TypeVar("ClosableT", bound=Closable)


class Connections:
    """Sessions and server processes, each opened once and shared by the tools that name it."""

    def __init__(self, folder: Path) -> None:
        #: Relative paths start here.
        self.folder = folder
        self._open: dict[str, Any] = {}

    def shared(self, key: str, make: Callable[[], ClosableT]) -> ClosableT:
        if key not in self._open:
            self._open[key] = make()
        connection: ClosableT = self._open[key]
        return connection

    async def close(self) -> None:
        for connection in self._open.values():
            await connection.close()
