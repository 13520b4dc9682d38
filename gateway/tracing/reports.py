"""The rows of the two exports."""

from collections import Counter
from collections.abc import AsyncIterator, Iterator
from datetime import datetime
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import msgspec

from gateway.conversation.decoding import decode
from gateway.conversation.state import State
from gateway.metrics.recoveries import Recovery, settled_by
from gateway.records import ApprovalRecord, DecisionRecord
from gateway.store import Store
from gateway.store.archive import Progress
from gateway.store.protocol import LISTED
from gateway.tracing.telling import LEVELS, masked

Row = dict[str, Any]
APPROVAL_COLUMNS = (
    *("id", "task", "requested_at", "requester", "kind", "tool", "arguments", "total", "summary", "policy_version"),
    *("status", "decided_at", "decided_by", "deputy_of", "decision", "reason", "decided_in", "message"),
    *("outcome", "result", "problem", "ended_at"),
)
RECOVERY_COLUMNS = ("tool", "level", "meaning", "calls", "recovered", "rate")
_APPROVALS = f"{LISTED}approvals/all/"


class Period(NamedTuple):
    since: float
    #: The first moment that is left out.
    until: float
    timezone: ZoneInfo

    def written(self, moment: float | None) -> str | None:
        return datetime.fromtimestamp(moment, self.timezone).isoformat(timespec="seconds") if moment else None


async def approvals(store: Store, period: Period, progress: Progress) -> AsyncIterator[Row]:
    """A row for each decision, and for each request that has none. The oldest request comes first."""
    after, read = f"{_APPROVALS}{max(period.since, 0):015.3f}", 0
    while page := await store.page(_APPROVALS, after, 200):
        for _, value in page:
            record = msgspec.json.decode(value, type=ApprovalRecord)
            if record.created_at >= period.until:
                return
            for decision in [_decision(each, period) for each in record.decisions] or [{}]:
                yield dict.fromkeys(APPROVAL_COLUMNS) | _request(record, period) | decision
        after = page[-1][0]
        progress(read := read + len(page))


async def recovery(store: Store, period: Period, progress: Progress) -> AsyncIterator[Row]:
    calls: Counter[tuple[str, int]] = Counter()
    recovered: Counter[tuple[str, int]] = Counter()
    read = 0
    async for conversation in store.conversations(""):
        progress(read := read + 1)
        bodies = (await store.load(conversation, use_snapshot=False)).events
        if any('{"t":"Recovering"' in body for body in bodies):
            for at, attempt in _attempts(bodies):
                if period.since <= at < period.until:
                    calls[attempt.tool, attempt.level] += 1
                    recovered[attempt.tool, attempt.level] += attempt.worked
    for (tool, level), count in sorted(calls.items()):
        worked = recovered[tool, level]
        cells = (tool, level, LEVELS[level], count, worked, round(worked / count, 4))
        yield dict(zip(RECOVERY_COLUMNS, cells, strict=True))


def _attempts(bodies: list[str]) -> Iterator[tuple[float, Recovery]]:
    state = State()
    for seq, (at, _, event) in enumerate(map(decode, bodies), 1):
        state.apply(event, seq, at)
        yield from ((at, each) for each in settled_by(event, state.agent))


def _request(record: ApprovalRecord, period: Period) -> Row:
    plain = {name: getattr(record, name) for name in APPROVAL_COLUMNS if hasattr(record, name)}
    return plain | {"requested_at": period.written(record.created_at), "ended_at": period.written(record.ended_at)}


def _decision(decision: DecisionRecord, period: Period) -> Row:
    return {
        "decided_at": period.written(decision.at),
        "decided_by": decision.person,
        "deputy_of": decision.stands_for,
        "decision": "yes" if decision.approve else "no",
        "reason": masked(decision.reason),
        "decided_in": decision.source,
        "message": masked(decision.message),
    }
