"""Tickets, for a help desk that works them from outside."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from gateway import records
from gateway.api.errors import ApiError
from gateway.api.idempotency import KEPT_FOR
from gateway.api.operation import Call, Given, Name, Operation, OptionalText, Paging, one_of
from gateway.conversation import events, inputs
from gateway.conversation.decoding import decode
from gateway.records import TicketRecord
from gateway.store import locks
from gateway.tickets.state import HELP_DESK

UNKNOWN_OUTCOME = "a write's outcome is unknown; check the pack's `open`, then close again with a new key"


class TicketAction(Given):
    action: Literal["claim", "reply", "note", "transfer", "close"]
    text: Annotated[OptionalText, Meta(description="For a transfer: the team or person, then any note.")] = ""
    by: Annotated[Name | None, Meta(description="A key of `people`. Without it, the help desk itself acts.")] = None


class Tickets(Struct):
    items: list[TicketRecord]
    next: str | None


async def list_tickets(call: Call, given: Paging) -> Tickets:
    """The tickets of every conversation."""
    store = call.services.store
    return Tickets(*await records.listed(store, "tickets", open_only=given.open, after=given.after, limit=given.limit))


async def get_ticket(call: Call) -> TicketRecord:
    """A ticket and its fact pack."""
    if not (record := await records.find(call.services.store, "tickets", call.target)):
        raise ApiError(404, "there is no such ticket")
    return record


async def act_on_ticket(call: Call, given: TicketAction) -> TicketRecord:
    """Work on a ticket. 409 if the action had no effect."""
    store, conversation = call.services.store, (await get_ticket(call)).conversation
    _check(call, given)
    # Kept, so that a retry looks for the outcome from where the first try did.
    version = str((await store.load(conversation)).version)
    since = await locks.update(
        store, f"api/since/{call.id}", lambda old: old or version, call.services.clock.now() + KEPT_FOR
    )
    post = inputs.StaffAction(inputs.OUTSIDE, call.target, given.action, given.text, person=given.by or "")
    await call.carry_out(conversation, post)
    stored = (await store.load(conversation, use_snapshot=False)).events[int(since or 0) :]
    happened, record = [decode(body)[2] for body in stored], await get_ticket(call)
    refused = any(isinstance(e, events.Ignored | events.SetAside) and e.key == call.input_key for e in happened)
    if not refused and _took_effect(given, happened, record):
        return record
    if record.status == "closed":
        raise ApiError(409, "this ticket is closed")
    if any(isinstance(event, events.TicketWarned) for event in happened):
        raise ApiError(409, UNKNOWN_OUTCOME)
    raise ApiError(409, f"this ticket is with {record.owner or record.team}")


def _check(call: Call, given: TicketAction) -> None:
    people = call.services.people
    if given.by:
        one_of("by", given.by, call.services.config.settings.people)
    if given.action in ("reply", "note") and not given.text.strip():
        raise ApiError(422, f"a {given.action} needs `text`")
    if given.action == "transfer":
        one_of("text", people.named_in(given.text)[0], people.names(but=people.get(given.by or "")))


def _took_effect(given: TicketAction, happened: list[events.Event], record: TicketRecord) -> bool:
    actor = given.by or HELP_DESK

    def is_the_effect(event: events.Event) -> bool:
        match given.action, event:
            case "reply", events.Queued(voice="staff", text=text):
                return text == given.text
            case (
                ("claim", events.TicketClaimed(person=person))
                | ("note", events.TicketNoted(person=person))
                | ("transfer", events.TicketTransferred(person=person))
                | ("close", events.TicketClosed(person=person))
            ):
                return person == actor
        return False

    was_theirs_already = given.action == "claim" and record.status == "claimed" and record.owner == actor
    return was_theirs_already or any(map(is_the_effect, happened))


OPERATIONS = [
    Operation("GET", "/tickets", list_tickets),
    Operation("GET", "/tickets/{id}", get_ticket),
    Operation("POST", "/tickets/{id}/actions", act_on_ticket),
]
