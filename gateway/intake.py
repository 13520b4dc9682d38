"""What the gateway lends to a channel: above all, the way in for its messages."""

import aiohttp
import msgspec
import structlog
from msgspec.structs import replace

from channels import Arrival, Attachment, Bounce, Inbound, Media
from gateway import files
from gateway.conversation import links
from gateway.conversation.inputs import FROM_PLATFORM, Message, Report
from gateway.places import Place
from gateway.replies import references
from gateway.replies.verdict import read_verdict
from gateway.scheduler import Scheduler
from gateway.services import Services
from gateway.values import OwnValues

log = structlog.get_logger()


class ChannelHost(OwnValues):
    def __init__(self, name: str, services: Services, scheduler: Scheduler, http: aiohttp.ClientSession) -> None:
        super().__init__(name, services)
        self.http = http
        self._scheduler = scheduler
        allow = services.config.channels[name].allow
        self._allowed = None if allow is None else {*allow, *(self._place(user).user for user in allow)}

    async def accept(self, message: Arrival) -> None:
        if isinstance(message, Inbound):
            await self._accept_message(message)
        elif isinstance(message, Bounce):
            await self._accept_bounce(message)
        else:
            conversation = self._place(message.user, thread=message.account).key
            await self._deliver(conversation, f"{FROM_PLATFORM}{message.id}", Report(takeover=message))

    async def wants_files(self, message: Inbound) -> bool:
        key = await self._conversation_of(message)
        return bool(key) and not await self.recall(_files_kept(key, message))

    async def keep(self, file: Media) -> Attachment:
        return await files.keep(self._services, file)

    async def _accept_message(self, inbound: Inbound) -> None:
        message = Message(inbound, round(self.clock.now(), 3))
        if not (conversation := await self._conversation_of(inbound)):
            return
        # Approvers and staff go ahead of new chats.
        is_listed = self._services.people.at(self._place(inbound.sender)) is not None
        await self._deliver(conversation, f"{FROM_PLATFORM}{inbound.id}", message, urgent=is_listed)
        if files.kept(inbound.attachments):
            await self.remember(_files_kept(conversation, inbound), "1", seconds=links.KEPT_FOR)

    async def _accept_bounce(self, bounce: Bounce) -> None:
        link = await links.follow(self._services.store, self.name, bounce.echo)
        if link and Place.of(link.conversation).channel == self.name:
            # Keyed by our own message, since each part of a split one can fail.
            report = Report(bounce=replace(bounce, echo=link.message))
            await self._deliver(link.conversation, f"bounce/{link.message}", report)

    async def _deliver(self, conversation: str, key: str, body: Message | Report, *, urgent: bool = True) -> None:
        await self._scheduler.deliver(conversation, key, msgspec.json.encode(body).decode(), urgent=urgent)

    def _place(self, user: str, chat: str = "", thread: str = "") -> Place:
        return self._services.config.locate(f"{self.name}:{user}")._replace(chat=chat, thread=thread)

    async def _conversation_of(self, message: Inbound) -> str:
        """Empty for a sender who is not heard."""
        place = self._place(message.sender, message.chat, message.thread or message.account)
        if message.clicked and (link := await links.follow(self._services.store, self.name, message.echoes[0])):
            place = place._replace(chat=Place.of(link.conversation).chat)
        if self._allowed is not None and not self._is_allowed(place, self._allowed):
            log.info("message.not_allowed", channel=self.name)
            return ""
        if place.chat and place.group in self._services.config.staff_groups and self._services.people.at(place):
            found = [await links.follow(self._services.store, self.name, echo) for echo in message.echoes[:2]]
            linked = [link.conversation for link in found if link]
            if place.group.key in linked or (not linked and _is_desk_work(message)):
                return place.group.key
        return await self._thread_of(message, place) if message.thread else place.key

    def _is_allowed(self, place: Place, allowed: set[str]) -> bool:
        domain = "".join(place.user.rpartition("@")[1:])
        return bool({place.user, place.chat, domain} & allowed or self._services.people.at(place))

    async def _thread_of(self, message: Inbound, place: Place) -> str:
        """Threading headers get rewritten, so a message of ours that it names counts for more."""
        for named in (*message.echoes, *message.ancestors)[: links.MOST_FOLLOWED]:
            link = await links.follow(self._services.store, self.name, named)
            if link and Place.of(link.conversation)._replace(thread=place.thread) == place:
                return link.conversation
        if self._services.people.at(place) and not place.chat and _is_desk_work(message):
            return place._replace(thread="").key
        return place.key


def _files_kept(conversation: str, message: Inbound) -> str:
    return f"files_kept/{conversation}/{message.id}"


def _is_desk_work(message: Inbound) -> bool:
    named = references.typed_in(message.text[:200], ()).unknown or references.heading(message.quote or "")
    return bool(named) or read_verdict(message.text, names=(message.sender_name,)).verdict != "unclear"
