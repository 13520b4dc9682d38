"""What spans conversations: totals, and "this already has a request". Each is one key, changed atomically.

A reservation is made before the commit that holds its call. It is released by a mark in the commit that ends the call,
so a crash can only leave too much counted.
"""

import math

import msgspec

from agents.events import Problem
from agents.tools.policy import ApprovalSettings, Total
from agents.tools.shapes import is_id
from agents.tools.writes import fingerprint
from agents.work import Call
from gateway.approvals.policy import amount_of, policy_of
from gateway.clock import DAY
from gateway.conversation.log import Conversation
from gateway.store import Entry, locks

#: How much longer than its call could count the mark of its end is kept.
_ENDING_KEPT_FOR = 30 * DAY
#: The marks: the call ran, or may have; or it did not.
_COUNTS, _RELEASED = "1", "0"
#: By call: its amount, and when it was counted.
_Ledger = dict[str, tuple[float, float]]


async def reserve(conversation: Conversation, call: Call) -> Problem | float | None:
    """Gives the highest total that the call's amount reaches, or None where no amount is counted."""
    await conversation.commit()  # so that after a crash it is the same call that reserves again
    policy = policy_of(conversation, call)
    if not await _is_first(conversation, call, policy):
        return Problem("already_pending", "the same request is already waiting")
    if not policy.counts_amounts or (amount := amount_of(policy, call)) is None:
        return None
    sums = [
        await _add(conversation, call, total, subject, amount)
        for total in _totals(policy, call)
        for subject in _subjects(conversation, call, total)
    ]
    return max([amount, *sums])


def release(conversation: Conversation, call: Call, *, counts: bool) -> None:
    """The call has ended. It `counts` towards its totals if it ran, or may have."""
    policy = policy_of(conversation, call)
    lasts = max([policy.expires_after, *(total.period for total in _totals(policy, call))]) + _ENDING_KEPT_FOR
    mark = _COUNTS if counts else _RELEASED
    conversation.put(Entry(f"ended/{call.id}", mark, conversation.services.clock.now() + lasts))


def _totals(policy: ApprovalSettings, call: Call) -> list[Total]:
    if policy.totals is not None:
        return policy.totals
    ids = [name for name in call.arguments if is_id(name)]
    return [Total(per="customer", period=DAY), *(Total(per=name, period=30 * DAY) for name in ids)]


def _subjects(conversation: Conversation, call: Call, total: Total) -> set[str]:
    """A customer is counted under their address too, so that linking it anew starts no fresh total."""
    if total.per == "customer":
        return {conversation.sender.customer, conversation.sender.address} - {""}
    return {str(call.arguments.get(total.per))}


async def _is_first(conversation: Conversation, call: Call, policy: ApprovalSettings) -> bool:
    store, key = conversation.services.store, f"pending/{fingerprint(call)}/{conversation.sender.customer}"
    mine = Entry(key, call.id, conversation.services.clock.now() + policy.expires_after, conversation.key)
    while (holder := await store.get(key)) != call.id:
        if holder and await store.get(f"ended/{holder}") is None:
            return False
        if await store.swap(mine, holder):
            break
    return True


async def _add(conversation: Conversation, call: Call, total: Total, subject: str, amount: float) -> float:
    store, now = conversation.services.store, conversation.services.clock.now()
    key = f"total/{call.tool}/{total.per}/{total.period:g}/{subject.casefold()}"
    endings = {other: await store.get(f"ended/{other}") for other in _ledger(await store.get(key))}

    def still_counts(other: str, counted_at: float) -> bool:
        if ending := endings.get(other):
            return ending == _COUNTS and counted_at > now - total.period
        # One that is pending counts beyond the period, for as long as its end would still be on record.
        return counted_at > now - total.period - _ENDING_KEPT_FOR

    def with_this_call(stored: str | None) -> str:
        kept = {other: (counted, at) for other, (counted, at) in _ledger(stored).items() if still_counts(other, at)}
        return msgspec.json.encode({call.id: (amount, now)} | kept).decode()

    stored = await locks.update(store, key, with_this_call, now + total.period + 7 * DAY)
    return round(math.fsum(counted for counted, _ in _ledger(stored).values()), 6)


def _ledger(stored: str | None) -> _Ledger:
    return msgspec.json.decode(stored or "{}", type=_Ledger)
