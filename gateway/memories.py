"""Notes on one customer that outlast a conversation. They are keyed by the linked customer, or the full address."""

import msgspec

from gateway.conversation.log import Conversation
from gateway.store import locks

MOST_NOTES = 50


def key_of(customer: str) -> str:
    return f"memory/{customer}"


async def recall(conversation: Conversation) -> list[str]:
    if conversation.place.chat:
        return []
    return _notes(await conversation.services.store.get(_key(conversation)))


async def remember(conversation: Conversation, note: str) -> None:
    dated = f"{conversation.services.local():%Y-%m-%d} {note}"

    def with_note(stored: str | None) -> str:
        others = [kept for kept in _notes(stored) if kept.partition(" ")[2] != note]
        return msgspec.json.encode([*others, dated][-MOST_NOTES:]).decode()

    if not conversation.place.chat:
        await locks.update(conversation.services.store, _key(conversation), with_note)


def _key(conversation: Conversation) -> str:
    return key_of(conversation.state.customer or conversation.place.address)


def _notes(stored: str | None) -> list[str]:
    return msgspec.json.decode(stored or "[]", type=list[str])
