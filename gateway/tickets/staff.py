"""Carries out what staff do with a ticket. It happens in the customer's conversation, so two cannot claim one."""

from channels import Takeover
from gateway.approvals import flow as approvals
from gateway.conversation import events, offers
from gateway.conversation.inputs import OUTSIDE, StaffAction
from gateway.conversation.log import Conversation
from gateway.display import brief, quoted
from gateway.people import Person
from gateway.tickets import opening, unsettled
from gateway.tickets.factpack import offer_for, publish, still_open
from gateway.tickets.state import HELP_DESK, Ticket


def act(conversation: Conversation, post: StaffAction) -> None:
    ticket, people, phrases = conversation.state.ticket, conversation.services.people, conversation.staff_phrases
    is_help_desk = post.source == OUTSIDE and not post.person
    person = Person(HELP_DESK, phrases("help_desk"), teams=[], places=[]) if is_help_desk else people.get(post.person)
    if not ticket or ticket.id != post.item or not person or post.source not in (*ticket.holders.desks, OUTSIDE):
        offers.answer(conversation, post, phrases("ticket_not_yours"), closes=True)
        return
    may_overrule = post.action == "note" or (post.source == OUTSIDE and post.action in ("transfer", "close"))
    if ticket.owner not in ("", person.key) and not may_overrule:
        offers.answer(conversation, post, phrases("claimed_by", name=people.name(ticket.owner)))
        return
    if post.files and post.action in ("claim", "close"):
        offers.answer(conversation, post, phrases("files_not_relayed"))
    match post.action:
        case "claim" | "reply":
            _claim(conversation, ticket, person, post)
            if post.action == "reply":
                conversation.send(post.text, "staff", post.files)
            opening.set_timer(conversation, ticket)
        case "note":
            conversation.record(events.TicketNoted(ticket.id, person.key, post.text))
            note = phrases("colleague_noted", name=person.name, text=quoted(post.text))
            offers.update(conversation, ticket.id, note, but=post.source, files=post.files)
            offers.answer(conversation, post, phrases("you_noted"))
        case "transfer":
            _transfer(conversation, ticket, person, post)
        case "close":
            _close(conversation, ticket, person, post)
    if conversation.state.ticket is ticket:  # closing it can open the next
        publish(conversation, ticket, "updated")


def close(conversation: Conversation, ticket: Ticket, person: str, news: str, note: str = "") -> None:
    offers.recall(conversation, ticket.id, news)
    unsettled.settle_all(conversation)
    publish(conversation, ticket, "closed")
    conversation.record(events.TicketClosed(ticket.id, person, note))
    # Optional, or the failure of this very sentence would open the next ticket.
    conversation.send(conversation.phrases("ticket_closed"), "notice", optional=True)
    approvals.resume(conversation)


def take_over(conversation: Conversation, takeover: Takeover) -> None:
    """Staff come or go in the platform's own desk."""
    state = conversation.state
    if takeover.active != state.taken_over or takeover.text:
        conversation.record(events.TakenOver(takeover.active, takeover.text))
        if takeover.active:
            _silence(conversation)
        else:
            approvals.resume(conversation)


def _silence(conversation: Conversation) -> None:
    for pending in list(conversation.state.outbox.queue.values()):
        if pending.message.voice == "agent":
            conversation.record(events.Dropped(pending.message.id))
    approvals.pause(conversation)


def _claim(conversation: Conversation, ticket: Ticket, person: Person, post: StaffAction) -> None:
    phrases = conversation.staff_phrases
    if ticket.owner == person.key:
        if post.action == "claim":
            offers.answer(conversation, post, phrases("you_claimed"))
        return
    conversation.record(events.TicketClaimed(ticket.id, person.key))
    offers.recall(conversation, ticket.id, phrases("claimed_by", name=person.name), but=(post.source, person.key))
    if not ticket.holders.desks:  # from the console, by someone who was not offered it
        offers.offer(conversation, offer_for(conversation, ticket), person)
    _silence(conversation)
    lines = [phrases("you_claimed"), *(f"· {entry}" for entry in still_open(conversation))]
    if post.source in ticket.holders.groups:  # a group must see who "you" is
        lines.insert(0, phrases("claimed_by", name=person.name))
    if conversation.state.approvals:
        lines.append(phrases("approvals_are_paused"))
    offers.answer(conversation, post, "\n".join(lines))
    if post.action == "claim":
        conversation.tell("staff_joined", name=person.name)


def _transfer(conversation: Conversation, ticket: Ticket, person: Person, post: StaffAction) -> None:
    phrases, people = conversation.staff_phrases, conversation.services.people
    target, note = people.named_in(post.text)
    if not target or not any(member != person for member in people.members(target)):
        names = brief(", ".join(people.names(but=person)), 400)
        offers.answer(conversation, post, phrases("transfer_to_whom", names=names))
        return
    if note:
        conversation.record(events.TicketNoted(ticket.id, person.key, note))
    offers.recall(conversation, ticket.id, phrases("transferred", name=person.name, to=people.name(target)))
    opening.hand_on(conversation, ticket, person.key, target)
    if post.files:
        offers.update(conversation, ticket.id, phrases("colleague_sent", name=person.name), files=post.files)


def _close(conversation: Conversation, ticket: Ticket, person: Person, post: StaffAction) -> None:
    unknown = [call for call in conversation.state.agent.calls() if call.unsettled]
    if any(call.at > ticket.opened_at and call.id not in ticket.warned_of for call in unknown):
        conversation.record(events.TicketWarned(ticket.id, [call.id for call in unknown]))
        lines = [conversation.staff_phrases("close_again"), *(f"· {entry}" for entry in still_open(conversation))]
        offers.answer(conversation, post, "\n".join(lines))
        return
    if post.text:
        conversation.record(events.TicketNoted(ticket.id, person.key, post.text))
    close(conversation, ticket, person.key, conversation.staff_phrases("closed_by", name=person.name), post.text)
