"""Acts on an answer. Answers reach the requester's conversation one at a time, so the first wins."""

from agents.events import CallCleared, CallFinished, Problem
from gateway.approvals import audit, chasing, flow, policy
from gateway.approvals.rendering import summary
from gateway.approvals.state import Approval
from gateway.conversation import events, offers
from gateway.conversation.inputs import OUTSIDE, Decision, Unreachable
from gateway.conversation.log import Conversation
from gateway.places import Place


def decide(conversation: Conversation, decision: Decision, *, is_own: bool) -> None:
    chasing.expire(conversation)
    approval = flow.pending(conversation, decision.item)
    if approval is None or decision.source not in (*approval.holders.desks, OUTSIDE):
        offers.answer(conversation, decision, conversation.phrases("answer_too_late"), closes=True)
    elif approval.gate != "confirm" and is_own:
        offers.answer(conversation, decision, conversation.phrases("not_an_approver"))
        if decision.source != OUTSIDE and Place.of(decision.source).user:
            flow.unreachable(conversation, Unreachable(decision.source, decision.item, "own request"))
    elif approval.gate != "confirm":
        _take_answer(conversation, approval, decision)
    elif decision.source == conversation.key:
        conversation.record(
            events.ApprovalDecided(approval.call, decision.approve, "", decision.source, decision.message)
        )
        if decision.approve:
            conversation.record(CallCleared(approval.asked.task, approval.call, "confirm"))
        else:
            flow.decline(conversation, approval, Problem("not_confirmed"))


def _take_answer(conversation: Conversation, approval: Approval, decision: Decision) -> None:
    phrases, call, asked = conversation.phrases, conversation.state.agent.call(approval.call), approval.asked
    awaited, action = policy.awaited(conversation, approval), summary(conversation, call)
    own = next((person for person in awaited if person.key == decision.person), None)
    approver = own or policy.deputies(conversation, approval).get(decision.person)
    is_personal = decision.source != OUTSIDE and bool(Place.of(decision.source).user)
    if not approver and not is_personal:
        offers.answer(conversation, decision, phrases("not_an_approver"))
        return
    if not approver or (decision.approve and policy.is_outdated(conversation, approval)):
        flow.reassign(conversation, approval)
        return
    others_owed = decision.approve and asked.stages[asked.stage].everyone and len(awaited) > 1
    stages_owed = decision.approve and asked.stage + 1 < len(asked.stages)
    evidence = (decision.source, decision.message, decision.reason, "" if own else approver.key)
    conversation.record(
        events.ApprovalDecided(call.id, decision.approve, decision.person, *evidence, others_owed or stages_owed)
    )
    audit.publish(conversation, approval, "decided")
    verdict = "answered" if approval.gate == "answer" else "approved" if decision.approve else "rejected"
    if is_personal:
        conversation.record(events.Recalled(approval.item, decision.source))
        phrase = "you_approved_so_far" if others_owed or stages_owed else f"you_{verdict}"
        offers.answer(conversation, decision, phrases(phrase, action=action))
    news = phrases(f"{verdict}_by", name=conversation.services.people.name(decision.person), action=action)
    if others_owed:
        _wait_for_the_others(conversation, approval, decision, news)
        return
    offers.recall(conversation, approval.item, news)
    if stages_owed:
        flow.request(conversation, call, approval.gate, asked.total, asked.stage + 1)
    elif not decision.approve:
        flow.decline(conversation, approval, Problem("rejected", decision.reason))
    elif call.writes:
        conversation.record(CallCleared(call.task, call.id, approval.gate))
    else:
        result = {"by": conversation.services.people.name(decision.person), "answer": decision.reason or "yes"}
        conversation.record(CallFinished(call.task, call.id, "done", result, holds=86_400.0))
        flow.conclude(conversation, call)


def _wait_for_the_others(conversation: Conversation, approval: Approval, decision: Decision, news: str) -> None:
    if decision.source in approval.holders.desks:  # a group, which keeps the request
        names = ", ".join(conversation.services.people.name(yes.person) for yes in approval.yeses)
        offers.answer(conversation, decision, conversation.phrases("approval_so_far", names=names))
    groups = [desk for desk, person in approval.holders.desks.items() if not person]
    offers.recall(conversation, approval.item, news, but=[*groups, *policy.deciders(conversation, approval)])
    flow.ask(conversation, approval)
