"""Work that keeps crashing its conversation goes to a person, and blocks nothing behind it."""

import structlog

from agents.events import CallFinished, Problem, TaskEnded
from agents.work import Task
from gateway.approvals import flow as approvals
from gateway.conversation import events, results
from gateway.conversation.log import Conversation
from gateway.store import Input
from gateway.tickets import opening

MAX_RETRIES = 5
log = structlog.get_logger()


def keeps_crashing(conversation: Conversation, subject: str) -> bool:
    return conversation.state.retries.get(subject, 0) >= MAX_RETRIES


def set_input_aside(conversation: Conversation, pending: Input) -> None:
    log.error("input.set_aside", channel=conversation.place.channel)
    conversation.taking(pending)
    conversation.record(events.SetAside(pending.key, pending.body))
    opening.escalate(conversation, "set_aside")
    opening.tell_user(conversation)


def set_task_aside(conversation: Conversation, task: Task) -> None:
    log.error("task.set_aside", task=task.id)
    for call in conversation.state.agent.current_calls(task):
        if call.status == "started":
            problem = Problem("outcome_unknown", "the gateway stopped during the call")
            conversation.record(CallFinished(task.id, call.id, "unknown", problem=problem))
            results.report(conversation, call)
        elif call.status in ("ready", "held"):
            conversation.record(CallFinished(task.id, call.id, "declined", problem=Problem("set_aside")))
            approvals.conclude(conversation, call)
    opening.escalate(conversation, "set_aside", task=task.id)
    opening.tell_user(conversation, task.id)
    conversation.record(TaskEnded(task.id, "handed_over"))
