"""Tells the user, the approver and staff how a write has ended, where the agent's word is not enough."""

from agents.work import Call
from gateway.approvals import flow as approvals
from gateway.approvals import reservations
from gateway.approvals.rendering import summary
from gateway.conversation import offers
from gateway.conversation.log import Conversation
from gateway.display import brief
from gateway.tickets import opening, unsettled


def report(conversation: Conversation, call: Call) -> None:
    state, action = conversation.state, summary(conversation, call)
    kind, detail = (call.problem.kind, brief(call.problem.detail, 300)) if call.problem else ("", "")
    approvals.conclude(conversation, call)
    if call.undoes and call.status == "done":
        reservations.release(conversation, state.agent.call(call.undoes), counts=False)
    if kind == "outcome_unknown":
        unsettled.block(conversation, call)
    if kind in ("outcome_unknown", "unreadable"):
        opening.escalate(conversation, kind, f"{action}; {detail}", call.task)
    elif kind in ("writes_off", "no_credential") and call.was_held:  # someone has said yes, so it must not just lapse
        opening.escalate(conversation, "read_only", f"{action}; {detail}", call.task)
    elif state.ticket and (call.status == "done" or call.was_held):
        outcome = conversation.phrases(f"status_{call.status}")
        offers.update(conversation, state.ticket.id, conversation.phrases("ticket_write", action=action, how=outcome))
    if state.silenced:
        return
    if kind in ("outcome_unknown", "unreadable", "facts_changed"):
        conversation.tell(kind, call.task, action=action)
    elif call.status == "done" and any(c.status == "held" for c in state.agent.calls() if c.task == call.task):
        # The agent resumes only when the task's other requests are decided too, which can take a day.
        conversation.tell("write_done", call.task, action=action)
