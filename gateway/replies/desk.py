"""A person's side of requests and tickets: shows them, and passes each answer on to where it is decided."""

from itertools import islice

from gateway.conversation import events
from gateway.conversation.inputs import Decision, Message, Offer, StaffAction, Update
from gateway.conversation.links import Link
from gateway.conversation.log import Conversation
from gateway.replies.matching import Context, Doubt, Matched, match
from gateway.replies.references import new_reference
from gateway.replies.state import Item
from gateway.replies.verdict import read_verdict
from gateway.tickets import commands

_MOST_LISTED = 10


def open_item(conversation: Conversation, offer: Offer) -> None:
    desk = conversation.state.desk
    known = desk.item(offer.item)  # a ticket that comes back keeps its reference
    reference = known.reference if known else new_reference(desk.references)
    conversation.record(
        events.ItemOpened(
            offer.item, offer.kind, reference, offer.source, offer.summary, offer.patience, offer.mentions
        )
    )
    _send(conversation, desk.open[offer.item], offer.text)


def update_item(conversation: Conversation, update: Update) -> None:
    desk = conversation.state.desk
    if (item := desk.item(update.item)) is None:
        return
    if update.closes and item.id in desk.open:
        close_item(conversation, item)
    if update.text:
        _send(conversation, item, update.text)


def close_item(conversation: Conversation, item: Item) -> None:
    conversation.record(events.ItemClosed(item.id))
    if item.delivered_at is None:
        for pending in list(conversation.state.outbox.queue.values()):
            if pending.message.item == item.id:
                conversation.record(events.Dropped(pending.message.id))


def take_reply(conversation: Conversation, message: Message, links: list[Link]) -> bool:
    """False if the message is ordinary chat."""
    state, inbound, person = conversation.state, message.inbound, conversation.person
    has_desk = person is not None or bool(state.desk.references)
    if not has_desk and "#" not in inbound.text:
        return False
    names = (inbound.sender_name, inbound.sender, person.name if person else "")
    asking = any(task.asked_at is not None for task in state.agent.tasks.values())
    context = Context(message.written_at, links, conversation.verified, person is not None, asking, names)
    found = match(state.desk, inbound, context)
    if found or has_desk:
        item = found.item.id if isinstance(found, Matched) else ""
        conversation.record(events.Wrote(inbound.id, message.written_at, item, inbound.text if found else ""))
    if isinstance(found, Doubt):
        _ask_which(conversation, found)
    elif found and found.item.kind == "ticket":
        _work_ticket(conversation, found)
    elif found:
        _decide(conversation, found, inbound.id, names)
    return found is not None


def _decide(conversation: Conversation, found: Matched, message_id: str, names: tuple[str, ...]) -> None:
    item = found.item
    reading = read_verdict(found.text, item.mentions, names)
    if reading.verdict == "unclear":
        _send(conversation, item, conversation.phrases(f"{item.kind}_yes_or_no", action=item.summary), "question")
        return
    conversation.record(events.ItemClosed(item.id, by_this_person=True))
    approve = reading.verdict == "approve"
    conversation.post(item.origin, Decision(conversation.key, item.id, approve, reading.reason, message_id))


def _work_ticket(conversation: Conversation, found: Matched) -> None:
    parsed = commands.parse(found.text)
    if parsed is None or parsed == ("note", ""):
        _send(conversation, found.item, conversation.phrases("ticket_help"), "question")
    else:
        conversation.post(found.item.origin, StaffAction(conversation.key, found.item.id, *parsed))


def _ask_which(conversation: Conversation, doubt: Doubt) -> None:
    phrases, items = conversation.phrases, conversation.state.desk.open
    about = f"#{doubt.item.reference} {doubt.item.summary}" if doubt.item else ""
    lines = [phrases(f"doubt_{doubt.why}", item=about)]
    lines.append(phrases("open_items", count=len(items)) if items else phrases("nothing_open"))
    lines += [f"· #{item.reference} {item.summary}" for item in islice(items.values(), _MOST_LISTED)]
    if items and conversation.verified:
        lines.append(phrases("how_to_answer", reference=next(iter(items.values())).reference))
    conversation.send("\n".join(lines), "question")


def _send(conversation: Conversation, item: Item, text: str, voice: events.Voice = "item") -> None:
    context = None if item.kind == "confirm" else item.context
    conversation.send(text, voice, item=item.id, reference=item.reference, context=context, patience=item.patience)
