"""A person's side of requests and tickets: shows them, and passes each answer on to where it is decided."""

from itertools import islice
from typing import Any

from agents.events import File
from channels import Inbound
from gateway import files
from gateway.conversation import events
from gateway.conversation.inputs import Action, Decision, Message, Offer, StaffAction, Update
from gateway.conversation.links import Link
from gateway.conversation.log import Conversation
from gateway.conversation.voices import Voice
from gateway.people import Person
from gateway.replies.matching import Context, Doubt, Matched, match
from gateway.replies.references import new_reference
from gateway.replies.state import Item
from gateway.replies.verdict import Reading, read_verdict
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
    item, channel = desk.open[offer.item], conversation.channel
    buttons = channel.buttons if channel.settings.buttons and offer.kind != "answer" else "none"
    _send(conversation, item, offer.text, files=offer.files, buttons=buttons == "inline" and offer.kind != "ticket")
    if buttons == "card":
        _send(conversation, item, offer.summary, "aside", buttons=True, optional=True)


def update_item(conversation: Conversation, update: Update) -> None:
    desk = conversation.state.desk
    if (item := desk.item(update.item)) is None:
        return
    if update.closes and item.id in desk.open:
        close_item(conversation, item)
    if update.text:
        _send(conversation, item, update.text, files=update.files)


def close_item(conversation: Conversation, item: Item, answer: str = "") -> None:
    """`answer` is this person's own, if that is what closes it."""
    conversation.record(events.ItemClosed(item.id, by_this_person=bool(answer)))
    for pending in list(conversation.state.outbox.queue.values()):
        if pending.message.item == item.id and (item.delivered_at is None or pending.message.optional):
            conversation.record(events.Dropped(pending.message.id))
    if item.card:
        outcome = conversation.phrases(f"card_{answer or 'ended'}")
        _send(conversation, item, outcome, "aside", closes=item.card, optional=True)


def take_reply(conversation: Conversation, message: Message, links: list[Link]) -> bool:
    """False if the message is ordinary chat."""
    state, inbound = conversation.state, message.inbound
    person = _writer(conversation, inbound)
    has_desk = person is not None or bool(state.desk.references)
    if not has_desk and "#" not in inbound.text:
        return False
    names = (inbound.sender_name, inbound.sender, person.name if person else "")
    context = Context(
        written_at=message.written_at,
        links=links,
        verified=conversation.verified,
        listed=person is not None,
        # In a group, nobody's plain yes can be taken for the answer to one question.
        task_asking=conversation.place.is_group or state.agent.awaits_answer,
        names=names,
    )
    found = match(state.desk, inbound, context)
    sent, loose = files.kept(inbound.attachments), state.desk.loose_files
    if not found and sent and any(item.kind == "ticket" for item in state.desk.open.values()):
        conversation.record(events.Wrote(inbound.id, message.written_at, files=sent))
        _ask_which(conversation, Doubt("loose_file"))
        return True
    if found or has_desk:
        item = found.item.id if isinstance(found, Matched) else ""
        conversation.record(events.Wrote(inbound.id, message.written_at, item, inbound.text if found else ""))
    author = person.key if person else ""
    if isinstance(found, Doubt):
        _ask_which(conversation, found)
    elif found and found.item.kind == "ticket":
        _work_ticket(conversation, found, author, sent, loose)
    elif found:
        _decide(conversation, found, author, inbound.id, names)
    return found is not None


def _writer(conversation: Conversation, inbound: Inbound) -> Person | None:
    """The listed person who wrote it, if one did."""
    if not conversation.place.is_group:
        return conversation.person
    services = conversation.services
    return services.people.at(services.config.locate(f"{conversation.place.channel}:{inbound.sender}"))


def _decide(conversation: Conversation, found: Matched, author: str, message_id: str, names: tuple[str, ...]) -> None:
    item = found.item
    if item.kind == "answer":
        reading = Reading("approve" if found.text.strip() else "unclear", found.text.strip())
    else:
        reading = read_verdict(found.text, item.mentions, names)
    if reading.verdict == "unclear":
        _send(conversation, item, conversation.phrases(f"{item.kind}_yes_or_no", action=item.summary), "question")
        return
    if not conversation.place.is_group:  # a group keeps it until the answer has counted
        close_item(conversation, item, reading.verdict)
    approve = reading.verdict == "approve"
    conversation.post(item.origin, Decision(conversation.key, item.id, approve, reading.reason, message_id, author))


def _work_ticket(
    conversation: Conversation, found: Matched, author: str, sent: tuple[File, ...], loose: tuple[File, ...]
) -> None:
    action: Action | None
    only_files = sent and not found.text.strip()
    action, text = ("reply", "") if only_files else commands.parse(found.text) or (None, "")
    if action == "send":  # a reply, with the files that they sent just before
        sent = (*loose, *sent)
        action = "reply" if sent else None
    if action is None or (action == "note" and not text):
        _send(conversation, found.item, conversation.phrases("ticket_help"), "question")
    else:
        conversation.post(found.item.origin, StaffAction(conversation.key, found.item.id, action, text, sent, author))


def _ask_which(conversation: Conversation, doubt: Doubt) -> None:
    phrases, items = conversation.phrases, conversation.state.desk.open
    about = f"#{doubt.item.reference} {doubt.item.summary}" if doubt.item else ""
    lines = [phrases(f"doubt_{doubt.why}", item=about)]
    lines.append(phrases("open_items", count=len(items)) if items else phrases("nothing_open"))
    lines += [f"· #{item.reference} {item.summary}" for item in islice(items.values(), _MOST_LISTED)]
    if items and conversation.verified and doubt.why != "loose_file":
        lines.append(phrases("how_to_answer", reference=next(iter(items.values())).reference))
    conversation.send("\n".join(lines), "question")


def _send(conversation: Conversation, item: Item, text: str, voice: Voice = "item", **details: Any) -> None:
    context = None if item.kind == "confirm" else item.context
    conversation.send(
        text, voice, item=item.id, reference=item.reference, context=context, patience=item.patience, **details
    )
