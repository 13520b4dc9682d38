"""Buttons, files and the live check."""

import json

import pytest

from channels.base import Unavailable
from channels.messages import Button, Outbound, Sent
from tests.fakes.dingtalk import FakeDingTalk, error
from tests.fakes.dingtalk_cards import CARD_TEMPLATE
from tests.world import REFUND_REQUEST

PNG = b"\x89PNG\r\n\x1a\n" + bytes(32)
BUTTONS = (Button("同意", "ok"), Button("拒绝", "no"))


async def start(world, **settings):
    ding = await world.add("ding", FakeDingTalk())
    world.config["channels"]["ding"] |= settings
    world.config["people"]["li"]["addresses"] = ["ding:li01"]
    await world.start()
    return ding


def channel(world):
    return world.gateway.services.channels["ding"]


def paid(world):
    return [body["customer"] for _, body in world.shop.refund_calls]


@pytest.mark.parametrize("template", ["", CARD_TEMPLATE])
async def test_each_card_decides_its_own_request_once_and_only_for_the_approver(world, template):
    ding = await start(world, card_template_id=template)
    await world.wecom.say("ann", REFUND_REQUEST)
    await world.wecom.say("bob", REFUND_REQUEST)
    anns, bobs = ding.cards
    await ding.click("eve", bobs, "ok")
    assert paid(world) == []

    for card, answer in ((bobs, "no"), (anns, "ok"), (anns, "ok"), (bobs, "ok")):
        await ding.click("li01", card, answer)

    assert paid(world) == ["ann"]
    if template:
        await world.until(lambda: not anns.buttons and not bobs.buttons)


async def test_a_wrong_template_leaves_the_request_to_be_typed(world):
    ding = await start(world, card_template_id="gone.schema")
    await world.wecom.say("ann", REFUND_REQUEST)

    await ding.say("li01", "ok")

    assert (ding.cards, paid(world), world.wecom.to("wang")) == ([], ["ann"], [])


async def test_a_long_card_in_a_group_shows_once_though_its_answer_was_lost(world):
    ding = await start(world, card_template_id=CARD_TEMPLATE)
    card = Outbound(id="a" * 26, user="ann", chat="cid1", text="[点](dtmd://x)" + "长" * 900, buttons=BUTTONS)
    ding.late_failures = [error(504, "")]

    results = [await channel(world).send(card) for _ in range(2)]

    assert [isinstance(result, Sent) and result.card for result in results] == [False, card.id]
    assert [(shown.chat, "[" in shown.text) for shown in ding.cards] == [("cid1", False)]


async def test_a_picture_and_a_file_reach_the_approver(world):
    ding = await start(world)
    await ding.say(
        "ann", "", msgtype="file", text=None, content={"downloadCode": ding.file(b"%PDF-1"), "fileName": "发票.pdf"}
    )
    segments = [{"text": REFUND_REQUEST}, {"type": "picture", "downloadCode": ding.file(PNG)}]
    await ding.say("ann", "", msgtype="richText", text=None, content={"richText": segments})

    await world.until(lambda: len(ding.files) == 2, step=0.1)

    shown = {message.raw["msgKey"]: message for message in ding.files if message.user == "li01"}
    assert shown["sampleImageMsg"].files[0][1] == PNG
    assert shown["sampleFile"].files == (("发票.pdf", b"%PDF-1"),)
    assert json.loads(shown["sampleFile"].raw["msgParam"])["fileType"] == "pdf"


@pytest.mark.parametrize("reply", ["text", "richText"])
async def test_the_pictures_of_a_quoted_message_reach_the_approver(world, reply):
    ding = await start(world)
    pictures = {"richText": [{"msgType": "picture", "downloadCode": ding.file(PNG)}]}
    quote = {"isReplyMsg": True, "repliedMsg": {"senderId": "$:LWCP_v1:$ann", "content": pictures}}
    if reply == "text":
        fields = {"text": {"content": REFUND_REQUEST, **quote}}
    else:
        fields = {"text": None, "content": {"richText": [{"text": REFUND_REQUEST}], **quote}}

    await ding.say("ann", "", msgtype=reply, **fields)

    await world.until(lambda: ding.files, step=0.1)
    assert [(shown.user, shown.files[0][1]) for shown in ding.files] == [("li01", PNG)]


async def test_a_link_to_another_host_is_not_fetched_and_the_words_are_still_answered(world):
    ding, other = await start(world), await world.serve(FakeDingTalk())
    ding.links["elsewhere"] = other.links[other.file(PNG)]
    segments = [{"text": "坏了"}, *({"type": "picture", "downloadCode": code} for code in ("elsewhere", "expired"))]

    await ding.say("ann", "", msgtype="richText", text=None, content={"richText": segments})

    assert "坏了" in ding.last("ann").text
    with pytest.raises(Unavailable, match="does not lead to the platform"):
        await channel(world).fetch("elsewhere")
    assert other.downloads == 0


async def test_check_names_the_fix_and_neither_sends_nor_takes_the_stream(world):
    ding = await start(world)
    connection = await ding.connection()
    await channel(world).check()
    assert (ding.sends, ding.history) == (0, [("opened", connection)])

    for code, fix in (("IpNotInWhiteList", "服务器出口IP"), ("AccessTokenPermissionDenied", "企业内机器人发送消息")):
        ding.forbidden = f"Forbidden.AccessDenied.{code}"
        with pytest.raises(Unavailable, match=fix):
            await channel(world).check()
    ding.down = True
    with pytest.raises(Unavailable, match="ServiceUnavailable"):
        await channel(world).check()
