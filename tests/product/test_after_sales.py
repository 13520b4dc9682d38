"""The template's workflows and shop, on the real gateway."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from agents.tools.failure import Refusal
from agents.tools.sources.python import load_function
from tests.fakes.web import FakeWeb
from tests.product.processes import replyline
from tests.world import REFUND_REQUEST


@pytest.fixture
def shop(tmp_path):
    assert replyline("init", tmp_path).exit_code == 0
    return lambda name, *arguments: load_function(f"shop.py:{name}", tmp_path)(*arguments)


@pytest.fixture
async def ask(world, shop):
    """Says something as a customer, and gives the answer."""
    world.config = yaml.safe_load((world.folder / "gateway.yaml").read_bytes()) | {"server": {"port": 0}}
    await world.add("web", FakeWeb())
    await world.add("desk", FakeWeb(visitors=False))
    await world.start()

    async def ask(text, user="buyer"):
        known = len(world.web.to(user))
        await world.web.say(user, text)
        return "\n".join(world.web.texts(user)[known:])

    return ask


async def test_a_refund_is_paid_after_a_yes_to_that_customer_alone(world, shop, ask):
    assert "尚未执行" in await ask(REFUND_REQUEST)
    await world.restart()
    await ask("ok", user="li")  # a customer whose id is the approver's
    assert shop("refund_list", "web:buyer") == {"refunds": []}

    await world.desk.say("li", "ok")

    assert "已退款 300 元，退款单号 R000001" in world.web.last("buyer").text
    assert "已退 300 元" in await ask("查订单 E123456789")
    assert "已退 0 元" in await ask("查订单 E123456789", user="other")


async def test_what_is_missing_or_wrong_is_asked_for(world, ask):
    assert "哪个订单" in await ask("我要退款")
    assert "没有订单 E000000000" in await ask("E000000000")
    assert "最多可退 129.5 元" in await ask("我的订单号是 e123456791")
    for wrong in ("130", "0", "1.234"):
        assert f"不能退 {wrong} 元" in await ask(wrong)
    assert world.desk.to("li") == []

    await ask("129.50")
    await world.desk.say("li", "同意")

    assert "订单 E123456791 已退款 129.5 元" in world.web.last("buyer").text
    assert "已经全额退款" in await ask("E123456791 退款 1 元")


async def test_an_amount_is_taken_only_where_it_is_plain(world, ask):
    plain = {"退款，３００块": 300, "退款 ￥88.50": 88.5, "退款 60": 60, "I want a refund of 75 Yuan.": 75}
    unclear = [
        "退款 3块5",
        "退款 1万",
        "退款 2 件",
        "退款 1千500元",
        "退款 -5 元",
        "退款 ¥1.5k",
        "付了 899 元，退款 300 元",
    ]

    for number, (text, amount) in enumerate(plain.items()):
        assert f"金额 {amount}）" in await ask(f"E123456789 {text}", user=f"plain{number}"), text
    for number, text in enumerate(unclear):
        assert "要退多少" in await ask(f"E123456789 {text}", user=f"unclear{number}"), text


async def test_each_request_finds_its_workflow_in_either_language(world, ask):
    answers = {
        "E123456790 到哪了": "杭州",
        "Where is E123456790?": "杭州",
        "what is the status of E123456791": "待发货",
        "E123456789 的退款进度": "已退 0 元",
        "全部订单": "· E123456791 羊毛围巾，129.5 元",
        "My orders": "· E123456789 降噪耳机",
        "查订单 E000000000": "没有订单",
        "快递 E000000000": "没有订单",
        "我不想退款": "转人工",
        "你好": "转人工",
        "The delivery of E123456789 was broken, I want a refund of ¥100": "尚未执行",
    }

    for text, answer in answers.items():
        assert answer in await ask(text), text
    assert world.desk.to("wang") == []


async def test_a_yes_pays_nothing_once_the_order_has_changed(world, shop, ask):
    await ask(REFUND_REQUEST)
    shop("refund", "web:buyer", "E123456789", 300, "paid at the counter")

    await world.desk.say("li", "ok")

    assert "899 → 599" in world.desk.last("li").text
    assert len(shop("refund_list", "web:buyer")["refunds"]) == 1


async def test_a_broken_shop_goes_to_staff_and_is_not_called_a_missing_order(world, ask):
    (world.folder / "data" / "shop.db").write_text("not a database" * 100)

    assert "人工客服" in await ask(REFUND_REQUEST)
    assert "业务系统调用失败" in world.desk.last("wang").text


def test_the_shop_pays_once_for_a_key_and_never_more_than_was_paid(shop):
    def refund(key, amount=300):
        try:
            return shop("refund", "buyer", "E123456789", amount, key)["refund_id"]
        except Refusal:
            return None

    assert [refund("odd", amount) for amount in (0, -1, 0.001, 899.01)] == [None] * 4
    with ThreadPoolExecutor(6) as threads:
        assert set(threads.map(refund, ["same"] * 6)) == {"R000001"}
        assert [paid for paid in threads.map(refund, "abcdef") if paid] == ["R000002"]

    assert refund("same") == "R000001"
    assert shop("order_lookup", "buyer", "E123456789")["refundable"] == 299
