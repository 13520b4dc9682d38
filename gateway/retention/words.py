"""Which stored fields hold people's words, and what is left of an event or a record without them."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, TypeVar

from msgspec import NODEFAULT, Struct
from msgspec.structs import astuple, fields, replace

from agents import events as agent
from agents.tools.shapes import is_id
from gateway import records
from gateway.conversation import events, inputs

T = TypeVar("T")
Fields = Mapping[type, tuple[str, ...]]

#: A test fails for a field that can hold text, unless it is listed here or known to hold only ids and codes.
TEXT: Fields = {
    agent.Heard: ("text", "files", "reasons"),
    agent.TaskStarted: ("brief",),
    agent.TaskAsked: ("suggestions",),
    agent.Unwinding: ("detail",),
    agent.TaskEnded: ("answer",),
    agent.Noted: ("facts",),
    agent.PlanStep: ("arguments",),
    agent.StepResult: ("output", "error", "suggestions", "cache"),
    agent.StepFinished: ("output", "error"),
    agent.Problem: ("detail", "suggestions"),
    agent.Proposal: ("arguments",),
    agent.Proposed: ("message",),
    agent.CallHeld: ("basis",),
    agent.FactsReread: ("arguments", "result"),
    agent.WriteStarted: ("undo",),
    agent.Recovering: ("detail", "arguments"),
    agent.CallFinished: ("result",),
    events.Introduced: ("name", "context"),
    events.Linked: ("customer",),
    events.Ignored: ("text",),
    events.TakenOver: ("text",),
    events.SetAside: ("body",),
    events.Queued: ("text", "context", "files"),
    events.Undelivered: ("reason",),
    events.Bounced: ("reason",),
    events.Wrote: ("text", "files"),
    events.ItemOpened: ("summary", "mentions"),
    events.ApprovalDecided: ("reason",),
    events.TicketOpened: ("detail",),
    events.TicketNoted: ("text",),
    events.TicketClosed: ("note",),
    inputs.Offer: ("text", "summary", "mentions", "files"),
    inputs.Update: ("text", "files"),
    inputs.Bulletin: ("text",),
    inputs.Decision: ("reason", "person"),
    inputs.StaffAction: ("text", "files", "person"),
    inputs.Start: ("arguments",),
    inputs.Unreachable: ("reason",),
    records.ApprovalRecord: ("text", "attachments"),
    records.FactPack: ("who", "wants", "detail", "facts", "done", "promised", "open", "attachments", "notes", "turns"),
}
#: What a record keeps beyond the chat's lifetime, but not once its person is forgotten.
PERSONAL: Fields = {
    records.ApprovalRecord: ("summary", "result", "problem"),
    records.DecisionRecord: ("reason",),
    records.FactPack: ("customer", "why"),
}
#: Who decided, which the log keeps for as long as the audit record.
AUDIT: Fields = {
    events.ApprovalDecided: ("person", "desk", "message", "stands_for"),
    events.TicketNoted: ("person",),
    events.TicketClaimed: ("person",),
    events.TicketTransferred: ("person",),
    events.TicketClosed: ("person",),
}
#: Too short for a telephone number.
_AMOUNT = re.compile(r"-?[0-9]{1,7}(\.[0-9]{1,4})?")


def without(value: T, listed: Fields) -> T:
    """With those fields emptied, at any depth."""
    found: Any = value
    if isinstance(found, Struct):
        emptied = listed.get(type(found), ())
        parts = zip(found.__struct_fields__, astuple(found), strict=True)
        changes = {name: _empty(found, name) if name in emptied else without(part, listed) for name, part in parts}
        found = replace(found, **changes)
    elif isinstance(found, list | tuple):
        found = type(found)(without(each, listed) for each in found)
    elif isinstance(found, dict):
        found = {name: without(each, listed) for name, each in found.items()}
    return found  # type: ignore[no-any-return]


def impersonal(arguments: dict[str, Any]) -> dict[str, Any]:
    """Enough to say what was decided: amounts, flags and ids."""
    return {
        name: value
        for name, value in arguments.items()
        if isinstance(value, str | int | float)
        and (isinstance(value, bool) or is_id(name) or _AMOUNT.fullmatch(str(value)))
    }


def files_in(event: events.Event) -> Iterator[str]:
    holder = event.post if isinstance(event, events.Posted) else event
    return (file.id for file in getattr(holder, "files", ()))


@cache
def _defaults(kind: type[Struct]) -> dict[str, Any]:
    return {field.name: field.default for field in fields(kind) if field.default is not NODEFAULT}


def _empty(holder: Struct, name: str) -> Any:
    return _defaults(type(holder)).get(name, type(getattr(holder, name))())
