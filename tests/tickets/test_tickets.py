import pytest

from tests.world import REFUND_REQUEST


@pytest.fixture
async def ticket(world):
    world.add_person("sun", "support")
    world.add_person("qian", "tech")
    await world.start()
    await world.wecom.say("buyer", "E123456789 到哪了")
    world.model.down = True
    await world.wecom.say("buyer", "转人工")
    world.model.down = False
    return world.wecom.last("wang")


async def test_staff_get_the_facts_answer_and_close_with_the_model_down(world, ticket):
    for known in ("客户要求人工", "wecom:buyer", "order_lookup（刚刚）", "status=delivered", "客户：E123456789 到哪了"):
        assert known in ticket.text
    assert "已为您转接" in world.wecom.last("buyer").text
    await world.restart()

    await world.wecom.say("wang", f"{ticket.reference} 您好，我来处理")
    assert world.wecom.last("buyer").text == "您好，我来处理"
    await world.wecom.say("buyer", "好的，谢谢")
    assert world.wecom.last("wang").text == f"{ticket.reference} 客户说：\n│ 好的，谢谢"
    await world.wecom.say("wang", "已补发", quote=world.wecom.last("wang"))
    await world.wecom.say("wang", f"{ticket.reference} /结单")

    assert world.wecom.texts("buyer")[2:] == [
        "您好，我来处理",
        "已补发",
        "本次人工服务已结束。还有其他问题可以继续问我。",
    ]
    await world.wecom.say("buyer", "在吗")
    assert world.wecom.last("buyer").text == "echo: 在吗"
    assert "已补发" in str(world.model.requests[-1])


async def test_until_it_is_claimed_additions_join_the_one_ticket(world, ticket):
    await world.wecom.say("buyer", "包装也破了")
    await world.wecom.say("buyer", "人工")

    assert {message.reference for message in world.wecom.to("wang")} == {ticket.reference}
    assert "包装也破了" in world.wecom.texts("sun")[1]


@pytest.mark.parametrize("text", ["/note 老客户", "/备注 老客户", "/clsoe", "好的 /close", "/transfer", "/note"])
async def test_commands_never_reach_the_customer(world, ticket, text):
    before = world.wecom.texts("buyer")

    await world.wecom.say("wang", f"{ticket.reference} {text}")

    assert world.wecom.texts("buyer") == before
    assert world.wecom.last("wang") != ticket


@pytest.mark.parametrize("text", ["这个客户真麻烦", "ok", "/close"])
async def test_text_without_evidence_is_never_relayed(world, ticket, text):
    await world.wecom.say("wang", f"{ticket.reference} /claim")
    before = world.wecom.texts("buyer")

    await world.wecom.say("wang", text)

    assert world.wecom.texts("buyer") == before


async def test_two_cannot_claim_one_ticket(world, ticket):
    theirs = world.wecom.last("sun")

    await world.wecom.deliver("wang", f"{ticket.reference} 我是小王")
    await world.wecom.deliver("sun", f"{theirs.reference} 我是小孙")
    await world.settle()

    assert world.wecom.texts("buyer")[2:] == ["我是小王"]
    assert any("小王已接单" in text for text in world.wecom.texts("sun"))


async def test_a_transfer_carries_the_notes_and_keeps_the_agent_silent(world, ticket):
    await world.wecom.say("wang", f"{ticket.reference} /接单")
    await world.wecom.say("wang", f"{ticket.reference} /转交 tech 固件问题")
    await world.wecom.say("buyer", "还在吗")
    await world.wecom.say("wang", f"{ticket.reference} 我还在")
    await world.wecom.say("qian", f"{world.wecom.last('qian').reference} 请重启")

    assert "小王: 固件问题" in world.wecom.texts("qian")[0]
    assert world.wecom.texts("buyer")[2:] == ["人工客服小王已接入。", "请重启"]


async def test_an_answer_in_flight_is_dropped_when_staff_claim(world, ticket):
    world.model.may_answer.clear()
    await world.wecom.say("buyer", "再问一句")

    await world.wecom.say("wang", f"{ticket.reference} 我来")
    await world.until(lambda: world.wecom.last("buyer").text == "我来")
    world.model.may_answer.set()
    await world.wecom.say("wang", f"{ticket.reference} /close")

    assert "echo: 再问一句" not in world.wecom.texts("buyer")


async def test_a_claim_pauses_approvals_and_closing_asks_again(world, ticket):
    await world.wecom.say("buyer", REFUND_REQUEST)
    asked = world.wecom.last("li")

    await world.wecom.say("wang", f"{ticket.reference} /claim")
    await world.wecom.say("li", f"{asked.reference} ok")
    await world.advance(2 * 86_400)

    assert "等待答复：refund" in world.wecom.texts("wang")[-2]
    assert world.shop.refund_calls == []
    await world.wecom.say("wang", f"{ticket.reference} /close")
    await world.wecom.say("li", f"{world.wecom.last('li').reference} ok")
    assert len(world.shop.refunds) == 1


async def test_a_model_that_is_down_brings_a_person_and_shows_no_error(world):
    await world.start()
    world.model.down = True

    await world.wecom.deliver("buyer", "你好")
    await world.until(lambda: world.wecom.to("wang") and world.wecom.to("buyer"), step=1)

    assert "模型不可用" in world.wecom.last("wang").text
    assert world.wecom.texts("buyer") == ["已为您转接人工客服，之前的情况已一并转达，请稍候。"]


async def test_the_customer_is_told_honestly_when_there_is_no_staff(world):
    del world.config["people"]["wang"]
    world.config["locale"] = "en"
    await world.start()

    await world.wecom.say("buyer", "I want to talk to a human")

    assert "no member of staff" in world.wecom.last("buyer").text
