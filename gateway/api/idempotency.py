"""Idempotency-Key. A key first gets an id, under which the work is deduplicated, and then the answer."""

import hashlib
from collections.abc import Awaitable, Callable

import msgspec
from msgspec import Struct

from gateway import ids
from gateway.api.errors import ApiError
from gateway.services import Services
from gateway.store import Entry, locks

KEPT_FOR = 86_400.0
LONGEST_KEY = 255


class _Use(Struct):
    request: str
    id: str
    answer: str | None = None


async def once(services: Services, key: str, request: bytes, run: Callable[[str], Awaitable[str]]) -> str:
    """A retry that overtakes the first try, or follows its crash, runs again under the same id."""
    if not 0 < len(key) <= LONGEST_KEY or not key.isascii():
        raise ApiError(400, f"an Idempotency-Key has 1 to {LONGEST_KEY} ASCII characters")
    store, name = services.store, f"api/key/{hashlib.sha256(key.encode()).hexdigest()}"
    expires_at = services.clock.now() + KEPT_FOR
    mine = _Use(hashlib.sha256(request).hexdigest(), ids.new_id())
    stored = await locks.update(store, name, lambda old: old or msgspec.json.encode(mine).decode(), expires_at)
    use = msgspec.json.decode(stored or "", type=_Use)
    if use.request != mine.request:
        raise ApiError(422, "this Idempotency-Key was used for another request")
    if use.answer is None:
        try:
            use.answer = await run(use.id)
        except ApiError as error:
            if error.status in (403, 404, 422) and use.id == mine.id:  # nothing was done, so it may be corrected
                await store.swap(Entry(name, None), stored)
            raise
        await store.swap(Entry(name, msgspec.json.encode(use).decode(), expires_at), stored)
    return use.answer
