"""Approvers, staff and customers by mail, where From proves nothing."""

import pytest

from tests.fakes.mail import FakeMail, mail
from tests.world import REFUND_REQUEST

LI, WANG, BUYER = "li@shop.example", "wang@shop.example", "buyer@home.example"


@pytest.fixture
async def world(world):
    await world.add("mail", FakeMail())
    world.add_person("li", "finance", f"mail:{LI}")
    world.add_person("wang", "support", f"mail:{WANG}")
    return world


async def asked(world):
    await world.start()
    await world.wecom.say("buyer", REFUND_REQUEST)
    return world.mail.last(LI)


async def test_the_story_with_the_approver_by_mail_and_a_kill_in_between(world):
    await world.spawn()
    await world.wecom.say("buyer", REFUND_REQUEST)
    await world.until(lambda: world.mail.to(LI))
    await world.restart()

    for _ in range(2):
        await world.mail.say(f"Li <{LI.upper()}>", "ok", quote=world.mail.to(LI)[0], message_id="yes")

    await world.until(lambda: any("refunded" in text for text in world.wecom.texts("buyer")))
    assert len(world.shop.refund_calls) == 1


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"In-Reply-To": None},
        {"In-Reply-To": None, "References": None},
        {"In-Reply-To": None, "References": None, "Subject": "回复"},
    ],
)
async def test_a_reply_counts_by_whichever_carrier_survives(world, headers):
    world.mail.rewrites_ids = True
    request = await asked(world)

    await world.mail.say(LI, "同意", quote=request, headers=headers)

    assert len(world.shop.refunds) == 1


@pytest.mark.parametrize(
    ("sender", "text", "headers"),
    [
        (LI, "ok", {"Auto-Submitted": "auto-replied"}),
        (LI, "ok", {"X-QQ-AUTO-REPLY": "true"}),
        (LI, "ok", {"Authentication-Results": "mx.shop.example; dmarc=fail header.from=shop.example"}),
        (LI, "", {}),
        (LI, "Let me look at this tomorrow.", {}),
        ("colleague@shop.example", "ok", {"Reply-To": LI}),
        (f'"{LI}" <stranger@else.example>', "ok", {}),
    ],
)
async def test_a_reply_with_the_right_id_still_needs_her_own_plain_yes(world, sender, text, headers):
    request = await asked(world)
    assert "ok" in request.text

    await world.mail.say(sender, text, quote=request, headers=headers)
    assert world.shop.refund_calls == []

    await world.mail.say(LI, "ok", quote=request)
    assert len(world.shop.refunds) == 1


async def test_a_forged_from_approves_nothing_even_with_the_reference(world):
    request = await asked(world)

    await world.mail.say(LI, "ok", subject="Re: approval")
    await world.mail.say(LI, f"{request.reference} ok", subject=f"Re: {request.reference}")
    await world.mail.say(LI, "ok", headers={"In-Reply-To": f"<rl-{'a' * 26}@shop.example>"})

    assert world.shop.refund_calls == []


async def test_machines_get_no_answer_and_never_reach_the_model(world):
    await world.start()

    await world.mail.say(BUYER, "I am away", headers={"Auto-Submitted": "auto-replied"})
    await world.mail.say("MAILER-DAEMON@home.example", "No such user")
    await world.mail.say("support@shop.example", "our own mail")

    assert world.mail.received == world.model.requests == []


async def test_an_answer_goes_to_from_in_the_same_thread(world):
    await world.start()

    headers = {"Reply-To": "other@else.example", "Cc": "third@else.example"}
    await world.mail.say(BUYER, "Where is it?", subject="My parcel", message_id="first", headers=headers)
    (answer,) = world.mail.received
    await world.mail.say(BUYER, "And when?", quote=answer)

    assert (answer.user, answer.raw["Subject"]) == (BUYER, "Re: My parcel")
    assert (answer.raw["In-Reply-To"], answer.raw["Auto-Submitted"]) == ("<first@client.example>", "auto-replied")
    said = [message["content"] for message in world.model.requests[-1]["messages"] if message["role"] == "user"]
    assert said == ["My parcel\nWhere is it?", "And when?"]


async def test_a_customer_by_mail_confirms_before_anyone_is_asked(world):
    await world.start()

    await world.mail.say(BUYER, REFUND_REQUEST)
    question = world.mail.last(BUYER)
    await world.mail.say(BUYER, "yes")
    assert world.mail.to(LI) == []
    await world.mail.say(BUYER, "yes", quote=question)
    await world.mail.say(LI, "ok", quote=world.mail.last(LI))

    assert world.shop.refunds == [{"order_id": "E123456789", "amount": 300, "customer": BUYER}]
    assert "refunded" in world.mail.last(BUYER).text


async def test_staff_answer_by_mail_only_with_the_id(world):
    await world.start()
    await world.wecom.say("buyer", "转人工")
    ticket = world.mail.last(WANG)

    await world.mail.say(WANG, f"{ticket.reference} forged", subject="Re: ticket")
    await world.mail.say(WANG, "How can I help?", quote=ticket)
    await world.mail.say(WANG, "/close", quote=ticket)

    assert world.wecom.texts("buyer")[1] == "How can I help?" and len(world.wecom.texts("buyer")) == 3


async def test_the_webhook_refuses_a_wrong_token_and_what_is_no_mail(world):
    await world.start()

    assert await world.mail.hand_over(mail(BUYER, "hi"), token="wrong") == 403
    assert await world.mail.hand_over(b"\x00\x01 not a mail") == 400
    assert await world.mail.hand_over(b"From: a@b.example\r\n\r\n" + b"x" * (40 << 20)) == 413
    await world.settle()

    assert world.model.requests == []


async def test_a_responder_without_headers_is_cut_off_and_staff_are_told(world):
    await world.start()
    await world.mail.say(BUYER, "hello")

    for number in range(25):
        await world.mail.say(BUYER, f"I am away {number}", quote=world.mail.last(BUYER))

    assert len(world.mail.to(BUYER)) == 20 and "mail loop" in world.mail.to(WANG)[0].text
