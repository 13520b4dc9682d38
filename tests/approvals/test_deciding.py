import pytest

from tests.world import REFUND_REQUEST

REFUND = {"order_id": "E123456789", "amount": 300, "customer": "buyer"}


@pytest.fixture
async def asked(world):
    await world.start()
    await world.wecom.say("buyer", REFUND_REQUEST)
    return world.wecom.last("li")


async def test_the_approver_sees_the_frozen_arguments_and_nothing_runs_yet(world, asked):
    assert asked.text.startswith(
        f"{asked.reference} 请审批：refund\n· order_id：E123456789\n· amount：300\n· customer：buyer"
    )
    assert "status=delivered" in asked.text
    assert "尚未执行" in world.wecom.last("buyer").text
    assert world.shop.refund_calls == []


@pytest.mark.parametrize("how", ["bare", "quoted", "by reference", "lower-case reference"])
async def test_a_yes_after_a_restart_pays_once(world, asked, how):
    await world.restart()
    text = {"by reference": f"{asked.reference} ok", "lower-case reference": f"同意{asked.reference.lower()}"}.get(
        how, "ok"
    )

    for _ in range(2):
        await world.wecom.say("li", text, quote=asked if how == "quoted" else None, message_id=7)

    assert [body for _, body in world.shop.refund_calls] == [REFUND]
    assert "R1" in world.wecom.last("buyer").text
    assert "您已同意" in world.wecom.last("li").text


async def test_a_no_tells_the_customer_and_its_reason_reaches_only_the_agent(world, asked):
    world.model.play("请补充照片")

    await world.wecom.say("li", "拒绝，没有照片")

    assert world.shop.refund_calls == []
    assert "没有照片" in world.model.requests[-1]["messages"][-1]["content"]
    assert "未获批准" in world.wecom.texts("buyer")[-2]
    assert world.wecom.texts("buyer")[-1] == "请补充照片"


async def test_the_customer_keeps_chatting_while_the_request_waits(world, asked):
    await world.wecom.say("buyer", "几点下班")
    assert world.wecom.last("buyer").text.startswith("echo: 几点下班\n")

    await world.wecom.say("li", "ok")

    assert "R1" in world.wecom.last("buyer").text


async def test_asking_again_opens_no_second_request(world, asked):
    await world.wecom.say("buyer", REFUND_REQUEST)

    assert world.wecom.to("li") == [asked]
    assert "无需重复提交" in world.wecom.last("buyer").text


async def test_silence_is_never_a_yes(world, asked):
    await world.advance(86_000)
    assert len(world.wecom.to("buyer")) == 1

    await world.advance(401)
    await world.wecom.say("li", f"{asked.reference} ok")

    assert world.shop.refund_calls == []
    assert "没有在期限内" in world.wecom.last("buyer").text
    assert "已经结束" in world.wecom.last("li").text


async def test_the_outcome_is_told_with_the_model_down(world, asked):
    world.model.down = True

    await world.wecom.say("li", "ok")

    await world.until(lambda: "已完成" in world.wecom.last("buyer").text, step=1)
    assert world.wecom.to("wang") == []


async def test_a_refusal_by_the_shop_reaches_the_approver(world, asked):
    world.shop.refund_failures = [422]

    await world.wecom.say("li", "ok")

    assert len(world.shop.refund_calls) == 1
    assert "未能执行（HTTP 422" in world.wecom.last("li").text


async def test_the_first_of_two_decisions_wins(world):
    world.add_person("zhao", "finance")
    await world.start()
    await world.wecom.say("buyer", REFUND_REQUEST)

    await world.wecom.deliver("li", "ok")
    await world.wecom.deliver("zhao", "no")
    await world.settle()

    assert world.shop.refunds == [REFUND]
    assert any("李经理已同意" in text for text in world.wecom.texts("zhao"))
    assert not any("您已拒绝" in text for text in world.wecom.texts("zhao"))


@pytest.mark.parametrize(("change", "paid"), [({"status": "returned"}, 0), ({"total": 280}, 1)])
async def test_a_late_yes_stops_only_if_a_watched_fact_has_changed(world, change, paid):
    world.config["tools"]["refund"]["recheck"] = ["status"]
    await world.start()
    await world.wecom.say("buyer", REFUND_REQUEST)
    world.shop.orders["E123456789"].update(change)
    await world.advance(3600)

    await world.wecom.say("li", "ok")

    assert (len(world.shop.lookups), len(world.shop.refunds)) == (2, paid)
    assert ("delivered → returned" in world.wecom.last("li").text) == (not paid)
    assert ("发生了变化" in world.wecom.last("buyer").text) == (not paid)


async def test_facts_that_cannot_be_read_again_make_a_ticket(world, asked):
    await world.advance(3600)
    world.shop.lookup_failures = [503] * 3

    await world.wecom.deliver("li", "ok")
    await world.until(lambda: world.wecom.to("wang"), step=1)

    assert world.shop.refund_calls == []
    assert "无法核对" in world.wecom.last("wang").text


async def test_someone_who_has_left_the_team_can_no_longer_approve(world, asked):
    world.config["people"]["li"]["teams"] = []
    world.add_person("zhao", "finance")
    await world.restart()

    await world.wecom.say("li", "ok")
    assert world.shop.refund_calls == []

    await world.wecom.say("zhao", "ok")
    assert world.shop.refunds == [REFUND]
