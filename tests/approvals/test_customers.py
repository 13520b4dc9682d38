import re

import pytest

from gateway import customers
from tests.approvals.asking import OTHER, TIERS, ask, paid, requests, start, words
from tests.fakes.dingtalk import FakeDingTalk
from tests.fakes.mail import FakeMail


@pytest.fixture
async def world(world):
    await world.add("ding", FakeDingTalk("webhook"))
    world.config["customers"] = {}
    world.config["tools"]["refund"]["bind"] = {"customer": "sender.customer"}
    return world


async def code_from(platform, user):
    await platform.say(user, "/link")
    return re.search(r"/绑定 \w{10}", platform.last(user).text)[0]


def payees(world):
    return [body["customer"] for body in world.shop.refunds]


async def test_a_lookup_gives_the_id_that_tools_bind_and_totals_count_under(world):
    world.config["customers"] = {"lookup": "who"}
    world.config["tools"]["who"] = {
        "http": {"method": "GET", "url": world.shop.url + "/orders/{user}"},
        "bind": {"user": "sender.id"},
    }
    world.shop.orders["buyer"] = world.shop.orders["ann"] = {"customer_id": "C7"}
    await start(world, TIERS)

    await ask(world, 30)
    await world.restart()
    await world.ding.say("ann", words(31, OTHER))
    await ask(world, 1, "E000000001", "stranger")

    assert payees(world) == ["C7"]
    assert "累计 61" in world.wecom.last("zhao").text
    assert "查不到这位客户" in world.wecom.last("wang").text


async def test_a_code_links_one_address_for_ten_minutes_until_the_link_is_removed(world):
    await start(world, TIERS)
    code, late = await code_from(world.wecom, "buyer"), await code_from(world.wecom, "buyer")
    await world.restart()

    await world.ding.say("ann", code)
    await world.ding.say("eve", code)
    await world.advance(601)
    await world.ding.say("bob", late)
    for user in ("ann", "eve", "bob"):
        await world.ding.say(user, words(1))
    await customers.link(world.gateway.services.store, "ding:ann", None)
    await world.ding.say("ann", words(2))

    assert payees(world) == ["wecom:buyer", "ding:eve", "ding:bob", "ding:ann"]


async def test_linking_starts_no_fresh_total(world):
    await start(world, TIERS)
    await ask(world, 30)

    await world.wecom.say("buyer", await code_from(world.ding, "fresh"))
    await ask(world, 31, OTHER)

    assert paid(world) == [30]


async def test_by_mail_a_code_counts_only_in_a_reply(world):
    mail, buyer = await world.add("mail", FakeMail()), "buyer@home.example"
    await start(world)
    code = await code_from(world.wecom, "buyer")

    await mail.say(buyer, code, subject="My account")
    assert "请直接回复本邮件" in mail.last(buyer).text

    await mail.say(buyer, code, quote=mail.last(buyer))
    assert "已绑定" in mail.last(buyer).text


async def test_an_approver_is_not_asked_about_their_own_linked_address(world):
    await start(world, qian="finance")
    await world.wecom.say("li", await code_from(world.ding, "private"))
    assert "请在这里发送" in world.wecom.last("li").text
    await world.ding.say("private", await code_from(world.wecom, "li"))

    await world.ding.say("private", words(300))

    assert (len(requests(world, "li")), len(requests(world, "qian"))) == (0, 1)


@pytest.mark.parametrize("others", [{}, {"qian": "finance"}])
async def test_an_approver_who_is_the_same_customer_cannot_approve(world, others):
    await start(world, **others)
    for address in ("wecom:li", "ding:private"):
        await customers.link(world.gateway.services.store, address, "C1")
    await world.ding.say("private", words(300))

    await world.wecom.say("li", "ok", quote=requests(world, "li")[0])

    assert paid(world) == [] and "不算数" in world.wecom.last("li").text
    assert bool(world.wecom.to("wang")) == (not others)
    if others:
        await world.wecom.say("qian", "ok")
        assert paid(world) == [300]
