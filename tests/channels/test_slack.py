import asyncio
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from slack_sdk.socket_mode.aiohttp import SocketModeClient
from slack_sdk.socket_mode.response import SocketModeResponse
from slack_sdk.web.async_client import AsyncWebClient

from channels.base import Unavailable
from channels.slack.text import escaped, rendered, typed
from gateway.store import StoreUnavailable
from tests.fakes.slack import APP_TOKEN, BOT, TOKEN_LASTS, FakeSlack, signed
from tests.world import REFUND_REQUEST

PNG = b"\x89PNG\r\n\x1a\n" + bytes(32)
both_modes = pytest.mark.parametrize("slack", ["events", "socket"], indirect=True)


@pytest.fixture
async def slack(world, request):
    slack = await world.add("slack", FakeSlack(getattr(request, "param", "events")))
    world.config["people"]["li"]["addresses"] = ["slack:ULI"]
    await world.start()
    return slack


def paid(world):
    return [body["customer"] for _, body in world.shop.refund_calls]


async def test_only_a_fresh_signature_of_this_body_opens_the_webhook(world, slack):
    body = json.dumps(slack.callback(slack.message("UANN", "你好")))
    wrong = [{}, signed(body, secret="other"), signed(body + " "), signed(body, age=400), signed(body, age=-400)]
    wrong += [signed(body) | {"X-Slack-Signature": "签名"}, signed(body) | {"X-Slack-Request-Timestamp": "9" * 5000}]

    assert {(await slack.post(body, headers)).status for headers in wrong} == {403}
    # Bolt verifies no certificate check, so one must carry no event in.
    await slack.post(json.dumps(json.loads(body) | {"ssl_check": "1"}), signed(""))
    await world.settle()
    assert world.model.requests == []

    assert (await slack.post(body, signed(body, age=200))).status == 200
    await world.until(lambda: slack.texts("UANN") == ["echo: 你好"])


async def test_the_address_is_verified_only_for_slack(slack):
    body = json.dumps({"type": "url_verification", "challenge": "c-1"})

    assert await (await slack.post(body)).json() == {"challenge": "c-1"}
    assert (await slack.post(body, signed(body, secret="other"))).status == 403


async def test_bolt_takes_no_set_up_from_the_environment(world, monkeypatch):
    for name in ("BOT_TOKEN", "CLIENT_ID", "CLIENT_SECRET", "SIGNING_SECRET"):
        monkeypatch.setenv(f"SLACK_{name}", "other")
    monkeypatch.setenv("HOME", str(world.folder))
    slack = await world.add("slack", FakeSlack(rotation=False))
    await world.start()

    await slack.say("UANN", "你好")

    assert slack.texts("UANN") == ["echo: 你好"]


@both_modes
async def test_a_mention_that_arrives_twice_is_answered_once_in_its_thread(world, slack):
    event = slack.message("UANN", "a < b & c", chat="C1")

    await asyncio.gather(*(slack.hand_over(slack.callback(event | {"type": t})) for t in ("message", "app_mention")))
    await world.settle()

    assert [(m.chat, m.raw["thread_ts"], m.text) for m in slack.received] == [("C1", event["ts"], "echo: a < b & c")]


@both_modes
async def test_edits_bots_and_others_talk_are_acknowledged_and_not_heard(world, slack):
    await slack.say("UANN", "", subtype="message_changed", message={"user": "UANN", "text": "ok"})
    await slack.say("UANN", "hi", chat="C1", type="app_mention", edited={"user": "UANN"})
    await slack.say("UOTHERBOT", "hi", bot_id="B2")
    await slack.say(BOT, "hi")
    await slack.say("UANN", "hi", chat="C1", subtype="channel_join")
    await slack.say("UANN", "", chat="C1", text=f"<@{BOT}2> lunch?")
    await slack.say("UANN", "", type="reaction_added")

    assert (world.model.requests, slack.received) == ([], [])


@both_modes
async def test_json_of_any_other_shape_is_never_an_error_of_ours(world, slack):
    wrong = [{"ts": "nan"}, {"ts": None}, {"channel": []}, {"user": {}}, {"text": "\ud800"}]
    events = [5, [], {}, *(slack.message("UANN", "x") | fields for fields in wrong)]
    payloads = [{}, {"type": "url_verification"}, {"type": "event_callback"}, *map(slack.callback, events)]
    payloads += [{"type": "block_actions", "actions": each} for each in ([], 5, [5], [{"action_id": "ok"}])]
    if slack.mode == "socket":
        payloads.remove(next(each for each in payloads if "ud800" in json.dumps(each)))  # its envelope is unreadable

    assert {await slack.hand_over(payload) for payload in payloads} <= {200, 400}
    await slack.say("UANN", "你好")

    assert slack.texts("UANN") == ["echo: 你好"]


async def test_a_channel_has_one_conversation_for_each_sender(world, slack):
    await slack.say("UANN", "one", chat="C1")
    thread = slack.received[0].raw["thread_ts"]
    await slack.say("UBOB", "", chat="C1", thread=thread, text="aside")
    await slack.say("UBOB", "two", chat="C1", thread=thread)
    await slack.say("UANN", "", chat="C1", thread=thread, text="three")

    heard = [[m["content"] for m in request["messages"] if m["role"] == "user"] for request in world.model.requests]
    assert heard == [["one"], ["two"], ["one", "three"]]
    assert [message.raw["thread_ts"] for message in slack.received] == [thread] * 3


async def test_a_reply_in_a_requests_thread_picks_that_request(world, slack):
    await world.wecom.say("ann", REFUND_REQUEST)
    first = slack.last("ULI")
    await world.wecom.say("bob", REFUND_REQUEST)
    await world.advance(6)

    await slack.say("ULI", "ok", thread="1.000001")
    assert paid(world) == []
    await slack.say("ULI", "ok", quote=first)

    assert paid(world) == ["ann"]
    assert slack.last("ULI").raw["thread_ts"] == first.id


@both_modes
@pytest.mark.parametrize(("answer", "payees"), [("ok", ["ann"]), ("no", [])])
async def test_a_button_decides_once_and_is_then_closed(world, slack, answer, payees):
    await world.wecom.say("ann", REFUND_REQUEST)
    (card,), reference = slack.cards, slack.last("ULI").reference
    await slack.click("UEVE", card, "ok")
    assert (paid(world), len(card.buttons)) == ([], 2)
    await world.restart()

    await slack.click("ULI", card, answer)
    await world.until(lambda: not card.buttons)
    await slack.click("ULI", card, "ok")

    assert paid(world) == payees
    assert card.text.count(reference) == 1


async def test_neither_the_model_nor_a_customer_can_ping_anyone(world, slack):
    await slack.say("UANN", "<!channel>")
    world.model.play("**Now** <!channel> `<!here>` [<@ULI>](https://shop.example/a|b>) [x](!everyone)")
    await slack.say("UANN", "hi", chat="C1")

    assert slack.pinged == []
    assert slack.received[-1].text.startswith("*Now* <!channel>")
    assert slack.texts("UANN") == ["echo: <!channel>"]


PIECES = st.sampled_from([*"<>&|!@#*`[]()\n a", "**", "](", "&lt;", "&amp;", "https://a.example", "```"])


@given(st.lists(PIECES).map("".join))
def test_any_text_survives_escaping_and_only_a_web_link_is_live(text):
    assert typed(escaped(text), BOT) == text.strip()
    assert all(rest.startswith("https://") for rest in rendered(text, "markdown").split("<")[1:])


async def test_rotation_goes_on_from_the_stored_refresh_token_after_a_restart(world, slack):
    await slack.say("UANN", "1")
    await world.restart()
    await slack.say("UANN", "2")
    assert slack.tokens_issued == 1

    await world.advance(TOKEN_LASTS + 1)
    await world.restart()
    await slack.say("UANN", "3")

    assert (slack.tokens_issued, slack.texts("UANN")) == (2, ["echo: 1", "echo: 2", "echo: 3"])


async def test_a_stalled_store_gets_a_503_in_time_and_the_event_still_counts_once(world, slack, monkeypatch):
    store, moving = world.gateway.services.store, asyncio.Event()

    async def accept(*given, working=store.accept, **named):
        await moving.wait()
        return await working(*given, **named)

    event = slack.callback(slack.message("UANN", "hello"))
    with monkeypatch.context() as stalled:
        stalled.setattr(store, "accept", accept)
        stalled.setattr("channels.slack.channel._ANSWER_WITHIN", 0.01)
        assert await slack.hand_over(event) == 503
        moving.set()
        await world.until(lambda: slack.to("UANN"))

    assert await slack.hand_over(event) == 200
    await world.settle()
    assert [message.text for message in slack.received] == ["echo: hello"]


async def test_a_refresh_token_that_the_store_failed_to_take_is_not_lost(world, slack, monkeypatch):
    store, failures = world.gateway.services.store, [StoreUnavailable("down")]

    async def put(entry, working=store.put):
        if "refresh/" in entry.key and failures:
            raise failures.pop()
        await working(entry)

    monkeypatch.setattr(store, "put", put)
    await world.until(lambda: slack.deliver("UANN", "1", message_id="1"), step=1)
    await world.until(lambda: slack.to("UANN"), step=1)

    assert not failures and slack.tokens_issued == 2


async def test_a_customers_file_reaches_the_approver(world, slack):
    await slack.say("UANN", REFUND_REQUEST, subtype="file_share", files=[slack.file("破损.png", "image/png", PNG)])

    await world.until(lambda: slack.files, step=0.1)
    assert [(shown.user, shown.files) for shown in slack.files] == [("ULI", (("破损.png", PNG),))]


async def test_a_file_elsewhere_or_a_sign_in_page_is_not_taken(world, slack):
    channel, other = world.gateway.services.channels["slack"], await world.serve(FakeSlack())
    with pytest.raises(Unavailable, match="does not lead to the platform"):
        await channel.fetch(other.file("a.png", "image/png", PNG)["url_private_download"])

    await channel.check()
    slack.revoke_token()
    with pytest.raises(Unavailable, match="files:read"):
        await channel.fetch(slack.file("a.png", "image/png", PNG)["url_private_download"])


@pytest.mark.parametrize(("setting", "named"), [("bot_token", "token is wrong"), ("app_token", "`app_token`")])
async def test_check_finds_a_wrong_token(world, setting, named):
    await world.add("slack", FakeSlack("socket", rotation=False))
    world.config["channels"]["slack"][setting] = "wrong"
    await world.start()

    with pytest.raises(Unavailable, match=named):
        await world.gateway.services.channels["slack"].check()


async def test_the_official_client_takes_the_fake_for_slack_and_acknowledges_as_we_do(world):
    slack = await world.add("slack", FakeSlack("socket"))
    await world.start()
    await slack.say("UANN", "ours")
    await world.kill()
    await world.until(lambda: not slack.connections)
    heard = []

    async def listener(client, request):
        heard.append((request.type, request.payload["event"]["text"]))
        await client.send_socket_mode_response(SocketModeResponse(request.envelope_id))

    client = SocketModeClient(APP_TOKEN, web_client=AsyncWebClient(base_url=f"{slack.url}/api/"))
    client.socket_mode_request_listeners.append(listener)
    try:
        await client.connect()
        assert await slack.deliver("UANN", "theirs")
    finally:
        await client.close()

    ours, theirs = slack.acks
    assert (heard, ours.keys()) == ([("events_api", "theirs")], theirs.keys())
