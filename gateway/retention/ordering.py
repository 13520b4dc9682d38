"""Gives a conversation an order to erase, through its inbox, and waits for the outcome."""

import asyncio
from dataclasses import replace

import msgspec

from gateway import ids
from gateway.conversation.inputs import Erase
from gateway.conversation.log import Conversation
from gateway.places import API, Place
from gateway.retention.erasing import erase, outcome_key
from gateway.scheduler import Scheduler
from gateway.services import Services
from gateway.store import Entry

#: Seconds of real time for which one conversation is waited for.
PATIENCE = 60.0


async def read(services: Services, key: str) -> Conversation:
    """Also one whose channel has left the configuration."""
    channels = {Place.of(key).channel: services.channels[API]} | services.channels
    return (await Conversation.load(key, replace(services, channels=channels)))[0]


async def order(services: Services, scheduler: Scheduler, key: str, what: Erase) -> str:
    """The outcome. It is "busy" too if the conversation has not got to it in time."""
    store, order_id, body = services.store, ids.new_id(), msgspec.json.encode(what).decode()
    if Place.of(key).channel in services.channels:
        await scheduler.deliver(key, order_id, body)
    elif pending := await store.accept(key, order_id, body, services.clock.now()):  # it gets no worker
        await store.claim(key)
        await erase(await read(services, key), pending, what)
        await store.release(key)
    now, pause = asyncio.get_running_loop().time, 0.005
    deadline = now() + PATIENCE
    # An entry can be stored without its commit, so only the inbox says that it is over.
    while any(pending.key == order_id for pending in await store.inputs(key)):
        if now() > deadline:
            return "busy"
        await asyncio.sleep(pause := min(pause * 2, 0.5))
    outcome = await store.get(outcome_key(order_id))
    await store.put(Entry(outcome_key(order_id), None))
    return outcome or "busy"
