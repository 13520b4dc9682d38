"""Reply links: from any id that a platform may echo to the message that it names."""

from typing import NamedTuple

import msgspec

from channels.messages import MESSAGE_ID
from gateway.clock import DAY
from gateway.conversation.events import Queued
from gateway.conversation.voices import Voice
from gateway.store import Entry, Store

#: Seconds for which dedupe keys and links are kept, unless their conversation still has something open.
KEPT_FOR = 30 * DAY
#: A mail thread can name hundreds of ancestors. The nearest ones decide.
MOST_FOLLOWED = 20


class Link(NamedTuple):
    conversation: str
    message: str
    voice: Voice
    item: str


def entry(conversation: str, message: Queued, now: float, platform_id: str = "") -> Entry:
    key = _platform_key(conversation.partition(":")[0], platform_id) if platform_id else f"link/{message.id}"
    value = msgspec.json.encode((conversation, message.id, message.voice, message.item)).decode()
    return Entry(key, value, now + KEPT_FOR, conversation)


async def follow(store: Store, channel: str, echo: str) -> Link | None:
    own = MESSAGE_ID.fullmatch(echo)
    value = (own and await store.get(f"link/{own[1]}")) or await store.get(_platform_key(channel, echo))
    return msgspec.json.decode(value, type=Link) if value else None


def _platform_key(channel: str, platform_id: str) -> str:
    return f"link/{channel}/{platform_id}"
