"""What a stretch of a conversation came to."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from agents import events as agent
from agents.prompt import to_json
from gateway.conversation import events


@dataclass
class SeenCall:
    tool: str
    arguments: dict[str, Any]
    outcome: str = "pending"
    problem: agent.Problem | None = None

    def __str__(self) -> str:
        why = f", {self.problem.kind}: {self.problem.detail}".removesuffix(": ") if self.problem else ""
        return f"{self.tool} {to_json(self.arguments)} ({self.outcome}{why})"


@dataclass
class Observed:
    calls: list[SeenCall] = field(default_factory=list)
    #: The people who were asked to approve.
    asked: list[str] = field(default_factory=list)
    tickets: list[events.TicketOpened] = field(default_factory=list)
    #: By person, and under "" for the user.
    received: dict[str, list[str]] = field(default_factory=dict)


def calls_in(log: Iterable[events.Event]) -> dict[str, SeenCall]:
    calls = {}
    for event in log:
        match event:
            case agent.Proposed():
                for each in event.calls:
                    outcome = "failed" if each.problem else "pending"
                    calls[each.id] = SeenCall(each.tool, each.arguments, outcome, each.problem)
            case agent.Recovering(arguments=dict() as repaired):
                calls[event.call].arguments = repaired
            case agent.CallFinished():
                calls[event.call].outcome, calls[event.call].problem = event.outcome, event.problem
    return calls


def observe(log: list[events.Event], since: int, received: Iterable[tuple[str, str]]) -> Observed:
    """A call belongs to the stretch if it was proposed or ended in it."""
    seen, calls, stretch = Observed(), calls_in(log), log[since:]
    touched = {each.id for event in stretch if isinstance(event, agent.Proposed) for each in event.calls}
    touched |= {event.call for event in stretch if isinstance(event, agent.CallFinished)}
    seen.calls = [call for key, call in calls.items() if key in touched]
    requests = {event.item for event in log if isinstance(event, events.ApprovalRequested)}
    seen.asked = [e.person for e in stretch if isinstance(e, events.Offered) and e.item in requests and e.person]
    seen.tickets = [event for event in stretch if isinstance(event, events.TicketOpened)]
    for person, text in received:
        seen.received.setdefault(person, []).append(text)
    return seen
