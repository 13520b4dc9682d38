"""Nothing slips through while a conversation passes to staff and back."""

import pytest

from gateway import records
from tests.world import REFUND_REQUEST


async def test_a_yes_that_was_not_used_before_the_claim_is_asked_for_again(world):
    await world.start()
    await world.wecom.say("buyer", REFUND_REQUEST)
    await world.wecom.say("buyer", "转人工")
    ticket = world.wecom.last("wang").reference
    world.model.may_answer.clear()
    await world.wecom.say("buyer", "hello?")
    await world.wecom.say("li", "ok")
    await world.wecom.say("wang", f"{ticket} /claim")
    world.model.may_answer.set()

    await world.wecom.say("wang", f"{ticket} /close")
    assert world.shop.refund_calls == []
    await world.wecom.say("li", "ok", quote=world.wecom.last("li"))
    assert len(world.shop.refund_calls) == 1


async def test_closing_shows_an_unknown_outcome_that_came_after_the_fact_pack(world):
    world.config["tools"]["refund"]["idempotent"], world.shop.refund_failures = False, [500]
    await world.start()
    await world.wecom.say("buyer", REFUND_REQUEST)
    await world.wecom.say("buyer", "转人工")
    await world.wecom.say("li", "ok")
    close = f"{world.wecom.last('wang').reference} /close"

    await world.wecom.say("wang", close)
    assert "还没有结单" in world.wecom.last("wang").text
    await world.wecom.say("wang", close)
    assert "已结束" in world.wecom.last("buyer").text


async def test_someone_who_has_left_hears_no_more_and_the_team_gets_the_ticket(world):
    await world.start()
    await world.wecom.say("buyer", "转人工")
    await world.wecom.say("wang", f"{world.wecom.last('wang').reference} /claim")
    del world.config["people"]["wang"]
    world.add_person("zhou", "support")
    await world.restart()

    await world.wecom.say("buyer", "my address is 12 Elm Street")

    assert "Elm" in "".join(world.wecom.texts("zhou")) and "Elm" not in "".join(world.wecom.texts("wang"))


async def test_a_ticket_that_reached_nobody_says_so_and_is_offered_again(world):
    world.wecom.unknown_users = {"wang"}
    await world.start()
    await world.wecom.say("buyer", "转人工 " + "很急，" * 100 + "13800138000")
    assert "没有可以联系到" in world.wecom.last("buyer").text
    world.wecom.unknown_users = set()

    await world.wecom.say("buyer", "转人工 " + "很急，" * 100 + "13800138000")

    assert "13800138000" in "".join(world.wecom.texts("wang"))


async def test_offering_it_again_tries_every_address_again(world):
    world.add_person("wang", "support", "wecom:gone", "wecom:wang")
    world.wecom.unknown_users = {"gone", "wang"}
    await world.start()
    await world.wecom.say("buyer", "转人工")
    world.wecom.unknown_users = {"gone"}

    await world.advance(901)

    assert len(world.wecom.to("wang")) == 1


async def test_a_ticket_stays_closed_when_closing_it_opens_the_next(world):
    await world.start()
    await world.wecom.say("buyer", REFUND_REQUEST)
    await world.wecom.say("buyer", "转人工")
    ticket = world.wecom.last("wang").reference
    await world.wecom.say("wang", f"{ticket} /claim")
    world.config["people"]["li"]["addresses"].append("wecom:buyer")  # so the paused request has nobody to ask
    await world.restart()

    await world.wecom.say("wang", f"{ticket} /close")

    tickets, _ = await records.listed(world.gateway.services.store, "tickets", open_only=False)
    assert {each.reason: each.status for each in tickets} == {"asked_for_person": "closed", "no_approver": "open"}


@pytest.mark.parametrize("text", ["怎么还不转人工", "要不转人工吧", "为什么不给我转人工", "#1024 不要了，转人工"])
async def test_these_reach_a_person(world, text):
    await world.start()
    await world.wecom.say("buyer", text)
    assert world.wecom.to("wang")


@pytest.mark.parametrize("text", ["取消订单 #A123", "取消 #A123", "「包裹 88」\n坏了"])
async def test_these_reach_the_agent_whole(world, text):
    await world.start()
    await world.wecom.say("buyer", text)
    assert world.wecom.texts("buyer") == [f"echo: {text}"]


@pytest.mark.parametrize("text", ["、备注 疑似骗保", "\\note fraud?"])
async def test_a_command_on_the_wrong_key_is_never_relayed(world, text):
    await world.start()
    await world.wecom.say("buyer", "转人工")
    await world.wecom.say("wang", f"{world.wecom.last('wang').reference} {text}")
    assert len(world.wecom.to("buyer")) == 1


@pytest.mark.parametrize(
    "text",
    [
        "我马上确认",
        "请核实确认",
        "is the refund ok",
        "驳回的申请有几个",
        "不支持退款的商品有哪些",
        "No, go ahead and refund the customer",
    ],
)
async def test_these_decide_nothing(world, text):
    await world.start()
    await world.wecom.say("buyer", REFUND_REQUEST)
    await world.wecom.say("li", text)
    assert world.shop.refund_calls == [] and len(world.wecom.to("buyer")) == 1
