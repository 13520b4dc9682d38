import asyncio

import pytest

from channels import Outbound
from gateway.config import ConfigError, load
from gateway.store import StoreUnavailable
from tests.fakes.platform import Received
from tests.fakes.web import FakeWeb, jwt
from tests.world import REFUND_REQUEST

SITE = "https://www.shop.example"
DAY = 86_400


@pytest.fixture
async def web(world):
    await world.add("web", FakeWeb(allowed_origins=["HTTPS://www.shop.example:443/"]))
    world.config["people"]["li"]["addresses"] = ["web:li"]
    await world.start()
    return world.web


def texts(page):
    return [message["text"] for message in page["messages"]]


async def send(world, user, numbers):
    for number in numbers:
        await world.gateway.services.channels["web"].send(Outbound(id=f"out{number}", user=user, text=str(number)))


async def test_visitors_need_no_setting_and_keep_their_own_chats_across_a_restart(world):
    web = await world.add("web", FakeWeb(secret=None))
    await world.start()
    first, second = await asyncio.gather(web.new_visitor(), web.new_visitor())
    await web.say(first, "你好")
    cursor = (await web.read(first))["cursor"]

    await world.restart()
    await web.say(first, "还在吗")

    assert texts(await web.read(first)) == ["你好", "echo: 你好", "还在吗", "echo: 还在吗"]
    assert texts(await web.read(first, after=cursor)) == ["还在吗", "echo: 还在吗"]
    assert await web.read(second) == {"messages": [], "cursor": 0, "earlier": None}
    assert (await web.call("GET", "messages", jwt({"sub": "li", "exp": world.clock.now() + 60}, "")))[0] == 403


async def test_a_wrong_token_gets_403_with_the_cause_and_stores_nothing(world, web):
    soon, visitor = world.clock.now() + 60, await web.new_visitor()
    claims = {"sub": "buyer", "exp": soon}
    header, _, signature = web.token(visitor).split(".")
    wrong = [
        (None, "missing"),
        ("买家", "not signed"),
        (jwt(claims, "another secret"), "not signed"),
        (jwt(claims, algorithm="none").rpartition(".")[0] + ".", "not signed"),
        (f"{header}.{jwt(claims).split('.')[1]}.{signature}", "not signed"),
        (jwt({"sub": "buyer"}), "exp"),
        (jwt({"sub": 7, "exp": soon}), "a string"),
        (jwt({"sub": "buyer\n", "exp": soon}), "control character"),
        (jwt({"sub": "buyer", "exp": soon - 61}), "expired"),
        (jwt({"sub": "buyer", "exp": soon * 1000}), "in seconds"),
        (jwt({"sub": visitor, "exp": soon}), "gateway's own"),
    ]

    for token, cause in wrong:
        for method in ("POST", "GET"):
            status, answer = await web.call(method, "messages", token, json={"id": "1", "text": "hi"})
            assert status == 403 and cause in answer["error"], (cause, answer)

    await world.settle()
    assert texts(await web.read("buyer")) == texts(await web.read(visitor)) == world.model.requests == []


async def test_a_visitor_stays_on_their_channel_and_off_one_that_takes_none(world):
    web, other = await world.add("web", FakeWeb()), await world.add("other", FakeWeb())
    await world.start()
    token, _ = web.token(await web.new_visitor()), await other.new_visitor()
    assert [(await each.call("GET", "messages", token))[0] for each in (web, other)] == [200, 403]

    world.config["channels"]["web"]["visitors"] = False
    await world.restart()

    assert (await web.call("GET", "messages", token))[0] == (await web.call("POST", "visitors"))[0] == 403


async def test_bad_input_is_refused_with_its_cause(world, web):
    token = web.token("buyer")
    bodies = [
        (b"", "JSON"),
        (b'{"id": "1", "text": "\xff"}', "JSON"),
        (b'{"id": "1", "text": "\\ud800"}', "JSON"),
        (b"[" * 60_000, "object"),
        (b'{"text": "hi"}', "`id`"),
        (b'{"id": "a/b", "text": "hi"}', "$.id"),
        (b'{"id": "1", "text": " "}', "empty"),
        (b'{"id": "1", "text": "%s"}' % (b"x" * 4001), "4000"),
        (b'{"id": "1", "text": "hi", "sender": "li"}', "sender"),
    ]

    for body, cause in bodies:
        status, answer = await web.call("POST", "messages", token, data=body)
        assert status == 400 and cause in answer["error"], (cause, answer)
    for query in ("after=x", "after=-1", "after=" + "9" * 30, "after=0&wait=nan", "after=1&before=2"):
        assert (await web.call("GET", f"messages?{query}", token))[0] == 400, query
    assert (await web.call("POST", "messages", token, data=b" " * 65_537))[0] == 413
    assert (await web.call("GET", "channel.py"))[0] == 404
    assert texts(await web.read("buyer")) == []
    assert await web.deliver("buyer", "😀" * 4000)


async def test_a_message_sent_again_is_kept_and_answered_once(world, web):
    assert all(await asyncio.gather(*(web.deliver("buyer", "hi", message_id="same") for _ in range(5))))
    await world.settle()
    await world.restart()
    await web.say("buyer", "hi", message_id="same")

    assert texts(await web.read("buyer")) == ["hi", "echo: hi"]


@pytest.mark.parametrize("operation", ["accept", "put"])
async def test_a_store_that_cannot_commit_gives_503_and_the_retry_counts_once(world, web, monkeypatch, operation):
    async def fail(*_, **__):
        raise StoreUnavailable("disk full")

    world.model.may_answer.clear()
    with monkeypatch.context() as patch:
        patch.setattr(world.gateway.services.store, operation, fail)
        status, _ = await web.call("POST", "messages", web.token("buyer"), json={"id": "1", "text": "hi"})
    assert (status, texts(await web.read("buyer"))) == (503, [])

    assert await web.deliver("buyer", "hi", message_id="1")
    world.model.may_answer.set()
    await world.settle()

    assert texts(await web.read("buyer")) == ["hi", "echo: hi"]


async def test_every_open_tab_is_woken_by_the_answer(world, web):
    world.model.may_answer.clear()
    await web.say("buyer", "hi")
    cursor = (await web.read("buyer"))["cursor"]
    tabs = [asyncio.create_task(web.read("buyer", after=cursor, wait=25)) for _ in range(2)]
    assert texts(await web.read("buyer", after=cursor, wait=0.1)) == []
    assert not any(tab.done() for tab in tabs)

    world.model.may_answer.set()
    await world.until(lambda: all(tab.done() for tab in tabs))

    assert [texts(tab.result()) for tab in tabs] == [["echo: hi"]] * 2


def another_node(world):
    """A second instance of the channel, which shares only the store with the first."""
    channel = world.gateway.services.channels["web"]
    return type(channel)(channel.settings, channel.host)


async def test_nodes_that_write_at_once_lose_and_repeat_nothing(world, web):
    async def write(node, numbers):
        for number in numbers:
            await node.send(Outbound(id=f"out{number}", user="buyer", text=str(number)))

    shares = [range(15), range(10, 25), range(20, 35)]
    await asyncio.gather(*(write(another_node(world), numbers) for numbers in shares))

    assert sorted(map(int, texts(await web.read("buyer")))) == list(range(35))


async def test_a_long_poll_notices_another_nodes_line(world, web):
    tab = asyncio.create_task(web.read("buyer", after=0, wait=25))
    await web.read("buyer", after=0, wait=0.1)

    await another_node(world).send(Outbound(id="out", user="buyer", text="hello"))
    await world.until(tab.done, seconds=10)

    assert texts(tab.result()) == ["hello"]


async def test_an_answer_is_never_listed_before_its_question(world, web, monkeypatch):
    host = world.gateway.services.channels["web"].host
    accept = host.accept

    async def stall_after_accepting(message):
        await accept(message)
        await world.until(lambda: web.to("buyer"))

    monkeypatch.setattr(host, "accept", stall_after_accepting)
    await web.say("buyer", "hi")

    assert texts(await web.read("buyer")) == ["hi", "echo: hi"]


async def test_a_long_chat_is_paged_both_ways_and_a_repeated_send_is_kept_once(world, web):
    await send(world, "buyer", [*range(130), 5, 129])

    latest, oldest = await web.read("buyer"), await web.read("buyer", after=0)
    before, after = await web.read("buyer", before=latest["earlier"]), await web.read("buyer", after=oldest["cursor"])

    assert texts(before) + texts(latest) == texts(oldest) + texts(after) == [str(n) for n in range(130)]
    assert (len(latest["messages"]), before["earlier"]) == (100, None)
    assert await web.read("buyer", after=latest["cursor"] + 50) == latest


async def test_a_long_answer_arrives_whole(world, web):
    world.model.play("长" * 12_000)

    await web.say("buyer", "hi")

    assert len(web.to("buyer")) == 3 and "".join(web.texts("buyer")) == "长" * 12_000


async def test_messages_expire_and_an_old_cursor_misses_nothing_new(world, web):
    async def pass_days(days):
        world.clock.advance(days * DAY)
        await world.gateway.services.store.prune(world.clock.now(), 0)

    await send(world, "buyer", [1])
    await pass_days(20)
    await send(world, "buyer", [2])
    await pass_days(11)
    page = await web.read("buyer")
    assert (texts(page), page["earlier"]) == (["2"], None)

    await pass_days(20)
    assert texts(await web.read("buyer")) == []
    await send(world, "buyer", [3, 4, 5])

    assert texts(await web.read("buyer", after=page["cursor"])) == ["3", "4", "5"]


async def test_a_quote_decides_the_request_that_it_names_and_no_other(world, web):
    named = jwt({"sub": "first", "name": "张女士", "exp": world.clock.now() + 60})
    await web.call("POST", "messages", named, json={"id": "1", "text": REFUND_REQUEST})
    await world.settle()
    await web.say("second", REFUND_REQUEST)
    first, second = web.to("li")
    assert "张女士 <web:first>" in first.text and f"#{first.raw['reference']}" == first.reference

    await web.say("first", "ok", quote=first)
    await web.say("li", "ok", quote=Received("li", "", "a" * 26))
    assert world.shop.refunds == []
    await web.say("li", "ok", quote=second)

    assert [refund["customer"] for refund in world.shop.refunds] == ["second"]
    own = [message for message in (await web.read("li"))["messages"] if message["author"] == "user"]
    assert own[-1]["quote"] == {"id": second.id, "excerpt": second.text[:80]}
    assert "请审批" not in str(await web.read("first"))


async def test_an_ok_from_a_page_that_had_not_shown_the_request_approves_nothing(world, web):
    await web.say("li", "早")
    cursor = (await web.read("li"))["cursor"]
    await world.advance(5)
    await web.say("buyer", REFUND_REQUEST)

    await web.say("li", "ok", seen=cursor)
    assert world.shop.refunds == []

    await web.say("li", "ok", seen=(await web.read("li"))["cursor"])
    assert len(world.shop.refunds) == 1


async def test_only_listed_origins_may_frame_the_page_or_read_an_answer(world, web):
    async with world.http.get(f"{web.webhook}?lang=en") as page:
        assert (page.status, page.content_type, str(page.url)) == (200, "text/html", f"{web.webhook}/?lang=en")
        policy = page.headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none'") and policy.endswith(f"frame-ancestors 'self' {SITE}")
    assert "unsafe" not in policy

    for method in ("OPTIONS", "GET"):
        for origin, granted in ((SITE, SITE), (f"{SITE}.other.example", None), ("null", None)):
            async with world.http.request(method, f"{web.webhook}/messages", headers={"Origin": origin}) as response:
                assert response.headers.get("Access-Control-Allow-Origin") == granted


@pytest.mark.parametrize(
    ("wrong", "fix"),
    [({"secret": "short"}, "32 random"), *(({"allowed_origins": [o]}, "no path") for o in ("*", f"{SITE}/chat"))],
)
async def test_a_weak_setting_is_refused(world, wrong, fix):
    world.config["channels"]["web"] = {"type": "web", **wrong}

    with pytest.raises(ConfigError, match=rf"gateway.yaml:\d+: channels.web.*{fix}"):
        load(world.write_config())
