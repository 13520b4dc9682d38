import base64
import json
from types import SimpleNamespace

import pytest
from aiohttp import web
from standardwebhooks import Webhook

from tests.fakes.server import FakeServer

TOKEN = "api-token-1"
SECRET = "whsec_" + base64.b64encode(b"0123456789abcdef01234567").decode()


class HelpDesk(FakeServer):
    """Takes only what the reference library verifies."""

    def __init__(self):
        self.events, self.ids, self.refusals = [], [], []

    def routes(self):
        return [web.post("/events/", self._take)]

    def config(self, **more):
        return {"type": "webhook", "url": f"{self.url}/events/", "secret": SECRET, **more}

    def got(self, kind):
        return [event["data"] for event in self.events if event["type"] == kind]

    async def _take(self, request):
        event = Webhook(SECRET).verify(await request.read(), dict(request.headers))
        self.ids.append(request.headers["webhook-id"])
        if self.refusals:
            return web.Response(status=self.refusals.pop(0), headers={"Location": "/events/"})
        self.events.append(event)
        return web.Response(status=204)


@pytest.fixture
async def desk(world):
    desk = await world.serve(HelpDesk())
    world.config["channels"]["desk"] = desk.config()
    return desk


@pytest.fixture
def api(world):
    """api("POST /tasks", text="hi") makes the call, and lets the gateway settle."""
    world.config["server"]["api_token"] = TOKEN

    async def call(line, /, *, key=None, token=TOKEN, raw=None, **body):
        method, path = line.split()
        headers = {"Authorization": f"Bearer {token}"} | ({"Idempotency-Key": key} if key else {})
        data = json.dumps(body) if body else raw
        async with world.http.request(method, f"{world.url}/api/v1{path}", data=data, headers=headers) as response:
            answer = SimpleNamespace(status=response.status, body=await response.json())
        await world.settle()
        return answer

    return call
