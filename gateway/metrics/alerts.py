"""Looks at the figures twice a minute, and tells people once when a rule starts and stops holding."""

import math
import re
from contextlib import suppress

import msgspec
import structlog

from agents.workflows import expressions
from gateway import ids
from gateway.api.channel import notify
from gateway.conversation.offers import places_of
from gateway.metrics import figures
from gateway.metrics.settings import AlertRule
from gateway.scheduler import Scheduler
from gateway.services import Services
from gateway.store import Entry, StoreUnavailable
from gateway.store.protocol import LISTED

LOOK_EVERY = 30.0
_NODE = ids.short_id()
_HEALTH = f"{LISTED}health/"
log = structlog.get_logger()


async def keep_watch(services: Services, scheduler: Scheduler) -> None:
    while True:
        await services.clock.sleep(LOOK_EVERY)
        with suppress(StoreUnavailable):
            await look(services, scheduler)


async def look(services: Services, scheduler: Scheduler) -> None:
    settings, now = services.config.settings.alerts, services.clock.now()
    if services.store.shared:
        mine = msgspec.json.encode((now + 2 * LOOK_EVERY, _own_faults(services))).decode()
        await services.store.put(Entry(_HEALTH + _NODE, mine, now + 2 * LOOK_EVERY))
    faults, known = await unhealthy(services), await figures.current(services, at_least=settings.min_cases)
    figures.sample(services, known)
    # No comparison holds for a figure that is not known.
    scope = {name: math.nan if value is None else value for name, value in known.items()}
    scope["unhealthy_channels"] = len(faults)
    for name, rule in settings.all_rules().items():
        if change := await _advance(services, name, rule, _holds(rule, scope)):
            named = re.findall(r"\w+", rule.when)
            values = [f"{figure}={value:g}" for figure, value in scope.items() if figure in named]
            if "unhealthy_channels" in named:
                values += [f"{channel}: {'; '.join(parts.values())}" for channel, parts in faults.items()]
            await _announce(services, scheduler, name, rule, *change, "\n".join(values))


async def firing(services: Services) -> list[str]:
    names = services.config.settings.alerts.all_rules()
    return [name for name in names if (await services.store.get(f"alert/{name}") or "").endswith("firing")]


async def unhealthy(services: Services) -> dict[str, dict[str, str]]:
    """Each channel's faults, on any node."""
    found: dict[str, dict[str, str]] = {}
    for key, value in await services.store.page(_HEALTH) if services.store.shared else ():
        until, faults = msgspec.json.decode(value)
        if until > services.clock.now() and key != _HEALTH + _NODE:
            found |= faults
    return found | _own_faults(services)


def _holds(rule: AlertRule, scope: dict[str, float]) -> bool:
    try:
        return expressions.holds(rule.when, scope)
    except expressions.ExpressionError:  # such as `cost / turns` on a quiet night
        return False


def _own_faults(services: Services) -> dict[str, dict[str, str]]:
    return {name: faults for name in services.config.channels if (faults := services.health.faults(name))}


async def _advance(services: Services, name: str, rule: AlertRule, holds: bool) -> tuple[str, str] | None:
    """The change to announce and the episode's start, on the one node that makes the change."""
    key, now = f"alert/{name}", services.clock.now()
    stored = await services.store.get(key)
    since, _, state = (stored or f"{now:.0f} ").partition(" ")
    has_lasted = state == "firing" or now - float(since) >= rule.lasting - 1  # `since` is rounded
    new = f"{since} {'firing' if has_lasted else 'pending'}" if holds else None
    if new == stored or not await services.store.swap(Entry(key, new), stored):
        return None
    if holds:
        return ("firing", since) if has_lasted else None
    return ("resolved", since) if state == "firing" else None


async def _announce(
    services: Services, scheduler: Scheduler, name: str, rule: AlertRule, change: str, since: str, values: str
) -> None:
    log.warning(f"alert.{change}", rule=name)
    text = services.phrases(f"alert_{change}", name=name, when=rule.when, values=values)
    places = places_of(services, services.config.settings.alerts.to)
    await notify(services, scheduler, places, text, f"alert/{name}/{since}/{change}")
