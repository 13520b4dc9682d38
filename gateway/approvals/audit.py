"""The audit record: who decided which arguments, when, by which message, under which policy, with what result."""

from agents.work import Call
from gateway import records
from gateway.approvals import policy
from gateway.approvals.rendering import offer_for
from gateway.approvals.state import Approval
from gateway.conversation.log import Conversation


def publish(conversation: Conversation, approval: Approval, change: str) -> None:
    if approval.gate == "confirm":
        return
    call, asked, shown = conversation.state.agent.call(approval.call), approval.asked, offer_for(conversation, approval)
    approvers = policy.deciders(conversation, approval) if approval.status == "pending" and change != "ended" else []
    record = records.ApprovalRecord(
        id=call.id,
        conversation=conversation.key,
        task=call.task,
        item=approval.item,
        kind=approval.gate,
        created_at=approval.since,
        expires_at=asked.expires_at,
        status=_status(approval, call),
        requester=conversation.place.address,
        tool=call.tool,
        arguments=call.arguments,
        summary=shown.summary,
        text=shown.text,
        attachments=shown.files,
        policy_version=asked.policy,
        total=asked.total,
        approvers=approvers,
        decisions=[
            records.DecisionRecord(at, d.person, d.stands_for, d.approve, d.reason, d.desk, d.message)
            for at, d in approval.decisions
        ],
    )
    if change == "ended":
        record.outcome, record.result, record.ended_at = call.status, call.result, call.at
        record.problem = f"{call.problem.kind}: {call.problem.detail}".rstrip(": ") if call.problem else ""
    records.keep(conversation, "approvals", record, is_open=record.status in ("pending", "paused"))
    if change in ("requested", "decided", "ended"):
        records.emit(conversation, f"approval.{change}", call.id, record)


def _status(approval: Approval, call: Call) -> records.ApprovalStatus:
    kind = call.problem.kind if call.problem else ""
    if kind == "expired":
        return "expired"
    if kind == "withdrawn":
        return "withdrawn"
    if approval.status != "decided":
        return "failed" if kind else approval.status
    if not approval.decisions[-1][1].approve:
        return "rejected"
    return "answered" if approval.gate == "answer" else "approved"
