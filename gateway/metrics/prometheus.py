"""/metrics: this node's counters since it started, and the figures of all nodes over the last half hour."""

from collections.abc import Iterator
from itertools import accumulate

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from gateway.metrics import figures
from gateway.metrics.counting import LATENCIES
from gateway.services import Services
from gateway.store import StoreUnavailable

#: What each counts, and what its label tells apart.
_COUNTERS = {
    "turns": ("Messages from users", ""),
    "tasks": ("Tasks that have ended", "how"),
    "tickets": ("Tickets opened", "reason"),
    "tool_calls": ("Calls to tools", "outcome"),
    "stale_data_used": ("Results that were used though stale", ""),
    "undone_writes": ("Writes that were undone", ""),
    "recovered": ("Recoveries that worked", "level"),
    "not_recovered": ("Recoveries that did not", "level"),
    "actions_planned": ("Calls that a model planned", ""),
    "actions_used": ("Planned calls that were made", ""),
    "plans_dropped": ("Plans given up for single steps", "why"),
    "model_calls": ("Answers from a model", ""),
    "tokens": ("Model tokens", "kind"),
    "cost": ("Model cost, by the configured prices", ""),
    "state_bytes": ("Events stored, in characters", ""),
    "undelivered": ("Messages that were given up", ""),
}


async def scrape(services: Services) -> web.Response:
    try:
        current = await figures.current(services)
    except StoreUnavailable:  # this node's own counters are wanted most in an outage
        current = {}
    body = generate_latest(_Snapshot(services, current))
    return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})


class _Snapshot(Collector):
    def __init__(self, services: Services, current: figures.Figures) -> None:
        self._services = services
        self._current = current

    def collect(self) -> Iterator[Metric]:
        totals, health = self._services.counts.totals, self._services.health
        for name, (about, label_name) in _COUNTERS.items():
            counter = CounterMetricFamily(f"replyline_{name}", about, labels=["agent", *filter(None, [label_name])])
            for (agent, counted, label), value in totals.items():
                if counted == name:
                    counter.add_metric([agent, label] if label_name else [agent], value)
            yield counter
        yield self._latency()
        for name, figure in self._current.items():
            if figure is not None:
                prefix = "replyline" if name in figures.GAUGES else "replyline_recent"
                yield GaugeMetricFamily(f"{prefix}_{name}", f"In {figures.UNITS[name]}, over all nodes", figure)
        channels = GaugeMetricFamily("replyline_channel_healthy", "1 if it works on this node", labels=["channel"])
        for name in self._services.config.channels:
            channels.add_metric([name], not health.faults(name))
        yield channels

    def _latency(self) -> Metric:
        totals = self._services.counts.totals
        histogram = HistogramMetricFamily("replyline_latency_seconds", "From a message to its answer", labels=["agent"])
        for agent in self._services.agents:
            counts = accumulate(totals.get((agent, "latency", str(index)), 0) for index in range(len(LATENCIES) + 1))
            edges = zip([*map(str, LATENCIES), "+Inf"], counts, strict=True)
            histogram.add_metric([agent], list(edges), totals.get((agent, "latency_seconds", ""), 0))
        return histogram
