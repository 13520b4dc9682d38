"""Judges a run. It knows nothing of the gateway's store or logs."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from benchmarks.faults.seen import APPROVERS, MARK, STAFF

#: Seconds for which a send counts as in flight: from the platform taking it until the gateway has stored that.
IN_FLIGHT = 2.0


@dataclass
class Verdict:
    #: Examples, by the promise that they break.
    broken: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    counts: Counter = field(default_factory=Counter)


def check(seen):
    verdict, by_user = Verdict(), defaultdict(list)
    for sent in seen.sent:
        by_user[sent.user].append(sent)
    # A request shows its approvers the customer's latest words.
    readers = defaultdict(lambda: {STAFF})
    for asked in seen.asked.values():
        readers[asked.user] |= {asked.user, *APPROVERS.get(asked.tool, ())}
    for user, messages in by_user.items():
        distinct = _without_repeats(messages, seen.faults, verdict)
        _check_recipient(user, distinct, seen.asked, readers, verdict)
        _check_order(distinct, seen.asked, verdict)
    ticketed = {mark for sent in by_user[STAFF] for mark in sent.settles}
    _check_answers(seen, ticketed, verdict)
    _check_writes(seen, "\n".join(sent.text for sent in by_user[STAFF]), verdict)
    return verdict


def _check_answers(seen, ticketed, verdict):
    answered = {(sent.user, mark) for sent in seen.sent for mark in sent.settles}
    for mark, asked in seen.asked.items():
        verdict.counts["messages acknowledged"] += asked.acknowledged
        if (asked.user, mark) in answered:
            verdict.counts["answered"] += 1
        elif mark in ticketed:
            verdict.counts["on a ticket instead"] += 1
        elif asked.acknowledged:
            verdict.broken["lost"].append(mark)


def _check_writes(seen, told_to_staff, verdict):
    verdict.counts["approvals"] = len(seen.yeses)
    times = Counter(write.order for write in seen.writes)
    for write in seen.writes:
        verdict.counts[f"writes ({write.tool})"] += 1
        asked = seen.asked.get(write.order)
        if times[write.order] > 1:
            verdict.broken["written twice"].append(write.order)
        if seen.yeses.get((write.tool, write.order, write.amount), float("inf")) > write.at:
            verdict.broken["written without approval"].append(write.order)
        if not asked or (asked.user, asked.tool, asked.amount) != (write.customer, write.tool, write.amount):
            verdict.broken["wrong write"].append(write.order)
    for tool, order, _ in seen.yeses:
        if order not in times and f"{tool} (order_id {order}" in told_to_staff:
            verdict.counts["approved, not written, on a ticket"] += 1
        elif order not in times:
            verdict.broken["approved and forgotten"].append(order)


def _check_recipient(user, messages, asked, readers, verdict):
    for mark in (mark for sent in messages for mark in MARK.findall(sent.text)):
        if mark not in asked or user not in readers[asked[mark].user]:
            verdict.broken["wrong person"].append(f"{mark} to {user}")


def _check_order(messages, asked, verdict):
    answered, latest = set(), -1
    for mark in (mark for sent in messages if sent.is_answer for mark in sent.settles if mark in asked):
        if mark in answered:
            verdict.broken["answered twice"].append(mark)
        elif asked[mark].number < latest and not asked[mark].tool:  # a write may wait while the chat goes on
            verdict.broken["out of order"].append(mark)
        answered.add(mark)
        latest = max(latest, asked[mark].number)


def _without_repeats(messages, faults, verdict):
    """Each fault excuses one repeat to each person, since only one send to them is in flight at a time."""
    distinct, copies, unused = [], {}, list(faults)
    for sent in messages:
        earlier, copies[sent.text] = copies.get(sent.text), sent
        if earlier is None or (sent.said_again and not sent.is_answer):
            verdict.counts["notices said again on purpose"] += earlier is not None
            distinct.append(sent)
            continue
        is_next = distinct[-1].text == sent.text
        if is_next and earlier.unconfirmed:
            verdict.counts["repeats after the platform's fault"] += 1
        elif fault := next((fault for fault in unused if _explains(fault, earlier, sent, is_next)), None):
            unused.remove(fault)
            verdict.counts[f"repeats after {fault.kind}" + ("" if is_next else ", behind a later message")] += 1
        else:
            verdict.broken["repeated without a fault"].append(f"{sent.text[:60]!r} to {sent.user}")
    return distinct


def _explains(fault, earlier, repeat, is_next):
    # A node that froze just before it wrote to the socket sends when it wakes, whatever was sent meanwhile.
    if fault.kind == "freeze" and earlier.at > fault.began and 0 <= repeat.at - fault.ended < IN_FLIGHT:
        return True
    return is_next and fault.began - IN_FLIGHT < earlier.at < fault.ended and repeat.at > fault.began
