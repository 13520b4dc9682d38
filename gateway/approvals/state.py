"""A request for a yes, as folded from its events."""

from typing import Literal

from msgspec import Struct, field

from agents.events import Gate
from gateway.conversation import events
from gateway.conversation.holders import Holders


class Approval(Struct, omit_defaults=True):
    asked: events.ApprovalRequested
    #: When it was first asked for.
    since: float
    remind_at: float | None
    #: None once deputies are asked too.
    deputies_at: float | None
    status: Literal["pending", "paused", "decided"] = "pending"
    holders: Holders = field(default_factory=Holders)
    #: With when each was made. Those from before a pause are for the record, and `counted_from` leaves them out.
    decisions: list[tuple[float, events.ApprovalDecided]] = []
    counted_from: int = 0

    @property
    def call(self) -> str:
        return self.asked.call

    @property
    def item(self) -> str:
        """New each time that it is asked, so that an answer to an earlier asking decides nothing."""
        return self.asked.item

    @property
    def gate(self) -> Gate:
        return self.asked.gate

    @property
    def yeses(self) -> list[events.ApprovalDecided]:
        return [decision for _, decision in self.decisions[self.counted_from :] if decision.approve]

    def deadline(self) -> float | None:
        times = (self.asked.expires_at, self.remind_at, self.deputies_at)
        return min(at for at in times if at) if self.status == "pending" else None


def apply_approval(approvals: dict[str, Approval], event: events.ApprovalEvent, at: float) -> None:
    match event:
        case events.ApprovalRequested():
            earlier = approvals.get(event.call)
            approval = approvals[event.call] = Approval(event, at, event.remind_at, event.deputies_at)
            if earlier and earlier.gate == event.gate:
                approval.since, approval.decisions = earlier.since, earlier.decisions
                approval.counted_from = earlier.counted_from if event.stage else len(earlier.decisions)
        case events.ApprovalChased():
            approvals[event.call].remind_at, approvals[event.call].deputies_at = event.remind_at, event.deputies_at
        case events.ApprovalPaused():
            approvals[event.call].status = "paused"
        case events.ApprovalDecided():
            approvals[event.call].decisions.append((at, event))
            approvals[event.call].status = "pending" if event.partial else "decided"
        case events.ApprovalEnded():
            del approvals[event.call]
