import asyncio
import random
import re

from gateway import customers, memories, records
from gateway.outbox import undelivered
from gateway.store import Entry, open_store
from tests.fakes.dingtalk import FakeDingTalk
from tests.fakes.mail import FakeMail, bounce
from tests.fakes.web import FakeWeb
from tests.retention.commands import on_disk, replyline, stored
from tests.world import REFUND_REQUEST

PICTURE = b"\x89PNG\r\n\x1a\n" + b"SECRET-pixels" * 50


async def test_a_person_goes_from_every_desk_and_who_decided_what_stays(world, store_url):
    world.config["store"] = store_url
    await world.start()
    store = world.gateway.services.store
    await world.wecom.say("buyer", f"{REFUND_REQUEST} SECRET-address")
    await world.wecom.say("li", "ok", quote=world.wecom.last("li"))
    await world.wecom.say("buyer", "转人工")
    await world.wecom.send_picture("buyer", PICTURE)
    await world.wecom.say("buyer", "SECRET-phone")
    ticket = world.wecom.to("wang")[0].reference
    await world.wecom.say("wang", f"{ticket} 您好 SECRET-name")
    await world.wecom.say("wang", f"{ticket} /note SECRET-note")
    await world.wecom.say("buyer2", "订单 E987654321 退款 200 元 KEEP-this")
    waiting = world.wecom.last("li")
    for address in ("wecom:buyer", "mail:b@example.com"):
        await customers.link(store, address, "C1")
    await store.put(Entry(memories.key_of("C1"), '["SECRET-memory"]'))

    refused = await replyline(world, "forget", "wecom:buyer")
    assert (refused.exit_code, "Nothing was erased" in refused.output, "ticket " in refused.output) == (1, True, True)
    before = await stored(world)
    assert all(f"SECRET-{kind}" in before for kind in ("address", "pixels", "phone", "name", "note", "memory"))

    await world.wecom.say("wang", f"{ticket} /close")
    done = await replyline(world, "forget", "wecom:Buyer")

    assert (done.exit_code, "mail:b@example.com" in done.output) == (0, True)
    after = await stored(world)
    assert "SECRET" not in after
    assert "KEEP-this" in after
    assert await customers.linked(store, "wecom:buyer") is None
    for index in ("in/", "list/references/"):
        assert {entry.value async for entry in store.entries(index)} & {"wecom:buyer", "wecom:buyer2"} == {
            "wecom:buyer2"
        }
    if not store.shared:
        assert b"SECRET" not in on_disk(world)
    record = (await records.listed(store, "approvals", open_only=False))[0][-1]
    assert (record.decisions[0].person, record.status, record.outcome) == ("li", "approved", "done")
    assert (record.arguments["order_id"], record.arguments["amount"]) == ("E123456789", 300)

    await world.wecom.say("buyer", "在吗")
    assert [message["content"] for message in world.model.requests[-1]["messages"][1:]] == ["在吗"]
    await world.restart()
    await world.wecom.say("li", "ok", quote=waiting)
    assert [refund["amount"] for refund in world.shop.refunds] == [300, 200]


async def test_every_mail_thread_goes_with_no_gateway_and_the_channel_removed(world, monkeypatch):
    monkeypatch.setattr("gateway.cli.data._PICKED_UP_IN", 0)
    await world.add("mail", FakeMail())
    await world.start()
    for sender, text in (
        ("ann@example.com", "SECRET one"),
        ("ann@example.com", "SECRET two"),
        ("ann@example.com.au", "KEEP"),
    ):
        await world.mail.say(sender, text)
    await world.kill()
    del world.config["channels"]["mail"]
    assert b"SECRET" in on_disk(world)

    done = await replyline(world, "forget", "mail:ann@example.com")

    assert (done.exit_code, "conversations: 2" in done.output) == (0, True)
    assert (b"SECRET" in on_disk(world), b"KEEP" in on_disk(world)) == (False, True)
    assert (await replyline(world, "forget", "mail:nobody@example.com")).exit_code == 1
    assert (await replyline(world, "forget", "ann")).exit_code == 2


async def test_web_transcripts_lose_the_person_and_staff_keep_the_rest(world):
    await world.add("web", FakeWeb())
    world.add_person("wang", "support", "web:wang")
    await world.start()
    await world.web.say("other", "转人工 KEEP")
    await world.web.say("buyer", "SECRET")
    await world.web.say("buyer", "转人工")
    await world.web.catch_up()
    await world.web.say("wang", "SECRET answer", quote=world.web.last("wang"))
    await world.web.say("wang", "/close", quote=world.web.last("wang"))

    assert (await replyline(world, "forget", "web:buyer")).exit_code == 0

    assert b"SECRET" not in on_disk(world)
    assert (await world.web.read("buyer"))["messages"] == []
    assert "KEEP" in str(await world.web.read("wang"))


async def test_no_fragment_stays_in_the_pages_of_a_busy_sqlite_file(tmp_path):
    store, dice, people = await open_store("sqlite:///busy.db", tmp_path), random.Random(1), range(1000)

    def text(person):
        return f"SECRET{person}x " * dice.randint(1, 30)

    for version in range(10):
        entries = [Entry(f"{person}/{version % 3}", text(person)) for person in dice.sample(people, len(people))]
        await asyncio.gather(*map(store.put, entries))
    await asyncio.gather(*(store.put(Entry(f"{person}/{n}", None)) for person in people[::3] for n in range(3)))
    await store.scrub(thorough=True)

    left = {int(n) for file in tmp_path.iterdir() for n in re.findall(rb"SECRET(\d+)x", file.read_bytes())}
    await store.close()
    assert left == set(people) - set(people[::3])


async def test_a_person_goes_from_each_group_and_from_the_team_s_and_other_members_stay(world):
    await world.add("ding", FakeDingTalk("webhook"))
    world.add_person("qian", "finance", "ding:qian")
    world.config["teams"] = {"finance": {"chat": "ding:cidTeam=="}}
    await world.start()
    for user, text, chat in (("ann", "SECRET", "cidA=="), ("ann", "SECRET", "cidB=="), ("anna", "KEEP", "cidA==")):
        await world.ding.say(user, text, chat=chat)
    await world.ding.say("ann", f"{REFUND_REQUEST} SECRET")
    await world.wecom.say("li", "no, SECRET", quote=world.wecom.last("li"))
    assert any("SECRET" in message.text for message in world.ding.received if message.chat == "cidTeam==")

    done = await replyline(world, "forget", "ding:ann")

    assert (done.exit_code, "conversations: 3" in done.output) == (0, True)
    assert (b"SECRET" in on_disk(world), b"KEEP" in on_disk(world)) == (False, True)


async def test_mail_threads_go_with_their_subjects_requests_and_undelivered_messages(world):
    await world.add("mail", FakeMail())
    await world.start()
    store, ann = world.gateway.services.store, "ann@example.com"
    await world.mail.say(ann, f"{REFUND_REQUEST} SECRET", subject="SECRET refund")
    await world.mail.say(ann, "确认", quote=world.mail.last(ann))
    await world.wecom.say("li", "ok", quote=world.wecom.last("li"))
    await world.mail.say(ann, "SECRET again", subject="SECRET other")
    await world.mail.hand_over(bounce(world.mail.last(ann)))
    await world.settle()
    await world.wecom.say("wang", f"{world.wecom.last('wang').reference} /close")
    assert len(world.shop.refunds) == 1 and await undelivered.latest(store, "", 9)

    done = await replyline(world, "forget", f"mail:{ann}")

    assert (done.exit_code, "conversations: 2" in done.output) == (0, True)
    assert b"SECRET" not in on_disk(world)
    assert await undelivered.latest(store, "", 9) == []


async def test_a_file_that_staff_sent_to_a_customer_goes_with_the_customer_and_not_with_them(world):
    await world.add("mail", FakeMail())
    world.add_person("wang", "support", "mail:wang@example.com")
    await world.start()
    await world.wecom.say("buyer", "转人工")
    ticket = world.mail.last("wang@example.com")
    await world.mail.say("wang@example.com", "See this", quote=ticket, files=[("a.png", PICTURE)])
    await world.wecom.send_picture("buyer", PICTURE.replace(b"pixels", b"photo"))
    await world.mail.say("wang@example.com", "/close", quote=ticket)

    for address, is_kept in (("mail:wang@example.com", True), ("wecom:buyer", False)):
        assert (await replyline(world, "forget", address)).exit_code == 0
        left = await stored(world)
        assert ("SECRET-pixels" in left, "SECRET-photo" in left) == (is_kept, is_kept)
