"""Files, bounces, throttling, OAuth and NetEase's mailbox."""

import pytest

from channels.base import Unavailable
from channels.email.attachments import files_in
from channels.messages import LARGEST_FILE, Media, Outbound, Sent
from tests.fakes.imap import FakeImap
from tests.fakes.mail import FakeMail, bounce, mail
from tests.world import REFUND_REQUEST

LI, BUYER = "li@shop.example", "buyer@home.example"


async def started(world, *, mailbox=False, oauth=False):
    await world.add("mail", FakeMail(await world.serve(FakeImap()) if mailbox else None, oauth=oauth))
    world.add_person("li", "finance", f"mail:{LI}")
    await world.start()
    await world.until(lambda: not mailbox or world.mail.mailbox.searches > 2)
    return world.gateway.services.channels["mail"]


async def test_a_condition_below_the_signature_mark_refunds_nothing(world):
    await started(world)
    await world.wecom.say("buyer", REFUND_REQUEST)
    request = world.mail.last(LI)

    await world.mail.say(LI, "同意\n--\n但只能退 100 元", quote=request)
    assert world.shop.refund_calls == []

    await world.mail.say(LI, "同意\n--\n李经理\n138 0013 8000", quote=request)
    assert len(world.shop.refunds) == 1


async def test_a_request_has_an_escaped_html_part_and_files_arrive_whole(world):
    channel = await started(world)
    files = (Media("破损\r\nBcc: x.png", "image/png", b"\x89PNG\0"), Media("a.txt", "text/plain\r\nX: y", b"a\n"))
    text = "#K7Q2 <img src=x> **300**"

    await channel.send(Outbound(id="a" * 26, user=LI, text=text, reference="K7Q2", files=files))
    await channel.send(Outbound(id="b" * 26, user=LI, text="**See** [it](https://shop.example)", style="markdown"))

    request, answer = world.mail.received
    assert (request.text, request.files) == (text, (("破损 Bcc: x.png", b"\x89PNG\0"), ("a.txt", b"a\n")))
    assert "#K7Q2 &lt;img src=x&gt; **300**" in request.raw.get_body(("html",)).get_content()
    assert answer.text == answer.raw["Subject"] == "See it (https://shop.example)" and not answer.raw.is_multipart()


async def test_twenty_files_are_taken_and_a_large_one_is_only_named(world, monkeypatch):
    host = (await started(world)).host
    arrivals, accept = [], host.accept
    monkeypatch.setattr(host, "accept", lambda arrival: arrivals.append(arrival) or accept(arrival))
    files = [("big.zip", bytes(LARGEST_FILE + 1)), ("../照片.png", b"png"), *((f"{n}.txt", b"x") for n in range(25))]

    await world.mail.say(BUYER, "Look", files=files)

    big, photo, *others = arrivals[0].attachments
    assert (big.name, big.id, len(others)) == ("big.zip", "", 18)
    assert (photo.name, photo.type, photo.size) == ("照片.png", "image/png", 3) and photo.id


def test_the_last_file_of_a_mail_that_was_cut_short_is_only_named():
    raw = mail(BUYER, "Look", files=[("a.png", b"whole"), ("b.png", bytes(5000))]).as_bytes()
    first, last = files_in(raw[: raw.rfind(b"\n", 0, -3000) + 1], is_whole=False)
    assert (first.data, last.name, last.id) == (b"whole", "b.png", "")


async def test_only_a_final_bounce_tells_staff(world):
    await started(world)
    await world.mail.say(BUYER, "hello")
    answer = world.mail.last(BUYER)

    await world.mail.hand_over(bounce(answer, "delayed", "4.4.1"))
    await world.settle()
    assert world.wecom.to("wang") == []

    for raw in [bounce(answer)] * 2:
        await world.mail.hand_over(raw)
    await world.settle()
    (ticket,) = world.wecom.to("wang")
    assert "5.1.1" in ticket.text


@pytest.mark.parametrize("reply", ["550 Sender frequency limited", "421 4.7.0 Too many messages"])
async def test_a_throttled_mail_waits_a_minute_and_goes_once(world, reply):
    await started(world)
    world.mail.failures.append(reply)

    await world.mail.say(BUYER, "hello")
    await world.advance(30)
    assert world.mail.received == []

    await world.advance(60)
    assert len(world.mail.to(BUYER)) == 1 and world.wecom.received == []


@pytest.mark.parametrize("oauth", [False, True])
async def test_netease_is_read_on_every_connection_and_a_dead_token_is_replaced_once(world, oauth):
    await started(world, mailbox=True, oauth=oauth)

    world.mail.tokens.clear()
    world.mail.mailbox.hang_up()
    await world.mail.deliver(BUYER, "hello")

    await world.until(lambda: world.mail.to(BUYER), step=0.5)
    assert world.mail.issued == (2 if oauth else 0)


async def test_smtp_replaces_a_dead_token_once_and_then_names_the_fix(world):
    channel = await started(world, oauth=True)
    await channel.check()
    assert world.mail.received == []

    world.mail.tokens.clear()
    assert isinstance(await channel.send(Outbound(id="a" * 26, user=LI, text="hi")), Sent)
    assert world.mail.issued == 2

    world.mail.takes_tokens = False
    with pytest.raises(Unavailable, match=r"oauth\.scope"):
        await channel.check()
    assert world.mail.issued == 3

    world.mail.refresh_token = "revoked"
    with pytest.raises(Unavailable, match="sign in again"):
        await channel.check()


async def test_wrong_passwords_are_named_and_an_unread_mailbox_is_reported(world, monkeypatch):
    channel, faults = await started(world, mailbox=True), {}
    monkeypatch.setattr(channel.host, "report", faults.__setitem__)
    mailbox = world.mail.mailbox
    await channel.check()

    right, mailbox.password, world.mail.secrets = mailbox.password, "changed", set()
    with pytest.raises(Unavailable, match=r"smtp\.password.*imap\.password"):
        await channel.check()
    mailbox.hang_up()
    await world.until(lambda: "imap.password" in faults.get("mailbox", ""), step=1)

    mailbox.password = right
    await world.until(lambda: faults["mailbox"] == "", step=1)
