"""The rows of the two exports."""

from collections import Counter
from collections.abc import AsyncIterator, Iterator
from datetime import datetime
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import msgspec

from agents.events import CallFinished, Proposed, Recovering
from gateway.conversation import events
from gateway.records import ApprovalRecord, DecisionRecord
from gateway.store import Store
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
_ASKS_USER = 3


class Period(NamedTuple):
    since: float
    #: The first moment that is left out.
    until: float
    timezone: ZoneInfo

    def written(self, moment: float | None) -> str | None:
        return datetime.fromtimestamp(moment, self.timezone).isoformat(timespec="seconds") if moment else None


async def approvals(store: Store, period: Period) -> AsyncIterator[Row]:
    """A row for each decision, and for each request that has none. The oldest request comes first."""
    after = f"{_APPROVALS}{max(period.since, 0):015.3f}"
    while page := await store.page(_APPROVALS, after, 200):
        for _, value in page:
            record = msgspec.json.decode(value, type=ApprovalRecord)
            if record.created_at >= period.until:
                return
            for decision in [_decision(each, period) for each in record.decisions] or [{}]:
                yield dict.fromkeys(APPROVAL_COLUMNS) | _request(record, period) | decision
        after = page[-1][0]


async def recovery(store: Store, period: Period) -> AsyncIterator[Row]:
    calls: Counter[tuple[str, int]] = Counter()
    recovered: Counter[tuple[str, int]] = Counter()
    async for conversation in store.conversations(""):
        bodies = (await store.load(conversation, use_snapshot=False)).events
        if any('{"t":"Recovering"' in body for body in bodies):
            for attempt in _attempts(bodies):
                if period.since <= attempt.at < period.until:
                    calls[attempt.tool, attempt.level] += 1
                    recovered[attempt.tool, attempt.level] += attempt.worked
    for (tool, level), count in sorted(calls.items()):
        worked = recovered[tool, level]
        yield dict(
            zip(RECOVERY_COLUMNS, (tool, level, LEVELS[level], count, worked, round(worked / count, 4)), strict=True)
        )


class _Attempt(msgspec.Struct):
    at: float
    tool: str
    level: int
    worked: bool = False


def _attempts(bodies: list[str]) -> Iterator[_Attempt]:
    """Each level that each call reached. Success is credited to the last one alone."""
    tools: dict[str, str] = {}
    tried: dict[str, dict[int, _Attempt]] = {}
    last: dict[str, _Attempt] = {}
    asked: dict[tuple[str, str], _Attempt] = {}
    for at, _, event in map(events.decode, bodies):
        match event:
            case Proposed():
                tools |= {call.id: call.tool for call in event.calls}
            case Recovering():
                attempt = _Attempt(at, tools[event.call], event.level)
                last[event.call] = tried.setdefault(event.call, {}).setdefault(event.level, attempt)
                if event.level == _ASKS_USER:  # the answer goes into a new call
                    asked[event.task, attempt.tool] = attempt
            case CallFinished():
                for each in (last.get(event.call), asked.pop((event.task, tools[event.call]), None)):
                    if each:
                        each.worked = event.outcome == "done"
    return (attempt for levels in tried.values() for attempt in levels.values())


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
