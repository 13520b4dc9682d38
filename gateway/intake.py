"""What the gateway lends to a channel: the way in for its messages, and a place for its own values."""

import aiohttp
import msgspec

from channels import Inbound
from gateway.conversation import links
from gateway.conversation.inputs import Message
from gateway.places import Place
from gateway.replies import references
from gateway.replies.verdict import read_verdict
from gateway.scheduler import Scheduler
from gateway.services import Services
from gateway.store import Entry


class ChannelHost:
    def __init__(self, name: str, services: Services, scheduler: Scheduler, http: aiohttp.ClientSession) -> None:
        self.name = name
        self.clock = services.clock
        self.http = http
        self._services = services
        self._scheduler = scheduler

    async def accept(self, message: Inbound) -> None:
        body = msgspec.json.encode(Message(message, round(self.clock.now(), 3))).decode()
        ignore_case = self._services.channels[self.name].ids_ignore_case
        place = Place(
            self.name, message.sender.lower() if ignore_case else message.sender, message.chat, message.thread
        )
        key = await self._thread_of(message, place) if message.thread else place.key
        await self._scheduler.deliver(key, f"in/{message.id}", body)

    async def recall(self, key: str) -> str | None:
        return await self._services.store.get(f"channel/{self.name}/{key}")

    async def remember(self, key: str, value: str, *, seconds: float | None = None) -> None:
        expires_at = None if seconds is None else self.clock.now() + seconds
        await self._services.store.put(Entry(f"channel/{self.name}/{key}", value, expires_at))

    async def _thread_of(self, message: Inbound, place: Place) -> str:
        """Threading headers get rewritten, so a message of ours that it names counts for more."""
        for named in (*message.echoes, *message.ancestors)[: links.MOST_FOLLOWED]:
            link = await links.follow(self._services.store, self.name, named)
            if link and Place.of(link.conversation)[:3] == place[:3]:
                return link.conversation
        if self._services.people.at(place) and not place.chat and _is_desk_work(message):
            return place._replace(thread="").key
        return place.key


def _is_desk_work(message: Inbound) -> bool:
    named = references.typed_in(message.text[:200], ()).unknown or references.heading(message.quote or "")
    return bool(named) or read_verdict(message.text, names=(message.sender_name,)).verdict != "unclear"
