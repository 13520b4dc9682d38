"""What time does to a request: reminders, deputies and expiry."""

from agents.events import Problem
from gateway.approvals import audit, flow, policy
from gateway.approvals.rendering import summary
from gateway.conversation import events, offers
from gateway.conversation.log import Conversation


def expire(conversation: Conversation) -> None:
    for approval in list(conversation.state.approvals.values()):
        if approval.status == "pending" and approval.asked.expires_at <= conversation.services.clock.now():
            flow.recall(conversation, approval, "approval_expired")
            flow.decline(conversation, approval, Problem("expired"))


def chase(conversation: Conversation) -> None:
    expire(conversation)
    now = conversation.services.clock.now()
    for approval in list(conversation.state.approvals.values()):
        if approval.gate == "confirm" or (deadline := approval.deadline()) is None or deadline > now:
            continue
        if policy.is_outdated(conversation, approval):
            flow.reassign(conversation, approval)
            continue
        call = conversation.state.agent.call(approval.call)
        remind_at, deputies_at = approval.remind_at, approval.deputies_at
        if remind_at and remind_at <= now:
            text = conversation.phrases("approval_reminder", action=summary(conversation, call))
            offers.update(conversation, approval.item, text)
            remind_at = now + policy.policy_of(conversation, call).remind_after
        if deputies_at and deputies_at <= now:
            deputies_at = None  # which says that they are asked
        conversation.record(events.ApprovalChased(call.id, remind_at, deputies_at))
        if flow.ask(conversation, approval):
            audit.publish(conversation, approval, "chased")
