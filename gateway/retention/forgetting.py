"""Erases one person. A command files a request in the store, and a serving node carries it out."""

import asyncio
from contextlib import suppress

import msgspec
from msgspec import Struct

from gateway import customers, ids, memories
from gateway.conversation import events
from gateway.conversation.inputs import Erase
from gateway.places import Place
from gateway.retention import ordering
from gateway.retention.erasing import open_matters
from gateway.scheduler import Scheduler
from gateway.services import Services
from gateway.store import Entry, Store, StoreUnavailable, locks
from gateway.store.protocol import NEVER

#: One at a time, so that looking for it is one read.
_REQUEST = "forget/request"
_TRIES = 8


class Report(Struct):
    conversations: int = 0
    #: Other conversations that held copies.
    desks: int = 0
    #: Requests and tickets that have to end first.
    open: list[str] = []
    #: Conversations that never came to rest.
    busy: list[str] = []
    #: Other addresses of the same customer, which are left alone.
    linked: list[str] = []
    #: Why fragments may be left in the store's files.
    not_scrubbed: str = ""


async def request(store: Store, address: str) -> str | None:
    """Its id, or None while another is being carried out."""
    request_id = ids.new_id()
    return request_id if await store.swap(Entry(_REQUEST, f"{request_id} {address}"), None) else None


async def report_on(store: Store, request_id: str) -> Report | None:
    stored = await store.get(f"forgotten/{request_id}")
    return msgspec.json.decode(stored, type=Report) if stored else None


async def keep_forgetting(services: Services, scheduler: Scheduler) -> None:
    while True:
        await services.clock.sleep(1)
        with suppress(StoreUnavailable):
            await carry_out(services, scheduler)


async def carry_out(services: Services, scheduler: Scheduler) -> None:
    """A request stays until it is done, so one that a crash cuts short is taken up again."""
    store = services.store
    if not await store.get(_REQUEST):
        return
    async with locks.lease(store, "forget"):
        if not (stored := await store.get(_REQUEST)):
            return
        request_id, _, address = stored.partition(" ")
        report = await _forget(services, scheduler, address)
    if report.conversations:
        try:
            await store.scrub(thorough=True)  # outside the lease, which could not be renewed meanwhile
        except StoreUnavailable as error:
            report.not_scrubbed = str(error)
    await store.put(Entry(f"forgotten/{request_id}", msgspec.json.encode(report).decode(), services.clock.now() + 3600))
    await store.swap(Entry(_REQUEST, None), stored)


async def _forget(services: Services, scheduler: Scheduler, address: str) -> Report:
    store, report, place = services.store, Report(), Place(*address.split(":", 1))
    theirs = sorted({key async for key in store.conversations(place.key) if Place.of(key).address == address})
    for key in theirs:
        report.open += open_matters(await ordering.read(services, key))
    if report.open:
        return report

    async def erased(key: str, what: Erase) -> bool:
        for attempt in range(_TRIES):
            if (outcome := await ordering.order(services, scheduler, key, what)) != "busy":
                break
            await asyncio.sleep(0.05 * 2**attempt)
        if outcome != "erased":
            matters = open_matters(await ordering.read(services, key)) if outcome == "open" else []
            report.open += matters
            report.busy += [] if matters else [key]
        return outcome == "erased"

    done = tuple([key for key in theirs if await erased(key, Erase(before=NEVER, forgets=True))])
    desks: set[str] = set()
    for key in done:
        history = await (await ordering.read(services, key)).history()
        desks.update(event.to for _, _, event in history if isinstance(event, events.Posted))
    report.conversations = len(done)
    report.desks = sum([await erased(desk, Erase(sources=done)) for desk in sorted(desks.difference(theirs))])
    if len(done) == len(theirs):
        report.linked = await _unlink(store, address)
    return report


async def _unlink(store: Store, address: str) -> list[str]:
    customer = await customers.linked(store, address)
    for owner in {address, customer or address}:
        await store.put(Entry(memories.key_of(owner), None))
    await customers.link(store, address, None)
    return await customers.addresses_of(store, customer) if customer else []
