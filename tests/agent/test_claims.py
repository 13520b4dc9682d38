import pytest

from tests.agent.tools import LOOKUP, ORDER, start
from tests.world import REFUND_REQUEST

FALSE = [
    "已为您退款 300 元。",
    "好的，退款成功！",
    "没问题，已经帮您退了",
    "您的退款已到账，还有别的问题吗？",
    "I've refunded your order.",
    "Your refund of 3.50 has been processed. Anything else?",
    "No worries, the money is on its way.",
]
TRUE = [
    "退款还没有成功。",
    "退款成功后会通知您。",
    "已退款的订单不能开发票。",
    "您的订单已支付，包裹已发货。",
    "Your order was placed on Monday, and the parcel is on its way.",
    "I have not refunded anything.",
    "Once it has been approved, you will hear from us.",
    "Refunds take three days.",
]


async def answer(world, *answers):
    world.model.play(*answers)
    await world.wecom.say("buyer", f"{ORDER} 第 {len(world.model.requests)} 问")
    return world.wecom.last("buyer").text


@pytest.mark.parametrize(
    ("verdict", "own_words"),
    [(None, "还没有为您办理"), ("", "仍在等待"), ("拒绝", "没有执行"), ("ok", "还没有确认")],
    ids=["none", "pending", "rejected", "unknown"],
)
async def test_false_claims_are_replaced_and_true_sentences_are_kept(world, verdict, own_words):
    world.config["tools"]["refund"]["idempotent"] = False
    world.config["channels"]["wecom"]["rate_limit"] = False
    world.shop.refund_failures = [502]
    await start(world)
    if verdict is not None:
        await world.wecom.say("buyer", REFUND_REQUEST)
    if verdict:
        await world.wecom.say("li", verdict)

    for text in FALSE:
        said = await answer(world, text)
        assert own_words in said and text not in said, text
    for text in TRUE:
        said, _, added = (await answer(world, text)).partition("\n")
        assert said == text and (own_words in added if verdict in ("", "ok") else not added)


async def test_a_write_backs_only_claims_of_its_own_kind(world):
    await start(world)
    await world.wecom.say("buyer", REFUND_REQUEST)
    await world.wecom.say("li", "ok")

    for text in FALSE:
        assert await answer(world, text) == text
    assert "没有办理其他操作" in await answer(world, "已为您取消订单。")


@pytest.mark.parametrize(("status", "passes"), [("refunded", True), ("delivered", False)])
async def test_a_read_backs_a_report_but_not_a_deed(world, status, passes):
    world.shop.orders[ORDER] = {"status": status}
    await start(world)

    assert (await answer(world, LOOKUP, "该订单已退款。") == "该订单已退款。") is passes
    assert "还没有为您办理" in await answer(world, "已为您退款。")


async def test_an_agent_with_no_write_cannot_claim_one(world):
    del world.config["tools"]["refund"]
    await start(world, tools=[])

    assert "还没有为您办理" in await answer(world, "已为您退款。")
