"""A conversation's open ticket, as folded from its events."""

from msgspec import Struct, field

from gateway.conversation import events
from gateway.conversation.holders import Holders

_KEPT_NOTES = 5
#: The owner of a ticket that another system has claimed. No person can have this key.
HELP_DESK = "(help desk)"


class Ticket(Struct, omit_defaults=True):
    id: str
    team: str
    reason: str
    detail: str
    opened_at: float
    task: str
    priority: str
    due_at: float | None = None
    raised: int = 0
    #: The person who has claimed it.
    owner: str = ""
    #: From the first claim on, also while it is on its way to a colleague.
    with_staff: bool = False
    holders: Holders = field(default_factory=Holders)
    #: The latest ones, each with its writer. The gateway's own have none.
    notes: list[tuple[str, str]] = []
    warned_of: list[str] = []


def apply_ticket(ticket: Ticket | None, event: events.TicketEvent, at: float) -> Ticket | None:
    if isinstance(event, events.TicketOpened):
        return Ticket(event.ticket, event.team, event.reason, event.detail, at, event.task, event.priority)
    assert ticket
    match event:
        case events.TicketNoted():
            ticket.notes = [*ticket.notes, (event.person, event.text)][-_KEPT_NOTES:]
        case events.TicketClaimed():
            ticket.owner, ticket.with_staff = event.person, True
        case events.TicketTransferred():
            ticket.team, ticket.owner = event.team, ""
        case events.TicketRanked():
            ticket.priority = event.priority
        case events.TicketTimed():
            ticket.due_at, ticket.raised = event.due_at, event.raised
        case events.TicketWarned():
            ticket.warned_of = event.calls
        case events.TicketClosed():
            return None
    return ticket
