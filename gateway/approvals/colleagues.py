"""The built-in tools with which an agent, or a program, reaches a colleague."""

from agents import events
from agents.builtins import ASK_APPROVAL
from agents.work import Call
from gateway import ids
from gateway.approvals import flow
from gateway.approvals.rendering import who
from gateway.clock import DAY
from gateway.conversation import offers
from gateway.conversation.inputs import Start
from gateway.conversation.log import Conversation
from gateway.display import quoted


def start(conversation: Conversation, post: Start) -> None:
    task = ids.short_id()
    conversation.record(events.TaskStarted(task, direct=True))
    conversation.record(events.Proposed(task, [events.Proposal(post.item, post.tool, post.arguments)]))


def reach(conversation: Conversation, call: Call) -> None:
    if call.tool != "notify_colleague":
        gate: events.Gate = "approval" if call.tool == ASK_APPROVAL else "answer"
        conversation.record(events.CallHeld(call.task, call.id, gate))
        flow.request(conversation, call, gate)
        return
    text = conversation.phrases("colleague_notice", who=who(conversation), text=quoted(call.arguments["message"]))
    offers.notify(conversation, call.arguments["to"], text)
    conversation.record(events.WriteStarted(call.task, call.id))
    conversation.record(events.CallFinished(call.task, call.id, "done", {"sent": True}, holds=DAY))
