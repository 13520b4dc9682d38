"""A corner of the store for one channel or credential: its tokens, cursors and leases."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager

from gateway.services import Services
from gateway.store import Entry, locks


class OwnValues:
    def __init__(self, name: str, services: Services, kind: str = "channel") -> None:
        self.name = name
        self.clock = services.clock
        self._services = services
        self._prefix = f"{kind}/{name}/"

    async def recall(self, key: str) -> str | None:
        return await self._services.store.get(self._prefix + key)

    async def remember(self, key: str, value: str, *, seconds: float | None = None) -> None:
        await self._services.store.put(Entry(self._prefix + key, value, self._in(seconds)))

    async def update(self, key: str, change: Callable[[str | None], str], *, seconds: float | None = None) -> str:
        return await locks.update(self._services.store, self._prefix + key, change, self._in(seconds)) or ""

    def exclusive(self, key: str) -> AbstractAsyncContextManager[None]:
        return locks.lease(self._services.store, self._prefix + key)

    def report(self, part: str, fault: str) -> None:
        self._services.health.report(self.name, part, fault)

    def _in(self, seconds: float | None) -> float | None:
        return None if seconds is None else self.clock.now() + seconds
