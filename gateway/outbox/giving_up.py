"""What cannot be delivered goes to the person's next address, then to a ticket."""

from msgspec.structs import asdict

from channels import Bounce
from gateway.conversation import events
from gateway.conversation.inputs import Unreachable
from gateway.conversation.log import Conversation
from gateway.conversation.voices import TO_THE_USER
from gateway.display import brief
from gateway.outbox import undelivered
from gateway.replies import desk
from gateway.tickets import opening


def give_up(conversation: Conversation, message: events.Queued, reason: str) -> None:
    if message.id in conversation.state.outbox.queue:
        conversation.record(events.Undelivered(message.id, reason))
        _find_another_way(conversation, message, reason)


def hold(conversation: Conversation, reason: str) -> None:
    """The user's messages wait until they write again, and staff are told. An approver's go elsewhere."""
    outbox, news = conversation.state.outbox, []
    for pending in list(outbox.queue.values()):
        message = pending.message
        item = conversation.state.desk.open.get(message.item)
        if message.optional or not (message.voice in TO_THE_USER or (item and item.kind == "confirm")):
            give_up(conversation, message, reason)
        elif pending.seq > outbox.shut_at:
            news.append(message.text[pending.offset :])
    conversation.record(events.WindowShut(reason))
    if news:
        opening.escalate(conversation, "held", f"{reason}; {brief(' / '.join(news), 300)}")


def bounced(conversation: Conversation, bounce: Bounce, message: events.Queued) -> None:
    if not bounce.held:
        conversation.record(events.Bounced(message.id, bounce.reason))
        _find_another_way(conversation, message, bounce.reason)
        return
    outbox, allowance = conversation.state.outbox, conversation.channel.allowance
    is_late = allowance and outbox.has_reopened_since(message.id, allowance.sends)
    if message.id in outbox.queue:  # its remaining parts go with the copy
        conversation.record(events.Dropped(message.id))
    send_again(conversation, message)
    if not is_late:
        hold(conversation, bounce.reason)


def send_again(conversation: Conversation, message: events.Queued) -> None:
    """Under a new id, since the platform has seen the old one."""
    conversation.send(**{name: value for name, value in asdict(message).items() if name != "id"})


def _find_another_way(conversation: Conversation, message: events.Queued, reason: str) -> None:
    if message.optional:
        return
    undelivered.keep(conversation, message)
    if item := conversation.state.desk.open.get(message.item):
        desk.close_item(conversation, item)
        conversation.post(item.origin, Unreachable(conversation.key, item.id, reason))
    elif message.voice in TO_THE_USER:
        lost = message.text or message.files[0].name
        opening.escalate(conversation, "undeliverable", f"{reason}; {brief(lost, 300)}", message.task)
