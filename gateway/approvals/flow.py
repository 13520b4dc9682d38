"""Asks for a yes, and ends the request. It all happens in the requester's conversation."""

from agents.events import CallCleared, CallFinished, CallHeld, Gate, Problem
from agents.work import Call
from gateway import ids
from gateway.approvals import audit, policy, reservations
from gateway.approvals.rendering import offer_for, summary
from gateway.approvals.state import Approval
from gateway.conversation import events, offers
from gateway.conversation.inputs import OUTSIDE, Unreachable, Update
from gateway.conversation.log import Conversation
from gateway.display import brief
from gateway.tickets import opening


def request(conversation: Conversation, call: Call, gate: Gate, total: float | None = None, stage: int = 0) -> None:
    settings, now = policy.policy_of(conversation, call), conversation.services.clock.now()
    earlier = conversation.state.approvals.get(call.id)
    is_new = earlier is None or earlier.gate != gate
    if earlier and stage:
        stages = earlier.asked.stages
    else:  # what has been before a person never becomes automatic
        stages = () if gate == "confirm" else policy.stages_for(conversation, call, total, auto=is_new)
    conversation.record(
        events.ApprovalRequested(
            call=call.id,
            item=ids.short_id(),
            task=call.task,
            gate=gate,
            stages=stages,
            expires_at=now + settings.expires_after,
            stage=stage,
            policy=settings.version,
            total=total,
            remind_at=now + settings.remind_after if stages else None,
            deputies_at=now + settings.deputy_after if stages else None,
        )
    )
    approval = conversation.state.approvals[call.id]
    if gate == "confirm":
        offers.offer_at(conversation, offer_for(conversation, approval), conversation.key)
    elif not stages:  # the policy approves it by itself
        conversation.record(events.ApprovalDecided(call.id, approve=True, person="", desk="", message=""))
        conversation.record(CallCleared(call.task, call.id, gate))
    elif ask(conversation, approval):
        for team in stages[stage].names:
            offers.offer_to_group(conversation, offer_for(conversation, approval), team)
        audit.publish(conversation, approval, "requested")
        if is_new:
            conversation.tell(f"{gate}_asked", call.task, action=summary(conversation, call))


def ask(conversation: Conversation, approval: Approval) -> bool:
    """Put it before whoever should have it and does not. False if it has ended, since nobody can be reached."""
    post = offer_for(conversation, approval)
    for person in policy.to_ask(conversation, approval):
        offers.offer(conversation, post, person, afresh=False)
    if approval.holders.desks:
        return True
    if approval.deputies_at:
        conversation.record(events.ApprovalChased(approval.call, approval.remind_at, None))
        return ask(conversation, approval)
    decline(conversation, approval, Problem("no_approver"))
    opening.escalate(conversation, "no_approver", post.summary, approval.asked.task)
    return False


def reassign(conversation: Conversation, approval: Approval) -> None:
    """The configuration has changed since it was asked, so it starts again."""
    call = conversation.state.agent.call(approval.call)
    recall(conversation, approval, "approval_reassigned")
    request(conversation, call, approval.gate, approval.asked.total)


def recall(conversation: Conversation, approval: Approval, phrase: str) -> None:
    """Take it off every desk, and tell approvers why. The requester of a confirm hears that in their own chat."""
    action = summary(conversation, conversation.state.agent.call(approval.call))
    text = "" if approval.gate == "confirm" else conversation.phrases(phrase, action=action)
    offers.recall(conversation, approval.item, text)


def decline(conversation: Conversation, approval: Approval, problem: Problem) -> None:
    call = conversation.state.agent.call(approval.call)
    conversation.tell(problem.kind, call.task, action=summary(conversation, call))
    conversation.record(CallFinished(call.task, call.id, "declined", problem=problem))
    _end(conversation, approval, call)


def conclude(conversation: Conversation, call: Call) -> None:
    """The call has ended. Whoever said yes hears of it, unless it simply worked."""
    if (approval := conversation.state.approvals.get(call.id)) is None:
        if call.problem and call.problem.kind == "withdrawn":  # between its reservation and its request
            reservations.release(conversation, call, counts=False)
        return
    phrases, action = conversation.phrases, summary(conversation, call)
    if approval.status != "decided":
        offers.recall(conversation, approval.item, phrases("approval_withdrawn", action=action))
    elif call.problem and approval.gate == "approval" and (desk := approval.yeses[-1].desk) not in ("", OUTSIDE):
        phrase = "approved_but_unknown" if call.status == "unknown" else "approved_but_not_done"
        if call.problem.kind == "facts_changed":
            phrase = "approved_but_changed"
        text = phrases(phrase, action=action, detail=brief(call.problem.detail or call.problem.kind, 300))
        conversation.post(desk, Update(conversation.key, approval.item, text))
    _end(conversation, approval, call)


def unreachable(conversation: Conversation, post: Unreachable) -> None:
    if (approval := pending(conversation, post.item)) and post.source in approval.holders.desks:
        conversation.record(events.Recalled(post.item, post.source, unreachable=True))
        if approval.gate == "confirm":
            decline(conversation, approval, Problem("not_confirmed"))
        else:
            ask(conversation, approval)


def pause(conversation: Conversation) -> None:
    """A yes that has not been used yet lapses too: staff may do the thing by hand."""
    for approval in conversation.state.approvals.values():
        call = conversation.state.agent.call(approval.call)
        if unused := approval.status == "decided" and call.status == "ready":
            conversation.record(CallHeld(call.task, call.id, approval.gate, call.basis))
        if approval.status == "pending" or unused:
            recall(conversation, approval, "approval_paused")
            conversation.record(events.ApprovalPaused(approval.call))
            audit.publish(conversation, approval, "paused")


def resume(conversation: Conversation) -> None:
    for approval in list(conversation.state.approvals.values()):
        if approval.status == "paused" and not conversation.state.silenced:
            call = conversation.state.agent.call(approval.call)
            if approval.gate == "approval" and not approval.asked.stages:  # nobody would be asked
                decline(conversation, approval, Problem("withdrawn", "staff took over"))
            else:
                request(conversation, call, approval.gate, approval.asked.total)


def pending(conversation: Conversation, item: str) -> Approval | None:
    approvals = conversation.state.approvals.values()
    return next((approval for approval in approvals if approval.item == item and approval.status == "pending"), None)


def _end(conversation: Conversation, approval: Approval, call: Call) -> None:
    if call.writes:
        reservations.release(conversation, call, counts=call.status in ("done", "unknown"))
    audit.publish(conversation, approval, "ended")
    conversation.record(events.ApprovalEnded(call.id))
