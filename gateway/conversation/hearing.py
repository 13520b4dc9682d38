"""A person's message: an answer to something on their desk, or words for the agent or for staff."""

from agents.events import Heard
from channels import ChannelSettings, Inbound
from gateway import files
from gateway.conversation import events, links
from gateway.conversation.inputs import Message
from gateway.conversation.log import Conversation
from gateway.replies import desk
from gateway.replies.wants_human import wants_human
from gateway.tickets import opening

_FLOOD_WINDOW = 60.0
_LONGEST_QUOTE = 500


def hear(conversation: Conversation, message: Message, answered: list[links.Link]) -> None:
    inbound, state = message.inbound, conversation.state
    if inbound.machine:
        conversation.record(events.Ignored(inbound.id, "machine"))
        return
    _introduce(conversation, inbound)
    _open_window(conversation, message)
    asks_for_person = not state.silenced and wants_human(inbound.text)
    if desk.take_reply(conversation, message, answered) and (conversation.person or not asks_for_person):
        return
    text, sent = _words(conversation, inbound, answered), files.kept(inbound.attachments)
    if _is_flood(conversation, message) and not (asks_for_person and state.ticket is None):
        conversation.record(events.Ignored(inbound.id, "flood", text))
        return
    conversation.record(Heard(text, inbound.id, state.silenced or asks_for_person, sent))
    if state.ticket:
        opening.forward(conversation, state.ticket, text, sent)
    if asks_for_person:
        opening.escalate(conversation, "asked_for_person")
        opening.tell_user(conversation)


def _words(conversation: Conversation, inbound: Inbound, answered: list[links.Link]) -> str:
    """With what they quoted, unless that is ours or a mail's history."""
    text, quote = inbound.text.strip(), (inbound.quote or "").strip()
    if quote and not answered and not inbound.thread:
        text = f"「{quote[:_LONGEST_QUOTE]}」\n{text}"
    if inbound.attachments:
        text = "\n".join([text, *files.described(conversation.services, inbound.attachments)])
    return text.strip() or quote or conversation.phrases("empty_message")


def _introduce(conversation: Conversation, inbound: Inbound) -> None:
    introduced = events.Introduced(inbound.sender, inbound.sender_name, inbound.context)
    if introduced != (conversation.state.sender or events.Introduced(conversation.place.user)):
        conversation.record(introduced)


def _open_window(conversation: Conversation, message: Message) -> None:
    if allowance := conversation.channel.allowance:
        conversation.record(events.WindowOpened(allowance.sends, message.written_at + allowance.seconds))
    elif conversation.state.outbox.shut_at:
        conversation.record(events.WindowOpened())


def _is_flood(conversation: Conversation, message: Message) -> bool:
    settings: ChannelSettings = conversation.channel.settings
    recent = conversation.arrivals
    if not settings.rate_limit or conversation.person:
        return False
    recent[:] = [at for at in recent if at > message.written_at - _FLOOD_WINDOW]
    if len(recent) > settings.flood_limit:
        return True
    recent.append(message.written_at)
    if len(recent) > settings.flood_limit:
        conversation.send(conversation.phrases("too_fast"), "aside", optional=True)
    return len(recent) > settings.flood_limit
