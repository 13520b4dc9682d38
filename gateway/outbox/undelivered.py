"""An index of the messages that were given up. It holds no words: those stay in the log, where they can be erased."""

from typing import NamedTuple

import msgspec

from gateway import ids
from gateway.conversation import events, links
from gateway.conversation.log import Conversation
from gateway.store import Entry, Store
from gateway.store.protocol import LISTED

_PREFIX = f"{LISTED}undelivered/"


class Lost(NamedTuple):
    #: It gives away no more of the channel_message_id than may be shown.
    name: str
    at: float
    conversation: str
    message: str


def keep(conversation: Conversation, message: events.Queued) -> None:
    now = conversation.services.clock.now()
    lost = Lost(f"{now:015.3f}-{ids.shown(message.id)}", now, conversation.key, message.id)
    conversation.put(Entry(_PREFIX + lost.name, msgspec.json.encode(lost).decode(), now + links.KEPT_FOR))


async def latest(store: Store, after: str, limit: int) -> list[Lost]:
    rows = await store.page(_PREFIX, after and _PREFIX + after, limit, descending=True)
    return [msgspec.json.decode(value, type=Lost) for _, value in rows]


async def find(store: Store, name: str) -> Lost | None:
    value = await store.get(_PREFIX + name)
    return msgspec.json.decode(value, type=Lost) if value else None


async def keys_of(store: Store, conversation: str) -> list[str]:
    keys, after = [], ""
    while rows := await store.page(_PREFIX, after, 1000):
        keys += [key for key, value in rows if msgspec.json.decode(value, type=Lost).conversation == conversation]
        after = rows[-1][0]
    return keys


async def remove(store: Store, lost: Lost) -> None:
    await store.put(Entry(_PREFIX + lost.name, None))


def named(history: list[events.Record], message: str) -> tuple[events.Queued | None, str]:
    """The message, and why it was given up."""
    queued, reason = None, ""
    for _, _, event in history:
        if isinstance(event, events.Queued) and event.id == message:
            queued = event
        elif isinstance(event, events.Undelivered | events.Bounced) and event.id == message:
            reason = event.reason
    return queued, reason


def may_resend(message: events.Queued) -> bool:
    """Not a request or a ticket, which has gone to the next address, and not what has been erased."""
    return not message.item and bool(message.text or message.files)
