"""The customer is on WeChat. Approvers and staff are on the WeCom app, unless a test moves one."""

import pytest
from aiohttp import web

from gateway.intake import ChannelHost
from tests.fakes.wecom_kf import FakeWeComKf, answer
from tests.world import REFUND_REQUEST

BUYER = "wmBuyer"


@pytest.fixture
async def kf(world):
    kf = await world.add("kf", FakeWeComKf())
    await world.start()
    return kf


async def approver_on_kf(world):
    world.config["people"]["li"]["addresses"] = ["kf:wmLi"]
    await world.restart()
    await world.kf.say("wmLi", "在")


def heard(world):
    return [request["messages"][-1]["content"] for request in world.model.requests]


async def test_every_item_of_a_paged_sync_is_answered(world, kf):
    kf.page_size = 2
    for number in range(4):
        kf.write(f"wm{number}", f"q{number}")
        kf.event("enter_session", f"wm{number}")
    kf.sync_failures = [answer(next_cursor="c0", has_more=1, msg_list=[])]

    await kf.say("wm4", "q4")

    assert sorted((sent.user, sent.text) for sent in kf.received) == [(f"wm{n}", f"echo: q{n}") for n in range(5)]


async def test_the_cursor_stays_until_the_whole_page_is_stored(world, kf, monkeypatch):
    await kf.say("wm0", "zero")
    accept, failures = ChannelHost.accept, [OSError("disk full")]

    async def fail_once(self, message):
        if getattr(message, "text", "") == "two" and failures:
            raise failures.pop()
        await accept(self, message)

    monkeypatch.setattr(ChannelHost, "accept", fail_once)
    kf.syncs.clear()
    kf.write("wm1", "one")
    await kf.say("wm2", "two")

    assert [sync["cursor"] for sync in kf.syncs] == ["c1", "c1"]
    assert sorted(sent.text for sent in kf.received) == ["echo: one", "echo: two", "echo: zero"]


@pytest.mark.parametrize("broken", [rb"\ud83d", rb"\uDE00", b"\xf0\x9f"])
async def test_half_a_character_in_one_message_holds_up_no_page(world, kf, broken):
    kf.write("wm1", r"😀 \ud83d HALF")
    kf.write("wm2", "whole")
    page = answer(next_cursor="c2", msg_list=kf.items).body.replace(b"HALF", broken)
    kf.sync_failures = [web.Response(body=page)]

    await kf.signal()
    await world.settle()

    assert sorted(heard(world)) == ["whole", "😀 \\ud83d \ufffd"]


async def test_what_was_written_during_downtime_is_pulled_without_a_callback(world, kf):
    await kf.say(BUYER, "before")
    await world.kill()
    kf.write(BUYER, "meanwhile")
    world.clock.advance(3600)

    await world.start()
    await world.until(lambda: len(kf.received) == 2)

    assert kf.texts(BUYER) == ["echo: before", "echo: meanwhile"]
    assert kf.syncs[-1]["cursor"] == "c1"


async def test_a_lost_callback_is_made_up_for_though_the_last_ones_token_has_expired(world, kf):
    await kf.say(BUYER, "first")
    kf.write(BUYER, "unannounced")

    await world.advance(700)

    await world.until(lambda: kf.texts(BUYER) == ["echo: first", "echo: unannounced"])


async def test_the_first_start_leaves_the_replayed_days_unanswered(world, kf):
    kf.write("wmOld", "yesterday", written_at=world.clock.now() - 86400)

    await kf.say(BUYER, "today")

    assert heard(world) == ["today"]


async def test_a_send_whose_answer_was_lost_is_not_shown_twice(world, kf, monkeypatch):
    def lose_the_answer(code=0, **fields):
        return answer(-1) if "msgid" in fields else answer(code, **fields)

    monkeypatch.setattr("tests.fakes.wecom_kf.answer", lose_the_answer)
    await kf.say(BUYER, "hi")
    await world.until(lambda: kf.refusals, step=1)
    await world.advance(600)

    assert (kf.texts(BUYER), kf.refusals, world.wecom.to("wang")) == (["echo: hi"], [95033], [])


async def test_a_menu_click_decides_the_request_that_it_is_under(world, kf):
    await approver_on_kf(world)
    await world.wecom.say("first", REFUND_REQUEST)
    await world.wecom.say("second", REFUND_REQUEST)
    first, second = (sent for sent in kf.to("wmLi") if sent.buttons)

    await kf.click("wmLi", second, "no")
    await kf.click("wmLi", first, "ok")

    assert [refund["customer"] for refund in world.shop.refunds] == ["first"]


async def test_a_message_that_fails_later_goes_under_a_new_msgid_when_they_write(world, kf):
    kf.fail_later = 6
    await kf.say(BUYER, "one")
    kf.fail_later = None
    await kf.signal()
    await world.settle()
    assert kf.received == []

    await kf.say(BUYER, "two")

    assert kf.texts(BUYER) == ["echo: one", "echo: two"]


async def test_staff_hear_of_a_message_that_the_customer_refuses(world, kf):
    kf.fail_later = 10
    await kf.say(BUYER, "hi")
    assert world.wecom.to("wang") == []

    await kf.signal()

    await world.until(lambda: world.wecom.to("wang"))


async def test_the_sixth_message_waits_until_they_write_again(world, kf):
    world.model.play("\n\n".join(str(number) * 2000 for number in range(6)), "done")
    await kf.say(BUYER, "tell me everything")
    assert (len(kf.received), kf.refusals) == (5, [])
    assert world.wecom.to("wang")

    await kf.say(BUYER, "and?")

    assert {text.strip()[0] for text in kf.texts(BUYER)[:6]} == set("012345")
    assert kf.refusals == []


async def test_the_fifth_message_is_kept_for_the_outcome(world, kf):
    await kf.say(BUYER, REFUND_REQUEST)
    world.model.play("\n\n".join(str(number) * 2000 for number in range(6)), "refunded")
    await kf.say(BUYER, "tell me everything")
    assert len(kf.received) == 1 + 4

    await world.wecom.say("li", "ok")

    assert (kf.texts(BUYER)[5:], kf.refusals) == (["refunded"], [])


async def test_an_outcome_after_48_hours_is_held_and_staff_are_told(world, kf):
    world.config["tools"]["refund"]["approval"]["expires_after"] = 7 * 86400
    await world.restart()
    await kf.say(BUYER, REFUND_REQUEST)
    reference = next(sent.reference for sent in world.wecom.to("li"))
    await world.advance(49 * 3600)

    await world.wecom.say("li", f"{reference} ok")
    assert world.shop.refunds and world.wecom.to("wang")
    assert not any("R1" in text for text in kf.texts(BUYER))
    await kf.say(BUYER, "怎么样了")

    assert any("R1" in text for text in kf.texts(BUYER))


async def test_the_agent_is_silent_while_a_servicer_holds_the_chat(world, kf):
    kf.hand_over(BUYER, "我来处理")
    await kf.say(BUYER, "to the servicer")
    kf.states["wmOther"] = 3  # taken before any event that the gateway saw
    await kf.say("wmOther", "also to a servicer")
    assert (heard(world), kf.refusals) == ([], [])

    kf.end_chat(BUYER)
    await kf.say(BUYER, "new question")

    [reply] = kf.texts(BUYER)  # the model sees what the servicer was told, too
    assert reply.endswith("new question")


async def test_a_file_is_fetched_again_when_wecom_is_busy(world, kf):
    await approver_on_kf(world)
    kf.media_failures = [answer(-1)]

    await kf.deliver(BUYER, "", msgtype="file", file={"media_id": kf.store("a.pdf", b"%PDF-1.4")})
    await world.until(lambda: kf.texts(BUYER), step=0.5)
    await kf.say(BUYER, REFUND_REQUEST)

    assert [sent.files for sent in kf.files] == [(("a.pdf", b"%PDF-1.4"),)]


async def test_a_customers_file_reaches_the_approver(world, kf):
    await approver_on_kf(world)
    kf.revoke_token()

    await kf.say(BUYER, "", msgtype="file", file={"media_id": kf.store("发票.pdf", b"%PDF-1.4 receipt")})
    await kf.say(BUYER, "", msgtype="image", image={"media_id": "expired"})
    await kf.say(BUYER, REFUND_REQUEST)

    assert [(sent.user, *sent.files) for sent in kf.files] == [("wmLi", ("发票.pdf", b"%PDF-1.4 receipt"))]
