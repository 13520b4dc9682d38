"""The customer is on WeCom, and the approver on DingTalk."""

import json

import pytest

from tests.fakes.dingtalk import ROBOT, FakeDingTalk, error
from tests.fakes.platform import Received
from tests.world import REFUND_REQUEST

REFUND = {"order_id": "E123456789", "amount": 300, "customer": "buyer"}


async def add_dingtalk(world, mode="stream"):
    world.config["people"]["li"]["addresses"] = ["ding:li01", "wecom:li"]
    return await world.add("ding", FakeDingTalk(mode))


async def ask(world, customer="buyer"):
    await world.wecom.say(customer, REFUND_REQUEST)
    return world.ding.last("li01")


def paid(world):
    return [body["customer"] for _, body in world.shop.refund_calls]


@pytest.fixture
async def ding(world):
    ding = await add_dingtalk(world)
    await world.start()
    return ding


@pytest.mark.parametrize("mode", ["stream", "webhook"])
@pytest.mark.parametrize("how", ["bare", "quoted", "by reference"])
async def test_a_yes_after_a_restart_pays_once(world, mode, how):
    ding = await add_dingtalk(world, mode)
    await world.start()
    asked = await ask(world)
    assert "amount：300" in asked.text
    await world.restart()

    text = f"{asked.reference} ok" if how == "by reference" else "ok"
    for _ in range(2):
        await ding.say("li01", text, quote=asked if how == "quoted" else None, message_id=7)

    assert [body for _, body in world.shop.refund_calls] == [REFUND]
    assert "R1" in world.wecom.last("buyer").text
    assert ["您已同意" in text for text in ding.texts("li01")] == [False, True]


async def test_a_yes_after_kill_9_pays_once(world):
    ding = await add_dingtalk(world)
    await world.spawn()
    await world.wecom.deliver("buyer", REFUND_REQUEST)
    await world.until(lambda: ding.to("li01") and world.wecom.to("buyer"))
    await ding.deliver("li01", "在吗")  # its answer goes out only after the request's key is stored
    await world.until(lambda: len(ding.to("li01")) == 2)

    await world.restart()
    assert await ding.deliver("li01", "ok", quote=Received("li01", "", ding.to("li01")[0].id))

    await world.until(lambda: "R1" in world.wecom.last("buyer").text)
    assert [body for _, body in world.shop.refund_calls] == [REFUND]
    world.process.terminate()
    assert await world.process.wait() == 0
    log = (world.folder / "gateway.log").read_text()
    assert "socket.opened" in log
    assert not any(secret in log for secret in ("ticket", "ding-secret", "ding-token", "crashed", "Unclosed"))


async def test_the_quote_key_alone_picks_one_of_two_requests(world, ding):
    first = await ask(world, "ann")
    await ask(world, "bob")

    await ding.say("li01", "", text={"content": "ok", "isReplyMsg": True}, originalProcessQueryKey=first.id)

    assert paid(world) == ["ann"]


async def test_every_part_of_a_long_request_can_be_quoted(world):
    ding = await add_dingtalk(world)
    ding.max_param = 3000
    world.config["tools"]["refund"]["input"]["properties"]["amount"]["title"] = "额" * 1500
    await world.start()
    await world.wecom.say("ann", REFUND_REQUEST)
    await world.until(lambda: "前有效" in "".join(ding.texts("li01")), step=0.2)
    await world.settle()
    parts = ding.to("li01")
    assert len(parts) > 2
    assert len({part.reference for part in parts}) == 1

    await ding.say("li01", "ok", quote=Received("li01", "", parts[1].id))

    assert paid(world) == ["ann"]


BODIES = {
    "text": lambda text: {"text": text},
    "content": lambda text: {"content": text},
    "JSON text": lambda text: json.dumps({"text": text}),
    "title": lambda text: {"title": text[:12]},
    "rich text": lambda text: {"richText": [{"msgType": "text", "content": text}, {"msgType": "picture"}]},
    "card": lambda text: {"cardContent": [{"children": [{"elementType": "TEXT", "value": text}]}]},
}


async def test_without_a_key_the_reference_at_the_head_of_our_text_decides(world, ding):
    asked = {shape: await ask(world, f"c{number}") for number, shape in enumerate(BODIES)}

    for shape, body in reversed(BODIES.items()):
        replied = {"senderId": ROBOT, "content": body(asked[shape].text)}
        await world.advance(1)
        await ding.say("li01", "", text={"content": "ok", "repliedMsg": replied})

    assert paid(world) == [f"c{number}" for number in reversed(range(len(BODIES)))]


async def test_a_quote_of_a_closed_request_approves_nothing(world, ding):
    closed = await ask(world, "ann")
    await ding.say("li01", "no")
    await ask(world, "bob")

    await ding.say("li01", "ok", quote=closed)

    assert paid(world) == []
    assert "已经结束" in ding.last("li01").text


async def test_a_quote_that_names_nothing_of_ours_approves_nothing(world, ding):
    asked = await ask(world)
    look_alike = {"senderId": "$:LWCP_v1:$li01", "content": {"text": asked.text}}
    quotes = [
        {"text": {"content": "ok"}, "originalProcessQueryKey": "pqk+unknown="},
        {"text": {"content": "ok"}, "originalMsgId": "msgBot9=="},
        {"text": {"content": "ok", "isReplyMsg": True}},
        {"text": {"content": "ok", "repliedMsg": "?"}},
        {"text": {"content": "ok", "repliedMsg": {"senderId": ROBOT, "msgType": "interactiveCard"}}},
        {"text": {"content": "ok", "repliedMsg": look_alike}},
        {"text": {"content": "ok", "repliedMsg": {"content": {"text": asked.text}}}, "chatbotUserId": None},
        {"msgtype": "richText", "text": None, "content": {"richText": [{"text": "ok"}], "isReplyMsg": True}},
    ]

    for fields in quotes:
        await ding.say("li01", "", **fields)

    assert paid(world) == []
    assert ["找不到" in text for text in ding.texts("li01")[1:]] == [True] * len(quotes)


async def test_a_bare_ok_written_before_the_request_arrived_approves_nothing(world, ding):
    await ask(world)

    await ding.say("li01", "ok", createAt=str(int(world.clock.now() - 5) * 1000))

    assert paid(world) == []
    assert "不能确定" in ding.last("li01").text


@pytest.mark.parametrize(
    "fields", [{"senderCorpId": "dingcorp2"}, {"senderStaffId": "", "senderId": "li01"}, {"senderId": ROBOT}]
)
async def test_an_outsider_or_a_robot_with_the_approvers_id_approves_nothing(world, ding, fields):
    asked = await ask(world)

    await ding.say("li01", f"{asked.reference} ok", quote=asked, **fields)

    assert paid(world) == []
    await ding.say("li01", "ok", quote=asked)
    assert paid(world) == ["buyer"]


async def test_an_outsider_listed_as_an_approver_gets_no_request(world):
    ding = await add_dingtalk(world)
    world.config["people"]["li"]["addresses"][0] = "ding:outside:$:LWCP_v1:$eve"
    await world.start()
    await ding.say("eve", "你好", senderStaffId=None)
    await world.wecom.say("buyer", REFUND_REQUEST)

    await ding.say("eve", "ok", senderStaffId=None)

    assert paid(world) == []
    assert not any("请审批" in text for text in ding.texts("eve"))
    assert "请审批" in world.wecom.last("li").text


async def test_a_request_whose_key_was_lost_is_found_by_its_reference(world, ding):
    ding.late_failures = [error(504, "")]
    await world.wecom.say("buyer", REFUND_REQUEST)
    await world.advance(1)
    first, second = ding.to("li01")
    assert first.text == second.text

    await ding.say("li01", "ok", quote=first)

    assert paid(world) == ["buyer"]


@pytest.mark.parametrize("why", ["unknown user", "outage"])
async def test_the_next_address_is_tried_when_dingtalk_fails(world, ding, why):
    ding.unknown_users, ding.down = {"li01"}, why == "outage"
    await world.wecom.say("buyer", REFUND_REQUEST)
    if why == "outage":
        assert world.wecom.to("li") == []
        await world.advance(61)

    await world.wecom.say("li", f"{world.wecom.last('li').reference} ok")

    assert ding.received == []
    assert paid(world) == ["buyer"]


async def test_staff_answer_a_ticket_by_quoting_it(world):
    ding = await add_dingtalk(world)
    world.config["people"]["wang"]["addresses"] = ["ding:wang01"]
    await world.start()
    await world.wecom.say("buyer", "转人工")

    await ding.say("wang01", "马上为您处理", quote=ding.last("wang01"))

    assert "马上为您处理" in world.wecom.last("buyer").text
