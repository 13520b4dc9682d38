import asyncio
import os

import pytest
from wecom_aibot_sdk import WSClient

from tests.fakes.wecom_bot import FakeWeComBot
from tests.fakes.wecom_bot_socket import BOT_ID, SECRET
from tests.fakes.wecom_crypto import seal
from tests.world import REFUND_REQUEST

both_modes = pytest.mark.parametrize("mode", ["websocket", "webhook"])
#: More than one chunk of an upload.
RECEIPT = ("发票.pdf", b"%PDF-1.4" + os.urandom(600_000))


async def started(world, mode="websocket", *, approver=False, **details):
    bot = await world.add("bot", FakeWeComBot(mode, **details))
    if approver:
        world.config["people"]["li"]["addresses"] = ["bot:li"]
    await world.start()
    if approver:
        await bot.say("li", "在")  # a robot cannot write first
    return bot


def paid(world):
    return [refund["customer"] for refund in world.shop.refunds]


@both_modes
async def test_a_group_is_answered_in_the_group_without_the_mention(world, mode):
    bot = await started(world, mode)

    await bot.say("ann", "hello", chat="wrGroup")
    await bot.say("bob", "hi", chat="wrGroup")

    assert [(sent.chat, sent.text) for sent in bot.received] == [("wrGroup", "echo: hello"), ("wrGroup", "echo: hi")]
    assert "hello" not in str(world.model.requests[-1])


@both_modes
async def test_a_quote_picks_the_request_of_an_approver_whose_id_is_encrypted(world, mode):
    bot = await started(world, mode, approver=True, encrypted_ids=True)
    await world.wecom.say("first", REFUND_REQUEST)
    asked = bot.last("li")
    await bot.say("li", "稍等")
    await world.wecom.say("second", REFUND_REQUEST)
    assert bot.last("li").reference != asked.reference

    await bot.say("li", "ok", quote=asked)

    assert paid(world) == ["first"]


async def test_an_encrypted_id_keeps_its_case_without_an_app_to_convert_it(world):
    bot = await started(world)
    await bot.say("woAbCd", REFUND_REQUEST)
    await world.restart()
    await bot.connection()

    await world.wecom.say("li", "ok")

    await world.until(lambda: "R1" in bot.last("woAbCd").text)


async def test_a_member_can_still_be_written_to_while_the_conversion_of_ids_fails(world):
    bot = await started(world, encrypted_ids=True)
    bot.converts_ids = False
    await bot.deliver("buyer", REFUND_REQUEST)
    await world.until(lambda: bot.received, step=0.25)
    await world.settle()

    await world.wecom.say("li", "ok")

    assert "R1" in bot.last("buyer").text


async def test_what_an_assistant_forwards_approves_nothing(world):
    bot = await started(world, approver=True)
    await world.wecom.say("buyer", REFUND_REQUEST)

    await bot.say("li", "ok", compat_info={"source": "ai_assistant"})
    assert paid(world) == []
    await bot.say("li", "ok")

    assert paid(world) == ["buyer"]


async def test_a_click_decides_its_own_request_and_replaces_the_card(world):
    bot = await started(world, approver=True)
    await world.wecom.say("first", REFUND_REQUEST)
    await world.wecom.say("second", REFUND_REQUEST)
    first, second = bot.cards

    await bot.click("li", first, "no")
    await bot.click("li", second, "ok")

    assert paid(world) == ["second"]
    assert [card["task_id"] for card in bot.updates] == [first.id, second.id]


@both_modes
async def test_a_slow_answer_replaces_its_draft_in_one_stream(world, mode):
    bot = await started(world, mode)
    world.model.may_answer.clear()
    await bot.deliver("ann", "hello")
    await world.until(lambda: bot.drafts, step=0.5)

    world.model.may_answer.set()
    await world.until(lambda: bot.received)

    assert bot.texts("ann") == ["echo: hello"]
    assert {sent.raw["stream"]["id"] for sent in bot.drafts} == {bot.last("ann").raw["stream"]["id"]}


@both_modes
async def test_an_answer_is_shown_while_the_model_writes_it(world, mode):
    bot = await started(world, mode)
    await bot.say("ann", "hello")
    world.model.may_finish.clear()

    await bot.deliver("ann", "where is my parcel")
    await world.until(lambda: bot.drafts)
    assert "echo: where is my parcel".startswith(bot.drafts[0].text) and len(bot.received) == 1
    world.model.may_finish.set()

    await world.until(lambda: bot.texts("ann")[1:] == ["echo: where is my parcel"])


@both_modes
async def test_an_outcome_arrives_after_the_stream_has_ended(world, mode):
    bot = await started(world, mode)
    await bot.say("buyer", REFUND_REQUEST)
    await world.advance(900)

    await world.wecom.say("li", "ok")

    await world.until(lambda: "R1" in bot.last("buyer").text)


async def test_in_url_mode_an_outcome_after_an_hour_waits_until_they_write(world):
    bot = await started(world, "webhook")
    await bot.say("buyer", REFUND_REQUEST)
    await world.advance(3700)
    await world.wecom.say("li", "ok")
    assert paid(world) == ["buyer"] and len(bot.received) == 1

    await bot.say("buyer", "怎么样了")

    assert "R1" in bot.texts("buyer")[1]


async def test_url_mode_verifies_its_address_and_its_caller(world):
    bot = await started(world, "webhook")
    encrypted, query = seal(b"161614", receiver="")

    assert await (await world.http.get(bot.webhook, params={**query, "echostr": encrypted})).read() == b"161614"
    assert await bot.post(bot.message("ann", "hi"), token="wrong") == (403, {})


@both_modes
async def test_a_file_is_decrypted_and_reaches_the_approver(world, mode):
    bot = await started(world, approver=True)
    shop = await world.add("shop_bot", FakeWeComBot(mode))
    await world.restart()
    await bot.connection()

    await shop.say("buyer", "", msgtype="file", file=shop.link(*RECEIPT))
    await shop.say("buyer", REFUND_REQUEST)

    await world.until(lambda: bot.files)
    assert [(sent.user, *sent.files) for sent in bot.files] == [("li", RECEIPT)]


async def test_a_voice_transcript_is_read_as_text(world):
    bot = await started(world)

    await bot.say("ann", "", msgtype="voice", voice={"content": "你好"})

    assert bot.texts("ann") == ["echo: 你好"]


async def test_the_community_sdk_talks_to_the_fake_and_decrypts_its_media(world):
    bot = await world.add("bot", FakeWeComBot())
    client, frames = WSClient(BOT_ID, SECRET, ws_url=bot.config()["ws_base"]), asyncio.Queue()
    client.on("message.file", frames.put_nowait)
    await client.connect()
    try:
        await bot.deliver("ann", "", msgtype="file", file=bot.link(*RECEIPT))
        file = (frame := await frames.get())["body"]["file"]
        fetched = await client.download_file(file["url"], file["aeskey"])
        await client.reply_stream(frame, "s1", "got it", finish=True)
        uploaded = await client.upload_media(fetched["buffer"], type="file", filename=fetched["filename"])
        await client.send_media_message("ann", "file", uploaded["media_id"])
    finally:
        await client.disconnect()

    assert (bot.texts("ann"), bot.files[0].files) == (["got it"], (RECEIPT,))


async def test_sigterm_ends_the_process_though_the_socket_is_dead(world):
    bot = await world.add("bot", FakeWeComBot())
    await world.spawn()
    world.model.may_answer.clear()
    await bot.deliver("ann", "hello")
    await world.until(lambda: world.model.requests)
    await bot.go_deaf()
    world.model.may_answer.set()  # its answer will wait for an acknowledgement

    world.process.terminate()

    assert await asyncio.wait_for(world.process.wait(), 10) == 0
