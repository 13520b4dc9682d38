"""One run. The seed fixes what customers ask and the order of the faults; the timing is the machine's."""

import asyncio
import random
import time
from dataclasses import dataclass

from benchmarks.faults.checker import check
from benchmarks.faults.nodes import Nodes
from benchmarks.faults.outside import TIMEOUT, Mischief, Model, Platform, Shop
from benchmarks.faults.people import People
from benchmarks.faults.seen import APPROVERS, STAFF, Seen
from gateway.testing import World
from tests.fakes.redis import RedisServer

FAULTS = {
    "sqlite": ("kill", "freeze", "fill_disk"),
    "redis": ("kill", "freeze", "fill_disk", "restart_redis", "lose_redis"),
}


@dataclass
class Plan:
    store: str
    #: Methods of Nodes.
    faults: tuple[str, ...]
    seed: int = 1
    #: The run goes on until it has had so many, and all its faults.
    messages: int = 10_000
    writes: int = 500
    nodes: int = 3
    customers: int = 100
    #: Seconds: for which the platform hangs (the gateway waits 10), for which a customer waits, and between faults.
    hang: float = 11
    patience: float = 120
    calm: float = 3
    #: A key of sabotage.BREAKS.
    broken: str = ""


async def run(plan, folder):
    """Gives what the outside world saw, and the verdict on it."""
    seen = Seen()
    async with World(folder) as world, asyncio.TaskGroup() as jobs:
        people = People(seen, plan.seed, plan.patience)
        redis = await world.serve(RedisServer(folder / "redis")) if plan.store == "redis" else None
        module = ("benchmarks.faults.sabotage", plan.broken, "serve") if plan.broken else ("gateway", "serve")
        nodes = Nodes(world, seen, people, redis, module)
        await _set_up(world, plan, seen, people, nodes.urls)
        world.config["store"] = redis.url if redis else "sqlite:///store.db"
        try:
            for number in range(plan.nodes if redis else 1):
                await nodes.start(number)
            harm = jobs.create_task(_do_harm(plan, nodes, seen))

            def is_enough():
                return harm.done() and len(seen.asked) >= plan.messages and len(seen.writes) >= plan.writes

            await asyncio.gather(*(people.shop_until(is_enough) for _ in range(plan.customers)))
            await world.until(lambda: time.monotonic() > seen.sent[-1].at + plan.hang + 1, seconds=300)
        finally:
            await nodes.stop()
            people.leave()
    verdict = check(seen)
    for name in ("wecom", "shop", "model"):
        verdict.counts.update({f"{name}: {how}": n for how, n in getattr(world, name).mischief.counts.items()})
    return seen, verdict


async def _do_harm(plan, nodes, seen):
    """Spread over the run, and each while messages are flowing."""
    chance = random.Random(plan.seed)
    for number, fault in enumerate(chance.sample(plan.faults, len(plan.faults)), 1):
        await asyncio.sleep(plan.calm * chance.uniform(1, 1.5))
        while len(seen.asked) < plan.messages * number / (len(plan.faults) + 1):
            await asyncio.sleep(0.05)
        await getattr(nodes, fault)()
    await asyncio.sleep(plan.calm)


async def _set_up(world, plan, seen, people, urls):
    world.model = await world.serve(Model(seen, Mischief(plan.seed, "model", 0.03, TIMEOUT + 1)))
    world.shop = await world.serve(Shop(seen, Mischief(plan.seed, "shop", 0.1, TIMEOUT + 1)))
    platform = Platform(seen, Mischief(plan.seed, "platform", 0.02, plan.hang), urls, people.read)
    people.platform = await world.add("wecom", platform)
    world.config["channels"]["wecom"]["rate_limit"] = False
    teams = APPROVERS | {"support": (STAFF,)}
    world.config |= {
        "locale": "en",
        "models": {"default": world.model.config() | {"timeout": TIMEOUT, "max_concurrency": 1000}},
        "people": {
            name: {"name": name, "teams": [team], "addresses": [f"wecom:{name}"]}
            for team, names in teams.items()
            for name in names
        },
        "tools": world.shop.tools(),
        "agents": {"shop": {"instructions": "You help a shop's customers.", "tools": list(world.shop.tools())}},
    }
