"""Finds one task's story from any id that an operator may have."""

import asyncio
import re
import unicodedata

from agents.work import root_of
from channels.messages import MESSAGE_ID
from gateway import records
from gateway.api.channel import find_task
from gateway.conversation import events, links
from gateway.places import API, Place
from gateway.services import Services
from gateway.store import Store
from gateway.tracing import index, selection
from gateway.tracing.selection import Story
from gateway.tracing.telling import Line, lines

__all__ = ["Line", "Story", "find", "lines", "matches"]

MOST_MATCHES = 10
_ID = re.compile(r"[\w.-]{1,100}", re.ASCII)
_REFERENCE = re.compile(r"#?([0-9A-Z]{4})")


async def find(services: Services, id: str) -> Story | None:
    """None unless exactly one story matches."""
    found = await matches(services, id)
    return found[0] if len(found) == 1 else None


async def matches(services: Services, id: str) -> list[Story]:
    """Newest first. A reference can have several, and an address has its latest tasks."""
    logs, found = _Logs(services.store), {}
    for conversation, subject in await _subjects(services, logs, id.strip()):
        if story := await asyncio.to_thread(selection.story_of, conversation, await logs.of(conversation), subject):
            found[story.task or subject] = story
    stories = sorted(found.values(), key=lambda story: (story.records[0][0], story.numbers[0]), reverse=True)
    for story in stories[:MOST_MATCHES]:
        desks = {event.desk for _, _, event in story.records if isinstance(event, events.Offered)}
        for desk in sorted(desks - {story.conversation}):
            story.desks[desk] = await asyncio.to_thread(selection.desk_side, await logs.of(desk), story.items)
    return stories[:MOST_MATCHES]


class _Logs:
    """Reads each log once."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._read: dict[str, list[str]] = {}

    async def of(self, conversation: str) -> list[str]:
        if conversation not in self._read:
            self._read[conversation] = (await self._store.load(conversation, use_snapshot=False)).events
        return self._read[conversation]


async def _subjects(services: Services, logs: _Logs, id: str) -> list[tuple[str, str]]:
    """Conversations, each with the id of something in it."""
    store = services.store
    if reference := _REFERENCE.fullmatch(unicodedata.normalize("NFKC", id).upper()):
        prefix = index.reference_prefix(reference[1])
        return [(origin, key.removeprefix(prefix)) for key, origin in await store.page(prefix)]
    if ":" in id and id.isprintable():
        return await _latest(logs, await _conversations_at(services, id))
    if not _ID.fullmatch(id):
        return []
    if conversation := await store.get(index.key_of(root_of(id))):
        return [(conversation, id)]
    if record := await records.find(store, "tickets", id) or await records.find(store, "approvals", id):
        return [(record.conversation, id)]
    if place := await find_task(services, id):
        return await _latest(logs, [place.key])
    link = await links.follow(store, "", id) if MESSAGE_ID.fullmatch(id) else None
    return await _behind(store, logs, link) if link else []


async def _behind(store: Store, logs: _Logs, link: links.Link) -> list[tuple[str, str]]:
    bodies = await logs.of(link.conversation)
    if (message := await asyncio.to_thread(selection.queued, bodies, link.message)) is None:
        return []
    if message.item:
        ticket = await records.find(store, "tickets", message.item)
        origin = ticket.conversation if ticket else await store.get(index.key_of(message.item))
        return [(origin, message.item)] if origin else []
    if message.task:
        return [(link.conversation, message.task)]
    ticket_id = await asyncio.to_thread(selection.ticket_before, bodies, message.id)
    return [(link.conversation, ticket_id)] if ticket_id else []


async def _conversations_at(services: Services, address: str) -> list[str]:
    """One chat, or one for each mail thread and each group."""
    if address.partition(":")[0] not in (*services.config.channels, API):
        return []
    place = services.config.locate(address)
    return [key async for key in services.store.conversations(place.key) if Place.of(key).address == place.address]


async def _latest(logs: _Logs, conversations: list[str]) -> list[tuple[str, str]]:
    return [
        (conversation, subject)
        for conversation in conversations
        for subject in await asyncio.to_thread(selection.latest, await logs.of(conversation), MOST_MATCHES)
    ]
