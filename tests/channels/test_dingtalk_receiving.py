import sqlite3
from contextlib import closing, contextmanager, suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from channels import Malformed
from channels.dingtalk.inbound import OUTSIDER, read_message
from gateway.config import ConfigError, load
from tests.fakes.dingtalk import MESSAGES, FakeDingTalk, signed


@pytest.fixture
async def ding(world, request):
    ding = await world.add("ding", FakeDingTalk(getattr(request, "param", "webhook")))
    await world.start()
    return ding


both_modes = pytest.mark.parametrize("ding", ["stream", "webhook"], indirect=True)
stream_mode = pytest.mark.parametrize("ding", ["stream"], indirect=True)


@contextmanager
def broken_store(world):
    with closing(sqlite3.connect(world.folder / "data/replyline.db", isolation_level=None)) as db:
        db.execute("ALTER TABLE seen RENAME TO hidden")
        yield
        db.execute("ALTER TABLE hidden RENAME TO seen")


@both_modes
async def test_a_message_is_answered_once_however_often_it_comes(world, ding):
    await ding.say("ann", "你好", message_id=1)
    await ding.say("ann", "你好", message_id=1)
    await world.restart()
    await ding.say("ann", "你好", message_id=1)
    assert ding.texts("ann") == ["echo: 你好"]

    await ding.say("ann", "你好", message_id=2)
    assert ding.texts("ann") == ["echo: 你好"] * 2


async def test_each_kind_of_message_becomes_text(ding):
    kinds = [
        ("richText", {"richText": [{"text": "坏了"}, {"text": "\n"}, {"type": "emoji"}]}, "坏了\n[emoji]"),
        ("richText", {"richText": [{"text": "@小王"}, {"text": " 在吗"}]}, "@小王 在吗"),
        ("audio", {"downloadCode": "dc1", "recognition": "几点下班"}, "几点下班"),
        ("audio", {}, "[audio]"),
        ("file", '{"fileName": "a.pdf"}', "[file]"),
        ("somethingNew", None, "[somethingNew]"),
    ]

    for kind, content, _ in kinds:
        await ding.say("ann", "", msgtype=kind, text=None, content=content)

    assert [request["messages"][-1]["content"] for request in ding.world.model.requests] == [k[2] for k in kinds]


async def test_a_group_is_answered_in_the_group_without_the_robots_mention(ding):
    await ding.say("ann", "你好", chat="cidGr0up+1==")
    segments = [{"text": "@售后助手"}, {"text": " 在吗"}]
    await ding.say("bob", "", chat="cidGr0up+1==", msgtype="richText", text=None, content={"richText": segments})

    assert [(m.chat, m.text) for m in ding.received] == [("cidGr0up+1==", "echo: 你好"), ("cidGr0up+1==", "echo: 在吗")]


async def test_a_message_over_the_quota_is_kept_and_the_operator_is_told(ding, logs):
    await ding.say("ann", "", text=None, errorMessage="20001: 调用量已超限")

    assert ding.texts("ann") == ["echo: [unreadable message]"]
    assert [entry["log_level"] for entry in logs if entry["event"] == "dingtalk.over_quota"] == ["error"]


@both_modes
async def test_malformed_messages_are_refused_and_unknown_events_ignored(world, ding):
    wrong = [{"msgId": None}, {"msgId": []}, {"text": 5}, {"conversationType": "3"}]
    wrong += [{"conversationType": "2", "conversationId": None}, {"senderId": None, "senderStaffId": None}]
    bodies = ["", "{", "[]", "null", '{"a":' + "[" * 100_000, *(ding.message("ann", "x", **f) for f in wrong)]

    statuses = {await ding.hand_over(body) for body in bodies}
    assert await ding.hand_over({"eventType": "check_url"}) == 200
    await ding.say("ann", "你好", conversationType=1, createAt="9" * 5000, senderNick={})

    assert statuses == {400 if ding.mode == "webhook" else 500}
    assert ding.texts("ann") == ["echo: 你好"]


async def test_only_a_fresh_signature_opens_the_webhook(world, ding):
    now, body = int(world.clock.now() * 1000), b'{"msgId": "m1", "msgtype": "picture"'
    body += b', "conversationType": "1", "senderStaffId": "ann"}'
    wrong = [{}, signed(now, "other-secret"), signed(now - 3_700_000), signed(now + 3_700_000), signed("soon")]
    wrong += [signed(now) | {"timestamp": str(now + 1)}, signed(now) | {"sign": "签名"}, signed("9" * 400)]

    assert {(await ding.post(body, headers)).status for headers in wrong} == {403}
    await world.settle()
    assert world.model.requests == []

    accepted = await ding.post(body, signed(now - 3_500_000))
    assert (accepted.status, await accepted.json()) == (200, {"msgtype": "empty"})
    assert (await ding.post(b'{"msgId": "\xff"}')).status == 400
    assert (await ding.post(b" " * ((1 << 20) + 1))).status == 413


async def test_a_known_signature(world):
    ding = await world.add("ding", FakeDingTalk("webhook"))
    world.config["channels"]["ding"]["client_secret"] = "test-secret"
    world.clock.advance(1767225600 - world.clock.now())
    await world.start()

    headers = {"timestamp": "1767225600000", "sign": "AFrRozNJ4CDrkGns/KZYz5MU3sf0a/JCkWCBBGEEd/4="}
    assert (await ding.post("{}", headers)).status == 200


@stream_mode
async def test_the_webhook_is_closed_in_stream_mode(ding):
    assert (await ding.post("{}")).status == 403


async def test_webhook_mode_opens_no_socket(ding):
    await ding.say("ann", "你好")

    assert ding.tickets == []


async def test_a_store_that_cannot_commit_gives_503(world, ding):
    with broken_store(world):
        assert await ding.hand_over(ding.message("ann", "你好", message_id=1)) == 503

    await ding.say("ann", "你好", message_id=1)
    assert ding.texts("ann") == ["echo: 你好"]


@stream_mode
async def test_frames_wait_unacknowledged_and_in_order_until_the_store_is_back(world, ding, logs):
    with broken_store(world):
        first = await ding.push("CALLBACK", MESSAGES, ding.data("ann", "one"))
        await world.until(lambda: any(entry["event"] == "store.unavailable" for entry in logs))
        await (await ding.push("SYSTEM", "ping", "{}"))  # the socket is still served
        assert not first.done()
    second = await ding.push("CALLBACK", MESSAGES, ding.data("ann", "two"))
    await world.until(second.done, step=0.05)
    await world.settle()

    assert (first.result()["code"], second.result()["code"]) == (200, 200)
    heard = "".join(m["content"] for m in world.model.requests[-1]["messages"] if m["role"] == "user")
    assert heard.index("one") < heard.index("two")


@stream_mode
async def test_a_waiting_frame_outlives_its_socket(world, ding, logs):
    with broken_store(world):
        await ding.push("CALLBACK", MESSAGES, ding.data("ann", "你好"))
        await world.until(lambda: any(entry["event"] == "store.unavailable" for entry in logs))
        await ding.drop()
        await ding.connection()

    await world.until(lambda: ding.texts("ann") == ["echo: 你好"], step=0.1)


async def test_a_wrong_setting_is_named(world):
    await world.add("ding", FakeDingTalk("http"))

    with pytest.raises(ConfigError, match=r"channels\.ding\.mode.*'stream' or 'webhook'"):
        load(world.write_config())


NAMES = st.sampled_from(
    "text content richText repliedMsg senderId senderStaffId senderCorpId chatbotCorpId chatbotUserId createAt "  # noqa: SIM905
    "msgtype conversationType conversationId recognition cardContent children elementType value errorMessage".split()
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["", "2", "richText", "audio", "TEXT", "{}", "²"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=8,
)
PLAIN = {"msgId": "m1", "msgtype": "text", "text": {"content": "ok"}, "conversationType": "1", "senderId": "$a"}


@given(st.dictionaries(NAMES, VALUES, max_size=4))
def test_any_json_is_a_message_or_is_malformed(changes):
    with suppress(Malformed):
        message = read_message(PLAIN | changes, "ding")
        assert message.sender
        assert isinstance(message.text, str)
        assert isinstance(message.quote, str | None)


@given(st.sampled_from(["", OUTSIDER]), st.text(min_size=1, max_size=8))
def test_no_member_has_an_outsiders_id(prefix, name):
    outsider = read_message(PLAIN | {"senderId": name}, "ding")
    member = read_message(PLAIN | {"senderId": name + "2", "senderStaffId": prefix + name}, "ding")

    assert member.sender != outsider.sender
