import random

from gateway.config import load
from gateway.runtime import running
from tests.world import REFUND_REQUEST


async def test_under_chaos_responses_are_lost_and_each_refund_still_happens_once(world):
    random.seed(1)
    world.config["tools"]["refund"] |= {"access": "write", "approval": None}
    async with running(load(world.write_config()), world.clock, chaos=True, drain_seconds=0) as gateway:
        world.url = gateway.url
        for number in range(80):
            await world.wecom.deliver(f"u{number}", REFUND_REQUEST)

        await world.until(lambda: len({message.user for message in world.wecom.received} - {"wang"}) == 80, step=0.1)

    customers = [refund["customer"] for refund in world.shop.refunds]
    assert len(set(customers)) == len(customers) < len(world.shop.refund_calls)
