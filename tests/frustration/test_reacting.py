"""What the gateway does about an upset customer."""

import pytest

from gateway import records

ANGRY, STILL_ANGRY, THREAT = "你们太垃圾了，气死我了", "什么破服务，废物", "再不退款我就打12315投诉"


async def tickets(world):
    found, _ = await records.listed(world.gateway.services.store, "tickets", open_only=False)
    return [(ticket.reason, ticket.team, ticket.priority) for ticket in found]


async def test_the_first_is_acknowledged_before_the_model_answers_and_the_second_brings_a_person(world):
    await world.start()
    world.model.may_answer.clear()
    await world.wecom.say("buyer", ANGRY)
    await world.until(lambda: world.wecom.to("buyer"))
    assert world.wecom.texts("buyer") == ["非常抱歉，给您添麻烦了。我马上处理。"] and not world.wecom.to("wang")
    world.model.may_answer.set()
    await world.settle()
    await world.restart()

    await world.wecom.say("buyer", STILL_ANGRY)

    assert await tickets(world) == [("frustration", "support", "high")]
    assert "【加急】" in world.wecom.last("wang").text and "不满程度：" in world.wecom.last("wang").text


async def test_a_calm_message_in_between_starts_the_count_again(world):
    await world.start()
    for text in (ANGRY, "好的，谢谢", STILL_ANGRY):
        await world.wecom.say("buyer", text)
    assert await tickets(world) == []


@pytest.mark.parametrize("text", [THREAT, f"{THREAT}，转人工"])
async def test_one_threat_goes_by_the_rule_on_frustration(world, text):
    rule = {"reason": "frustration", "to": "finance", "priority": "urgent", "after": 5}
    world.config["agents"]["shop"]["escalation"] = {"rules": [rule]}
    await world.start()

    await world.wecom.say("buyer", text)

    assert await tickets(world) == [("frustration", "finance", "urgent")]
    assert "非常抱歉" in world.wecom.texts("buyer")[0] and "已为您转接" in world.wecom.texts("buyer")[0]


async def test_an_open_ticket_is_told_once(world):
    await world.start()
    for text in ("转人工", THREAT, THREAT):
        await world.wecom.say("buyer", text)
    assert len(await tickets(world)) == 1
    assert sum("客户情绪激动" in text for text in world.wecom.texts("wang")) == 1


async def test_a_count_under_a_condition_holds_only_for_those_who_meet_it(world):
    rules = [{"reason": "frustration", "when": "facts.total > 1000", "after": 1, "to": "finance"}]
    world.config["agents"]["shop"]["escalation"] = {"rules": rules}
    world.shop.orders["E000000001"] = {"total": 5000}
    await world.start()

    for buyer, order in (("big", "E000000001"), ("small", "E000000002")):
        await world.wecom.say(buyer, order)
        await world.wecom.say(buyer, ANGRY)

    assert await tickets(world) == [("frustration", "finance", "high")]
    assert "诉求：E000000001" in world.wecom.last("li").text


async def test_shadow_mode_records_and_does_nothing(world):
    world.config["frustration"] = {"shadow": True}
    await world.start()

    for text in (ANGRY, STILL_ANGRY, THREAT):
        await world.wecom.say("buyer", text)

    assert world.wecom.texts("buyer") == [f"echo: {text}" for text in (ANGRY, STILL_ANGRY, THREAT)]
    await world.wecom.say("buyer", "转人工")
    assert await tickets(world) == [("asked_for_person", "support", "normal")]
    assert "不满程度：" in world.wecom.last("wang").text
