"""The demo's routes. Its chats are the web channel's own; this adds who is who, and what the shop has recorded."""

import asyncio
import re
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from agents.tools.sources.python import load_function
from channels.web import WebSettings
from channels.web.identity import LONGEST_LIFE, Identity, sign
from channels.web.pages import static_file
from gateway.conversation.log import Conversation
from gateway.places import Place
from gateway.services import Services

_STATIC = Path(__file__).with_name("static")
_FILES = {"/": "index.html"} | {f"/demo/{name}": name for name in ("demo.js", "words.js", "demo.css")}
_PLACES = {"customer": Place("web", "zhang"), "approver": Place("desk", "li"), "staff": Place("desk", "wang")}
_LOOPBACK = re.compile(r"(?:127\.0\.0\.1|localhost)(?::[0-9]+)?", re.IGNORECASE)
_FRESH = {"Cache-Control": "no-store"}


def add_demo(app: web.Application, services: Services) -> None:
    demo = _Demo(services)
    app.middlewares.append(_loopback_only)
    app.add_routes([web.get(path, _file) for path in _FILES])
    app.add_routes([web.get("/demo/setup", demo.setup), web.get("/demo/state", demo.state)])


@web.middleware
async def _loopback_only(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Any site can point its own name at 127.0.0.1, and this page hands out the approver's token."""
    if not _LOOPBACK.fullmatch(request.headers.get("Host", "")):
        raise web.HTTPForbidden(text="the demo answers only at 127.0.0.1 and localhost")
    return await handler(request)


async def _file(request: web.Request) -> web.StreamResponse:
    return static_file(_STATIC / _FILES[request.path])


class _Demo:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._books = [load_function(f"shop.py:{name}_list", services.config.folder) for name in ("order", "refund")]

    async def setup(self, _: web.Request) -> web.Response:
        settings = self._services.config.settings
        model = settings.models["default"].model if settings.models else None
        seats = {role: {"channel": place.channel, "token": self._token(place)} for role, place in _PLACES.items()}
        return web.json_response({"locale": settings.locale, "model": model, "seats": seats}, headers=_FRESH)

    async def state(self, _: web.Request) -> web.Response:
        """What waits for whom, from the gateway's own log, and the shop's books."""
        seen = {role: (await Conversation.load(place.key, self._services))[0].state for role, place in _PLACES.items()}
        waiting = {role: [item.reference for item in state.desk.open.values()] for role, state in seen.items()}
        answer = {"waiting": waiting, "claimed": seen["customer"].silenced}
        for book in self._books:
            answer |= await asyncio.to_thread(book, _PLACES["customer"].address)
        return web.json_response(answer, headers=_FRESH)

    def _token(self, place: Place) -> str:
        settings = self._services.config.channels[place.channel]
        assert isinstance(settings, WebSettings)
        identity = Identity(place.user, self._services.clock.now() + LONGEST_LIFE / 2)
        return sign(identity, settings.secret.get_secret_value())
