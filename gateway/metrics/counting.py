"""What each event counts towards."""

from bisect import bisect_left
from collections.abc import Callable
from typing import Any

from agents import events as agent_events
from agents.work import depth_of
from gateway.conversation import events
from gateway.conversation.log import Conversation
from gateway.metrics.recoveries import settled_by

#: Seconds from a message to its answer.
LATENCIES = (0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 15.0, 30.0, 60.0, 120.0)
#: Refused by the gateway, so the tool had no part in it.
_NOT_MADE = (
    "already_pending",
    "blocked",
    "writes_off",
    "needs_person",
    "missing_facts",
    "low_confidence",
    "facts_refreshed",
)
Add = Callable[..., None]


def count(conversation: Conversation, event: events.Event) -> None:
    if counter := _COUNTERS.get(type(event)):
        counter(conversation, event, conversation.count)
        for _, level, worked in settled_by(event, conversation.state.agent):
            conversation.count("recovered" if worked else "not_recovered", str(level))


def _heard(_conversation: Conversation, _event: agent_events.Heard, add: Add) -> None:
    add("turns")


def _task_ended(_conversation: Conversation, event: agent_events.TaskEnded, add: Add) -> None:
    if not depth_of(event.task):  # a delegate's work belongs to the task that asked for it
        add("tasks", event.how)


def _model_used(_conversation: Conversation, event: agent_events.ModelUsed, add: Add) -> None:
    add("model_calls")
    add("tokens", "prompt", event.prompt_tokens)
    add("tokens", "completion", event.completion_tokens)
    add("cost", "", event.cost)


def _proposed(_conversation: Conversation, event: agent_events.Proposed, add: Add) -> None:
    if event.message:
        add("actions_planned", "", len(event.calls))
        add("actions_used", "", sum(call.problem is None for call in event.calls))


def _call_finished(conversation: Conversation, event: agent_events.CallFinished, add: Add) -> None:
    call = conversation.state.agent.call(event.call)
    if event.outcome == "declined" or call.tool not in conversation.services.tools:
        return
    fell_back = 2 in call.recoveries
    if not (event.problem and event.problem.kind in _NOT_MADE):
        add("tool_calls", "failed" if fell_back else event.outcome)
    if call.undoes and event.outcome == "done":
        add("undone_writes")


def _queued(conversation: Conversation, event: events.Queued, add: Add) -> None:
    if event.task and conversation.unanswered_since:
        seconds = max(conversation.services.clock.now() - conversation.unanswered_since, 0)
        conversation.unanswered_since = 0.0
        add("latency", str(bisect_left(LATENCIES, seconds)))
        add("latency_seconds", "", seconds)


_COUNTERS: dict[type, Callable[[Conversation, Any, Add], None]] = {
    agent_events.Heard: _heard,
    agent_events.TaskEnded: _task_ended,
    agent_events.ModelUsed: _model_used,
    agent_events.Proposed: _proposed,
    agent_events.CallFinished: _call_finished,
    agent_events.Recovering: lambda *_: None,  # it may settle a recovery
    agent_events.StaleDataUsed: lambda _, event, add: add("stale_data_used"),
    agent_events.Planned: lambda _, event, add: add("actions_planned", "", len(event.steps)),
    agent_events.PlanAdvanced: lambda _, event, add: add("actions_used", "", len(event.steps)),
    agent_events.PlanDropped: lambda _, event, add: add("plans_dropped", event.why),
    events.Queued: _queued,
    events.TicketOpened: lambda _, event, add: add("tickets", event.reason),
    events.Undelivered: lambda _, event, add: add("undelivered"),
}
