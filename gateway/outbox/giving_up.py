"""What cannot be delivered goes to the person's next address, then to a ticket."""

from gateway.conversation import events
from gateway.conversation.inputs import Unreachable
from gateway.conversation.log import Conversation
from gateway.display import brief
from gateway.replies import desk
from gateway.tickets import opening


def give_up(conversation: Conversation, message: events.Queued, reason: str) -> None:
    if message.id not in conversation.state.outbox.queue:
        return
    conversation.record(events.Undelivered(message.id, reason))
    if item := conversation.state.desk.open.get(message.item):
        desk.close_item(conversation, item)
        conversation.post(item.origin, Unreachable(conversation.key, item.id, reason))
    elif message.voice in ("agent", "staff", "notice"):
        opening.escalate(conversation, "undeliverable", f"{reason}; {brief(message.text, 300)}", message.task)
