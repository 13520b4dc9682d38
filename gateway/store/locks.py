"""What one process at a time may do, and values that several may change at once."""

import asyncio
import itertools
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from weakref import WeakValueDictionary

import msgspec

from gateway import ids
from gateway.backoff import backoff
from gateway.store.protocol import Entry, Store, StoreUnavailable

#: Seconds of real time, since a holder lives or dies in that. A dead holder's lease is free after this long.
LEASE = 6.0
_TURNS: WeakValueDictionary[tuple[int, str], asyncio.Lock] = WeakValueDictionary()


class LeaseLost(StoreUnavailable):
    """The holder stalled, or could not reach the store, and another may have taken over."""


async def update(
    store: Store, key: str, change: Callable[[str | None], str | None], expires_at: float | None = None
) -> str | None:
    """Replace a value atomically, and return the new one. `change` may be called several times."""
    async with _TURNS.setdefault((id(store), key), asyncio.Lock()):  # only other nodes are left to race with
        for attempt in itertools.count():
            old = await store.get(key)
            if (new := change(old)) == old or await store.swap(Entry(key, new, expires_at), old):
                break
            await asyncio.sleep(backoff(attempt, longest=8) / 100)
    return new


@asynccontextmanager
async def lease(store: Store, name: str) -> AsyncIterator[None]:
    """Wait for the lease and keep it. If it is lost, the block is cancelled and LeaseLost raised."""
    held = _Lease(store, f"lease/{name}")
    while not await held.take():  # noqa: ASYNC110 - the holder may be another process
        await asyncio.sleep(0.1)
    try:
        async with asyncio.timeout(None) as scope:
            renewing = asyncio.create_task(held.keep(scope))
            try:
                yield
            finally:
                renewing.cancel()
    except TimeoutError:
        if scope.expired():
            raise LeaseLost(f"the lease on {name} was lost") from None
        raise
    finally:
        with suppress(StoreUnavailable, TimeoutError):
            async with asyncio.timeout(0.5):
                await held.release()


class _Lease:
    def __init__(self, store: Store, key: str) -> None:
        self._store, self._key = store, key
        self._holder = ids.new_id()
        self._until = 0.0

    async def take(self) -> bool:
        stored, now = await self._store.get(self._key), time.time()
        holder, until = msgspec.json.decode(stored) if stored else ("", 0.0)
        if holder != self._holder and until > now:
            return False
        mine = msgspec.json.encode((self._holder, now + LEASE)).decode()
        if is_taken := await self._store.swap(Entry(self._key, mine), stored):
            self._until = now + LEASE
        return is_taken

    async def keep(self, scope: asyncio.Timeout) -> None:
        """The scope ends no later than the stored lease, even while the store does not answer."""
        is_held = True
        while is_held and not scope.expired():
            left = self._until - time.time()
            scope.reschedule(asyncio.get_running_loop().time() + left)
            # Renew once a third of it has passed, and after a failure in quick steps.
            await asyncio.sleep(max(left - LEASE * 2 / 3, LEASE / 24))
            with suppress(StoreUnavailable, TimeoutError):
                async with asyncio.timeout(LEASE / 3):
                    is_held = await self.take()
        if not scope.expired():
            scope.reschedule(0)

    async def release(self) -> None:
        if (stored := await self._store.get(self._key)) and self._holder in stored:
            await self._store.swap(Entry(self._key, None), stored)
