import asyncio
import json
import os
import sys

import pytest

from channels import sockets
from channels.dingtalk.stream import Stream
from tests.fakes.dingtalk import CLIENT_ID, MESSAGES, SECRET, FakeDingTalk


@pytest.fixture
async def ding(world):
    ding = await world.add("ding", FakeDingTalk())
    await world.start()
    await ding.connection()
    return ding


def events(logs, name):
    return [entry for entry in logs if entry["event"] == name]


async def assert_served(ding):
    await ding.say("ann", "你好")
    assert ding.texts("ann") == ["echo: 你好"]


async def test_each_kind_of_frame_gets_its_answer(world, ding):
    connection = await ding.connection()
    unanswered = [await ding.push("SYSTEM", "KEEPALIVE", ""), await ding.push("NEW", "x", "{}")]
    for junk in ("", "{", "[]", '{"type": "SYSTEM", "headers": 5}'):
        await connection.wire.send_str(junk)
    await connection.wire.send_bytes(b"\xff")
    await connection.wire.ping(b"there?")

    pong = await (await ding.push("SYSTEM", "ping", '{"opaque": "x"}'))
    event = await (await ding.push("EVENT", "*", "{}"))
    unknown = await (await ding.push("CALLBACK", "/v1.0/something/new", "{}"))

    assert (pong["code"], pong["data"]) == (200, '{"opaque": "x"}')
    assert (event["code"], json.loads(event["data"])) == (200, {"status": "SUCCESS"})
    assert unknown["code"] == 404
    assert not any(ack.done() for ack in unanswered)
    assert (ding.connections, connection.pongs, len(ding.acks)) == ([connection], [b"there?"], 3)


async def test_a_burst_is_acknowledged_without_the_model_and_keeps_each_senders_order(world, ding, monkeypatch):
    monkeypatch.setattr(sockets, "MOST_IN_HAND", 8)
    world.model.may_answer.clear()

    acks = [await ding.push("CALLBACK", MESSAGES, ding.data(f"u{n % 3}", f"{n};")) for n in range(45)]
    assert {ack["code"] for ack in await asyncio.gather(*acks)} == {200}
    world.model.may_answer.set()
    await world.settle()

    for user in range(3):
        stored = await world.gateway.services.store.load(f"ding:u{user}", use_snapshot=False)
        heard = [event["text"] for *_, event in map(json.loads, stored.events) if event["t"] == "Heard"]
        assert heard == [f"{n};" for n in range(user, 45, 3)]


async def test_disconnect_opens_the_replacement_before_closing_the_old_socket(world, ding):
    old = await ding.disconnect()

    await world.until(lambda: old not in ding.connections)

    assert ding.history == [("opened", old), ("opened", await ding.connection()), ("closed", old)]
    assert ding.acks == []
    await assert_served(ding)


async def test_a_dropped_socket_is_replaced_through_an_outage(world, ding, logs):
    ding.stream_down = True
    await ding.drop()
    await world.until(lambda: len(events(logs, "socket.refused")) > 3, step=0.2)

    ding.stream_down = False
    await world.until(lambda: ding.connections, step=0.2)

    await assert_served(ding)


async def test_a_silently_dead_socket_is_replaced(world, ding):
    dead = await ding.go_deaf()

    await world.until(lambda: dead not in ding.connections, step=0.5)

    await assert_served(ding)


async def test_a_quiet_socket_is_kept(world, ding):
    connection = await ding.connection()

    await world.until(lambda: connection.pings >= 4, step=0.5)

    assert ding.history == [("opened", connection)]


async def test_an_oversized_frame_costs_only_its_socket(world, ding):
    old = await ding.connection()

    await ding.push("CALLBACK", MESSAGES, ding.data("ann", "x" * sockets.MAX_FRAME))
    await world.until(lambda: old not in ding.connections)

    await assert_served(ding)


async def test_sockets_that_die_at_once_are_not_opened_in_a_tight_loop(world, ding):
    began = world.clock.now()

    for _ in range(8):
        old = await ding.drop()
        await world.until(lambda old=old: ding.connections and old not in ding.connections, step=0.25)

    assert world.clock.now() - began > 6.75


async def test_a_refused_ticket_is_not_logged(world, ding, logs):
    ding.ticket_lasts = -1

    await ding.drop()
    await world.until(lambda: events(logs, "socket.unreachable"))

    assert "ticket" not in str(logs)


async def test_wrong_credentials_are_named_and_not_tried_again_at_once(world, logs):
    await world.add("ding", FakeDingTalk())
    world.config["channels"]["ding"]["client_secret"] = "not-the-secret"
    await world.start()
    await world.until(lambda: events(logs, "socket.refused"))

    await world.advance(20)

    (refusal,) = events(logs, "socket.refused")
    assert "`client_secret`" in refusal["reason"]
    await world.until(lambda: len(events(logs, "socket.refused")) == 2, step=1)


@pytest.mark.parametrize("state", ["live", "dead"])
async def test_stopping_leaves_no_socket_and_no_task(world, ding, state):
    (await ding.connection()).state = state

    await world.kill()

    running = [task.get_coro().__qualname__ for task in asyncio.all_tasks()]
    assert not [name for name in running if name.startswith(("SocketKeeper", "_keep_running"))]
    await world.until(lambda: not ding.connections)


async def test_a_keeper_can_sign_in_and_ping_in_its_platforms_own_way(world):
    ding = await world.add("ding", FakeDingTalk("webhook"))
    await world.start()
    channel = world.gateway.services.channels["ding"]

    class Chatty(Stream):
        async def greet(self, socket):
            if len(ding.tickets) == 1:
                raise sockets.CannotConnect("not yet")
            await socket.send('{"headers": {}, "data": "hello"}')

        async def ping(self, socket):
            await socket.send('{"headers": {}, "data": "ping"}')

    keeper = asyncio.create_task(Chatty(channel._api, channel.host, cards=False).run())
    await world.until(lambda: len(ding.acks) >= 3, step=0.5)
    keeper.cancel()
    await asyncio.wait([keeper])

    # The fake answers no such ping, so that socket is replaced too.
    assert [frame["data"] for frame in ding.acks[:3]] == ["hello", "ping", "hello"]
    assert not any(connection.pings for _, connection in ding.history)
    await world.until(lambda: not ding.connections)


OFFICIAL_CLIENT = """
import sys
import dingtalk_stream as sdk

class Client(sdk.DingTalkStreamClient):
    def get_host_ip(self):  # the original points a socket at a public address
        return "127.0.0.1"

class Echo(sdk.ChatbotHandler):
    async def process(self, callback):
        message = sdk.ChatbotMessage.from_dict(callback.data)
        token = self.dingtalk_client.get_access_token()
        self.reply_text(f"{message.sender_staff_id} {message.text.content} {token}", message)
        return sdk.AckMessage.STATUS_OK, "OK"

client = Client(sdk.Credential(*sys.argv[1:]))
client.register_callback_handler(sdk.ChatbotMessage.TOPIC, Echo())
client.start_forever()
"""


async def test_the_official_sdk_takes_the_fake_for_dingtalk_and_answers_as_we_do(world, ding):
    async def answers():
        acks = [await (await ding.push("SYSTEM", "ping", '{"opaque": "x"}'))]
        acks.append(await (await ding.push("CALLBACK", MESSAGES, ding.data("ann", "你好"))))
        shapes = [(sorted(ack), sorted(ack["headers"]), ack["code"], sorted(json.loads(ack["data"]))) for ack in acks]
        return shapes, json.loads(acks[0]["data"])

    ours = await answers()
    await world.settle()
    await world.kill()
    await world.until(lambda: not ding.connections)
    environment = os.environ | {"DINGTALK_OPENAPI_ENDPOINT": ding.url, "no_proxy": "*"}
    client = await asyncio.create_subprocess_exec(
        sys.executable, "-c", OFFICIAL_CLIENT, CLIENT_ID, SECRET, env=environment
    )
    try:
        theirs = await answers()
    finally:
        client.kill()
        await client.wait()

    assert theirs == ours
    assert ding.texts("ann") == ["echo: 你好", "ann 你好 ding-token-1"]
