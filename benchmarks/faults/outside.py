"""A platform, a shop and a model that fail, hang and repeat, and note what reaches them."""

import asyncio
import itertools
import json
import random
import time
from collections import Counter
from contextlib import suppress

import aiohttp
from aiohttp import web

from benchmarks.faults.seen import MARK, Sent, Write
from tests.fakes.model import FakeModel, call
from tests.fakes.shop import FakeShop
from tests.fakes.wecom_app import FakeWeComApp

#: Seconds that the gateway is told to wait for a tool and for the model.
TIMEOUT = 2
#: Users with this prefix time a takeover, so nothing else goes wrong for them.
PROBE = "probe"


class Mischief:
    """Spoils a share of the requests to one server."""

    def __init__(self, seed, name, share, hang):
        self.random, self.counts = random.Random(f"{seed}/{name}"), Counter()
        self._share, self._hang = share, hang

    def draw(self):
        """How the next request fails, if it does, and whether it takes effect all the same."""
        if self.random.random() >= self._share:
            return "", True
        (how,) = self.random.choices(("error", "drop", "hang"), (10, 9, 1))
        self.counts[how] += 1
        return how, self.random.random() < 0.5

    async def fail(self, how, request):
        await asyncio.sleep(self._hang if how == "hang" else 0)
        if how != "error" and request.transport:
            request.transport.abort()
        return web.Response(status=500)


class Platform(FakeWeComApp):
    """It has neither WeCom's check for duplicates nor its rate limit, so that every repeat shows."""

    def __init__(self, seen, mischief, urls, on_sent):
        super().__init__()
        self.mischief = mischief
        self._seen, self._urls, self._on_sent = seen, urls, on_sent

    @property
    def webhook(self):
        """As a load balancer without health checks would choose."""
        return f"{self.mischief.random.choice(self._urls)}/webhooks/{self.name}"

    async def insist(self, user, text, copies=1):
        """Deliver one message until it is acknowledged, and as many times over."""
        message_id, written_at = next(self._numbers), time.time()

        async def until_acknowledged():
            while True:
                with suppress(aiohttp.ClientError, TimeoutError):
                    async with asyncio.timeout(2):
                        if await self.deliver(user, text, message_id=message_id, written_at=written_at):
                            return
                await asyncio.sleep(0.2)

        self.mischief.counts["repeat"] += copies - 1
        await asyncio.gather(*(until_acknowledged() for _ in range(copies)))

    async def _send(self, request):
        body = await request.json()
        if (refusal := self._refusal(request)) is not None:
            return refusal
        how, takes_effect = ("", True) if body["touser"].startswith(PROBE) else self.mischief.draw()
        content, answer = body[body["msgtype"]], {"errcode": 0, "msgid": f"m{next(self._numbers)}"}
        if takes_effect:
            text = content.get("content") or json.dumps(content)
            sent = Sent(time.monotonic(), body["touser"], text, not body["enable_duplicate_check"], bool(how))
            self._seen.sent.append(sent)
            self._on_sent(sent)
        await asyncio.sleep(self.mischief.random.uniform(0, 0.03))
        return await self.mischief.fail(how, request) if how else web.json_response(answer)


class Shop(FakeShop):
    """`refund` honours its idempotency key. `credit` pays each time that it is called."""

    def __init__(self, seen, mischief):
        super().__init__()
        self.mischief = mischief
        self._seen, self._keys = seen, set()

    def routes(self):
        return [web.get("/orders/{order_id}", self._order), web.post("/{tool}", self._write)]

    def tools(self):
        tools = super().tools()
        tools["credit"] = tools["refund"] | {"idempotent": False, "approval": {"by": "credit"}}
        tools["refund"]["approval"] = {"by": "refund"}
        for name in ("refund", "credit"):
            tools[name]["http"] = {"method": "POST", "url": f"{self.url}/{name}"}
        return {name: tool | {"timeout": TIMEOUT} for name, tool in tools.items()}

    async def _order(self, request):
        how, _ = self.mischief.draw()
        return await (self.mischief.fail(how, request) if how else super()._order(request))

    async def _write(self, request):
        body, tool, key = await request.json(), request.match_info["tool"], request.headers.get("Idempotency-Key")
        how, takes_effect = self.mischief.draw()
        if takes_effect and not (tool == "refund" and key and key in self._keys):
            self._keys.add(key)
            self._seen.writes.append(Write(time.monotonic(), tool, body["order_id"], body["amount"], body["customer"]))
        await asyncio.sleep(self.mischief.random.uniform(0, 0.3))
        return await self.mischief.fail(how, request) if how else web.json_response({"status": "paid"})


class Model(FakeModel):
    """Names the marks that it was asked about, in words that are never the same twice."""

    def __init__(self, seen, mischief):
        super().__init__()
        self.mischief = mischief
        #: By a probe's mark: gets the name of the first node that asks about it, which is then left waiting.
        self.traps = {}
        self._seen, self._numbers = seen, itertools.count()

    async def _complete(self, request):
        body = await request.json()
        marks = MARK.findall(body["messages"][-1]["content"] or "")
        if trap := next((self.traps.pop(mark) for mark in marks if mark in self.traps), None):
            trap.set_result(body["model"])
            return await self.mischief.fail("hang", request)
        is_probe = any(self._seen.asked[mark].user.startswith(PROBE) for mark in marks)
        if how := "" if is_probe else self.mischief.draw()[0]:
            return await self.mischief.fail(how, request)
        await asyncio.sleep(self.mischief.random.uniform(0, 0.2))
        self.script = self._answer
        self.requests.clear()
        return await super()._complete(request)

    def _answer(self, messages):
        if messages[-1]["role"] == "user":
            marks = MARK.findall(messages[-1]["content"])
            if marks and self._seen.asked[marks[-1]].tool:
                return call("order_lookup", order_id=marks[-1])
            return f"Answer {next(self._numbers)} on {' '.join(marks)}"
        made = next(message for message in reversed(messages) if message.get("tool_calls"))["tool_calls"][-1]
        order, result = json.loads(made["function"]["arguments"])["order_id"], json.loads(messages[-1]["content"])
        is_write, asked = made["function"]["name"] != "order_lookup", self._seen.asked[order]
        repeats = is_write and self.mischief.random.random() < 0.1
        self.mischief.counts["repeat"] += repeats
        if repeats or not (is_write or "error" in result):
            return call(asked.tool, order_id=order, amount=asked.amount)
        return f"Answer {next(self._numbers)} on {order}"
