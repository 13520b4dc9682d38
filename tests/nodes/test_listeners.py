"""What only one node at a time may do."""

import asyncio
from contextlib import AsyncExitStack

import pytest

from gateway.config import load
from gateway.runtime import running
from gateway.store import StoreUnavailable, locks, open_store
from tests.fakes.imap import FakeImap
from tests.fakes.mail import FakeMail
from tests.fakes.wecom_bot import FakeWeComBot
from tests.world import REFUND_REQUEST

BUYER = "buyer@home.example"


async def test_one_node_polls_the_mailbox_and_holds_the_robots_socket_and_both_move_when_it_dies(world, nodes, redis):
    mailbox = await world.serve(FakeImap())
    mail, bot = await world.add("mail", FakeMail(mailbox)), await world.add("bot", FakeWeComBot())
    world.config["store"] = redis.url
    first, _ = await nodes()
    socket = await bot.connection()
    await world.until(lambda: mailbox.searches)
    await nodes()

    await world.wecom.say("li", "hello")  # so the approver's desk is on the node without the socket
    await world.until(lambda: world.wecom.to("li"))
    await bot.say("ann", REFUND_REQUEST)
    await world.until(lambda: world.wecom.cards)
    await world.wecom.say("li", "ok", quote=world.wecom.last("li"))
    await world.until(lambda: "refunded" in "".join(bot.texts("ann")))
    await bot.say("bob", REFUND_REQUEST)
    await world.until(lambda: len(world.wecom.cards) == 2 and bot.to("bob"))
    assert bot.connections == [socket] and len(mailbox._writers) == 1

    first.kill()
    await mail.deliver(BUYER, "after")
    await world.wecom.say("li", "ok", quote=world.wecom.last("li"))  # while no node has the socket

    await world.until(lambda: mail.to(BUYER) and "refunded" in bot.last("bob").text)
    assert len(bot.connections) == 1 and bot.connections != [socket] and len(mailbox._writers) == 2
    assert len(mail.to(BUYER)) == 1 and len(world.shop.refund_calls) == 2


async def test_a_claim_that_could_not_be_released_is_released_later(world, redis):
    world.config["store"] = redis.url
    await world.start()
    await world.wecom.say("buyer", "hi")
    scheduler = world.gateway.scheduler

    await redis.stop()
    scheduler.give_up_channel("wecom")
    with pytest.raises(StoreUnavailable):
        await scheduler.scan()
    await redis.start()

    async with running(load(world.write_config()), world.clock, drain_seconds=0):
        await world.until(lambda: world.wecom.deliver("buyer", "again", message_id="9"))
        await world.until(lambda: len(world.wecom.to("buyer")) == 2, seconds=8)


async def test_a_holder_that_is_cut_off_from_the_store_stops_before_another_starts(redis, tmp_path, monkeypatch):
    monkeypatch.setattr(locks, "LEASE", 0.6)
    async with AsyncExitStack() as stack:
        cut_off, other = [await open_store(redis.url, tmp_path, serving=False) for _ in range(2)]
        for store in (cut_off, other):
            stack.push_async_callback(store.close)

        async def follow():
            async with locks.lease(other, "poller"):
                await asyncio.sleep(0.05)

        with pytest.raises(locks.LeaseLost):
            async with locks.lease(cut_off, "poller"):
                monkeypatch.setattr(cut_off, "get", lambda key: asyncio.Event().wait())
                await asyncio.shield(following := asyncio.create_task(follow()))
        await following
