"""The fact pack, and staff at work on each platform and in groups."""

import pytest

from gateway import records
from tests.fakes.dingtalk import FakeDingTalk
from tests.fakes.mail import FakeMail
from tests.fakes.slack import FakeSlack
from tests.world import REFUND_REQUEST

PNG = b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR" + bytes(range(200))
PLATFORMS = {"ding": lambda: FakeDingTalk("webhook"), "slack": FakeSlack, "mail": FakeMail}


async def staffed(world, name):
    platform = world.wecom if name == "wecom" else await world.add(name, PLATFORMS[name]())
    world.config["channels"][name]["rate_limit"] = False
    for key, team in (("wang", "support"), ("sun", "tech")):
        world.add_person(key, team, f"{name}:{platform.user(key)}")
    return platform, platform.user("wang"), platform.user("sun")


async def record(world):
    (only,), _ = await records.listed(world.gateway.services.store, "tickets", open_only=False)
    return only


def files_of(platform, user):
    return [data for message in platform.received + platform.files if message.user == user for _, data in message.files]


async def send_picture(platform, user, ticket, data):
    if platform.name == "mail":
        await platform.say(user, "", quote=ticket, files=[("label.png", data)])
    elif platform.name == "slack":
        await platform.say(user, "", quote=ticket, files=[platform.file("label.png", "image/png", data)])
    else:
        if platform.name == "ding":
            await platform.say(user, "", msgtype="picture", text=None, content={"downloadCode": platform.file(data)})
        else:
            await platform.send_picture(user, data)
        await platform.say(user, f"{ticket.reference} /send")


@pytest.mark.parametrize("name", ["wecom", *PLATFORMS])
async def test_claim_answer_note_transfer_and_close_with_files_both_ways(world, name):
    platform, wang, sun = await staffed(world, name)
    await world.start()
    await world.wecom.say("buyer", "转人工")
    ticket = platform.last(wang)

    for text in ("/claim", "我来看看", "/note 老客户"):
        await world.advance(6)
        await platform.say(wang, text, quote=ticket)
    await world.wecom.send_picture("buyer", PNG)
    await world.advance(6)
    await send_picture(platform, wang, ticket, PNG + b"label")
    await world.restart()
    await world.advance(6)
    await platform.say(wang, "/transfer tech 固件", quote=ticket)
    theirs = platform.to(sun)[0]
    for text in ("请重启", "/close 已换新"):
        await world.advance(6)
        await platform.say(sun, text, quote=theirs)
    await world.wecom.say("buyer", "在吗")

    assert files_of(platform, wang) == files_of(platform, sun) == [PNG]
    assert files_of(world.wecom, "buyer") == [PNG + b"label"]
    assert "诉求" not in ticket.text and "wang: 老客户" in theirs.text and "wang: 固件" in theirs.text
    closed = "本次人工服务已结束。还有其他问题可以继续问我。"
    assert world.wecom.texts("buyer")[1:] == ["人工客服wang已接入。", "我来看看", "请重启", closed, "echo: 在吗"]
    assert "请重启" in str(world.model.requests[-1]) and "老客户" not in str(world.model.requests[-1])
    kept = await record(world)
    assert (kept.status, kept.pack.notes[-1]) == ("closed", "sun: 已换新")


async def in_group(world, name, chat):
    platform, wang, sun = await staffed(world, name)
    world.config["teams"] = {"support": {"members": ["sun"], "chat": f"{name}:{chat}"}}
    await world.start()
    await world.wecom.say("buyer", "转人工")
    (ticket,) = platform.received
    assert ticket.chat == chat
    await world.advance(6)
    return platform, wang, sun, ticket


@pytest.mark.parametrize(("name", "chat"), [("ding", "cidSupport"), ("slack", "CSUPPORT")])
async def test_two_cannot_claim_one_ticket_in_a_group(world, name, chat):
    platform, wang, sun, ticket = await in_group(world, name, chat)

    await platform.say(platform.user("outsider"), "不是客服", quote=ticket, chat=chat)
    for user in (wang, sun):
        await platform.deliver(user, f"我是{user}", quote=ticket, chat=chat)
    await world.settle()
    await world.restart()
    await world.advance(6)
    await platform.say(sun, "/close", quote=ticket, chat=chat)
    await world.wecom.say("buyer", "包装破了")

    assert world.wecom.texts("buyer")[1:] == [f"我是{wang}"] and (await record(world)).owner == "wang"
    assert any("wang已接单。\n您已接单" in message.text for message in platform.received)
    latest = platform.received[-1]
    assert "包装破了" in latest.text and latest.chat == chat
    assert name == "ding" or latest.raw["thread_ts"] == ticket.id


async def test_a_group_gets_back_the_ticket_of_someone_who_has_left(world):
    slack, wang, sun, ticket = await in_group(world, "slack", "CSUPPORT")
    await slack.click(wang, slack.cards[0], "/claim")
    assert (await record(world)).owner == "wang"
    del world.config["people"]["wang"]
    await world.restart()
    await world.advance(6)

    await slack.say(sun, "我来", quote=ticket)

    assert world.wecom.last("buyer").text == "我来"


async def test_the_fact_pack_by_mail_in_the_teams_language_and_as_a_record(world):
    mail, wang, _ = await staffed(world, "mail")
    world.config["teams"] = {"support": {"locale": "en"}}
    world.config["server"]["public_url"] = "https://desk.example"
    await world.start()
    await world.wecom.say("buyer", REFUND_REQUEST)
    await world.wecom.say("li", "ok")
    await world.wecom.say("buyer", "订单 E000000002 退 50 元")
    await world.advance(300)
    world.model.play("<b>We'll send 9.5 kg within a day. Bye")
    await world.wecom.send_picture("buyer", PNG)
    world.model.down = True

    await world.wecom.say("buyer", "转人工，太垃圾了")

    sent, kept = mail.last(wang), await record(world)
    page = sent.raw.get_body(("html",)).get_content()
    for part in (
        "Ticket: the customer asked for a person",
        "wecom:buyer",
        "Wants: 订单 E000000002 退 50 元",
        "order_lookup (5 min ago): order_id=E000000002",
        "Done: refund",
        "send 9.5 kg within a day",
        "Still open:",
        "Frustration: ",
        "Attachments: photo.png",
        f"Trace {kept.pack.trace} https://desk.example/console/tickets/{kept.id}",
    ):
        assert part in sent.text and part in page
    assert "<b>" not in page and sent.files == (("photo.png", PNG),)
    assert kept.pack.verified and kept.pack.done[0].values["refund_id"] == "R1"
    assert kept.pack.promised[-1] == "<b>We'll send 9.5 kg within a day" and len(kept.pack.open) == 1


async def test_a_crowded_pack_fits_one_screen_and_the_customers_words_follow_whole(world):
    await world.add("mail", FakeMail())
    world.shop.orders.default_factory = lambda: {f"field{n}": "x" * 200 for n in range(30)}
    await world.start()
    plea = "转人工 " + "请看一下，" * 60 + "13800138000"
    for n in range(5):
        await world.wecom.say("buyer", f"E00000000{n} 到哪了")
    await world.wecom.say("buyer", plea)

    pack, _, rest = "\n".join(world.wecom.texts("wang")).partition("/结单")
    assert len(pack) < 800 and pack.count("\n") < 20 and "E000000004" in pack and "13800138000" in rest
    await world.mail.say("someone@home.example", "转人工")
    assert "身份未验证" in world.wecom.last("wang").text


async def test_files_with_a_command_are_not_dropped_in_silence(world):
    mail, wang, sun = await staffed(world, "mail")
    await world.start()
    await world.wecom.say("buyer", "转人工")

    await mail.say(wang, "/transfer tech", quote=mail.last(wang), files=[("log.png", PNG)])
    await mail.say(sun, "/close", quote=mail.to(sun)[0], files=[("receipt.png", PNG + b"receipt")])

    assert files_of(mail, sun) == [PNG] and not files_of(world.wecom, "buyer")
    assert any("附件不会转给客户" in text for text in mail.texts(sun))
    assert (await record(world)).status == "closed"
