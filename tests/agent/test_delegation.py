import json

import pytest
from aiohttp import web

from tests.agent.tools import ORDER, REFUND, add_tool, ran, start
from tests.fakes.model import call

DELEGATE = call("delegate_to_billing", order_id=ORDER)
REQUEST = f"{ORDER} 坏了，我的暗号是芝麻"


@pytest.fixture(autouse=True)
def billing(world):
    accepts = {"type": "object", "properties": {"order_id": {"type": "string"}}, "required": ["order_id"]}
    world.config["agents"]["billing"] = {"instructions": "You do billing.", "tools": ["refund"], "accepts": accepts}
    world.config["agents"]["shop"] |= {"tools": [], "delegates": ["billing"]}
    world.config["channels"]["wecom"]["agent"] = "shop"


async def test_a_typed_message_a_separate_context_and_an_approval_across_a_restart(world):
    await start(world, call("delegate_to_billing", order=1), DELEGATE, REFUND, "paid R1", "已为您退款。")
    await world.wecom.say("buyer", REQUEST)
    assert "invalid_arguments" in world.model.requests[1]["messages"][-1]["content"]
    assert "You do billing." in world.model.system and world.model.offered == ["refund"]
    assert json.loads(world.model.requests[2]["messages"][1]["content"]) == {"order_id": ORDER}
    assert "芝麻" not in str(world.model.requests[2]) and world.shop.refunds == []

    await world.restart()
    await world.wecom.say("li", "ok")

    assert world.model.results[1:] == [{"answer": "paid R1"}]
    assert (len(world.shop.refunds), world.wecom.last("buyer").text) == (1, "已为您退款。")


async def test_three_deep_at_most(world):
    world.config["agents"]["billing"]["delegates"] = ["billing"]
    world.model.script = lambda messages: messages[-1]["content"] if messages[-1]["role"] == "tool" else DELEGATE
    await start(world)

    await world.wecom.say("buyer", REQUEST)

    said = world.wecom.last("buyer").text
    assert said.count("answer") == 3 and "3 deep at most" in said


@pytest.mark.parametrize("ending", [["[[HUMAN]]"], ["held", "[[HUMAN]]"]], ids=["delegate", "delegator"])
async def test_a_failure_of_either_undoes_the_writes_of_both(world, ending):
    add_tool(world, "release", access="write", agent=None)
    undo = {"tool": "release", "params": {"item": "$arguments.item"}}
    add_tool(world, "hold", access="write", undo=undo)
    world.config["agents"]["billing"]["tools"] = ["hold"]
    await start(world, call("hold", item="a"), DELEGATE, call("hold", item="b"), *ending)

    await world.wecom.say("buyer", REQUEST)

    assert ran(world) == ["hold a", "hold b", "release b", "release a"]
    assert len(world.wecom.to("wang")) >= 1


async def test_a_delegates_word_backs_no_claim(world):
    await start(world, DELEGATE, "refunded", "订单已退款。")

    await world.wecom.say("buyer", REQUEST)

    assert "还没有为您办理" in world.wecom.last("buyer").text


@pytest.mark.parametrize("last_words", [["paid"], []], ids=["for the delegator", "for both"])
async def test_a_delegates_write_is_told_even_if_the_model_then_fails(world, last_words):
    await start(world, DELEGATE, REFUND, *last_words, *(web.Response(status=400) for _ in range(2)))
    await world.wecom.say("buyer", REQUEST)

    await world.wecom.say("li", "ok")

    assert sum("已完成" in text for text in world.wecom.texts("buyer")) == 1


async def test_a_delegate_starts_with_what_the_task_has_spent(world):
    world.config["agents"]["billing"]["budget"] = {"task_tokens": 10}
    await start(world, DELEGATE, "好")

    await world.wecom.say("buyer", REQUEST)

    assert len(world.model.requests) == 1 and "预算" in world.wecom.last("wang").text


async def test_a_delegates_word_is_no_source_for_an_id(world):
    invented = call("order_lookup", order_id="E999999999")
    await start(world, DELEGATE, "See E999999999.", invented, "好", tools=["order_lookup"])

    await world.wecom.say("buyer", REQUEST)

    assert (world.shop.lookups, world.model.results[-1]["error"]) == ([], "invented_value")
