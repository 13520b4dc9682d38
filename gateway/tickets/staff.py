"""Carries out what staff do with a ticket. It happens in the customer's conversation, so two cannot claim one."""

from channels import Takeover
from gateway.approvals import flow as approvals
from gateway.conversation import events, offers
from gateway.conversation.inputs import StaffAction, Update
from gateway.conversation.log import Conversation
from gateway.display import brief, quoted
from gateway.people import Person
from gateway.places import Place
from gateway.tickets import opening, unsettled
from gateway.tickets.factpack import still_open
from gateway.tickets.state import Ticket


def act(conversation: Conversation, post: StaffAction) -> None:
    ticket, person = conversation.state.ticket, conversation.services.people.at(Place.of(post.source))
    if not ticket or ticket.id != post.item or not person or post.source not in ticket.holders.desks:
        _answer(conversation, post, conversation.phrases("ticket_not_yours"), closes=True)
        return
    match post.action:
        case "claim" | "reply":
            _claim(conversation, ticket, person, post)
            if post.action == "reply":
                conversation.send(post.text, "staff", post.files)
        case "note":
            conversation.record(events.TicketNoted(ticket.id, person.key, post.text))
            note = conversation.phrases("colleague_noted", name=person.name, text=quoted(post.text))
            offers.update(conversation, ticket.id, note, but=post.source)
            _answer(conversation, post, conversation.phrases("you_noted"))
        case "transfer":
            _transfer(conversation, ticket, person, post)
        case "close":
            _close(conversation, ticket, person, post)


def take_over(conversation: Conversation, takeover: Takeover) -> None:
    """Staff come or go in the platform's own desk."""
    state = conversation.state
    if takeover.active != state.taken_over or takeover.text:
        conversation.record(events.TakenOver(takeover.active, takeover.text))
        _silence(conversation) if takeover.active else approvals.resume(conversation)


def _silence(conversation: Conversation) -> None:
    for pending in list(conversation.state.outbox.queue.values()):
        if pending.message.voice == "agent":
            conversation.record(events.Dropped(pending.message.id))
    approvals.pause(conversation)


def _answer(conversation: Conversation, post: StaffAction, text: str, *, closes: bool = False) -> None:
    conversation.post(post.source, Update(conversation.key, post.item, text, closes))


def _claim(conversation: Conversation, ticket: Ticket, person: Person, post: StaffAction) -> None:
    phrases = conversation.phrases
    if ticket.owner == person.key:
        if post.action == "claim":
            _answer(conversation, post, phrases("you_claimed"))
        return
    conversation.record(events.TicketClaimed(ticket.id, person.key))
    offers.recall(conversation, ticket.id, phrases("claimed_by", name=person.name), but=post.source)
    _silence(conversation)
    lines = [phrases("you_claimed"), *(f"· {entry}" for entry in still_open(conversation))]
    if conversation.state.approvals:
        lines.append(phrases("approvals_are_paused"))
    _answer(conversation, post, "\n".join(lines))
    if post.action == "claim":
        conversation.tell("staff_joined", name=person.name)


def _transfer(conversation: Conversation, ticket: Ticket, person: Person, post: StaffAction) -> None:
    phrases, people = conversation.phrases, conversation.services.people
    target, note = people.named_in(post.text)
    if not target or not any(member != person for member in people.members(target)):
        _answer(conversation, post, phrases("transfer_to_whom", names=brief(", ".join(people.names(but=person)), 400)))
        return
    if note:
        conversation.record(events.TicketNoted(ticket.id, person.key, note))
    offers.recall(conversation, ticket.id, phrases("transferred", name=person.name, to=people.name(target)))
    conversation.record(events.TicketTransferred(ticket.id, person.key, target))
    opening.offer_to_team(conversation, ticket)


def _close(conversation: Conversation, ticket: Ticket, person: Person, post: StaffAction) -> None:
    unknown = [call for call in conversation.state.agent.calls() if call.unsettled]
    if any(call.at > ticket.opened_at and call.id not in ticket.warned_of for call in unknown):
        conversation.record(events.TicketWarned(ticket.id, [call.id for call in unknown]))
        lines = [conversation.phrases("close_again"), *(f"· {entry}" for entry in still_open(conversation))]
        _answer(conversation, post, "\n".join(lines))
        return
    offers.recall(conversation, ticket.id, conversation.phrases("closed_by", name=person.name))
    unsettled.settle_all(conversation)
    conversation.record(events.TicketClosed(ticket.id, person.key, post.text))
    # Optional, or the failure of this very sentence would open the next ticket.
    conversation.send(conversation.phrases("ticket_closed"), "notice", optional=True)
    approvals.resume(conversation)
