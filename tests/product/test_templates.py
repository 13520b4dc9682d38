"""The pre-sales and inventory projects as they are served: by mail, and with time passing."""

import sqlite3
from contextlib import closing

import pytest
import yaml

from agents.tools.sources.python import load_function
from gateway.schedules import Cron
from tests.fakes.mail import FakeMail
from tests.fakes.model import call
from tests.fakes.web import FakeWeb
from tests.product.processes import project

CUSTOMER, ENQUIRY = "you@example.com", "您好，27 寸显示器 20 台，能否报价？"


async def serve(world, template, **additions):
    world.config = yaml.safe_load(project(world.folder, template).read_bytes()) | {"server": {"port": 0}} | additions
    await world.add("desk", FakeWeb(visitors=False))
    if "mail" in world.config["channels"]:
        await world.add("mail", FakeMail())
    await world.start()


def has_a_price(world, customer=CUSTOMER):
    return any("¥" in text or "28500" in text for text in world.mail.texts(customer))


@pytest.mark.parametrize("template", ["pre-sales", "inventory"])
async def test_a_new_project_is_ready_with_no_key_model_or_mail_server(world, template):
    world.config = yaml.safe_load(project(world.folder, template).read_bytes()) | {"server": {"port": 0}}
    await world.start()

    async with world.http.get(f"{world.url}/readyz") as response:
        assert response.status == 200


async def test_a_quote_by_mail_asks_for_what_is_missing_and_leaves_only_after_a_yes(world):
    await serve(world, "pre-sales")
    await world.mail.say(CUSTOMER, "您好，我们想添些设备。", subject="询价")
    for question, answer in (("哪款产品", "27 寸显示器"), ("需要多少", "20 台"), ("等待审批", "ok")):
        assert question in world.mail.last(CUSTOMER).text
        await world.mail.say(CUSTOMER, answer, quote=world.mail.last(CUSTOMER))
    await world.restart()
    await world.desk.catch_up()
    assert "20 × ¥1425 = ¥28500" in world.desk.last("li").text and not has_a_price(world)

    await world.desk.say("li", "ok")

    quote = world.mail.last(CUSTOMER)
    assert "20 × ¥1425 = ¥28500" in quote.text and "询价" in quote.raw["Subject"]


@pytest.mark.parametrize("ending", ["no 太低", "太低了", "silence", "new price"])
async def test_no_quote_leaves_without_a_yes_to_its_figures(world, ending):
    await serve(world, "pre-sales")
    await world.mail.say(CUSTOMER, ENQUIRY)

    if ending == "silence":
        await world.advance(86_401)
    elif ending == "new price":
        load_function("sales.py:quote_draft", world.folder).__globals__["PERCENT_PAID"]["gold"] = 90
    await world.desk.say("li", "ok" if ending in ("silence", "new price") else ending)

    assert len(world.mail.to(CUSTOMER)) == (1 if ending == "太低了" else 2) and not has_a_price(world)


async def test_what_needs_a_person_reaches_sales_and_not_the_approver(world):
    await serve(world, "pre-sales")
    cases = [
        ("new@example.net", ENQUIRY, "查不到这位客户"),
        (CUSTOMER, "请报价显示器 5 台", "匹配度只有 0.5"),
        (CUSTOMER, "请报价 27 寸显示器和激光打印机各 2 台", "匹配度只有 0.5"),
        (CUSTOMER, "请报价 MON-027 1,000 台", "大额询价 1425000"),
    ]

    for number, (sender, text, cause) in enumerate(cases, 1):
        await world.mail.say(sender, text)
        await world.desk.catch_up()
        assert len(world.desk.to("wang")) == number and cause in world.desk.last("wang").text
        assert "人工客服" in world.mail.last(sender).text and not has_a_price(world, sender)
    assert world.desk.to("li") == []


async def test_a_model_starts_the_quote_and_never_sees_the_draft(world):
    await serve(world, "pre-sales", models={"default": world.model.config()})
    world.model.play(call("start_quote"), "请稍候。")

    await world.mail.say(CUSTOMER, "27 寸显示器来 20 台")
    await world.desk.catch_up()

    assert "¥28500" in world.desk.last("li").text and not has_a_price(world)
    await world.mail.say(CUSTOMER, "先透露一下吧", quote=world.mail.last(CUSTOMER))
    assert len(world.model.requests) == 2
    assert not any(figure in str(world.model.requests) for figure in ("1425", "28500"))


async def test_stock_is_never_over_30_seconds_old_and_the_notice_comes_on_schedule(world):
    await serve(world, "inventory")
    await world.desk.say("chen", "SKU-1001 库存")
    with closing(sqlite3.connect(database := world.folder / "data" / "warehouse.db")) as db, db:
        db.execute("UPDATE items SET on_hand = 5 WHERE sku = 'SKU-1001'")
    await world.advance(30)
    await world.desk.say("chen", "SKU-1001 库存")
    assert ["现有 8" in text for text in world.desk.texts("chen")] == [True, False]

    cron, now = Cron("0 9 * * 1-5", world.gateway.services.timezone), world.clock.now()
    await world.advance(cron.after(now) - now)
    await world.until(lambda: world.desk.to("li"))
    assert "SKU-1001 降噪耳机：现有 5" in world.desk.last("li").text

    await world.desk.say("chen", "SKU-1001 库存")
    database.write_text("not a database" * 100)
    await world.advance(30)
    await world.desk.say("chen", "SKU-1001 库存")
    assert "人工客服" in world.desk.last("chen").text and "现有" not in world.desk.last("chen").text
