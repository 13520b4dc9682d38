from hypothesis import given
from hypothesis import strategies as st

from channels.splitting import first_part
from tests.world import REFUND_REQUEST


async def test_an_outage_and_a_restart_lose_no_reply_and_keep_the_order(world):
    await world.start()
    world.wecom.down = True
    for text in ("一", "二", "三"):
        await world.wecom.say("buyer", text)
    await world.advance(3)
    await world.restart()

    world.wecom.down = False
    await world.advance(60)

    assert world.wecom.texts("buyer") == ["echo: 一", "echo: 二", "echo: 三"]


async def test_a_revoked_token_is_replaced_once_for_everyone(world):
    await world.start()
    await world.wecom.say("u", "hi")
    world.wecom.revoke_token()

    for number in range(10):
        await world.wecom.deliver(f"u{number}", "hi")
    await world.settle()

    assert (len(world.wecom.received), world.wecom.tokens_issued) == (11, 2)


async def test_a_token_outlives_a_restart_and_is_refreshed_ahead_of_expiry(world):
    await world.start()
    await world.wecom.say("u", "1")
    await world.restart()
    await world.wecom.say("u", "2")
    assert world.wecom.tokens_issued == 1

    await world.advance(7200 - 1700)
    await world.wecom.say("u", "3")

    assert world.wecom.tokens_issued == 2


async def test_the_same_answer_twice_is_sent_twice(world):
    await world.start()

    await world.wecom.say("buyer", "在吗")
    await world.wecom.say("buyer", "在吗")

    assert world.wecom.texts("buyer") == ["echo: 在吗"] * 2


async def test_a_long_answer_arrives_whole_within_the_rate_limit_across_a_restart(world):
    text = "".join(f"第{number}句话，不长也不短。" for number in range(2400))
    world.model.play(text)
    await world.start()

    await world.wecom.say("buyer", "讲讲")
    await world.restart()
    assert len(world.wecom.to("buyer")) == 30
    await world.advance(70)

    assert "".join(world.wecom.texts("buyer")) == text
    assert world.wecom.discarded == []


async def test_every_part_of_a_long_request_starts_with_its_reference(world):
    world.config["tools"]["refund"]["title"] = "退款" * 800
    await world.start()

    await world.wecom.say("buyer", REFUND_REQUEST)

    assert len(world.wecom.to("li")) > 1
    assert len({part.reference for part in world.wecom.to("li")}) == 1


async def test_a_refused_request_goes_to_the_next_address_and_then_to_a_ticket(world):
    world.config["people"]["li"]["addresses"] = ["wecom:li-old", "wecom:li"]
    world.wecom.unknown_users = {"li-old"}
    await world.start()
    await world.wecom.say("ann", REFUND_REQUEST)
    await world.wecom.say("li", "ok")
    assert len(world.shop.refunds) == 1

    world.wecom.unknown_users.add("li")
    await world.wecom.say("bob", REFUND_REQUEST)

    assert "联系不上审批人" in world.wecom.last("wang").text
    assert "未执行" in world.wecom.last("bob").text


async def test_an_answer_that_cannot_be_delivered_makes_one_ticket(world):
    world.wecom.unknown_users = {"buyer"}
    await world.start()

    await world.wecom.say("buyer", "你好")
    (ticket,) = world.wecom.to("wang")
    await world.wecom.say("wang", f"{ticket.reference} /close")

    assert "echo: 你好" in ticket.text
    assert {message.reference for message in world.wecom.to("wang")} == {ticket.reference}


async def test_nobody_reachable_ends_quietly(world, logs):
    world.wecom.unknown_users = {"buyer", "wang"}
    await world.start()

    await world.wecom.say("buyer", "转人工")

    assert "ticket.reached_nobody" in [entry["event"] for entry in logs]


@given(st.text(st.sampled_from("ab 中。\n👩\u200d\u0301"), max_size=300), st.integers(4, 60))
def test_splitting_loses_nothing_and_keeps_the_limit(text, limit):
    start = 0
    while start < len(text):
        end = first_part(text, start, limit, lambda part: len(part.encode()))
        assert start < end <= len(text)
        assert len(text[start:end].encode()) <= limit
        start = end


async def test_a_conversation_that_was_packed_while_idle_goes_on_where_it_was(world):
    await world.start()
    await world.wecom.say("buyer", "订单 E123456789 坏了，我要退款 300 元")
    for _ in range(3):
        await world.advance(61)
    assert "state" not in vars(world.gateway.scheduler._workers["wecom:buyer"]._conversation)

    await world.wecom.say("li", "ok")

    assert "refunded" in world.wecom.last("buyer").text
