import re
from types import SimpleNamespace

import aiohttp
import pytest
from lxml import html

from gateway import records
from gateway.testing.server import free_port
from tests.product.conftest import browser  # noqa: F401

TOKEN = "api-token-1"


class Visitor:
    """A browser without scripts. It posts the hidden fields of the last page's form."""

    def __init__(self, world, http):
        self.world, self.http, self.hidden = world, http, {}

    async def get(self, path, **options):
        return await self._ask("GET", path, **options)

    async def post(self, path, headers=None, **fields):
        return await self._ask("POST", path, data=self.hidden | fields, headers=headers)

    async def _ask(self, method, path, **options):
        async with self.http.request(method, f"{self.world.url}/console{path}", **options) as response:
            body = await response.read()
        page = SimpleNamespace(status=response.status, path=response.url.path, headers=response.headers, body=body)
        if response.content_type == "text/html":
            page.html = body.decode()
            page.tree = html.fromstring(page.html)
            self.hidden |= {each.name: each.value for each in page.tree.xpath("//input[@type='hidden']")}
        await self.world.settle()
        return page


def link_in(message):
    return re.search(r"/enter/\w+", message.text)[0]


@pytest.fixture
def site(world):
    port = free_port()
    world.config["server"] |= {"port": port, "public_url": f"http://127.0.0.1:{port}", "api_token": TOKEN}
    world.add_person("sun", "support")
    world.add_person("qian", "tech")
    return world


@pytest.fixture
async def visitor(site):
    """visitor("wang") and visitor("operator") are signed in, and visitor() is not."""
    sessions = []

    async def make(who=None):
        jar, connector = aiohttp.CookieJar(unsafe=True), aiohttp.TCPConnector(force_close=True)
        sessions.append(aiohttp.ClientSession(cookie_jar=jar, connector=connector))
        made = Visitor(site, sessions[-1])
        await made.get("/sign-in")
        if who == "operator":
            await made.post("/sign-in", token=TOKEN)
        elif who:
            await site.wecom.say(who, "/console")
            await made.post(link_in(site.wecom.last(who)))
        return made

    yield make
    for session in sessions:
        await session.close()


async def ticket_of(world, user):
    found, _ = await records.listed(world.gateway.services.store, "tickets", open_only=False)
    return next(f"/tickets/{ticket.id}" for ticket in found if ticket.conversation == f"wecom:{user}")
