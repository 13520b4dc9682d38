"""Several real processes on one Redis."""

import asyncio
import signal

import pytest

from gateway.store import Commit, Conflict, StoreRefused, open_store
from tests.fakes.redis import RedisCluster, RedisServer
from tests.world import REFUND_REQUEST


@pytest.mark.parametrize("kind", [RedisServer, RedisCluster])
async def test_any_node_takes_any_message_and_a_dead_nodes_work_is_taken_over(world, nodes, tmp_path, kind):
    world.config["store"] = (await world.serve(kind(tmp_path / "redis"))).url
    (first, first_url), (_, second_url) = await nodes(), await nodes()
    for number in range(6):
        world.url = (first_url, second_url)[number % 2]
        await world.wecom.say("buyer", f"hello {number}", message_id=str(number + 1))
        await world.until(lambda count=number + 1: len(world.wecom.to("buyer")) == count)
    world.url = first_url
    await world.wecom.say("buyer", "hello 5", message_id="6")
    await world.wecom.say("buyer", REFUND_REQUEST)
    await world.until(lambda: world.wecom.cards and len(world.wecom.to("buyer")) == 7)
    await asyncio.sleep(0.3)

    first.kill()
    world.url = second_url
    await world.wecom.say("li", "ok")

    await world.until(lambda: "refunded" in world.wecom.last("buyer").text, seconds=10)
    assert world.wecom.texts("buyer")[:6] == [f"echo: hello {n}" for n in range(6)]
    assert len(world.shop.refund_calls) == 1 and world.wecom.tokens_issued == 1


async def test_a_node_that_was_frozen_past_its_lease_adds_nothing(world, nodes, redis):
    world.config["store"] = redis.url
    (frozen, frozen_url), (_, _) = await nodes(), await nodes()
    answers = iter(["from the frozen node", "from the other", "later"])
    world.model.script, world.url = lambda _: next(answers), frozen_url
    world.model.may_answer.clear()
    await world.wecom.say("buyer", "hi")
    await world.until(lambda: world.model.requests)

    frozen.send_signal(signal.SIGSTOP)
    world.model.may_answer.set()
    await world.until(lambda: world.wecom.to("buyer"), seconds=10)
    frozen.send_signal(signal.SIGCONT)
    await world.wecom.say("buyer", "again")

    await world.until(lambda: "later" in world.wecom.texts("buyer"))
    assert world.wecom.texts("buyer") == ["from the other", "later"]


async def test_while_redis_is_down_nothing_is_acknowledged_and_afterwards_nothing_is_lost(world, redis):
    world.config["store"] = redis.url
    await world.start()
    await world.wecom.say("buyer", REFUND_REQUEST)

    await redis.stop()
    assert not await world.wecom.deliver("li", "ok")
    await redis.start()
    await world.until(lambda: world.wecom.deliver("li", "ok", quote=world.wecom.last("li"), message_id="9"))

    await world.until(lambda: "refunded" in world.wecom.last("buyer").text, step=0.05)
    assert len(world.shop.refund_calls) == 1


async def test_the_claim_fences_a_commit_even_at_the_right_version(redis, tmp_path):
    stalled, other = await open_store(redis.url, tmp_path), await open_store(redis.url, tmp_path)
    assert await stalled.claim("c") and not await other.claim("c")

    with redis.client() as client:
        for key in client.keys("*nodes"):
            client.delete(key)
    assert await other.claim("c")

    with pytest.raises(Conflict):
        await stalled.commit(Commit(conversation="c", version=0, events=["1"]))
    assert (await other.load("c")).version == 0
    await asyncio.gather(stalled.close(), other.close())


@pytest.mark.parametrize(
    ("command", "fix"),
    [
        ("CONFIG SET appendonly no", "appendonly yes"),
        ("CONFIG SET maxmemory-policy volatile-lru", "maxmemory-policy noeviction"),
        ("SET {replyline0}:format 99", "upgrade"),
        ("CONFIG SET requirepass secret", "password"),
    ],
)
async def test_a_redis_that_cannot_be_trusted_is_refused_with_the_fix(redis, tmp_path, command, fix):
    with redis.client() as client:
        client.execute_command(*command.split())

    with pytest.raises(StoreRefused, match=fix):
        await open_store(redis.url, tmp_path)
