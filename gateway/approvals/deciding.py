"""Acts on an answer. Answers reach the requester's conversation one at a time, so the first wins."""

from agents.events import CallCleared, CallFinished, Problem
from gateway.approvals import audit, chasing, flow, policy
from gateway.approvals.rendering import summary
from gateway.approvals.state import Approval
from gateway.clock import DAY
from gateway.conversation import events, offers
from gateway.conversation.inputs import OUTSIDE, Decision, Unreachable
from gateway.conversation.log import Conversation
from gateway.places import Place


def decide(conversation: Conversation, decision: Decision, *, is_own: bool) -> None:
    """`is_own` says that whoever answered is the same customer as the requester."""
    chasing.expire(conversation)
    approval = flow.pending(conversation, decision.item)
    if approval is None or decision.source not in (*approval.holders.desks, OUTSIDE):
        offers.answer(conversation, decision, conversation.phrases("answer_too_late"), closes=True)
    elif approval.gate == "confirm":
        if decision.source == conversation.key:
            _take_confirmation(conversation, approval, decision)
    elif is_own:
        offers.answer(conversation, decision, conversation.phrases("not_an_approver"))
        if _is_from_own_desk(decision):
            flow.unreachable(conversation, Unreachable(decision.source, decision.item, "own request"))
    else:
        _take_answer(conversation, approval, decision)


def _is_from_own_desk(decision: Decision) -> bool:
    """And not from a group, the API or the console."""
    return decision.source != OUTSIDE and not Place.of(decision.source).is_group


def _take_confirmation(conversation: Conversation, approval: Approval, decision: Decision) -> None:
    conversation.record(events.ApprovalDecided(approval.call, decision.approve, "", decision.source, decision.message))
    if decision.approve:
        conversation.record(CallCleared(approval.asked.task, approval.call, "confirm"))
    else:
        flow.decline(conversation, approval, Problem("not_confirmed"))


def _take_answer(conversation: Conversation, approval: Approval, decision: Decision) -> None:
    """It counts if it is from an awaited approver or their deputy, and a yes only under the present policy."""
    is_awaited = any(person.key == decision.person for person in policy.awaited(conversation, approval))
    stands_for = policy.deputies(conversation, approval).get(decision.person)
    may_decide = is_awaited or stands_for is not None
    if not may_decide and not _is_from_own_desk(decision):
        offers.answer(conversation, decision, conversation.phrases("not_an_approver"))
    elif not may_decide or (decision.approve and policy.is_outdated(conversation, approval)):
        flow.reassign(conversation, approval)
    else:
        _count(conversation, approval, decision, stands_for.key if stands_for else "")


def _count(conversation: Conversation, approval: Approval, decision: Decision, stands_for: str) -> None:
    phrases, call, asked = conversation.phrases, conversation.state.agent.call(approval.call), approval.asked
    needs_everyone = asked.stages[asked.stage].everyone
    others_owed = decision.approve and needs_everyone and len(policy.awaited(conversation, approval)) > 1
    stages_owed = decision.approve and asked.stage + 1 < len(asked.stages)
    decided = events.ApprovalDecided(
        call=call.id,
        approve=decision.approve,
        person=decision.person,
        desk=decision.source,
        message=decision.message,
        reason=decision.reason,
        stands_for=stands_for,
        partial=others_owed or stages_owed,
    )
    conversation.record(decided)
    audit.publish(conversation, approval, "decided")
    verdict, action = _verdict(approval, decision), summary(conversation, call)
    if _is_from_own_desk(decision):
        conversation.record(events.Recalled(approval.item, decision.source))
        phrase = "you_approved_so_far" if decided.partial else f"you_{verdict}"
        offers.answer(conversation, decision, phrases(phrase, action=action))
    news = phrases(f"{verdict}_by", name=conversation.services.people.name(decision.person), action=action)
    if others_owed:
        _wait_for_the_others(conversation, approval, decision, news)
        return
    offers.recall(conversation, approval.item, news)
    if stages_owed:
        flow.request(conversation, call, approval.gate, asked.total, asked.stage + 1)
    else:
        _carry_out(conversation, approval, decision)


def _verdict(approval: Approval, decision: Decision) -> str:
    if approval.gate == "answer":
        return "answered"
    return "approved" if decision.approve else "rejected"


def _carry_out(conversation: Conversation, approval: Approval, decision: Decision) -> None:
    """The last word has been said."""
    call = conversation.state.agent.call(approval.call)
    if not decision.approve:
        flow.decline(conversation, approval, Problem("rejected", decision.reason))
    elif call.writes:
        conversation.record(CallCleared(call.task, call.id, approval.gate))
    else:  # a question to a colleague, whose answer is the call's result
        result = {"by": conversation.services.people.name(decision.person), "answer": decision.reason or "yes"}
        conversation.record(CallFinished(call.task, call.id, "done", result, holds=DAY))
        flow.conclude(conversation, call)


def _wait_for_the_others(conversation: Conversation, approval: Approval, decision: Decision, news: str) -> None:
    if decision.source in approval.holders.desks:  # a group, which keeps the request
        names = ", ".join(conversation.services.people.name(yes.person) for yes in approval.yeses)
        offers.answer(conversation, decision, conversation.phrases("approval_so_far", names=names))
    still_needed = [*approval.holders.groups, *policy.deciders(conversation, approval)]
    offers.recall(conversation, approval.item, news, but=still_needed)
    flow.ask(conversation, approval)
