"""The mailbox side, against a real Dovecot."""

import pytest

from tests.fakes.dovecot import Dovecot
from tests.fakes.mail import FakeMail
from tests.world import REFUND_REQUEST

LI, BUYER = "li@shop.example", "buyer@home.example"


@pytest.fixture
async def world(world):
    await world.add("mail", FakeMail(await world.serve(Dovecot())))
    return world


async def start(world, logs):
    await world.start()
    await world.until(lambda: any(entry["event"] == "imap.connected" for entry in logs))


def answers(world):
    return [message.text.rpartition("\n")[2] for message in world.mail.to(BUYER)]


async def test_an_approval_arrives_through_the_mailbox(world, logs):
    world.add_person("li", "finance", f"mail:{LI}")
    await start(world, logs)
    await world.wecom.say("buyer", REFUND_REQUEST)

    await world.mail.say(LI, "ok", quote=world.mail.last(LI))

    await world.until(lambda: "refunded" in world.wecom.last("buyer").text)
    assert len(world.shop.refund_calls) == 1


async def test_old_mail_is_left_downtime_is_caught_up_and_no_flag_changes(world, logs):
    await world.mail.deliver(BUYER, "old")
    await start(world, logs)
    await world.mail.deliver(BUYER, "live")
    await world.until(lambda: answers(world))
    await world.settle()

    await world.kill()
    await world.mail.deliver(BUYER, "while down")
    await world.start()

    await world.until(lambda: len(answers(world)) == 2)
    assert answers(world) == ["live", "while down"]
    assert await world.mail.mailbox.flags() <= {b"\\Recent"}


async def test_a_new_uidvalidity_answers_only_what_is_new(world, logs):
    await world.mail.deliver(BUYER, "old")
    await start(world, logs)
    await world.mail.deliver(BUYER, "answered")
    await world.until(lambda: answers(world))
    await world.settle()

    await world.kill()
    await world.mail.deliver(BUYER, "new")
    await world.mail.mailbox.admin("mailbox", "update", "-u", "support", "--uid-validity", "77", "INBOX")
    await world.start()

    await world.until(lambda: "new" in answers(world))
    await world.settle()
    assert answers(world) == ["answered", "new"] and any(entry["event"] == "imap.rescanning" for entry in logs)
