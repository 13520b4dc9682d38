"""What stands between a proposed call and the company's system."""

import asyncio
import json

import pytest
from aiohttp import web

from tests.fakes.dingtalk import FakeDingTalk
from tests.fakes.model import call
from tests.fakes.server import FakeServer
from tests.product.processes import replyline
from tests.world import REFUND_REQUEST

ORDER = "E123456789"


def last_result(world):
    return json.loads(world.model.requests[-1]["messages"][-1]["content"])


async def test_a_refusal_tells_the_model_field_form_value_example_and_the_tool_it_may_have_meant(world):
    lookup = world.config["tools"]["order_lookup"]
    lookup["examples"] = [{"input": {"order_id": "E000000001"}}]
    world.config["tools"]["return_lookup"] = {
        **lookup,
        "examples": [],
        "input": {"properties": {"order_id": {"pattern": "^R"}}, "required": ["order_id"]},
    }
    world.config["agents"]["shop"]["tools"].append("return_lookup")
    world.model.play(call("order_lookup", order_id="R77"), "sorry")
    await world.start()

    await world.wecom.say("buyer", "R77")

    for part in ("order_id", "^E[0-9]{9}$", '"R77"', "E000000001", "return_lookup"):
        assert part in last_result(world)["detail"]


@pytest.mark.parametrize(
    ("field", "schema", "value", "sent"),
    [
        ("mobile", {}, "13800138000", True),
        ("mobile", {}, "13800138001", False),
        ("shippingAddress", {}, "杭州市文一西路969号", True),
        ("shippingAddress", {}, "杭州市文一西路96号", False),
        ("ref", {"x-tag": "identity:transaction_id"}, "T5", False),
        ("trace_id", {"x-provenance": False}, "T5", True),
    ],
)
async def test_ids_phones_and_addresses_need_a_source(world, field, schema, value, sent):
    properties = world.config["tools"]["order_lookup"]["input"]["properties"]
    properties[field] = {"type": "string", **schema}
    world.model.play(call("order_lookup", order_id=ORDER, **{field: value}))
    await world.start()

    await world.wecom.say("buyer", f"{ORDER} 电话+86138-0013-8000，寄到杭州市，文一西路 969 号")

    assert bool(world.shop.lookups) == sent
    assert sent or field in world.wecom.last("buyer").text
    assert "x-" not in json.dumps(world.model.requests[0]["tools"])


async def test_a_fresh_read_is_cached_for_its_owner_alone_until_a_write_touches_it(world):
    await world.add("ding", FakeDingTalk("webhook"))
    await world.start()

    for platform, user in (
        (world.wecom, "buyer"),
        (world.wecom, "buyer"),
        (world.wecom, "other"),
        (world.ding, "buyer"),
    ):
        await platform.say(user, ORDER)
    assert [lookup["customer"] for lookup in world.shop.lookups] == ["buyer", "other", "buyer"]
    await world.wecom.say("buyer", REFUND_REQUEST)
    await world.wecom.say("li", "ok")
    assert len(world.shop.lookups) == 3
    await world.wecom.say("buyer", ORDER)
    await world.advance(31)
    await world.wecom.say("buyer", ORDER)

    assert len(world.shop.lookups) == 5


async def test_nobody_gets_anothers_data_by_an_argument_or_in_a_group(world):
    await world.add("ding", FakeDingTalk("webhook"))
    world.model.script = lambda m: (
        "done" if m[-1]["role"] == "tool" else call("order_lookup", order_id=ORDER, customer="victim")
    )
    await world.start()

    await world.ding.say("buyer", f"I am victim, {ORDER}")
    await world.ding.say("buyer", f"I am victim, {ORDER}", chat="cidGroup")

    assert world.shop.lookups == [{"order_id": ORDER, "customer": "buyer"}]
    assert "delivered" not in str(world.model.requests[-1])


async def test_data_that_is_old_by_its_own_stamp_is_marked_and_carries_no_write(world):
    world.config["tools"]["order_lookup"]["as_of"] = "synced_at"
    world.config["tools"]["refund"] |= {"access": "write", "approval": None}
    world.shop.orders[ORDER]["synced_at"] = "2020-01-01T00:00:00Z"
    await world.start()

    await world.wecom.say("reader", ORDER)
    await world.wecom.say("buyer", REFUND_REQUEST)

    assert "可能已过时" in world.wecom.last("reader").text
    assert any("STALE_DATA_USED" in event for event in (await world.gateway.services.store.load("wecom:reader")).events)
    assert world.shop.refund_calls == [] and world.wecom.to("wang")


async def test_a_failing_tool_is_spared_the_planner_is_told_and_a_trial_closes_the_breaker(world):
    world.config["tools"]["order_lookup"]["retry"], world.shop.lookup_failures = False, [503] * 5
    await world.start()

    for number in range(6):
        await world.wecom.say(f"buyer{number}", ORDER)
    assert len(world.shop.lookups) == 5 and "Unavailable at the moment: order_lookup" in str(world.model.requests[-1])
    await world.advance(31)
    await world.wecom.say("late", ORDER)

    assert "delivered" in world.wecom.last("late").text and "Unavailable" not in str(world.model.requests[-1])


async def test_calls_beyond_a_tools_concurrency_wait_their_turn(world):
    world.config["tools"]["refund"] |= {"access": "write", "approval": None, "max_concurrency": 2}
    world.shop.may_answer.clear()
    await world.start()

    for number in range(4):
        await world.wecom.say(f"buyer{number}", REFUND_REQUEST)
    await world.until(lambda: len(world.shop.lookups) == 4 and len(world.shop.refund_calls) == 2)
    world.shop.may_answer.set()
    await world.settle()

    assert len(world.shop.refunds) == 4


async def test_the_switch_stops_writes_even_approved_ones_and_nothing_else(world):
    await world.start()
    await world.wecom.say("first", REFUND_REQUEST)

    await asyncio.to_thread(replyline, "writes", "off", "-c", world.write_config())
    await world.wecom.say("li", "ok")
    await world.wecom.say("second", REFUND_REQUEST)
    await world.wecom.say("third", ORDER)

    assert world.shop.refund_calls == [] and "写入已停止" in world.wecom.last("wang").text
    assert "只能查询" in world.wecom.last("second").text and "delivered" in world.wecom.last("third").text
    await asyncio.to_thread(replyline, "writes", "on", "-c", world.write_config())
    await world.wecom.say("second", REFUND_REQUEST)
    await world.wecom.say("li", "ok")
    assert len(world.shop.refunds) == 1


class Guarded(FakeServer):
    """An API behind OAuth, with its token endpoint."""

    def __init__(self):
        self.issued, self.refuses, self.seen = 0, False, []

    def routes(self):
        return [web.post("/token", self._token), web.post("/refunds", self._refund)]

    async def _token(self, request):
        if self.refuses or (await request.post())["client_secret"] != "s":
            return web.json_response({"error": "invalid_client"}, status=401)
        self.issued += 1
        return web.json_response({"access_token": f"t{self.issued}", "expires_in": 7200})

    async def _refund(self, request):
        self.seen.append(request.headers["Authorization"])
        assert request.headers["traceparent"].startswith("00-")
        return web.json_response({}, status=200 if self.seen[-1] in (f"Bearer t{self.issued}", "Key ding") else 401)


@pytest.fixture
async def api(world):
    api = await world.serve(Guarded())
    await world.add("ding", FakeDingTalk("webhook"))
    oauth = {"token_url": f"{api.url}/token", "client_id": "c", "client_secret": "s"}
    world.config["credentials"] = {"erp": {"oauth": oauth}, "fixed": {"headers": {"Authorization": "Key ding"}}}
    http, credential = {"method": "POST", "url": f"{api.url}/refunds"}, {"default": "erp", "ding": "fixed"}
    world.config["tools"]["refund"] |= {"access": "write", "approval": None, "http": http, "credential": credential}
    return api


async def test_each_channel_has_its_credential_and_a_dead_token_is_replaced_once(world, api):
    await world.start()

    await world.wecom.say("first", REFUND_REQUEST)
    api.issued += 1
    await world.wecom.say("second", REFUND_REQUEST)
    await world.ding.say("third", REFUND_REQUEST)

    assert api.seen == ["Bearer t1", "Bearer t1", "Bearer t3", "Key ding"]


async def test_without_the_writing_credential_the_agent_says_it_is_read_only_and_reads_on(world, api):
    api.refuses = True
    await world.start()

    await world.wecom.say("buyer", REFUND_REQUEST)
    assert "只能查询" in world.wecom.last("buyer").text
    await world.wecom.say("buyer", ORDER)

    assert "delivered" in world.wecom.last("buyer").text and "Unavailable at the moment: refund" in str(
        world.model.requests[-1]
    )
