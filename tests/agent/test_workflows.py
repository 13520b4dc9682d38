import pytest
import yaml

from tests.world import REFUND_REQUEST

WORKFLOW = r"""
triggers: [退款, refund]
steps:
  order: {ask: 订单号是多少？, pattern: 'E\d{9}', on_success: look}
  look: {tool: order_lookup, params: {order_id: $steps.order.output.value}, on_success: amount, on_failure: missing}
  amount: {ask: 退多少？, type: number, pattern: '(\d+) ?元', answer_pattern: '^\d+$', on_success: fits}
  fits: {condition: steps.amount.output.value <= steps.look.output.total, on_success: pay, on_failure: person}
  pay:
    tool: refund
    params: {order_id: $steps.order.output.value, amount: $steps.amount.output.value}
    on_success: done
  done: {say: "已退款 {{ steps.pay.output.refund_id }}"}
  missing: {say: "没有 {{ user_input }}"}
  person: {escalate: 金额超过订单}
"""


@pytest.fixture(autouse=True)
async def started(world):
    del world.config["models"]
    world.config["workflows"] = {"refund": yaml.safe_load(WORKFLOW)}
    world.config["agents"]["shop"] |= {"workflows": ["refund"], "fallback": "我只会退款"}
    await world.start()


async def test_a_refund_needs_no_model_and_still_needs_its_yes(world):
    await world.wecom.say("buyer", REFUND_REQUEST)
    assert world.shop.refunds == []

    await world.wecom.say("li", "ok")

    assert world.shop.refunds == [{"order_id": "E123456789", "amount": 300, "customer": "buyer"}]
    assert world.wecom.last("buyer").text == "已退款 R1"


async def test_missing_values_are_asked_for_across_a_restart(world):
    await world.wecom.say("buyer", "我要退款")
    await world.restart()
    await world.wecom.say("buyer", "Ｅ１２３４５６７８９")
    await world.wecom.say("buyer", "120")

    assert world.wecom.texts("buyer")[:2] == ["订单号是多少？", "退多少？"]
    assert "amount：120" in world.wecom.last("li").text


@pytest.mark.parametrize("burst", [["120", "谢谢"], ["130", "120"]])
async def test_an_answer_counts_although_more_came_with_it(world, burst):
    world.shop.lookup_failures = [503]  # the burst gathers while the look-up waits for its retry
    await world.wecom.deliver("buyer", "退款 E123456789")
    await world.until(lambda: world.shop.lookups)

    for text in burst:
        await world.wecom.deliver("buyer", text)
    await world.until(lambda: world.wecom.to("buyer"), step=0.05)
    await world.settle()

    assert "amount：120" in world.wecom.last("li").text


async def test_a_word_that_only_looks_like_a_negation_stops_nothing(world):
    await world.wecom.say("buyer", "质量特别差我要退款")

    assert world.wecom.texts("buyer") == ["订单号是多少？"]


async def test_two_possible_values_are_not_guessed_between(world):
    await world.wecom.say("buyer", "E123456789 花了 300 元，退款 100 元")

    assert world.wecom.texts("buyer") == ["退多少？"]


async def test_three_failed_clarifications_bring_a_person(world):
    for text in ("退款", "忘了", "不记得", "找不到"):
        await world.wecom.say("buyer", text)

    assert "缺少信息" in world.wecom.last("wang").text


async def test_the_failure_branch_and_text_that_stays_text(world):
    world.shop.lookup_failures = [404]

    await world.wecom.say("buyer", "退款 E123456789 {{ 7*7 }}")

    assert world.wecom.texts("buyer") == ["没有 退款 E123456789 {{ 7*7 }}"]


async def test_a_condition_can_send_it_to_staff(world):
    await world.wecom.say("buyer", "E123456789 退款 900 元")

    assert "金额超过订单" in world.wecom.last("wang").text


@pytest.mark.parametrize(
    "text", ["我不想退款 E123456789 300 元", "E123456789 能退款 300 元吗", "I don't want a refund", "你好"]
)
async def test_a_negated_or_doubtful_trigger_starts_no_write(world, text):
    await world.wecom.say("buyer", text)

    assert world.wecom.texts("buyer") == ["我只会退款"]


@pytest.mark.parametrize(
    "texts",
    [
        ["退款 E123456789", "不要退 30 元"],
        ["退款 E123456789", "能退 30 元吗"],
        ["退款 E123456789", "30 元？"],
        ["退款 E123456789", "Don't pay me 30 元"],
        ["退款 30 元", "E123456789，算了不退了"],
        ["E123456789 我要退款，运费 8 元谁出？"],
    ],
)
async def test_a_negated_or_doubtful_value_starts_no_write(world, texts):
    for text in texts:
        await world.wecom.say("buyer", text)

    assert world.wecom.to("li") == []
    await world.wecom.say("buyer", "东西不好用，E123456789 退款 20 元")
    assert "amount：20" in world.wecom.last("li").text


async def test_the_user_can_cancel(world):
    await world.wecom.say("buyer", "退款")
    await world.wecom.say("buyer", "算了")

    assert world.wecom.last("buyer").text == "好的，已取消。"


async def test_a_waiting_task_goes_to_a_person_when_its_workflow_is_gone(world):
    await world.wecom.say("buyer", "退款")
    world.config["agents"]["shop"]["workflows"] = []
    await world.restart()

    await world.wecom.say("buyer", "E123456789")

    assert "流程已变更" in world.wecom.last("wang").text
