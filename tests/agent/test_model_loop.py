import json

import pytest

from tests.fakes.model import call, calls
from tests.world import REFUND_REQUEST

LOOKUP = call("order_lookup", order_id="E123456789")


def last_result(world):
    return json.loads(world.model.requests[-1]["messages"][-1]["content"])


async def test_bound_parameters_are_hidden_from_the_model_and_cannot_be_overridden(world):
    world.model.play(call("order_lookup", order_id="E123456789", customer="victim"), "done")
    await world.start()

    await world.wecom.say("Buyer", "E123456789")

    assert [tool["function"]["name"] for tool in world.model.requests[0]["tools"]] == ["order_lookup", "refund"]
    assert all(
        "customer" not in tool["function"]["parameters"]["properties"] for tool in world.model.requests[0]["tools"]
    )
    assert world.shop.lookups == [{"order_id": "E123456789", "customer": "Buyer"}]


@pytest.mark.parametrize(
    ("proposed", "error"),
    [
        (call("refund", order_id="E123456789", amount="lots"), "invalid_arguments"),
        (call("order_lookup", order_id="E999999999"), "invented_value"),
        (calls(("order_lookup", '{"order_id": "E1234')), "invalid_arguments"),
        (call("drop_tables"), "unknown_tool"),
    ],
)
async def test_a_bad_call_goes_back_to_the_model_and_never_to_the_shop(world, proposed, error):
    world.model.play(proposed, "请再说一次")
    await world.start()

    await world.wecom.say("buyer", "E123456789")

    assert (last_result(world)["error"], world.shop.lookups) == (error, [])
    assert world.wecom.texts("buyer") == ["请再说一次"]


async def test_a_model_that_loops_is_stopped_at_the_third_call(world):
    world.model.play(LOOKUP)
    await world.start()

    await world.wecom.say("buyer", "E123456789")

    assert len(world.model.requests) == 3
    assert "无法继续" in world.wecom.last("wang").text


async def test_the_assistant_message_goes_back_as_it_came_and_reasoning_reaches_nobody(world):
    world.config["models"]["default"]["extra_body"] = {"enable_thinking": False}
    world.model.play({**LOOKUP, "reasoning_content": "hmm"}, "<think>secret</think>已签收")
    await world.start()

    await world.wecom.say("buyer", "E123456789")

    assert world.model.requests[1]["messages"][-2]["reasoning_content"] == "hmm"
    assert world.model.requests[1]["enable_thinking"] is False
    assert world.wecom.texts("buyer") == ["已签收"]


async def test_a_burst_is_answered_once(world):
    world.model.may_answer.clear()
    await world.start()
    for count, text in enumerate(("一", "二", "三"), 1):
        await world.wecom.deliver("buyer", text)
        await world.until(lambda count=count: len(world.model.requests) == count)

    world.model.may_answer.set()
    await world.settle()

    assert world.wecom.texts("buyer") == ["echo: 一\n二\n三"]


async def test_after_three_restarts_it_answers_what_there_is(world):
    world.model.may_answer.clear()
    await world.start()
    for number in range(1, 6):
        await world.wecom.say("buyer", str(number))
        await world.until(lambda number=number: len(world.model.requests) == min(number, 4))

    world.model.may_answer.set()
    await world.settle()

    assert world.wecom.texts("buyer") == ["echo: 1\n2\n3\n4", "echo: 5"]


async def test_an_idempotent_write_is_retried_with_the_same_key(world):
    world.shop.refund_failures = [502]
    await world.start()
    await world.wecom.say("buyer", REFUND_REQUEST)

    await world.wecom.deliver("li", "ok")
    await world.until(lambda: "R1" in world.wecom.last("buyer").text, step=1)

    (first, _), (second, _) = world.shop.refund_calls
    assert first == second
    assert len(world.shop.refunds) == 1


async def test_python_tools_sync_and_async(world):
    (world.folder / "tools.py").write_text(
        "from agents import Refusal\n"
        "def stock(sku): return {'left': len(sku)}\n"
        "async def hold(sku, customer, idempotency_key): raise Refusal(f'{customer} {len(idempotency_key)}')\n"
    )
    schema = {"properties": {"sku": {"type": "string"}}}
    world.config["tools"] = {
        "stock": {"python": "tools.py:stock", "access": "read", "input": schema},
        "hold": {"python": "tools.py:hold", "access": "write", "input": schema, "bind": {"customer": "sender.address"}},
    }
    world.config["agents"]["shop"]["tools"] = ["stock", "hold"]
    world.model.play(calls(("stock", {"sku": "abc"}), ("hold", {"sku": "abc"})), "done")
    await world.start()

    await world.wecom.say("buyer", "abc")

    results = [json.loads(message["content"]) for message in world.model.requests[-1]["messages"][-2:]]
    assert results == [{"left": 3}, {"error": "refused", "detail": "wecom:buyer 26"}]
