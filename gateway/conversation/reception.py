"""Takes one input, and gives it to whatever it is for: a request, a ticket or the agent."""

from msgspec.structs import replace

from channels import Bounce, Takeover
from gateway import files
from gateway.approvals import colleagues, deciding, policy
from gateway.approvals import flow as approvals
from gateway.conversation import events, hearing, inputs, links
from gateway.conversation.log import Conversation
from gateway.conversation.sizing_up import size_up
from gateway.outbox import undelivered
from gateway.outbox.giving_up import bounced, send_again
from gateway.replies import desk
from gateway.retention.erasing import erase
from gateway.store import Input
from gateway.tickets import opening, staff


async def take(conversation: Conversation, pending: Input, body: inputs.Body) -> None:
    """All that has to be awaited comes first, since others may commit whatever is staged."""
    if isinstance(body, inputs.Erase):
        await erase(conversation, pending, body)
        return
    failed = sized = None
    if isinstance(body, inputs.Message):
        body = await _with_files(conversation, body)
        sized = await size_up(conversation, body, await _links_of(conversation, body))
    elif isinstance(body, inputs.Report) and body.bounce:
        failed = await _message_named(conversation, body.bounce)
    elif isinstance(body, inputs.Resend):
        failed, _ = undelivered.named(await conversation.history(), body.message)
    is_own = isinstance(body, inputs.Decision) and await policy.is_same_customer(conversation, body.person)
    conversation.taking(pending)
    before, ticket = conversation.version, conversation.state.ticket
    if ticket:
        opening.recall_from_leavers(conversation, ticket)
    match body:
        case inputs.Message() if sized:
            hearing.hear(conversation, body, sized)
        case inputs.Report(bounce=Bounce() as bounce) if failed:
            bounced(conversation, bounce, failed)
        case inputs.Report(takeover=Takeover() as takeover):
            staff.take_over(conversation, takeover)
        case inputs.Resend() if failed and undelivered.may_resend(failed):
            send_again(conversation, failed)
        case inputs.Offer():
            desk.open_item(conversation, body)
        case inputs.Update():
            desk.update_item(conversation, body)
        case inputs.Bulletin():
            conversation.send(body.text, "aside", context={}, source=body.source)
        case inputs.Start():
            colleagues.start(conversation, body)
        case inputs.Decision():
            deciding.decide(conversation, body, is_own=is_own)
        case inputs.StaffAction():
            staff.act(conversation, body)
        case inputs.Unreachable() if ticket and ticket.id == body.item:
            opening.unreachable(conversation, ticket, body.source)
        case inputs.Unreachable():
            approvals.unreachable(conversation, body)
    if conversation.version == before:
        conversation.record(events.Ignored(pending.key, "nothing left to do"))


async def _links_of(conversation: Conversation, message: inputs.Message) -> list[links.Link]:
    """This conversation's own messages that it answers."""
    store, channel = conversation.services.store, conversation.place.channel
    found = [await links.follow(store, channel, echo) for echo in message.inbound.echoes[: links.MOST_FOLLOWED]]
    return [link for link in found if link and link.conversation == conversation.key]


async def _with_files(conversation: Conversation, message: inputs.Message) -> inputs.Message:
    if not message.inbound.attachments or message.inbound.machine:
        return message
    fetched = await files.fetch_all(conversation.services, conversation.channel, message.inbound.attachments)
    return replace(message, inbound=replace(message.inbound, attachments=fetched))


async def _message_named(conversation: Conversation, bounce: Bounce) -> events.Queued | None:
    """None if it has bounced before, as each part of a split message can."""
    for _, _, event in reversed(await conversation.history()):
        if isinstance(event, events.Queued | events.Bounced) and event.id == bounce.echo:
            return event if isinstance(event, events.Queued) else None
    return None
