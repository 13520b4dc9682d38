"""Counts, kept in memory for Prometheus and added to the store's time buckets for everything else."""

from collections import defaultdict
from functools import partial

import msgspec

from gateway.store import Store, StoreUnavailable, locks
from gateway.store.protocol import LISTED

#: The agent, what is counted, and a label.
Key = tuple[str, str, str]
#: A bucket's width in seconds, and how long it is kept.
FINE, HOURLY = (300, 86_400), (3600, 35 * 86_400)
_Rows = list[tuple[str, str, str, float]]


class Counts:
    def __init__(self) -> None:
        #: Since this process started.
        self.totals: dict[Key, float] = defaultdict(float)
        self._saved: dict[int, dict[Key, float]] = {FINE[0]: {}, HOURLY[0]: {}}

    def add(self, agent: str, name: str, label: str = "", amount: float = 1) -> None:
        self.totals[agent, name, label] += amount

    async def save(self, store: Store, now: float) -> None:
        for width, kept in (FINE, HOURLY):
            saved, totals = self._saved[width], dict(self.totals)
            if news := {key: value - saved.get(key, 0) for key, value in totals.items() if value != saved.get(key, 0)}:
                saved |= totals  # first, so that two saves at once add nothing twice
                try:
                    await locks.update(store, _key(width, now), partial(_added, news), now + kept)
                except StoreUnavailable:
                    saved |= {key: saved[key] - value for key, value in news.items()}
                    raise


async def buckets(store: Store, width: int, since: float) -> list[tuple[float, dict[Key, float]]]:
    """From the bucket that `since` falls in, oldest first, over all nodes."""
    rows = await store.page(f"{LISTED}metrics/{width}/", _key(width, since - width), 1000)
    return [(float(key.rpartition("/")[2]), _decoded(value)) for key, value in rows]


def _key(width: int, moment: float) -> str:
    return f"{LISTED}metrics/{width}/{int(moment // width * width):012}"


def _decoded(stored: str | None) -> dict[Key, float]:
    return {
        (agent, name, label): value for agent, name, label, value in msgspec.json.decode(stored or "[]", type=_Rows)
    }


def _added(news: dict[Key, float], stored: str | None) -> str:
    sums = _decoded(stored)
    sums |= {key: sums.get(key, 0) + value for key, value in news.items()}
    return msgspec.json.encode([(*key, value) for key, value in sums.items()]).decode()
