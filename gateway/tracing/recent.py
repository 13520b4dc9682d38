"""This node's latest milestones for each agent: ids and codes, and nothing that anyone wrote."""

from collections import defaultdict, deque
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import structlog
from msgspec import Struct

from agents import events as agent
from gateway import ids
from gateway.conversation import events

if TYPE_CHECKING:
    from gateway.conversation.log import Conversation

KEPT = 1000
log = structlog.get_logger()


class Milestone(Struct):
    at: float
    event: str
    channel: str
    #: Empty where there is none.
    task: str
    details: dict[str, Any]


_MILESTONES: dict[type, tuple[str, Callable[[Any], dict[str, Any]]]] = {
    agent.TaskStarted: ("task.started", lambda _: {}),
    agent.TaskEnded: ("task.ended", lambda e: {"how": e.how}),
    agent.WorkflowStarted: ("workflow.started", lambda e: {"workflow": e.workflow}),
    agent.CallFinished: (
        "call.finished",
        lambda e: {"outcome": e.outcome, "problem": e.problem.kind if e.problem else "", "took": e.took},
    ),
    agent.Recovering: ("call.recovering", lambda e: {"recovery_level": e.level}),
    agent.StaleDataUsed: ("call.stale_data_used", lambda _: {}),
    events.ApprovalRequested: ("approval.requested", lambda e: {"item": e.item, "gate": e.gate}),
    events.ApprovalDecided: ("approval.decided", lambda e: {"approve": e.approve}),
    events.TicketOpened: ("ticket.opened", lambda e: {"ticket": e.ticket, "team": e.team, "why": e.reason}),
    events.TicketClosed: ("ticket.closed", lambda e: {"ticket": e.ticket}),
    events.Undelivered: ("message.undelivered", lambda e: {"message": ids.shown(e.id)}),
}
#: Every turn has these, so they stay out of the process's log unless something has gone wrong.
_ROUTINE = ("task.started", "task.ended", "workflow.started", "call.finished")


class Recent:
    def __init__(self) -> None:
        self._of: defaultdict[str, deque[Milestone]] = defaultdict(lambda: deque(maxlen=KEPT))

    def observe(self, conversation: "Conversation", event: events.Event) -> None:
        if (known := _MILESTONES.get(type(event))) is None:
            return
        name, details, task = known[0], known[1](event), getattr(event, "task", "")
        if call_id := getattr(event, "call", ""):
            call = conversation.state.agent.call(call_id)
            # A name that the model made up could be anything.
            task, details["tool"] = call.task, call.tool if call.tool in conversation.services.tools else ""
        channel = conversation.place.channel
        milestone = Milestone(conversation.services.clock.now(), name, channel, task, details)
        self._of[conversation.agent_name].append(milestone)
        if name not in _ROUTINE or details.get("problem"):
            log.info(name, channel=channel, task=task, **details)

    def latest(self, agent_name: str, most: int) -> list[Milestone]:
        """The newest comes first."""
        return list(self._of[agent_name])[: -most - 1 : -1]
