"""Who is asked about a held call, and whose answer counts."""

import math
from typing import Any

from agents.tools.policy import ApprovalSettings, Approvers, Tier
from agents.work import Call
from agents.workflows import expressions
from gateway import customers
from gateway.approvals.state import Approval
from gateway.conversation.events import Stage
from gateway.conversation.log import Conversation
from gateway.people import Person
from gateway.places import Place


def policy_of(conversation: Conversation, call: Call) -> ApprovalSettings:
    if not call.writes:  # a question to a colleague
        expiry = {key: value for key, value in call.arguments.items() if key == "expires_after"}
        return ApprovalSettings(by=[call.arguments["to"]], **expiry)
    contract = conversation.services.config.settings.tools.get(call.tool)
    return (contract and contract.approval) or ApprovalSettings()


def amount_of(policy: ApprovalSettings, call: Call) -> float | None:
    amount = call.arguments.get(policy.amount)
    if isinstance(amount, bool) or not isinstance(amount, int | float):
        return None
    return amount if 0 <= amount < math.inf else None


def stages_for(conversation: Conversation, call: Call, total: float | None, *, auto: bool = True) -> tuple[Stage, ...]:
    """Empty if the policy approves it by itself. Without `auto`, such tiers are passed over."""
    policy = policy_of(conversation, call)
    if total is None:  # it was held under a policy that counted nothing
        total = amount_of(policy, call)
    # Of two reads with the same field, the newer one counts.
    facts = {name: value for read in reversed(call.basis) for name, value in read.facts.items()}
    scope = {"arguments": call.arguments, "facts": facts, "total": total}
    tiers = (tier for tier in policy.tiers if auto or not tier.auto)
    chosen: Approvers = next((tier for tier in tiers if _applies(tier, total, scope)), policy)
    if isinstance(chosen, Tier) and chosen.auto:
        return ()
    names = tuple(chosen.by) or (conversation.agent.escalation.to,)
    if chosen.mode == "sequence":
        return tuple(Stage((name,)) for name in names)
    return (Stage(names, everyone=chosen.mode == "all"),)


def is_outdated(conversation: Conversation, approval: Approval) -> bool:
    """A deploy has given the request to other approvers. One that would now be automatic stays where it is."""
    call, asked = conversation.state.agent.call(approval.call), approval.asked
    return stages_for(conversation, call, asked.total) not in (asked.stages, ())


def awaited(conversation: Conversation, approval: Approval) -> list[Person]:
    """The approvers of the current stage who have not said yes. Never the requester, and nobody twice."""
    people, stage = conversation.services.people, approval.asked.stages[approval.asked.stage]
    listed = {person.key: person for name in stage.names for person in people.members(name)}
    done = {key for yes in approval.yeses for key in (yes.person, yes.stands_for)}
    return [person for key, person in listed.items() if key not in done and not _is_requester(conversation, person)]


def deputies(conversation: Conversation, approval: Approval) -> dict[str, Person]:
    """By each deputy's key, the approver for whom they may now answer."""
    services, approvers = conversation.services, awaited(conversation, approval)
    taken = {*(person.key for person in approvers), *(yes.person for yes in approval.yeses)}
    found = {}
    for approver in approvers:
        deputy = services.people.get(approver.deputy or "")
        if deputy and deputy.key not in taken and not _is_requester(conversation, deputy):
            is_needed = approval.deputies_at is None or approver.is_away(services.local().date())
            if is_needed or deputy.key in approval.holders.desks.values():
                found[deputy.key] = approver
    return found


def deciders(conversation: Conversation, approval: Approval) -> list[str]:
    """The keys of everyone whose answer would count now."""
    return [*(person.key for person in awaited(conversation, approval)), *deputies(conversation, approval)]


def to_ask(conversation: Conversation, approval: Approval) -> list[Person]:
    """Someone on leave is left in peace if their deputy can be asked."""
    people, today = conversation.services.people, conversation.services.local().date()
    standing_in = list(filter(None, map(people.get, deputies(conversation, approval))))
    at_work = {deputy.key for deputy in standing_in if not deputy.is_away(today)}
    present = [p for p in awaited(conversation, approval) if not (p.is_away(today) and p.deputy in at_work)]
    return [*present, *standing_in]


async def is_same_customer(conversation: Conversation, key: str) -> bool:
    """One of this person's addresses is linked to the requester's customer, so the request may be their own."""
    store, person = conversation.services.store, conversation.services.people.get(key)
    customer = conversation.state.customer
    if not person or not customer:
        return False
    return customer in [await customers.linked(store, place.address) for place in person.places]


def _is_requester(conversation: Conversation, person: Person) -> bool:
    people, customer = conversation.services.people, conversation.state.customer
    channel, _, user = customer.partition(":")  # a customer who was linked by a code has an address for an id
    return person in (conversation.person, people.at(Place(channel, user)))


def _applies(tier: Tier, total: float | None, scope: dict[str, Any]) -> bool:
    """In doubt, a tier that asks someone applies and an automatic one does not."""
    if tier.under is not None and (total is None or total >= tier.under):
        return False
    if tier.up_to is not None and (total is None or total > tier.up_to):
        return False
    try:
        return expressions.holds(tier.when, scope) if tier.when else True
    except expressions.ExpressionError:
        return not tier.auto
