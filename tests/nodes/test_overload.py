"""More work than a node takes on at once."""

import pytest

from tests.world import REFUND_REQUEST


@pytest.fixture(params=["sqlite", "redis"])
def store(request):
    return request.getfixturevalue("redis_url") if request.param == "redis" else "sqlite:///store.db"


async def test_a_backlog_waits_in_the_store_in_order_behind_approvers_and_past_its_limit_is_refused(store, world):
    world.config |= {"store": store, "limits": {"at_work": 2, "backlog": 10}}
    await world.start()
    await world.wecom.say("first", REFUND_REQUEST)
    world.model.requests.clear()
    world.model.may_answer.clear()

    for number in range(12):
        await world.wecom.deliver(f"u{number}", f"hi {number}")
    await world.until(lambda: world.gateway.scheduler.backlog >= 10, step=0.05)
    assert len(world.model.requests) == 2 and not await world.wecom.deliver("late", "hi")
    assert await world.wecom.deliver("li", "ok")
    await world.until(lambda: world.shop.refunds)
    world.model.may_answer.set()

    await world.until(lambda: world.wecom.to("u9"), step=0.02)
    await world.settle()
    asked = [text for request in world.model.requests if (text := request["messages"][-1]["content"]).startswith("hi")]
    assert len(asked) >= 10 and all(abs(int(text[3:]) - place) <= 2 for place, text in enumerate(asked))
    assert world.wecom.to("late") == []


async def test_a_dead_platform_cannot_fill_memory_and_loses_nothing(world):
    world.config["limits"], world.wecom.down = {"in_memory": 3}, True
    await world.start()

    for number in range(8):
        await world.wecom.deliver(f"u{number}", "hi")
    await world.until(lambda: len(world.model.requests) == 8, step=0.2)
    assert len(world.gateway.scheduler._workers) <= 3
    world.wecom.down = False

    await world.until(lambda: len(world.wecom.received) == 8, step=1)
