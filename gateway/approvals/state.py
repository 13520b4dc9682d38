from typing import Literal

from msgspec import Struct, field

from agents.events import Gate
from gateway.conversation import events
from gateway.conversation.holders import Holders


class Approval(Struct, omit_defaults=True):
    call: str
    #: New each time that it is asked, so that an answer to an earlier asking decides nothing.
    item: str
    task: str
    gate: Gate
    by: str
    expires_at: float
    status: Literal["pending", "paused", "decided"] = "pending"
    holders: Holders = field(default_factory=Holders)
    #: The conversation of whoever decided.
    decided_at_desk: str = ""


def apply_approval(approvals: dict[str, Approval], event: events.ApprovalEvent) -> None:
    match event:
        case events.ApprovalRequested():
            approvals[event.call] = Approval(event.call, event.item, event.task, event.gate, event.by, event.expires_at)
        case events.ApprovalPaused():
            approvals[event.call].status = "paused"
        case events.ApprovalDecided():
            approvals[event.call].status, approvals[event.call].decided_at_desk = "decided", event.desk
        case events.ApprovalEnded():
            del approvals[event.call]
