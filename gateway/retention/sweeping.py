"""Once a day, one node erases what has outlived its time."""

from contextlib import suppress
from typing import get_args

import msgspec
import structlog

from gateway import records
from gateway.clock import DAY
from gateway.conversation.inputs import Erase
from gateway.retention import ages, ordering, words
from gateway.scheduler import Scheduler
from gateway.services import Services
from gateway.store import Entry, StoreUnavailable, locks
from gateway.store.protocol import LISTED

SWEPT_AT = "retention/swept_at"
_LOOK_EVERY = 900.0
log = structlog.get_logger()


async def keep_sweeping(services: Services, scheduler: Scheduler) -> None:
    store, clock = services.store, services.clock

    async def is_due() -> bool:
        return float(await store.get(SWEPT_AT) or 0) + DAY <= clock.now()

    while True:
        await clock.sleep(_LOOK_EVERY)
        with suppress(StoreUnavailable):
            if await is_due():
                async with locks.lease(store, "retention"):
                    if await is_due():
                        await _sweep(services, scheduler, clock.now())


async def _sweep(services: Services, scheduler: Scheduler, now: float) -> None:
    store, lifetimes = services.store, services.config.settings.retention
    expiry = Erase(before=now - lifetimes.text_days * DAY, audit_before=now - lifetimes.audit_days * DAY)
    files, outcomes = await _remove_files(services, now - lifetimes.media_days * DAY), {}

    async def erased(conversation: str) -> bool:
        if conversation not in outcomes:
            outcomes[conversation] = await ordering.order(services, scheduler, conversation, expiry) == "erased"
        return outcomes[conversation]

    async for key, conversation in ages.older(store, ages.TEXT, expiry.before):
        if await erased(conversation):
            await store.put(Entry(key, None))
    for kind in get_args(records.Kind):
        async for _, record in ages.older(store, f"{LISTED}{kind}/all/", expiry.audit_before):
            await erased(msgspec.json.decode(record)["conversation"])
    if files or outcomes:
        await store.scrub()
        done = sum(outcomes.values())
        log.info("retention.swept", files=files, conversations=done, put_off=len(outcomes) - done)
    await store.put(Entry(SWEPT_AT, str(now)))


async def _remove_files(services: Services, before: float) -> int:
    store, needed, count = services.store, None, 0
    async for key, file in ages.older(store, ages.MEDIA, before):
        needed = await _files_of_open_matters(services) if needed is None else needed
        if file not in needed:
            await store.put_file(file, None)
            await store.put(Entry(key, None))
            count += 1
    return count


async def _files_of_open_matters(services: Services) -> set[str]:
    needed: set[str] = set()
    for kind in get_args(records.Kind):
        async for _, record in ages.older(services.store, f"{LISTED}{kind}/open/", services.clock.now() + DAY):
            conversation = await ordering.read(services, msgspec.json.decode(record)["conversation"])
            needed.update(file for _, _, event in await conversation.history() for file in words.files_in(event))
    return needed
