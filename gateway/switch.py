"""The switch that stops all writes, on every node, while answers and hand-offs go on."""

from gateway.store import Entry, Store

_KEY = "switch/writes_off"


async def writes_are_off(store: Store) -> bool:
    return await store.get(_KEY) is not None


async def set_writes(store: Store, *, on: bool) -> None:
    await store.put(Entry(_KEY, None if on else "1"))
