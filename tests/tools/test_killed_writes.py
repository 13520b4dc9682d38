"""kill -9 at every point around an approved write: at each store commit, and while the shop holds the call."""

import asyncio
import itertools
import os
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import aiohttp
import pytest

from agents.events import CallFinished, WriteStarted
from gateway.config import load
from gateway.conversation.log import Conversation
from gateway.runtime import assembled
from gateway.testing import free_port
from tests.world import REFUND_REQUEST, World

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and waitid")
IN_THE_SHOP = "nobody -1"


@pytest.fixture
async def forker():
    pipe, root = asyncio.subprocess.PIPE, Path(__file__).parents[2]
    command = (sys.executable, "-m", "tests.tools.dying_gateway")
    process = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe, cwd=root)
    yield process
    process.stdin.close()
    await process.wait()


def heard_of_refund(world):
    return any("R1" in text for text in world.wecom.texts("buyer"))


async def say_ok(world):
    with suppress(aiohttp.ClientError):
        return await world.wecom.deliver("li", "ok", message_id=1)
    return False


async def approve_and_die(world, forker, point):
    """Whether the "ok" was acknowledged, and whether the point came before the work was over."""
    world.config["server"]["port"] = port = free_port()
    world.url = f"http://127.0.0.1:{port}"
    forker.stdin.write(f"{world.write_config()} {point}\n".encode())
    pid = int(await forker.stdout.readline())
    assert pid > signal.NSIG, "it ended before it served"
    ended = asyncio.create_task(forker.stdout.readline())
    if point == IN_THE_SHOP:
        world.shop.may_answer.clear()
    acknowledged = await say_ok(world)
    if point == IN_THE_SHOP:
        await world.until(lambda: world.shop.refund_calls)
        os.kill(pid, signal.SIGKILL)
    else:
        await world.until(lambda: ended.done() or heard_of_refund(world))
        os.kill(pid, signal.SIGTERM)  # it goes on through the commits that are left
    status = int(await ended)
    assert status in (0, signal.SIGKILL)
    world.shop.may_answer.set()
    world.config["server"]["port"] = 0
    return acknowledged, status == signal.SIGKILL


async def stored_stage(world):
    async with assembled(load(world.write_config())) as (services, _):
        conversation, _ = await Conversation.load("wecom:buyer", services)
        stored = [event for _, _, event in await conversation.history()]
    started = {event.call for event in stored if isinstance(event, WriteStarted)}
    if any(isinstance(event, CallFinished) and event.call in started for event in stored):
        return "result"
    return "intent" if started else "nothing"


async def kill_and_recover(folder, forker, idempotent, point):
    """What the kill left: how much of the write was stored, and the calls that the shop had. None if no kill came."""
    async with World(Path(tempfile.mkdtemp(dir=folder))) as world:
        world.config["tools"]["refund"]["idempotent"] = idempotent
        await world.start()
        await world.wecom.say("buyer", REFUND_REQUEST)
        await world.until(lambda: world.wecom.to("li"))
        await world.settle()
        await world.kill()

        acknowledged, killed = await approve_and_die(world, forker, point)
        stage, calls = await stored_stage(world), len(world.shop.refund_calls)
        await world.start()
        assert acknowledged or await say_ok(world)  # the platform sends it again

        unknown = stage == "intent" and not idempotent
        await world.until(lambda: world.wecom.to("wang") or heard_of_refund(world))
        await world.advance(60)
        where = f"point {point}, with {stage} stored"
        if unknown:
            assert len(world.shop.refund_calls) == calls <= 1, where
            assert "结果未知" in world.wecom.texts("wang")[0], where
            assert "无法确认" in world.wecom.last("buyer").text, where
        else:
            assert len(world.shop.refunds) == 1, where
            assert len(world.shop.refund_calls) == (calls + 1 if stage == "intent" else 1), where
            assert heard_of_refund(world) and not world.wecom.to("wang"), where
        return (stage, calls) if killed else None


@pytest.mark.parametrize("idempotent", [True, False])
async def test_a_kill_at_any_point_never_repeats_or_hides_a_write(tmp_path, forker, logs, idempotent):
    left = [await kill_and_recover(tmp_path, forker, idempotent, IN_THE_SHOP)]
    # Counted for each conversation, since the commits of two interleave by chance.
    for conversation in ("wecom:li", "wecom:buyer"):
        for number in itertools.count():
            if not (found := await kill_and_recover(tmp_path, forker, idempotent, f"{conversation} {number}")):
                break
            left.append(found)

    print(f"{len(left)} kills")
    assert set(left) == {("nothing", 0), ("intent", 0), ("intent", 1), ("result", 1)}
    assert not [entry for entry in logs if entry["event"].endswith(".crashed")]
