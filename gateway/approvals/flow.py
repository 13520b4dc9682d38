"""Asks for a yes, and acts on the answer. It all happens in the requester's conversation, where the first wins."""

from agents.events import CallCleared, CallFinished, CallHeld, Gate, Problem
from agents.state import Call
from agents.tools.contract import ApprovalSettings
from gateway import ids
from gateway.approvals.rendering import offer_for, summary
from gateway.approvals.state import Approval
from gateway.conversation import events, offers
from gateway.conversation.inputs import Decision, Unreachable, Update
from gateway.conversation.log import Conversation
from gateway.display import brief
from gateway.people import Person
from gateway.places import Place
from gateway.tickets import opening


def request(conversation: Conversation, call: Call, gate: Gate, *, again: bool = False) -> None:
    policy = _policy(conversation, call)
    expires_at = conversation.services.clock.now() + policy.expires_after
    by = policy.by if gate == "approval" else ""
    conversation.record(events.ApprovalRequested(call.id, ids.new_id()[:12], call.task, gate, by, expires_at))
    approval = conversation.state.approvals[call.id]
    post = offer_for(conversation, approval)
    if gate == "confirm":
        conversation.record(events.Offered(approval.item, conversation.key, ""))
        conversation.post(conversation.key, post)
        return
    for person in _approvers(conversation, call):
        offers.offer(conversation, post, person)
    if not approval.holders.desks:
        _reached_nobody(conversation, approval)
    elif not again:
        offers.announce(conversation, post, by)
        conversation.tell("approval_asked", call.task, action=post.summary)


def decide(conversation: Conversation, decision: Decision) -> None:
    phrases, desk = conversation.phrases, decision.source
    expire(conversation, conversation.services.clock.now())
    approval = _pending(conversation, decision.item)
    if approval is None or desk not in approval.holders.desks:
        conversation.post(desk, Update(conversation.key, decision.item, phrases("answer_too_late"), closes=True))
        return
    call = conversation.state.agent.call(approval.call)
    action, person = summary(conversation, call), conversation.services.people.at(Place.of(desk))
    if approval.gate == "approval" and person not in _approvers(conversation, call):
        # The configuration has changed since they were asked.
        offers.recall(conversation, approval.item, phrases("approval_reassigned", action=action))
        request(conversation, call, approval.gate, again=True)
        return
    decided_by, reason = person.key if person else "", decision.reason
    conversation.record(events.ApprovalDecided(call.id, decision.approve, decided_by, desk, decision.message, reason))
    if approval.gate == "approval" and person:
        verdict = "approved" if decision.approve else "rejected"
        offers.recall(conversation, approval.item, phrases(f"{verdict}_by", name=person.name, action=action), but=desk)
        conversation.post(desk, Update(conversation.key, approval.item, phrases(f"you_{verdict}", action=action)))
    if decision.approve:
        conversation.record(CallCleared(call.task, call.id, approval.gate))
    elif approval.gate == "confirm":
        _decline(conversation, approval, Problem("not_confirmed"))
    else:
        _decline(conversation, approval, Problem("rejected", reason))


def conclude(conversation: Conversation, call: Call) -> None:
    """The call has ended. Whoever said yes hears of it, unless it simply worked."""
    if (approval := conversation.state.approvals.get(call.id)) is None:
        return
    phrases, action = conversation.phrases, summary(conversation, call)
    if approval.status != "decided":
        offers.recall(conversation, approval.item, phrases("approval_withdrawn", action=action))
    elif call.problem and approval.gate == "approval":
        phrase = "approved_but_unknown" if call.status == "unknown" else "approved_but_not_done"
        if call.problem.kind == "facts_changed":
            phrase = "approved_but_changed"
        text = phrases(phrase, action=action, detail=brief(call.problem.detail, 300))
        conversation.post(approval.decided_at_desk, Update(conversation.key, approval.item, text))
    conversation.record(events.ApprovalEnded(call.id))


def expire(conversation: Conversation, now: float) -> None:
    for approval in list(conversation.state.approvals.values()):
        if approval.status == "pending" and approval.expires_at <= now:
            action = summary(conversation, conversation.state.agent.call(approval.call))
            text = conversation.phrases("approval_expired", action=action) if approval.gate == "approval" else ""
            offers.recall(conversation, approval.item, text)
            _decline(conversation, approval, Problem("expired"))


def unreachable(conversation: Conversation, post: Unreachable) -> None:
    if approval := _pending(conversation, post.item):
        offers.offer_elsewhere(conversation, offer_for(conversation, approval), post.source)
        if not approval.holders.desks:
            _reached_nobody(conversation, approval)


def pause(conversation: Conversation) -> None:
    """A yes that has not been used yet lapses too: staff may do the thing by hand."""
    for approval in conversation.state.approvals.values():
        call = conversation.state.agent.call(approval.call)
        if unused := approval.status == "decided" and call.status == "ready":
            conversation.record(CallHeld(call.task, call.id, approval.gate, call.basis))
        if approval.status == "pending" or unused:
            action = summary(conversation, call)
            text = conversation.phrases("approval_paused", action=action) if approval.gate == "approval" else ""
            offers.recall(conversation, approval.item, text)
            conversation.record(events.ApprovalPaused(approval.call))


def resume(conversation: Conversation) -> None:
    for approval in list(conversation.state.approvals.values()):
        if approval.status == "paused" and not conversation.state.silenced:
            request(conversation, conversation.state.agent.call(approval.call), approval.gate, again=True)


def _policy(conversation: Conversation, call: Call) -> ApprovalSettings:
    config = conversation.services.config
    contract = config.settings.tools.get(call.tool)
    return (contract and contract.approval) or ApprovalSettings(by=config.team(conversation.agent_name))


def _approvers(conversation: Conversation, call: Call) -> list[Person]:
    """Never the requester, under any of their addresses."""
    listed = conversation.services.people.members(_policy(conversation, call).by)
    return [person for person in listed if person != conversation.person]


def _pending(conversation: Conversation, item: str) -> Approval | None:
    approvals = conversation.state.approvals.values()
    return next((approval for approval in approvals if approval.item == item and approval.status == "pending"), None)


def _reached_nobody(conversation: Conversation, approval: Approval) -> None:
    action = summary(conversation, conversation.state.agent.call(approval.call))
    _decline(conversation, approval, Problem("no_approver"))
    opening.escalate(conversation, "no_approver", action, approval.task)


def _decline(conversation: Conversation, approval: Approval, problem: Problem) -> None:
    # The user first: the result must be the last thing that the model reads.
    action = summary(conversation, conversation.state.agent.call(approval.call))
    conversation.tell(problem.kind, approval.task, action=action)
    conversation.record(events.ApprovalEnded(approval.call))
    conversation.record(CallFinished(approval.task, approval.call, "declined", problem=problem))
