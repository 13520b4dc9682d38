"""Drives one task through a real gateway, and compares what it leaves with calling the shop directly."""

import tempfile
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.retail.script import Script
from benchmarks.retail.shop import RetailShop
from gateway.conversation.log import Conversation
from tests.world import World

_MOST_TURNS = 60
#: Between tasks, so that nothing cached outlives its database.
_AN_HOUR = 3600


@dataclass
class Replayed:
    task: str
    script: Script
    same_database: bool
    written_twice: int
    #: Why it went to a person, if it did.
    ticket: str
    faults: list


@asynccontextmanager
async def retail_world(folder):
    """A gateway whose agent has the shop's policy and tools, not yet started."""
    with tempfile.TemporaryDirectory() as scratch:
        async with World(Path(scratch)) as world:
            world.retail = await world.serve(RetailShop((folder / "db.json").read_bytes()))
            tools, policy = world.retail.tools(), (folder / "policy.md").read_text(encoding="utf-8")
            world.config |= {"locale": "en", "tools": tools}
            world.config["agents"] = {"retail": {"instructions": policy, "tools": list(tools)}}
            world.config["channels"]["wecom"]["rate_limit"] = False
            yield world


async def replay(world, task, fault_rate, seed):
    shop, script, user = world.retail, Script(task), f"customer{seed}x{task.id}"
    shop.reset()
    for tool, arguments in task.calls:
        shop.run(tool, arguments)
    expected, expected_writes = shop.database.tables, shop.writes_run

    shop.reset(fault_rate, f"{seed}/{task.id}")
    world.model.script = script.model
    world.model.requests.clear()
    await world.advance(_AN_HOUR)
    ticket = ""
    for turn in range(_MOST_TURNS):
        state = await _turn(world, user, script.customer() if turn else task.brief)
        if state.ticket:
            ticket = f"{state.ticket.reason} {state.ticket.detail}".strip()
        if state.ticket and state.ticket.reason == "asked_for_person":  # staff hand it back, and the calls go on
            await _close_ticket(world, user)
            continue
        if script.awaited and not state.ticket:  # the gateway has answered in the model's place
            call = next(state.agent.calls())
            script.take({"error": call.problem.kind, "detail": call.problem.detail} if call.problem else call.result)
        if state.ticket or script.finished:
            break
    else:
        raise RuntimeError(f"task {task.id} is not over after {_MOST_TURNS} turns")
    if state.ticket:  # or an unknown outcome would block the same write in a later task
        await _close_ticket(world, user)
    twice = (shop.writes_run - expected_writes).total()
    return Replayed(task.id, script, shop.database.tables == expected, twice, ticket, shop.faults)


async def _turn(world, user, text):
    """Say something, and give the conversation's state once the gateway has answered."""
    heard = len(world.wecom.to(user))

    def answered():
        if any(world.retail.faults[-1:]):  # skip the wait before the retry
            world.clock.advance(0.5)
        return len(world.wecom.to(user)) > heard and world.gateway.scheduler.quiet

    assert await world.wecom.deliver(user, text)
    await world.until(answered, seconds=60)
    return await _state(world, user)


async def _close_ticket(world, user):
    await world.wecom.say("wang", f"{world.wecom.last('wang').reference} /close")
    assert not (await _state(world, user)).ticket


async def _state(world, user):
    conversation, _ = await Conversation.load(f"wecom:{user}", world.gateway.services)
    return conversation.state
