import json
import subprocess
import sys

import pytest

from tests.agent.tools import LOOKUP, ORDER, REFUND, start
from tests.fakes.dingtalk import FakeDingTalk
from tests.fakes.model import call

POLICY = "# 退货期限\n签收后七天内可以无理由退货。\n\n# 发票\n电子发票在发货后开具。\n"


async def test_the_prompt_stops_growing_and_the_first_order_id_still_works(world):
    world.config["channels"]["wecom"]["rate_limit"] = False
    await start(world, "好")
    await world.wecom.say("buyer", f"我的订单是 {ORDER}")
    sizes = {}
    for turn in range(2, 121):
        order = f"E{turn:09}"
        world.model.play(call("order_lookup", order_id=order), "已签收")
        await world.wecom.say("buyer", f"再看看 {order}")
        sizes[turn] = sum(len(each["content"] or "") + 1 for each in world.model.requests[-1]["messages"])
    assert len(world.shop.lookups) == 119 and sizes[120] <= sizes[40]
    await world.restart()

    world.model.play(LOOKUP, "已签收")
    await world.wecom.say("buyer", "最早那单呢")

    assert ORDER in world.model.requests[-2]["messages"][0]["content"]
    assert world.shop.lookups[-1]["order_id"] == ORDER


@pytest.mark.parametrize("schema", [{"$ref": "#/$defs/code"}, {"oneOf": [{"x-tag": "identity:parcel"}]}])
async def test_a_tag_is_found_wherever_the_schema_puts_it(world, schema):
    output = {"properties": {"waybill": schema}, "$defs": {"code": {"x-tag": "identity:parcel"}}}
    world.config["tools"]["order_lookup"]["output"] = output
    world.shop.orders[ORDER]["waybill"] = "SF77"
    await start(world, LOOKUP, "好")

    for text in (ORDER, *"abcdefg"):
        await world.wecom.say("buyer", text)

    assert "parcel=SF77 (order_lookup" in world.model.system


def remembered(world):
    notes = json.loads(world.model.system.partition("# Notes\n")[2]).get("remembered", [])
    return [note.partition(" ")[2] for note in notes]


async def test_memory_is_one_customers_own_and_stays_out_of_groups(world):
    ding = await world.add("ding", FakeDingTalk("webhook"))
    await start(world, memory=True)
    for note in ("对花生过敏", "住在杭州", "喜欢蓝色", "养了猫", "周末收货"):
        world.model.play(call("remember", note=note), "好")
        await ding.say("ann", note)
    await world.restart()

    await ding.say("ann", "这个有花生吗")
    assert remembered(world) == ["喜欢蓝色", "养了猫", "周末收货", "对花生过敏"]
    for platform, user in ((ding, "bob"), (world.wecom, "ann")):
        await platform.say(user, "这个有花生吗")
        assert remembered(world) == []
    world.model.play(call("remember", note="群里说的"), "好")
    await ding.say("ann", "这个有花生吗", chat="cidFans==")
    assert (remembered(world), world.model.results[-1]["error"]) == ([], "refused")


async def test_memory_follows_a_linked_customer_to_another_channel(world):
    ding = await world.add("ding", FakeDingTalk("webhook"))
    world.config["customers"] = {"codes": True}
    await start(world, call("remember", note="对花生过敏"), "好", memory=True)
    await world.wecom.say("ann", "我对花生过敏")
    await world.wecom.say("ann", "/link")

    await ding.say("ann2", world.wecom.last("ann").text.splitlines()[-1])
    await ding.say("ann2", "你好")

    assert remembered(world) == ["对花生过敏"]


@pytest.fixture
def folder(world):
    (folder := world.folder / "faq").mkdir()
    (folder / "policy.md").write_text(POLICY, encoding="utf-8")
    world.config["agents"]["shop"]["knowledge"] = {"folder": "faq"}
    return folder


async def test_an_answer_cites_its_source_and_events_hold_only_ids(world, folder):
    await start(world, "一周之内 [1]", "我不清楚")

    await world.wecom.say("ann", "退货期限是多久")
    assert "[1] 退货期限\n签收后七天内" in world.model.system
    assert world.wecom.texts("ann") == ["一周之内\n来源：policy.md › 退货期限"]
    await world.wecom.say("bob", "火星上有水吗")
    assert "Nothing matches" in world.model.system and world.wecom.texts("bob") == ["我不清楚"]

    stored = (await world.gateway.services.store.load("wecom:ann", use_snapshot=False)).events
    assert any("Consulted" in event and "policy.md#" in event for event in stored)
    assert not any("七天" in event for event in stored)


async def test_the_report_of_an_approved_write_cites_no_document_and_stays_on_the_main_model(world, folder):
    world.config["models"]["fast"] = world.model.config() | {"model": "quick"}
    await start(world, "好", REFUND, "已为您退款。")
    await world.wecom.say("ann", ORDER)
    await world.wecom.say("ann", "退货期限是多久")

    await world.wecom.say("li", "ok")

    assert "[1] 退货期限" in world.model.system and world.wecom.last("ann").text == "已为您退款。"
    assert [request["model"] for request in world.model.requests] == ["scripted", "quick", "scripted"]


async def test_with_no_model_the_paragraph_is_the_answer(world, folder):
    del world.config["models"]
    await start(world)

    await world.wecom.say("ann", "退货期限是多久")
    await world.wecom.say("ann", "火星上有水吗")

    found, missed = world.wecom.texts("ann")
    assert found == "签收后七天内可以无理由退货。\n来源：policy.md › 退货期限" and "转人工" in missed


@pytest.mark.parametrize("command", ["check", "serve"])
def test_a_bad_knowledge_folder_exits_2(tmp_path, command):
    (tmp_path / "faq").mkdir()
    (tmp_path / "faq/policy.md").write_bytes(POLICY.encode("gbk"))
    (tmp_path / "gateway.yaml").write_text("server: {port: 0}\nagents: {shop: {knowledge: {folder: faq}}}\n")

    arguments = [sys.executable, "-m", "gateway", command, "-c", str(tmp_path / "gateway.yaml")]
    result = subprocess.run(arguments, capture_output=True, text=True, timeout=30, check=False)

    assert (result.returncode, result.stdout) == (2, "") and "Traceback" not in result.stderr
    assert f"agents.shop.knowledge.folder: {tmp_path}/faq/policy.md: line 1: not UTF-8" in result.stderr
