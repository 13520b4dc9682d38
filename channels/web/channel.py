import re
from pathlib import Path
from typing import Annotated
from weakref import WeakValueDictionary

import msgspec
import structlog
from aiohttp import web
from msgspec import Meta, Struct
from pydantic import AfterValidator, Field, SecretStr

from channels.base import Channel, ChannelSettings, Forbidden, Host, Malformed
from channels.messages import Inbound, Outbound, SendResult, Sent
from channels.web.identity import Identities, Identity
from channels.web.pages import static_file
from channels.web.transcript import Line, Page, Quote, Transcript

LONGEST_TEXT = 4000
#: Seconds. Shorter than the read timeout of common proxies.
LONGEST_WAIT = 25
_SHORTEST_SECRET = 32
_EXCERPT = 80
_STATIC = Path(__file__).with_name("static")
_FILES = {"/": "index.html"} | {
    f"/{name}": name for name in ("page.js", "chat.js", "client.js", "words.js", "chat.css", "icon.svg")
}
_ORIGIN = re.compile(r"(https?)://([a-z0-9.-]+)(:[0-9]{1,5})?/?")
_PREFLIGHT = {
    "Access-Control-Allow-Methods": "GET, POST",
    "Access-Control-Allow-Headers": "Authorization, Content-Type",
    "Access-Control-Max-Age": "600",
}
log = structlog.get_logger()


def _origin(value: str) -> str:
    """As a browser writes it."""
    if not (found := _ORIGIN.fullmatch(value.lower())):
        raise ValueError("write a scheme and a host, with no path and no *, such as https://www.shop.example")
    scheme, host, port = found.groups("")
    is_usual_port = (scheme, port) in (("http", ":80"), ("https", ":443"))
    return f"{scheme}://{host}" if is_usual_port else f"{scheme}://{host}{port}"


def _long_enough(secret: SecretStr) -> SecretStr:
    if 0 < len(secret.get_secret_value()) < _SHORTEST_SECRET:
        raise ValueError(f"use {_SHORTEST_SECRET} random characters or more; `openssl rand -hex 32` makes some")
    return secret


class WebSettings(ChannelSettings):
    secret: Annotated[SecretStr, AfterValidator(_long_enough)] = Field(
        SecretStr(""), description="Signs the ids of known people. Without it, everyone is a visitor."
    )
    visitors: bool = Field(True, description="false admits signed ids only.")
    allowed_origins: list[Annotated[str, AfterValidator(_origin)]] = Field(
        [], description="The sites that may frame the page, or call the API from a browser."
    )


_Id = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9_-]{1,64}\Z")]
_Cursor = Annotated[int, Meta(ge=0, lt=2**53)]


class _Posted(Struct, forbid_unknown_fields=True):
    id: _Id
    text: Annotated[str, Meta(max_length=LONGEST_TEXT)]
    quote: _Id | None = None
    #: The cursor up to which the person had been shown the chat when they wrote.
    seen: _Cursor | None = None


class _Asked(Struct):
    after: _Cursor | None = None
    before: _Cursor | None = None
    wait: Annotated[float, Meta(ge=0)] = 0


class Web(Channel[WebSettings]):
    settings_model = WebSettings
    max_size = 16_384
    max_body = 65_536  # the longest text, with every character escaped
    notices = "free"
    buttons = "inline"

    def __init__(self, settings: WebSettings, host: Host) -> None:
        super().__init__(settings, host)
        self._identities = Identities(settings.secret.get_secret_value(), host, visitors=settings.visitors)
        self._in_use: WeakValueDictionary[str, Transcript] = WeakValueDictionary()

    async def webhook(self, request: web.Request, body: bytes) -> web.StreamResponse:
        path = request.match_info["rest"]
        if request.method in ("GET", "HEAD") and path in _FILES:
            return static_file(_STATIC / _FILES[path], self.settings.allowed_origins)
        if request.method in ("GET", "HEAD") and not path:
            # Relative, as every address in the page is, so that it works under a proxy's prefix.
            raise web.HTTPFound(request.rel_url.with_path(f"{self.host.name}/", keep_query=True).path_qs.lstrip("/"))
        headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "Vary": "Origin"}
        if (origin := request.headers.get("Origin", "")) in self.settings.allowed_origins:
            headers["Access-Control-Allow-Origin"] = origin
        if request.method == "OPTIONS":
            return web.Response(status=204, headers=headers | _PREFLIGHT)
        # Errors are not left to the router: without these headers, a page on another origin could not read them.
        try:
            status, answer = await self._answer(request, path, body)
        except Forbidden as error:
            status, answer = 403, {"error": str(error)}
        except Malformed as error:
            status, answer = 400, {"error": str(error)}
        except OSError as error:
            log.error("store.unavailable", channel=self.host.name, reason=str(error))
            status, answer = 503, {"error": "the store is unavailable; send the same request again"}
        encoded = msgspec.json.encode(answer)
        return web.Response(status=status, body=encoded, content_type="application/json", headers=headers)

    async def send(self, message: Outbound) -> SendResult:
        transcript = self._transcript(message.user)
        # An answer can be ready before the node that took the message has listed it.
        if answered := message.context.get("line"):
            await transcript.add_staged(answered)
        await transcript.add(
            Line(
                id=message.id,
                author="gateway",
                text=message.text,
                markdown=message.style == "markdown",
                reference=message.reference,
                buttons=message.buttons,
            )
        )
        return Sent(card=message.id if message.buttons else "")

    async def close_buttons(self, card: str, message: Outbound) -> None:
        line = Line(id=f"{card}-closed", author="gateway", text=message.text, closes=card)
        await self._transcript(message.user).add(line)

    async def erase(self, user: str, message_ids: set[str] | None) -> None:
        await self._transcript(user).erase(message_ids)

    async def _answer(self, request: web.Request, path: str, body: bytes) -> tuple[int, object]:
        match request.method, path:
            case "POST", "/visitors":
                user, token = await self._identities.new_visitor()
                return 200, {"user": user, "token": token}
            case "POST", "/messages":
                return 200, await self._receive(await self._caller(request), body)
            case "GET", "/messages":
                return 200, await self._read(await self._caller(request), request)
        return 404, {"error": "the calls are POST /visitors, POST /messages and GET /messages"}

    async def _caller(self, request: web.Request) -> Identity:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        return await self._identities.verify(token.strip() if scheme.lower() == "bearer" else "")

    async def _receive(self, caller: Identity, body: bytes) -> Line:
        try:
            posted = msgspec.json.decode(body, type=_Posted)
        except ValueError as error:
            raise Malformed(f'send JSON such as {{"id": "m1", "text": "hello"}}: {error}') from None
        if not posted.text.strip():
            raise Malformed("`text` is empty")
        transcript = self._transcript(caller.user)
        quoted = await transcript.find("gateway", posted.quote) if posted.quote else None
        quote = Quote(quoted.id, quoted.text[:_EXCERPT]) if quoted else None
        line = Line(id=posted.id, author="user", text=posted.text, quote=quote)
        quoted_text = quoted.text if quoted else ""  # empty for an id that names no line
        await transcript.stage(line)
        await self.host.accept(
            Inbound(
                id=posted.id,
                sender=caller.user,
                sender_name=caller.name,
                text=posted.text,
                # An "ok" from a page that was offline must not answer a request that it had not shown yet.
                written_at=None if posted.seen is None else await transcript.behind_since(posted.seen),
                echoes=(posted.quote,) if posted.quote else (),
                quote=quoted_text if posted.quote else None,
                context={"line": posted.id},
            )
        )
        return await transcript.add(line)

    async def _read(self, caller: Identity, request: web.Request) -> Page:
        try:
            asked = msgspec.convert(dict(request.query), _Asked, strict=False)
        except ValueError as error:
            raise Malformed(f"`after` and `before` are cursors, and `wait` is in seconds: {error}") from None
        transcript = self._transcript(caller.user)
        if asked.after is None:
            return await transcript.before(asked.before)
        if asked.before is not None:
            raise Malformed("give `after` or `before`, not both")
        return await transcript.after(asked.after, min(asked.wait, LONGEST_WAIT))

    def _transcript(self, user: str) -> Transcript:
        """The same object for all who are reading or writing it now, and no memory in between."""
        return self._in_use.setdefault(user, Transcript(user, self.host))
