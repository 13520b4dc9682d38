"""Takes one input, and gives it to whatever it is for: a request, a ticket or the agent."""

from agents.events import Heard
from channels import Inbound
from gateway.approvals import flow as approvals
from gateway.conversation import events, inputs, links
from gateway.conversation.log import Conversation
from gateway.replies import desk
from gateway.replies.wants_human import wants_human
from gateway.store import Input
from gateway.tickets import opening, staff


async def links_of(conversation: Conversation, body: inputs.Message | inputs.Post) -> list[links.Link]:
    """This conversation's own messages that the input answers."""
    echoes = body.inbound.echoes[: links.MOST_FOLLOWED] if isinstance(body, inputs.Message) else ()
    found = [await links.follow(conversation.services.store, conversation.place.channel, echo) for echo in echoes]
    return [link for link in found if link and link.conversation == conversation.key]


def take(
    conversation: Conversation, pending: Input, body: inputs.Message | inputs.Post, answered: list[links.Link]
) -> None:
    conversation.taking(pending)
    before, ticket = conversation.version, conversation.state.ticket
    match body:
        case inputs.Message():
            _take_message(conversation, body, answered)
        case inputs.Offer():
            desk.open_item(conversation, body)
        case inputs.Update():
            desk.update_item(conversation, body)
        case inputs.Decision():
            approvals.decide(conversation, body)
        case inputs.StaffAction():
            staff.act(conversation, body)
        case inputs.Unreachable() if ticket and ticket.id == body.item:
            opening.unreachable(conversation, ticket, body.source)
        case inputs.Unreachable():
            approvals.unreachable(conversation, body)
    if conversation.version == before:
        conversation.record(events.Ignored(pending.key, "nothing left to do"))


def _take_message(conversation: Conversation, message: inputs.Message, answered: list[links.Link]) -> None:
    inbound = message.inbound
    if inbound.machine:
        conversation.record(events.Ignored(inbound.id, "machine"))
        return
    _introduce(conversation, inbound)
    if desk.take_reply(conversation, message, answered):
        return
    text = inbound.text.strip() or (inbound.quote or "").strip() or conversation.phrases("empty_message")
    state = conversation.state
    asks_for_person = not state.silenced and wants_human(text)
    conversation.record(Heard(text, inbound.id, for_staff=state.silenced or asks_for_person))
    if state.ticket:
        opening.forward(conversation, state.ticket, text)
    if asks_for_person:
        opening.escalate(conversation, "asked_for_person")
        opening.tell_user(conversation)


def _introduce(conversation: Conversation, inbound: Inbound) -> None:
    introduced = events.Introduced(inbound.sender, inbound.sender_name, inbound.context)
    if introduced != (conversation.state.sender or events.Introduced(conversation.place.user)):
        conversation.record(introduced)
