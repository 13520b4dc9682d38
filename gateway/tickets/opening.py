"""Opens a conversation's one ticket, and keeps staff up to date on it."""

import structlog

from agents.escalation import rank
from agents.events import File
from gateway import ids, records
from gateway.conversation import events, offers
from gateway.conversation.log import Conversation
from gateway.display import quoted
from gateway.places import Place
from gateway.tickets import routing
from gateway.tickets.factpack import offer_for, publish
from gateway.tickets.state import HELP_DESK, Ticket

#: While a ticket is open, these tell staff nothing that the customer's forwarded words do not.
_NO_NEWS = ("asked_for_person", "model_down", "unknown_customer", "budget")
#: These come up again with each message, for as long as they hold.
_SAID_ONCE = ("frustration", "facts")
#: Each reminder waits twice as long as the last, up to this many times the first wait.
_SLOWEST_REMINDERS = 32
log = structlog.get_logger()


def escalate(conversation: Conversation, reason: str, detail: str = "", task: str = "") -> None:
    """Open the ticket, or add to the one that is open."""
    state, phrases = conversation.state, conversation.staff_phrases
    team, priority = routing.route(conversation, reason, detail)
    if (ticket := state.ticket) is None:
        team = team or conversation.agent.escalation.to
        conversation.record(events.TicketOpened(ids.short_id(), team, reason, detail, task, priority))
        assert state.ticket
        give_to_team(conversation, state.ticket)
        publish(conversation, state.ticket, "opened")
        return
    text = phrases("ticket_also", reason=phrases(f"reason_{reason}"), detail=detail)
    is_repeat = (reason, detail) == (ticket.reason, ticket.detail) or ("", text) in ticket.notes
    is_known = is_repeat and reason in _SAID_ONCE
    if is_graver := rank(priority) > rank(ticket.priority):
        conversation.record(events.TicketRanked(ticket.id, priority))
    if is_graver or (reason not in _NO_NEWS and not is_known):
        conversation.record(events.TicketNoted(ticket.id, "", text))
        if is_graver and team and team != ticket.team and not ticket.with_staff:
            pass_on(conversation, ticket, team)
        else:
            offers.update(conversation, ticket.id, quoted(text))
        publish(conversation, ticket, "updated")
    if is_adrift(ticket):
        offer_to_team(conversation, ticket)


def tell_user(conversation: Conversation, task: str = "", *, sorry: bool = False) -> None:
    """Say when to expect someone, and no more than is true."""
    if not (ticket := conversation.state.ticket) or ticket.with_staff:
        return
    text = _outlook(conversation, ticket)
    conversation.send(f"{conversation.phrases('sorry')}\n{text}" if sorry else text, "notice", task=task)


def pass_on(conversation: Conversation, ticket: Ticket, team: str) -> None:
    """Take an unclaimed ticket away from those who have it."""
    name = conversation.services.people.name(team)
    offers.recall(conversation, ticket.id, conversation.staff_phrases("ticket_passed_on", to=name))
    hand_on(conversation, ticket, "", team)


def hand_on(conversation: Conversation, ticket: Ticket, person: str, team: str) -> None:
    """The customer hears of it only if it means a longer wait."""
    conversation.record(events.TicketTransferred(ticket.id, person, team))
    give_to_team(conversation, ticket)
    if (outlook := _outlook(conversation, ticket)) != conversation.phrases("handed_over"):
        conversation.send(outlook, "notice", optional=True)


def _outlook(conversation: Conversation, ticket: Ticket) -> str:
    services, now = conversation.services, conversation.services.local()
    team, members = services.config.team_settings(ticket.team), services.people.members(ticket.team)
    opens = team.next_open(now, lambda day: bool(members) and all(member.is_away(day) for member in members))
    has_help_desk = bool(records.subscribers(services.config, "ticket.opened"))
    if opens is None or not (ticket.holders.desks or has_help_desk):
        return conversation.phrases("no_staff")
    return conversation.phrases("handed_over" if opens == now else "handed_over_later", when=f"{opens:%m-%d %H:%M}")


def forward(conversation: Conversation, ticket: Ticket, text: str, files: tuple[File, ...]) -> None:
    """What the customer adds joins the ticket."""
    if is_adrift(ticket):
        offer_to_team(conversation, ticket)
    else:
        news = conversation.staff_phrases("customer_added", text=quoted(text))
        offers.update(conversation, ticket.id, news, files=files)
    records.emit(conversation, "ticket.message", ticket.id, {"id": ticket.id, "text": text})
    publish(conversation, ticket, "")
    if ticket.owner:
        set_timer(conversation, ticket)


def give_to_team(conversation: Conversation, ticket: Ticket) -> None:
    offer_to_team(conversation, ticket)
    set_timer(conversation, ticket)


def offer_to_team(conversation: Conversation, ticket: Ticket, *, afresh: bool = True) -> None:
    """In its group if it has one that works, and else to each member who is not on leave."""
    post, today = offer_for(conversation, ticket), conversation.services.local().date()
    if not offers.offer_to_group(conversation, post, ticket.team, afresh=afresh):
        members = conversation.services.people.members(ticket.team)
        available = [member for member in members if member != conversation.person and not member.is_away(today)]
        for person in available or members:
            offers.offer(conversation, post, person, afresh=afresh)
    if not ticket.holders.desks:
        log.error("ticket.reached_nobody", ticket=ticket.id, task=ticket.task, team=ticket.team)


def set_timer(conversation: Conversation, ticket: Ticket, raised: int = 0) -> None:
    team, now = conversation.services.config.team_settings(ticket.team), conversation.services.local()
    if ticket.owner:
        due_at = now.timestamp() + team.close_after
    else:
        wait = team.raise_after * min(2 ** max(raised - 1, 0), _SLOWEST_REMINDERS)
        due_at = (team.next_open(now) or now).timestamp() + wait
    conversation.record(events.TicketTimed(ticket.id, round(due_at, 3), raised))


def is_adrift(ticket: Ticket) -> bool:
    """Nobody has it before them."""
    return not ticket.holders.desks and ticket.owner != HELP_DESK


def unreachable(conversation: Conversation, ticket: Ticket, desk: str) -> None:
    if desk not in ticket.holders.desks:
        return
    person = conversation.services.people.get(ticket.holders.desks[desk])
    conversation.record(events.Recalled(ticket.id, desk, unreachable=True))
    if person:
        offers.offer(conversation, offer_for(conversation, ticket), person, afresh=False)
    _back_to_team(conversation, ticket)
    if is_adrift(ticket) and ticket.reason not in ("undeliverable", "held") and not ticket.raised:
        conversation.tell("no_staff")


def recall_from_leavers(conversation: Conversation, ticket: Ticket) -> None:
    """A person or a group that has left the configuration must hear no more of the customer."""
    services = conversation.services
    owner_has_left = ticket.owner not in ("", HELP_DESK) and not services.people.get(ticket.owner)
    if owner_has_left and ticket.holders.groups:
        offers.recall(conversation, ticket.id, "")  # they claimed it in the group, which must get it afresh
        _back_to_team(conversation, ticket)
    for place in map(Place.of, list(ticket.holders.desks)):
        if not services.people.at(place) and place not in services.config.staff_groups:
            conversation.record(events.Recalled(ticket.id, place.key))
            _back_to_team(conversation, ticket)


def _back_to_team(conversation: Conversation, ticket: Ticket) -> None:
    if is_adrift(ticket):
        if ticket.owner:
            conversation.record(events.TicketTransferred(ticket.id, "", ticket.team))
            set_timer(conversation, ticket)
            publish(conversation, ticket, "updated")
        offer_to_team(conversation, ticket, afresh=False)
