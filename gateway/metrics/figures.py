"""Rates and sums over a stretch of time. A figure is None where there is nothing to divide by."""

from collections import defaultdict
from collections.abc import Iterable

from gateway import records
from gateway.metrics.counting import LATENCIES
from gateway.metrics.counts import FINE, HOURLY, Key, buckets
from gateway.metrics.settings import UNITS
from gateway.services import Services

__all__ = ["GAUGES", "UNITS", "current", "sample", "series"]
Figures = dict[str, float | None]
#: Seconds that "now" stands for, and that it is compared with.
WINDOW, _WEEK = 1800, 7 * 86_400
#: These are read, not counted, and belong to no agent.
GAUGES = ("queue_depth", "oldest_approval")


class _Sums:
    def __init__(self, counted: Iterable[dict[Key, float]], agent: str | None) -> None:
        self._sums: dict[tuple[str, str | None], float] = defaultdict(float)
        for (of, name, label), value in (row for counts in counted for row in counts.items()):
            if not of or agent in (None, of):
                self._sums[name, label] += value
                self._sums[name, None] += value

    def __call__(self, name: str, label: str | None = None) -> float:
        return self._sums.get((name, label), 0.0)


async def current(services: Services, agent: str | None = None, *, at_least: int = 1) -> Figures:
    """Over the last half hour. A rate needs `at_least` so many cases."""
    store, now = services.store, services.clock.now()
    await services.counts.save(store, now)
    recent = _Sums((counts for _, counts in await buckets(store, FINE[0], now - WINDOW)), agent)
    oldest, _ = await records.listed(store, "approvals", open_only=True, limit=1)
    waiting = now - oldest[0].created_at if oldest else 0.0
    figures = _figures(recent, await _usual_growth(services, agent), at_least)
    return figures | {"queue_depth": await store.backlog(), "oldest_approval": waiting}


def sample(services: Services, now: Figures) -> None:
    """Keeps the gauges' present values, for their charts."""
    services.counts.add("", "samples")
    for name in GAUGES:
        services.counts.add("", name, "", now[name] or 0)


async def series(services: Services, *, hours: float, agent: str | None = None) -> list[tuple[float, Figures]]:
    store, now, width = services.store, services.clock.now(), (FINE if hours <= 6 else HOURLY)[0]
    await services.counts.save(store, now)
    stored, usual = dict(await buckets(store, width, now - hours * 3600)), await _usual_growth(services, agent)
    starts = range(int((now - hours * 3600) // width + 1) * width, int(now) + 1, width)
    return [(start, _figures(_Sums([stored.get(start, {})], agent), usual, 1)) for start in starts]


async def _usual_growth(services: Services, agent: str | None) -> float | None:
    """Bytes stored for a turn, over the week before the present window."""
    now = services.clock.now()
    hours = await buckets(services.store, HOURLY[0], now - _WEEK)
    week = _Sums((counts for start, counts in hours if start + HOURLY[0] <= now - WINDOW), agent)
    return week("state_bytes") / week("turns") if week("turns") else None


def _figures(sums: _Sums, usual_growth: float | None, at_least: int) -> Figures:
    def share(part: float, whole: float) -> float | None:
        return round(part / whole, 4) if whole >= at_least else None

    def recovery(levels: str) -> float | None:
        worked, failed = (sum(sums(name, level) for level in levels) for name in ("recovered", "not_recovered"))
        return share(worked, worked + failed)

    growth = share(sums("state_bytes"), sums("turns"))
    return {
        "turns": sums("turns"),
        "tasks": sums("tasks"),
        "tool_success": share(sums("tool_calls", "done"), sums("tool_calls")),
        "stale_data_use": share(sums("stale_data_used"), sums("tool_calls")),
        "escalation_rate": share(sums("tickets"), max(sums("tasks"), sums("tickets"))),
        "undone_writes": sums("undone_writes"),
        "unknown_outcomes": sums("tool_calls", "unknown"),
        "recovery_success": recovery("0123"),
        **{f"recovery_success_{level}": recovery(level) for level in "0123"},
        "action_use": share(sums("actions_used"), sums("actions_planned")),
        "state_growth": round(growth / usual_growth, 4) if growth and usual_growth else None,
        "finished_without_person": share(sums("tasks", "answered") + sums("tasks", "cancelled"), sums("tasks")),
        "turns_per_task": share(sums("turns"), sums("tasks")),
        "tokens": sums("tokens"),
        "cost": round(sums("cost"), 6),
        "planner_timeouts": sums("plans_dropped", "timeout"),
        "latency_mean": share(sums("latency_seconds"), sums("latency")),
        "latency_p95": _percentile(sums, 0.95) if sums("latency") >= at_least else None,
        **{name: share(sums(name), sums("samples")) for name in GAUGES},
    }


def _percentile(sums: _Sums, share: float) -> float:
    """The upper edge of the bucket that holds it."""
    seen = 0.0
    for index, edge in enumerate(LATENCIES):
        if (seen := seen + sums("latency", str(index))) >= share * sums("latency"):
            return edge
    return LATENCIES[-1]
