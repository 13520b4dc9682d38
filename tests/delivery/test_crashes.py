"""`replyline serve` as a real process, killed with -9."""

import asyncio
import signal

import pytest

from tests.world import REFUND_REQUEST


async def test_a_hundred_acknowledged_messages_are_answered_once_each(world):
    async def slow(messages):
        await asyncio.sleep(2)
        return f"echo: {messages[-1]['content']}"

    async def deliver_all():
        assert all(await asyncio.gather(*(world.wecom.deliver(f"u{n}", f"q{n}", message_id=n + 1) for n in range(100))))

    world.model.script = slow
    world.config["models"]["default"]["max_concurrency"] = 100
    await world.spawn()
    await deliver_all()
    assert world.wecom.received == []

    await world.restart()
    await deliver_all()
    await world.until(lambda: len(world.wecom.received) >= 100)
    await deliver_all()
    world.process.send_signal(signal.SIGTERM)

    assert await world.process.wait() == 0
    assert sorted((m.user, m.text) for m in world.wecom.received) == sorted(
        (f"u{n}", f"echo: q{n}") for n in range(100)
    )


async def test_the_story_with_a_kill_while_the_approver_thinks(world):
    await world.spawn()
    await world.wecom.say("buyer", REFUND_REQUEST)
    await world.until(lambda: world.wecom.to("li") and world.wecom.to("buyer"))

    await world.restart()
    await world.wecom.say("li", "ok")

    await world.until(lambda: "R1" in world.wecom.last("buyer").text)
    assert len(world.shop.refund_calls) == 1
    log = (world.folder / "gateway.log").read_text()
    assert "gateway.started" in log
    assert not [secret for secret in ("E123456789", "app-secret-1", "token-1", "model-key-1") if secret in log]


@pytest.mark.parametrize("idempotent", [True, False])
async def test_a_kill_during_a_write_has_one_effect(world, idempotent):
    world.config["tools"]["refund"] |= {"idempotent": idempotent, "access": "write", "approval": None}
    world.shop.may_answer.clear()
    await world.spawn()
    await world.wecom.say("buyer", REFUND_REQUEST)
    await world.until(lambda: world.shop.refund_calls)

    await world.kill()
    world.shop.may_answer.set()
    await world.spawn()

    await world.until(lambda: world.wecom.to("buyer") and (idempotent or world.wecom.to("wang")))
    assert (len(world.shop.refunds), len(world.shop.refund_calls)) == (1, 2 if idempotent else 1)
    assert ("R1" if idempotent else "无法确认") in world.wecom.last("buyer").text


async def test_sigterm_finishes_the_turn_in_hand(world):
    world.model.may_answer.clear()
    await world.spawn()
    await world.wecom.say("buyer", "你好")
    await world.until(lambda: world.model.requests)

    world.process.send_signal(signal.SIGTERM)
    world.model.may_answer.set()

    assert await world.process.wait() == 0
    assert world.wecom.texts("buyer") == ["echo: 你好"]
