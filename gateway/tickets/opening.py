"""Opens a conversation's one ticket, and keeps staff up to date on it."""

import structlog

from agents.events import File
from gateway import ids
from gateway.conversation import events, offers
from gateway.conversation.log import Conversation
from gateway.display import quoted
from gateway.places import Place
from gateway.tickets.factpack import offer_for
from gateway.tickets.state import Ticket

#: While a ticket is open, these tell staff nothing that the customer's forwarded words do not.
_NO_NEWS = ("asked_for_person", "model_down")
log = structlog.get_logger()


def escalate(conversation: Conversation, reason: str, detail: str = "", task: str = "") -> None:
    """Open the ticket, or add to the one that is open."""
    state, phrases = conversation.state, conversation.phrases
    if state.ticket is None:
        team = conversation.services.config.team(conversation.agent_name)
        conversation.record(events.TicketOpened(ids.new_id()[:12], team, reason, detail, task))
        assert state.ticket
        offers.announce(conversation, offer_for(conversation, state.ticket), team)
    elif reason not in _NO_NEWS:
        text = phrases("ticket_also", reason=phrases(f"reason_{reason}"), detail=detail)
        conversation.record(events.TicketNoted(state.ticket.id, "", text))
        offers.update(conversation, state.ticket.id, quoted(text))
    if not state.ticket.holders.desks:
        offer_to_team(conversation, state.ticket)


def tell_user(conversation: Conversation, task: str = "") -> None:
    ticket = conversation.state.ticket
    if ticket and not ticket.with_staff:
        conversation.tell("handed_over" if ticket.holders.desks else "no_staff", task)


def forward(conversation: Conversation, ticket: Ticket, text: str, files: tuple[File, ...]) -> None:
    """What the customer adds joins the ticket."""
    if not ticket.holders.desks:
        offer_to_team(conversation, ticket)
        return
    offers.update(conversation, ticket.id, conversation.phrases("customer_added", text=quoted(text)), files=files)


def offer_to_team(conversation: Conversation, ticket: Ticket, *, afresh: bool = True) -> None:
    members = conversation.services.people.members(ticket.team)
    post = offer_for(conversation, ticket)
    for person in [member for member in members if member != conversation.person] or members:
        offers.offer(conversation, post, person, afresh=afresh)
    if not ticket.holders.desks:
        log.error("ticket.reached_nobody", ticket=ticket.id, team=ticket.team)


def unreachable(conversation: Conversation, ticket: Ticket, desk: str) -> None:
    offers.offer_elsewhere(conversation, offer_for(conversation, ticket), desk)
    _back_to_team(conversation, ticket)
    if not ticket.holders.desks and ticket.reason not in ("undeliverable", "held"):
        conversation.tell("no_staff")


def recall_from_leavers(conversation: Conversation, ticket: Ticket) -> None:
    """Someone who has left the configuration must hear no more of the customer."""
    people = conversation.services.people
    for desk in [desk for desk in ticket.holders.desks if not people.at(Place.of(desk))]:
        conversation.record(events.Recalled(ticket.id, desk))
        _back_to_team(conversation, ticket)


def _back_to_team(conversation: Conversation, ticket: Ticket) -> None:
    if not ticket.holders.desks:
        if ticket.owner:
            conversation.record(events.TicketTransferred(ticket.id, "", ticket.team))
        offer_to_team(conversation, ticket, afresh=False)
