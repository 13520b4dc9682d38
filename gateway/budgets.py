"""What each agent has spent today, over all conversations and nodes."""

import msgspec

from gateway.clock import DAY
from gateway.services import Services
from gateway.store import locks


async def spent_today(services: Services, agent: str, tokens: int, cost: float) -> tuple[int, float]:
    def added(stored: str | None) -> str | None:
        before = _totals(stored)
        return msgspec.json.encode((before[0] + tokens, before[1] + cost)).decode() if tokens else stored

    key = f"spent/{agent}/{services.local():%Y-%m-%d}"
    return _totals(await locks.update(services.store, key, added, services.clock.now() + 2 * DAY))


def _totals(stored: str | None) -> tuple[int, float]:
    return msgspec.json.decode(stored or "[0, 0]", type=tuple[int, float])
