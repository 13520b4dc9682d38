"""A write with an unknown outcome is blocked, in every conversation, until a person has settled it."""

from agents.events import WriteSettled
from agents.tools.writes import fingerprint
from agents.work import Call
from gateway.conversation.log import Conversation
from gateway.store import Entry


def _key(call: Call) -> str:
    return f"blocked/{fingerprint(call)}"


def block(conversation: Conversation, call: Call) -> None:
    conversation.put(Entry(_key(call), conversation.key))


async def is_blocked(conversation: Conversation, call: Call) -> bool:
    return await conversation.services.store.get(_key(call)) is not None


def settle_all(conversation: Conversation) -> None:
    for call in list(conversation.state.agent.calls()):
        if call.unsettled:
            conversation.record(WriteSettled(call.task, call.id))
            conversation.put(Entry(_key(call), None))
