"""What was said in a ticket's conversation, with staff's notes, up to the moment that it closed."""

from typing import NamedTuple

from agents.events import File, Heard
from gateway.conversation import events


class Turn(NamedTuple):
    at: float
    #: user, agent, staff, notice or note.
    voice: str
    text: str
    files: tuple[File, ...] = ()
    #: A key of `people`.
    person: str = ""
    #: Of an outbound message: sending, sent, undelivered or dropped.
    delivery: str = ""


def of(history: list[events.Record], ticket: str) -> list[Turn]:
    turns: list[Turn] = []
    outbound: dict[str, int] = {}
    owner, is_closed = "", False
    for at, _, event in history:
        match event:
            case events.OutboxEvent() | events.Bounced() if event.id in outbound:
                turns[outbound[event.id]] = turns[outbound[event.id]]._replace(delivery=_delivery(event))
            case _ if is_closed:  # what follows may be another team's business
                pass
            case Heard():
                turns.append(Turn(at, "user", event.text, event.files))
            case events.Queued(voice="agent" | "staff" | "notice"):
                outbound[event.id] = len(turns)
                person = owner if event.voice == "staff" else ""
                turns.append(Turn(at, event.voice, event.text, event.files, person, "sending"))
            case events.TakenOver():
                turns.append(Turn(at, "staff", event.text))
            case events.TicketClaimed():
                owner = event.person
            case events.TicketNoted() if event.ticket == ticket:
                turns.append(Turn(at, "note", event.text, person=event.person))
            case events.TicketClosed():
                is_closed = event.ticket == ticket
    return [turn for turn in turns if turn.text or turn.files]


def _delivery(event: events.Event) -> str:
    if isinstance(event, events.Delivered):
        return "sent" if event.upto is None else "sending"
    return "dropped" if isinstance(event, events.Dropped) else "undelivered"
