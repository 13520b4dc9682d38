"""The web channel's other side: a host site that signs ids, and its users' browsers."""

import asyncio
import base64
import hashlib
import hmac
import itertools
import json
from contextlib import suppress

import aiohttp

from tests.fakes.platform import FakePlatform, Received

SECRET = "the-host-site-signs-with-this-secret"


def jwt(claims, secret=SECRET, algorithm="HS256"):
    """Written apart from the channel's own, as a host site's would be."""

    def part(data):
        return base64.urlsafe_b64encode(data).decode().replace("=", "")

    signed = ".".join(part(json.dumps(value).encode()) for value in ({"typ": "JWT", "alg": algorithm}, claims))
    return f"{signed}.{part(hmac.new(secret.encode(), signed.encode(), hashlib.sha256).digest())}"


class FakeWeb(FakePlatform):
    """Browsers fetch their messages, so `received` is up to date after `say` or `catch_up`, and soon after any send.

    No platform stands in between, so `down` and `unknown_users` have no effect.
    """

    def __init__(self, secret=SECRET, **settings):
        super().__init__()
        self.secret, self.settings = secret, settings
        self._visitors, self._cursors = {}, {}
        #: What has replaced a message's buttons, by its id.
        self.closed = {}
        self._numbers = itertools.count(1)
        self._reading = asyncio.Lock()

    async def start(self):
        self._polling = asyncio.create_task(self._keep_polling())
        return self

    async def stop(self):
        self._polling.cancel()
        with suppress(asyncio.CancelledError):
            await self._polling

    def config(self):
        return {"type": "web", **({"secret": self.secret} if self.secret else {}), **self.settings}

    def token(self, user):
        return self._visitors.get(user) or jwt({"sub": user, "exp": int(self.world.clock.now()) + 3600}, self.secret)

    async def new_visitor(self):
        _, answer = await self.call("POST", "visitors")
        self._visitors[answer["user"]] = answer["token"]
        return answer["user"]

    async def call(self, method, path, token=None, **details):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        async with self.world.http.request(method, f"{self.webhook}/{path}", headers=headers, **details) as response:
            is_json = response.content_type == "application/json"
            return response.status, await (response.json() if is_json else response.text())

    async def read(self, user, **query):
        status, page = await self.call("GET", "messages", self.token(user), params=query)
        assert status == 200, page
        return page

    async def deliver(self, user, text, *, quote=None, message_id=None, seen=None):
        self._cursors.setdefault(user, 0)
        body = {"id": str(message_id or f"m{next(self._numbers)}"), "text": text, "quote": quote and quote.id}
        status, _ = await self.call("POST", "messages", self.token(user), json=body | {"seen": seen})
        return status == 200

    async def click(self, user, card, answer):
        assert answer in [button["answer"] for button in card.raw["buttons"]]
        await self.say(user, answer, quote=card)

    async def say(self, user, text, **details):
        await super().say(user, text, **details)
        for platform in self.world.platforms:
            if isinstance(platform, FakeWeb):
                await platform.catch_up()

    async def catch_up(self):
        """Fetch for everyone who has written, and everyone whom the configuration lists on this channel."""
        addresses = [address for person in self.world.config["people"].values() for address in person["addresses"]]
        listed = [address.partition(":")[2] for address in addresses if address.startswith(f"{self.name}:")]
        async with self._reading:
            for user in dict.fromkeys([*self._cursors, *listed]):
                while await self._fetch(user):
                    pass

    async def _fetch(self, user):
        cursor = self._cursors.get(user, 0)
        status, page = await self.call("GET", "messages", self.token(user), params={"after": cursor})
        if status != 200:
            return False
        self._cursors[user] = page["cursor"]
        for line in page["messages"]:
            if "closes" in line:
                self.closed[line["closes"]] = line["text"]
            elif line["author"] != "user":
                labels = tuple(button["label"] for button in line.get("buttons", ()))
                self.received.append(Received(user, line["text"], line["id"], raw=line, buttons=labels))
        return page["cursor"] != cursor

    async def _keep_polling(self):
        while True:
            await asyncio.sleep(0.05)
            if self.world.gateway or self.world.process:
                with suppress(aiohttp.ClientError):
                    await self.catch_up()
