"""What time does to a ticket: an unclaimed one is raised, and an idle one closes."""

from agents.work import Said
from gateway.conversation import offers
from gateway.conversation.log import Conversation
from gateway.tickets import opening, staff
from gateway.tickets.factpack import publish
from gateway.tickets.state import Ticket


def look(conversation: Conversation) -> None:
    ticket, services = conversation.state.ticket, conversation.services
    if not ticket or not ticket.due_at or ticket.due_at > services.clock.now():
        return
    opening.recall_from_leavers(conversation, ticket)
    if ticket.due_at > services.clock.now():  # it has just gone back to its team
        return
    phrases, team, now = conversation.staff_phrases, services.config.team_settings(ticket.team), services.local()
    if ticket.owner and _may_close(conversation, ticket):
        staff.close(conversation, ticket, "", phrases("closed_idle"))
    elif ticket.owner:
        offers.update(conversation, ticket.id, phrases("ticket_still_yours"))
        opening.set_timer(conversation, ticket, ticket.raised + 1)
    elif team.next_open(now) not in (now, None):
        opening.set_timer(conversation, ticket, ticket.raised)
    elif ticket.raised and team.next:
        opening.pass_on(conversation, ticket, team.next)
        publish(conversation, ticket, "updated")
    else:
        minutes = int(now.timestamp() - ticket.opened_at) // 60
        offers.update(conversation, ticket.id, phrases("ticket_unclaimed", minutes=minutes))
        if opening.is_adrift(ticket):
            opening.offer_to_team(conversation, ticket)
        opening.set_timer(conversation, ticket, ticket.raised + 1)


def _may_close(conversation: Conversation, ticket: Ticket) -> bool:
    """Staff have had the last word or a reminder, and nothing is left for them to settle or to rule on."""
    state = conversation.state
    last = next((entry for entry in reversed(state.agent.transcript) if isinstance(entry, Said)), None)
    return (
        bool(ticket.raised or (last and last.speaker == "staff"))
        and not state.approvals
        and not any(c.unsettled for c in state.agent.calls())
    )
