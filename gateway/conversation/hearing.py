"""A person's message: an answer to something on their desk, or words for the agent or for staff."""

from itertools import takewhile

from agents.events import Heard
from channels import ChannelSettings, Inbound
from gateway import files
from gateway.approvals import withdrawal
from gateway.conversation import events, links
from gateway.conversation.inputs import Message
from gateway.conversation.log import Conversation
from gateway.conversation.sizing_up import SizedUp
from gateway.frustration import Mood
from gateway.replies import desk
from gateway.replies.wants_human import wants_human
from gateway.tickets import opening

_FLOOD_WINDOW = 60.0
_LONGEST_QUOTE = 500


def hear(conversation: Conversation, message: Message, sized: SizedUp) -> None:
    inbound, state, mood = message.inbound, conversation.state, sized.mood
    if inbound.machine:
        conversation.record(events.Ignored(inbound.id, "machine"))
        return
    if not conversation.place.user:  # a team's group, which has a desk and no agent
        desk.take_reply(conversation, message, sized.answered)
        return
    _introduce(conversation, inbound)
    _open_window(conversation, message)
    if sized.customer not in (None, state.customer):
        conversation.record(events.Linked(sized.customer or ""))
    if sized.about_link:
        conversation.send(sized.about_link, "aside")
        return
    asks_for_person = not state.silenced and wants_human(inbound.text)
    if desk.take_reply(conversation, message, sized.answered) and (conversation.person or not asks_for_person):
        return
    text, sent = _words(conversation, inbound, sized.answered), files.kept(inbound.attachments)
    if _is_flood(conversation, message) and not (asks_for_person and state.ticket is None):
        conversation.record(events.Ignored(inbound.id, "flood", text))
        return
    withdraws = withdrawal.is_asked(conversation, inbound.text)
    dealt_with = state.silenced or asks_for_person or withdraws
    conversation.record(Heard(text, inbound.id, dealt_with, sent, round(mood.score, 2), mood.reasons))
    if state.ticket:
        opening.forward(conversation, state.ticket, text, sent)
    if withdraws:
        withdrawal.withdraw_named(conversation, inbound.text)
    if asks_for_person:
        opening.escalate(conversation, "asked_for_person")
        opening.tell_user(conversation)
    elif not state.silenced and (conversation.is_upset or (mood.threat and conversation.acts_on_moods)):
        _calm(conversation, mood)


def _calm(conversation: Conversation, mood: Mood) -> None:
    threshold, state = conversation.services.config.settings.frustration.threshold, conversation.state
    in_a_row = len(list(takewhile(lambda past: past[1] > threshold, reversed(state.agent.moods))))
    if not state.ticket and (mood.threat or in_a_row >= conversation.agent.escalation.count("frustration")):
        opening.escalate(conversation, "frustration")
        opening.tell_user(conversation, sorry=True)
    elif in_a_row == 1 and conversation.channel.notices != "never" and (state.outbox.left or 3) > 2:
        conversation.send(conversation.phrases("sorry"), "aside", optional=True)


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
