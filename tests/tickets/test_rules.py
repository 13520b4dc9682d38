"""Each rule names its team and priority, and a wrong one is refused at the start."""

import pytest
from typer.testing import CliRunner

from gateway import records
from gateway.cli import app
from tests.fakes.model import call, calls
from tests.world import REFUND_REQUEST


def rule(world, reason, **more):
    world.add_person("qian", "tech")
    world.config["agents"]["shop"]["escalation"] = {
        "rules": [{"reason": reason, "to": "tech", "priority": "urgent", **more}]
    }


def assert_routed(world, why):
    assert f"工单：{why} 【紧急】" in world.wecom.texts("qian")[0] and not world.wecom.to("wang")
    assert "已为您转接" in world.wecom.last("buyer").text


async def test_when_narrows_a_rule(world):
    rule(world, "asked_for_person", when="facts.total > 100")
    await world.start()
    await world.wecom.say("buyer", "E123456789")
    await world.wecom.say("buyer", "转人工")
    assert_routed(world, "客户要求人工")

    await world.wecom.say("stranger", "转人工")
    assert "wecom:stranger" in world.wecom.last("wang").text


async def test_failures(world):
    rule(world, "failures", after=2)
    world.shop.lookup_failures = [404] * 3
    world.model.play(*(call("order_lookup", order_id=f"E00000000{n}") for n in (1, 2, 3)))
    await world.start()
    await world.wecom.say("buyer", "E000000001 E000000002 E000000003")
    assert_routed(world, "业务系统调用失败")
    assert len(world.shop.lookups) == 2


async def test_clarifications(world):
    rule(world, "clarifications", after=1)
    world.config["tools"]["order_lookup"]["errors"] = {"404": {"then": "ask"}}
    world.shop.lookup_failures = [404] * 2
    await world.start()
    await world.wecom.say("buyer", "E000000001")
    assert not world.wecom.to("qian")
    await world.restart()
    await world.wecom.say("buyer", "E000000002")
    assert_routed(world, "多次询问仍缺少信息")


async def test_low_confidence(world):
    rule(world, "low_confidence")
    world.config["tools"]["order_lookup"]["confidence"] = "sure"
    world.shop.orders["E123456789"] = {"sure": 0.5}
    await world.start()
    await world.wecom.say("buyer", REFUND_REQUEST)
    assert_routed(world, "助手把握不足，没有执行")
    assert not world.wecom.to("li")


async def test_unknown_customer(world):
    rule(world, "unknown_customer")
    tools = world.config["tools"]
    tools["who"] = {
        "description": "Finds the customer.",
        "http": {"method": "GET", "url": f"{world.shop.url}/orders/none"},
        "bind": {"user": "sender.id"},
    }
    tools["order_lookup"]["bind"], world.config["customers"] = {"customer": "sender.customer"}, {"lookup": "who"}
    await world.start()
    await world.wecom.say("buyer", "E123456789")
    assert_routed(world, "查不到这位客户")


@pytest.mark.parametrize("lost", ["E000000001", "E000000002"])
async def test_a_condition_on_the_facts_of_either_order(world, lost):
    rule(world, "facts", when="facts.status == 'lost'")
    world.shop.orders[lost] = {"status": "lost"}
    await world.start()
    await world.wecom.say("other", "E123456789")
    assert not world.wecom.to("qian")
    world.model.play(calls(*(("order_lookup", {"order_id": f"E00000000{n}"}) for n in (1, 2))), "fine")

    await world.wecom.say("buyer", "E000000001 E000000002")

    assert_routed(world, "查到的情况触发了规则")


async def test_faults_name_their_key(world):
    def faults(teams, *rules):
        world.config["teams"], world.config["agents"]["shop"]["escalation"] = teams, {"rules": list(rules)}
        result = CliRunner().invoke(app, ["check", "-c", str(world.write_config())])
        assert result.exit_code == 2
        return result.stderr

    for team, expected in [
        ({"hours": ["09:75-18:00"]}, "hours.0: write hours such as"),
        ({"holidays": ["2027-02-30"]}, "holidays.0: write a date"),
        ({"members": ["nobody"]}, "members: there is no person nobody"),
        ({"chat": "ding:cid1"}, "chat: there is no channel ding"),
        ({"chat": "wecom"}, 'chat: write it as "wecom:<group id>"'),
        ({"next": "night"}, "next: there is no team night"),
    ]:
        assert f"teams.support.{expected}" in faults({"support": team})
    assert "support -> finance -> support" in faults({"support": {"next": "finance"}, "finance": {"next": "support"}})
    assert "teams.night: nobody is in this team" in faults({"night": {}})
    assert "teams.li: li is also a person's key" in faults({"li": {"members": ["wang"]}})
    for wrong, expected in [
        ({"reason": "facts"}, ": a rule on facts needs `when`"),
        ({"reason": "budget", "after": 2}, ": `after` belongs to"),
        ({"reason": "failures", "after": 2, "when": "facts.vip"}, ": only a rule on frustration"),
        ({"reason": "budget", "to": "night"}, ".to: there is no team night"),
        ({"reason": "facts", "when": "order.total > 1"}, ".when: "),
    ]:
        assert f"escalation.rules.0{expected}" in faults({}, wrong)


@pytest.mark.parametrize("is_claimed", [False, True])
async def test_a_graver_reason_raises_an_open_ticket(world, is_claimed):
    rule(world, "frustration")
    await world.start()
    await world.wecom.say("buyer", "转人工")
    ticket = world.wecom.last("wang")
    if is_claimed:
        await world.wecom.say("wang", f"{ticket.reference} /claim")

    await world.wecom.say("buyer", "再不处理我就打 12315 投诉")
    await world.restart()

    (kept,), _ = await records.listed(world.gateway.services.store, "tickets", open_only=True)
    if is_claimed:  # its owner reads the customer's words, and nobody takes it from them
        assert (kept.team, kept.owner) == ("support", "wang") and not world.wecom.to("qian")
    else:
        assert (kept.team, kept.priority) == ("tech", "urgent")
        assert "【紧急】" in world.wecom.texts("qian")[0] and "已转给tech" in world.wecom.last("wang").text
