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
from gateway.tickets import opening, routing

_LONGEST_QUOTE = 500


def hear(conversation: Conversation, message: Message, sized: SizedUp) -> None:
    inbound, state, mood = message.inbound, conversation.state, sized.mood
    if inbound.machine:
        conversation.record(events.Ignored(inbound.id, "machine"))
        return
    if conversation.place.is_group:  # a team's group, which has a desk and no agent
        conversation.record(events.Introduced("", "", inbound.context))  # so that answers stay in the thread
        desk.take_reply(conversation, message, sized.answered)
        return
    _introduce(conversation, inbound)
    _open_window(conversation, message)
    if sized.customer not in (None, state.customer):
        conversation.record(events.Linked(sized.customer or ""))
    asks_for_person = not state.silenced and wants_human(inbound.text)
    text = _words(conversation, inbound, sized.answered)
    if _is_flood(conversation, message, is_urgent=asks_for_person and state.ticket is None):
        conversation.record(events.Ignored(inbound.id, "flood", text))
        return
    if sized.command_answer:
        conversation.send(sized.command_answer, "aside")
        return
    confirms = {item.id for item in state.desk.open.values() if item.kind == "confirm"}
    if desk.take_reply(conversation, message, sized.answered) and (conversation.person or not asks_for_person):
        # Files with a requester's answer belong to their own case, which the approver or staff will see.
        is_requester = not conversation.person or confirms - state.desk.open.keys()
        if is_requester and files.kept(inbound.attachments):
            _note_heard(conversation, inbound, text, mood, for_staff=True)
        return
    withdraws = withdrawal.is_asked(conversation, inbound.text)
    dealt_with = state.silenced or asks_for_person or withdraws
    conversation.unanswered_since = 0.0 if dealt_with else message.received_at
    _note_heard(conversation, inbound, text, mood, for_staff=dealt_with)
    if withdraws:
        withdrawal.withdraw_named(conversation, inbound.text)
    if not state.silenced:
        _react(conversation, mood, asks_for_person=asks_for_person)


def _note_heard(conversation: Conversation, inbound: Inbound, text: str, mood: Mood, *, for_staff: bool) -> None:
    """It joins the ticket too, if one is open."""
    sent = files.kept(inbound.attachments)
    conversation.record(Heard(text, inbound.id, for_staff, sent, round(mood.score, 2), mood.reasons))
    if ticket := conversation.state.ticket:
        opening.forward(conversation, ticket, text, sent)


def _react(conversation: Conversation, mood: Mood, *, asks_for_person: bool) -> None:
    threshold, state = conversation.services.config.settings.frustration.threshold, conversation.state
    moods = state.agent.moods if conversation.acts_on_moods else []
    in_a_row = len(list(takewhile(lambda past: past[1] > threshold, reversed(moods))))
    threatens = mood.threat and conversation.acts_on_moods
    boils_over = threatens or (in_a_row > 0 and in_a_row >= routing.frustration_count(conversation))
    is_news = asks_for_person or (boils_over and state.ticket is None)
    if boils_over or asks_for_person:
        opening.escalate(conversation, "frustration" if boils_over else "asked_for_person")
    if is_news:
        opening.tell_user(conversation, sorry=boils_over or in_a_row > 0)
    elif in_a_row == 1 and conversation.channel.notices != "never" and state.outbox.has_sends_to_spare():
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


def _is_flood(conversation: Conversation, message: Message, *, is_urgent: bool) -> bool:
    settings: ChannelSettings = conversation.channel.settings
    if not settings.rate_limit or conversation.person:
        return False
    services, place = conversation.services, conversation.place
    floods = services.pacers[place.channel].floods
    level = floods.count(place.user, message.written_at, services.clock.now(), settings.flood_limit)
    if level == "just_over":
        conversation.send(conversation.phrases("too_fast"), "aside", optional=True)
    return level != "within" and not (is_urgent and floods.excuse(place.user))
