"""Slack as an installed app sees it, by the Events API or Socket Mode, with its limits and its errors."""

import asyncio
import hashlib
import hmac
import html
import itertools
import json
import re
import time
from urllib.parse import urlencode

from aiohttp import web

from tests.fakes.platform import FakePlatform, Received
from tests.fakes.sockets import Connection, Sockets

BOT, TEAM, SIGNING_SECRET = "UBOT", "T1", "slack-signing-1"
BOT_TOKEN, APP_TOKEN, CLIENT = "xoxb-fixed", "xapp-1", {"client_id": "1.2", "client_secret": "slack-secret-1"}
TOKEN_LASTS = 43_200
#: Slack allows a post a second in each channel, and short bursts of a size that it does not state.
BURST = 5


def signed(body, *, secret=SIGNING_SECRET, age=0):
    """Bolt reads the real clock."""
    stamp = str(int(time.time() - age))
    digest = hmac.new(secret.encode(), f"v0:{stamp}:{body}".encode(), hashlib.sha256).hexdigest()
    return {"X-Slack-Request-Timestamp": stamp, "X-Slack-Signature": f"v0={digest}"}


def error(code, status=200, headers=None):
    return web.json_response({"ok": False, "error": code}, status=status, headers=headers)


def ok(**fields):
    return web.json_response({"ok": True, **fields})


class FakeSlack(Sockets, FakePlatform):
    def __init__(self, mode="events", *, rotation=True):
        super().__init__()
        self.mode, self.rotation = mode, rotation
        self.tokens_issued = self.sends = self.over_rate = 0
        #: Answers for the next posts, which then deliver nothing.
        self.failures = []
        #: Whom our posts have notified, such as "!channel" or "@ann".
        self.pinged = []
        self._token, self._token_expires = None if rotation else BOT_TOKEN, float("inf")
        self._refresh_token = "xoxe-0"
        self._numbers, self._last_stamp = itertools.count(1), 0
        self._stamps, self._authors, self._posts = {}, {}, {}
        self._tickets, self._waiting, self._shared, self._uploads = set(), {}, {}, {}

    def routes(self):
        return [
            web.post("/api/{method}", self._call),
            web.get("/link", self._connect),
            web.get("/files-pri/{id}", self._download),
            web.post("/upload/{id}", self._upload),
        ]

    def config(self):
        tokens = {**CLIENT, "refresh_token": "xoxe-0"} if self.rotation else {"bot_token": BOT_TOKEN}
        way_in = {"app_token": APP_TOKEN} if self.mode == "socket" else {"signing_secret": SIGNING_SECRET}
        return {"type": "slack", **tokens, **way_in, "api_base": f"{self.url}/api"}

    def user(self, name):
        return f"U{name.upper()}"

    def revoke_token(self):
        self._token = None

    def file(self, name, kind, data):
        """An entry for a message's `files`."""
        self._shared[file_id := f"F{next(self._numbers)}"] = (kind, data)
        return {"id": file_id, "name": name, "url_private_download": f"{self.url}/files-pri/{file_id}"}

    def message(self, sender, words, *, quote=None, message_id=None, chat="", thread=None, **fields):
        """A message event. A quote is a reply in that message's thread. In a channel, `words` mention the bot."""
        stamp = self._stamps.setdefault(message_id or object(), self._stamp())
        chat = chat or (quote.chat if quote else "")
        text = html.escape(words, quote=False)
        event = {"type": "message", "user": sender, "ts": stamp, "channel": chat or f"D{sender}"}
        event |= {"channel_type": "channel" if chat else "im", "text": f"<@{BOT}> {text}" if chat else text}
        self._authors[stamp] = sender
        if root := thread or (quote and (quote.raw.get("thread_ts") or quote.id)):
            event |= {"thread_ts": root, "parent_user_id": self._authors.get(root, BOT)}
        return {name: value for name, value in (event | fields).items() if value is not None}

    def callback(self, event):
        installed = [{"team_id": TEAM, "user_id": BOT, "is_bot": True}]
        envelope = {"type": "event_callback", "team_id": TEAM, "event_id": f"Ev{next(self._numbers)}"}
        return envelope | {"event": event, "authorizations": installed}

    async def deliver(self, user, words, **details):
        return await self.hand_over(self.callback(self.message(user, words, **details))) == 200

    async def say(self, user, words, **details):
        # `text` is one of Slack's own fields, so it is left free for `details`.
        assert await self.deliver(user, words, **details)
        await self.world.settle()

    async def click(self, user, card, answer):
        """Press a button as the card was first shown: a client may not have seen it close."""
        (button,) = [each for each in card.raw["blocks"][-1]["elements"] if each["action_id"] == answer]
        container = {"type": "message", "message_ts": card.id, "channel_id": card.chat or f"D{card.user}"}
        payload = {"type": "block_actions", "team": {"id": TEAM}, "user": {"id": user}, "container": container}
        payload["actions"] = [button | {"block_id": "b1", "action_ts": self._stamp()}]
        payload["message"] = {"ts": card.id} | {name: card.raw[name] for name in ("thread_ts",) if name in card.raw}
        assert await self.hand_over(payload, "interactive") == 200
        await self.world.settle()

    async def hand_over(self, payload, kind="events_api"):
        """Deliver an object or raw text, and return the HTTP status, or 200 once the envelope is acknowledged."""
        if self.mode == "socket":
            await (await self.push(payload, kind))
            return 200
        body = payload if isinstance(payload, str) else json.dumps(payload)
        return (await self.post(urlencode({"payload": body}) if kind == "interactive" else body)).status

    async def post(self, body, headers=None):
        kind = "application/x-www-form-urlencoded" if body.startswith("payload=") else "application/json"
        headers = {"Content-Type": kind, **(signed(body) if headers is None else headers)}
        async with self.world.http.post(self.webhook, data=body.encode(), headers=headers) as response:
            await response.read()
            return response

    async def push(self, payload, kind="events_api"):
        """Send an envelope, and return the future of its acknowledgement."""
        connection, envelope = await self.connection(), f"env-{next(self._numbers)}"
        ack = self._waiting[envelope] = asyncio.get_running_loop().create_future()
        frame = {"type": kind, "envelope_id": envelope, "payload": payload, "accepts_response_payload": False}
        await connection.wire.send_json(frame)
        return ack

    async def disconnect(self):
        """The routine request to go elsewhere."""
        return await self._retire({"type": "disconnect", "reason": "refresh_requested"})

    def _stamp(self):
        self._last_stamp = max(self._last_stamp, int(self.world.clock.now() * 1e6)) + 1
        return f"{self._last_stamp // 10**6}.{self._last_stamp % 10**6:06}"

    async def _connect(self, request):
        if (ticket := request.query.get("ticket")) not in self._tickets:
            raise web.HTTPUnauthorized
        self._tickets.remove(ticket)
        wire = web.WebSocketResponse(autoping=False, compress=False)
        await wire.prepare(request)
        await wire.send_json({"type": "hello", "num_connections": len(self.connections) + 1})
        return await self._hold(Connection(wire, request.transport))

    def _acknowledged(self, ack):
        if (waiting := self._waiting.pop(ack["envelope_id"], None)) and not waiting.done():
            waiting.set_result(ack)

    def _token_fault(self, request):
        if self._token is None or request.headers.get("Authorization") != f"Bearer {self._token}":
            return "invalid_auth"
        return "token_expired" if self.world.clock.now() > self._token_expires else None

    async def _call(self, request):
        method = request.match_info["method"]
        body = await request.json() if request.content_type == "application/json" else dict(await request.post())
        if method == "oauth.v2.access":
            return self._rotate(body)
        if method == "apps.connections.open":
            if request.headers.get("Authorization") != f"Bearer {APP_TOKEN}":
                return error("invalid_auth")
            self._tickets.add(ticket := f"ticket{next(self._numbers)}")
            return ok(url=f"{self.url.replace('http', 'ws')}/link?ticket={ticket}")
        if fault := self._token_fault(request):
            return error(fault)
        methods = {
            "auth.test": lambda _: ok(user_id=BOT, bot_id="B1", team_id=TEAM),
            "chat.postMessage": self._post_message,
            "chat.update": self._update,
            "conversations.open": lambda body: ok(channel={"id": f"D{body['users']}"}),
            "files.getUploadURLExternal": self._offer_upload,
            "files.completeUploadExternal": self._share,
        }
        return methods[method](body) if method in methods else error("unknown_method")

    def _rotate(self, body):
        if body.get("client_secret") != CLIENT["client_secret"]:
            return error("bad_client_secret")
        if (body["grant_type"], body.get("refresh_token")) != ("refresh_token", self._refresh_token):
            return error("invalid_refresh_token")
        self.tokens_issued += 1
        self._token, self._refresh_token = f"xoxe.xoxb-{self.tokens_issued}", f"xoxe-{self.tokens_issued}"
        self._token_expires = self.world.clock.now() + TOKEN_LASTS
        return ok(access_token=self._token, refresh_token=self._refresh_token, expires_in=TOKEN_LASTS)

    def _refusal(self, body):
        now, channel, blocks = self.world.clock.now(), body["channel"], body.get("blocks", [])
        if self.down:
            return error("ratelimited", 429, {"Retry-After": "1"})
        if channel in self.unknown_users:
            return error("channel_not_found")
        posts = self._posts[channel] = [at for at in self._posts.get(channel, ()) if now - at < BURST]
        if len(posts) >= BURST:
            self.over_rate += 1
            return error("ratelimited", 429, {"Retry-After": "1"})
        posts.append(now)
        if not (body.get("text") or blocks):
            return error("no_text")
        sections = [block["text"]["text"] for block in blocks if block["type"] == "section"]
        lengths = [(len(text), 3000) for text in sections] + [(len(b["text"]["text"]), 75) for b in _buttons(body)]
        lengths += [(len(button["value"]), 2000) for button in _buttons(body)]
        return error("invalid_blocks") if len(blocks) > 50 or any(not 0 < n <= most for n, most in lengths) else None

    def _post_message(self, body):
        self.sends += 1
        if (refusal := self.failures.pop(0) if self.failures else self._refusal(body)) is not None:
            return refusal
        chat = body["channel"] if body["channel"].startswith("C") else ""
        user, stamp = "" if chat else body["channel"], self._stamp()
        self.pinged += re.findall(r"<([!@][^<>|]+)", body["text"])
        labels = tuple(button["text"]["text"] for button in _buttons(body))
        message = Received(user, _shown(body["text"][:40_000]), stamp, chat, body, buttons=labels)
        (self.cards if labels else self.received).append(message)
        return ok(channel=chat or f"D{user}", ts=stamp)

    def _update(self, body):
        for card in self.cards:
            if (card.chat or f"D{card.user}", card.id) == (body["channel"], body["ts"]):
                card.text = _shown(body["text"])
                if "blocks" in body:
                    card.buttons = tuple(button["text"]["text"] for button in _buttons(body))
                return ok()
        return error("message_not_found")

    def _offer_upload(self, body):
        if not body.get("filename") or int(body["length"]) < 1:
            return error("invalid_arguments")
        self._uploads[file_id := f"F{next(self._numbers)}"] = (body["filename"], None)
        return ok(file_id=file_id, upload_url=f"{self.url}/upload/{file_id}")

    async def _upload(self, request):
        file_id = request.match_info["id"]
        self._uploads[file_id] = (self._uploads[file_id][0], await request.read())
        return web.Response(text="OK")

    def _share(self, body):
        channel, files = body["channel_id"], tuple(self._uploads.pop(each["id"]) for each in json.loads(body["files"]))
        if channel[0] not in "CD":
            return error("invalid_channel")
        user, chat = (channel[1:], "") if channel[0] == "D" else ("", channel)
        self.files.append(Received(user, "", chat=chat, raw=body, files=files))
        return ok()

    async def _download(self, request):
        if self._token_fault(request):
            return web.Response(text="<html>Sign in to Slack</html>", content_type="text/html")
        kind, data = self._shared[request.match_info["id"]]
        return web.Response(body=data, content_type=kind, headers={"Content-Disposition": "attachment"})


def _buttons(body):
    return [button for block in body.get("blocks", []) if block["type"] == "actions" for button in block["elements"]]


def _shown(text):
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
