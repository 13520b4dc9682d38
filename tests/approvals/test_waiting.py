"""Reminders, deputies, group chats, and what the requester can do meanwhile."""

import pytest

from tests.approvals.asking import HOUR, ORDER, OTHER, answer, ask, paid, requests, start, words
from tests.fakes.dingtalk import FakeDingTalk
from tests.fakes.mail import FakeMail
from tests.fakes.model import call

GROUP = "cidFinance=="


async def test_a_reminder_then_the_deputy_then_expiry(world):
    world.config["people"]["li"]["deputy"] = "zhao"
    await start(world)
    await ask(world)

    await world.advance(4 * HOUR + 1)
    assert "仍在等您答复" in world.wecom.last("li").text and world.wecom.to("zhao") == []
    await world.restart()
    assert len(world.wecom.to("li")) == 2

    await world.advance(4 * HOUR)
    assert len(requests(world, "zhao")) == 1

    await world.kill()
    world.clock.advance(16 * HOUR)
    await world.start()
    await answer(world, "zhao")
    assert paid(world) == [] and "没有在期限内" in world.wecom.last("buyer").text
    assert "已过期" in world.wecom.last("li").text


@pytest.mark.parametrize("why", ["delay", "leave", "unreachable"])
async def test_a_deputy_decides(world, why):
    world.config["people"]["li"] |= {"deputy": "zhao", "leave": ["2000-01-01..2100-01-01"] * (why == "leave")}
    world.wecom.unknown_users = {"li"} if why == "unreachable" else set()
    await start(world)
    await ask(world)
    await world.advance(8 * HOUR + 1 if why == "delay" else 1)
    await world.restart()

    await answer(world, "zhao")

    assert paid(world) == [300]
    assert ["zhao已同意" in text for text in world.wecom.texts("li")[-1:]] == [True] * (why == "delay")


async def test_a_deputy_does_not_approve_their_own_request(world):
    world.config["people"]["li"]["deputy"] = "zhao"
    await start(world)
    await ask(world, user="zhao")
    await world.advance(8 * HOUR + 1)

    await world.wecom.say("zhao", "ok")

    assert (requests(world, "zhao"), paid(world)) == ([], [])


@pytest.mark.parametrize("fault", ["refuses", "is down"])
async def test_the_next_address_gets_it_when_the_first_fails(world, fault):
    ding = await world.add("ding", FakeDingTalk("webhook"))
    world.config["people"]["li"]["addresses"] = ["ding:li01", "wecom:li"]
    ding.down, ding.unknown_users = fault == "is down", {"li01"} if fault == "refuses" else set()
    await start(world)
    await ask(world)

    await world.until(lambda: requests(world, "li"), step=10)
    await answer(world, "li")

    assert paid(world) == [300]


async def in_group(world, mode):
    ding = await world.add("ding", FakeDingTalk("webhook"))
    for key in ("li", "qian", "sun"):
        world.add_person(key, "finance", f"ding:{key}")
    world.add_person("wang", "support", "ding:wang")
    world.config["teams"] = {"finance": {"chat": f"ding:{GROUP}"}}
    await start(world, {"by": "finance", "mode": mode})
    await ding.say("sun", words(300))
    await world.restart()
    return lambda: [message for message in ding.received if message.chat == GROUP]


async def test_in_a_group_only_an_approver_who_names_the_request_decides(world):
    group = await in_group(world, "any")
    (asked,) = group()

    for user in ("stranger", "wang", "sun"):
        for text in ("ok", "no"):
            await world.ding.say(user, f"{asked.reference} {text}", chat=GROUP)
            assert user == "stranger" or "不算数" in group()[-1].text
    await world.ding.say("li", "ok", chat=GROUP)
    assert paid(world) == []

    await world.ding.say("li", "ok", quote=asked, chat=GROUP)
    await world.ding.say("qian", f"{asked.reference} no", chat=GROUP)
    assert paid(world) == [300]
    assert any("li已同意" in text for text in world.ding.texts("qian"))
    assert any("li已同意" in message.text for message in group())


async def test_in_a_group_each_of_all_counts_once(world):
    group = await in_group(world, "all")
    yes = f"{group()[0].reference} ok"

    await world.ding.say("li", yes, chat=GROUP)
    assert "已同意：li" in group()[-1].text
    await world.ding.say("li", yes, chat=GROUP)
    assert paid(world) == []

    await world.ding.say("qian", yes, chat=GROUP)
    assert paid(world) == [300]


@pytest.mark.parametrize("reply", ["确认", "取消", None])
async def test_confirm_comes_first_and_is_no_approval(world, reply):
    world.config["tools"]["refund"]["confirm"] = True
    await start(world)
    await ask(world)
    assert "请确认" in world.wecom.last("buyer").text and requests(world, "li") == []
    await world.restart()

    await (world.wecom.say("buyer", reply) if reply else world.advance(24 * HOUR + 1))
    assert paid(world) == []

    await world.wecom.say("li", "ok")
    assert paid(world) == ([300] if reply == "确认" else [])


async def test_the_customer_withdraws_the_one_they_name(world):
    await start(world)
    await ask(world, 300)
    await ask(world, 200, OTHER)
    await world.restart()

    await world.wecom.say("buyer", "撤回申请")
    assert "撤回哪一个" in world.wecom.last("buyer").text
    await world.wecom.say("buyer", f"撤回申请 {ORDER}")
    assert "已撤回" in world.wecom.last("li").text
    await answer(world, "li", which=0)
    await answer(world, "li", which=1)

    assert paid(world) == [200]


@pytest.mark.parametrize(
    ("named", "left"), [("SO-24-001", [99.5]), ("300", [99.5]), ("99.50", [300]), ("XO-24-001", [300, 99.5])]
)
async def test_a_withdrawal_names_an_order_with_dashes_or_an_amount_however_it_is_written(world, named, left):
    world.config["tools"]["refund"]["input"]["properties"]["order_id"] = {"type": "string"}
    await start(world)
    for order, amount in (("SO-24-001", 300.0), ("SO-24-002", 99.5)):
        world.model.play(call("refund", order_id=order, amount=amount))
        await ask(world, amount, order)

    await world.wecom.say("buyer", f"撤回申请 {named}")
    await answer(world, "li", which=0)
    await answer(world, "li", which=1)

    assert paid(world) == left


@pytest.mark.parametrize(
    ("said", "stands"),
    [(["算了"], False), (["不要撤回申请"], True), (["怎么取消退款？"], True), (["还有别的优惠吗？", "算了"], True)],
)
async def test_only_a_plain_withdrawal_withdraws(world, said, stands):
    await start(world)
    await ask(world)

    for text in said:  # the model echoes, so a question comes back as its own
        await world.wecom.say("buyer", text)
    await answer(world, "li")

    assert paid(world) == [300] * stands


async def test_changed_arguments_need_their_own_yes(world):
    await start(world)
    await ask(world, 300)

    await world.wecom.say("buyer", f"说错了，{words(200)}")
    await answer(world, "li", which=0)
    assert paid(world) == []

    await answer(world, "li", which=1)
    assert paid(world) == [200]


async def test_asking_again_in_another_mail_thread_opens_no_second_request(world):
    mail, buyer = await world.add("mail", FakeMail()), "buyer@home.example"
    await start(world)

    async def ask_by_mail(subject):
        await mail.say(buyer, words(300), subject=subject)
        await mail.say(buyer, "yes", quote=mail.last(buyer))

    await ask_by_mail("Refund")
    await world.restart()
    await ask_by_mail("Hello again")
    assert len(requests(world, "li")) == 1 and "无需重复提交" in mail.last(buyer).text

    await answer(world, "li", "no")
    await ask_by_mail("Once more")
    assert len(requests(world, "li")) == 2
