"""The guards hold behind $ref and anyOf, and on the calls that the gateway makes by itself."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator, SchemaError

from agents.tools.schemas import check_schema
from gateway.config.document import ConfigError
from tests.fakes.dingtalk import FakeDingTalk
from tests.fakes.model import call
from tests.world import REFUND_REQUEST

ORDER = "E123456789"
DEFS = {"ref": {"type": "string", "x-tag": "identity:transaction_id"}, "count": {"type": "integer"}}


def optional(schema):
    return {"anyOf": [schema, {"type": "null"}]}


@pytest.mark.parametrize(
    ("field", "schema", "value", "sent"),
    [
        ("ref", {"$ref": "#/$defs/ref"}, "T5", None),
        ("refs", optional({"type": "array", "items": {"$ref": "#/$defs/ref"}}), ["T5"], None),
        ("count", optional({"$ref": "#/$defs/count"}), "３", "3"),
        ("shop_id", optional({"enum": ["north"]}), "north", "north"),
        ("address", {"enum": ["1 Elm Road"]}, "1 Elm Road", "1 Elm Road"),
        ("shop_ids", {"items": {"enum": ["north"]}}, ["north"], "north"),
        ("userID", {}, "u7", None),
        ("order_no", {}, "77", None),
        ("page_no", {}, "77", "77"),
        ("postalCode", {}, "310000", None),
        ("address", {"type": "object"}, {"line1": "1 Elm Road"}, None),
        ("email", {}, "li@example.com", None),
        ("email", {}, "wang.li@example.com", "wang.li@example.com"),
    ],
)
async def test_coercion_and_provenance_reach_every_field(world, field, schema, value, sent):
    takes = world.config["tools"]["order_lookup"]["input"]
    takes["properties"][field], takes["$defs"] = schema, DEFS
    world.model.play(call("order_lookup", order_id=ORDER, **{field: value}), "sorry")
    await world.start()

    await world.wecom.say("buyer", f"{ORDER}, write to wang.li@example.com.")

    assert [lookup[field] for lookup in world.shop.lookups] == ([sent] if sent else [])
    assert sent or "invented_value" in world.model.requests[-1]["messages"][-1]["content"]


async def test_parameters_under_all_of_are_sent_and_no_spelling_of_a_bound_one_is(world):
    takes = world.config["tools"]["order_lookup"]["input"]
    takes |= {"allOf": [{"properties": {"count": {"type": "integer"}}}], "additionalProperties": True}
    world.model.play(call("order_lookup", order_id=ORDER, count="３", Customer="victim"), "done")
    await world.start()

    await world.wecom.say("buyer", ORDER)

    assert world.shop.lookups == [{"order_id": ORDER, "count": "3", "customer": "buyer"}]


async def test_an_id_at_the_start_of_a_line_in_a_result_is_vouched_for(world):
    world.shop.orders[ORDER]["note"] = "replaced by\nE000000002"
    world.model.play(call("order_lookup", order_id=ORDER), call("order_lookup", order_id="E000000002"), "done")
    await world.start()

    await world.wecom.say("buyer", ORDER)

    assert [lookup["order_id"] for lookup in world.shop.lookups] == [ORDER, "E000000002"]


async def test_a_fallback_must_be_bound_as_its_tool_is(world):
    tools = world.config["tools"]
    tools["replica"] = tools["order_lookup"] | {"bind": {}}
    tools["order_lookup"]["errors"] = {"default": {"then": "fallback", "tool": "replica"}}

    with pytest.raises(ConfigError, match="replica is not bound"):
        await world.start()


async def test_a_bound_status_look_up_never_answers_into_a_group(world):
    await world.add("ding", FakeDingTalk("webhook"))
    status = {"tool": "order_lookup", "params": {"order_id": "$arguments.order_id"}, "done": "result.status"}
    changes = {"access": "write", "approval": None, "bind": {}, "recheck": [], "idempotent": False, "status": status}
    world.config["tools"]["refund"] |= changes
    world.shop.refund_failures = [503]
    world.model.play(call("refund", order_id=ORDER, amount=300), "done")
    await world.start()

    await world.ding.say("buyer", REFUND_REQUEST, chat="cidGroup")

    assert len(world.shop.refund_calls) == 1 and world.shop.lookups == []


async def test_a_write_clears_the_reads_of_every_id_that_it_names(world):
    refund = world.config["tools"]["refund"]
    refund |= {"access": "write", "approval": None, "recheck": []}
    refund["input"]["properties"]["credit_to"] = {"type": "string"}
    world.shop.orders["E000000002"] = dict(world.shop.orders[ORDER])
    look = call("order_lookup", order_id="E000000002")
    world.model.play(look, call("refund", order_id=ORDER, amount=300, credit_to="E000000002"), look, "done")
    await world.start()

    await world.wecom.say("buyer", f"{REFUND_REQUEST} E000000002")

    assert len(world.shop.refunds) == 1 and len(world.shop.lookups) == 2


async def test_a_watched_fact_that_a_write_has_outdated_is_read_again(world):
    world.config["tools"]["refund"] |= {"access": "write", "approval": None, "recheck": ["status"]}
    refunds = [call("refund", order_id=ORDER, amount=amount) for amount in (300, 200)]
    world.model.play(call("order_lookup", order_id=ORDER), refunds[0], "done", refunds[1], "done")
    await world.start()

    await world.wecom.say("buyer", REFUND_REQUEST)
    world.shop.orders[ORDER]["status"] = "refunded"
    await world.wecom.say("buyer", "200 more")

    assert len(world.shop.refund_calls) == 1


async def test_a_fact_that_is_doubtful_when_read_again_carries_no_write(world):
    world.config["tools"]["order_lookup"] |= {"confidence": "sure", "output": None}
    world.shop.orders[ORDER]["sure"] = 0.9
    await world.start()

    await world.wecom.say("buyer", REFUND_REQUEST)
    world.shop.orders[ORDER]["sure"] = 0.2
    await world.advance(60)
    await world.wecom.say("li", "ok")

    assert world.shop.refund_calls == [] and world.wecom.to("wang")


async def test_a_renamed_optional_field_is_named(world):
    fields = {"status": {"type": "string"}, "risk_score": {"type": "number"}, "updated_at": {}}
    world.config["tools"]["order_lookup"] |= {"output": {"properties": fields}, "freshness": 0}
    world.shop.orders[ORDER]["created_at"] = "today"
    await world.start()

    await world.wecom.say("first", ORDER)
    world.shop.orders[ORDER]["riskLevelScore"] = 0.9
    await world.wecom.say("second", ORDER)

    assert "delivered" in world.wecom.last("first").text
    assert "x-aliases: [riskLevelScore]" in world.model.requests[-1]["messages"][-1]["content"]


KEYWORDS = st.sampled_from(["properties", "$defs", "anyOf", "items", "not", "type", "required", "pattern", "minimum"])
SCHEMAS = st.recursive(
    st.sampled_from(["string", "(", 1, True, None]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYWORDS, inner, max_size=2),
    max_leaves=5,
)


@given(st.dictionaries(KEYWORDS, SCHEMAS, max_size=2))
def test_the_quick_schema_check_agrees_with_the_metaschema(schema):
    def passes(check):
        try:
            check(schema)
        except SchemaError:
            return False
        return True

    assert passes(check_schema) == passes(Draft202012Validator.check_schema)
