"""WeCom as a smart robot sees it, in either mode, with its limits and its errors."""

import asyncio
import base64
import hashlib
import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass

import aiohttp
from aiohttp import WSMsgType, web
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from tests.fakes.platform import Received
from tests.fakes.wecom_crypto import AES_KEY, CORP_ID, TOKEN, seal
from tests.fakes.wecom_kf import APP_SECRET, FakeCorp, answer, download

BOT_ID, SECRET = "bot_example", "bot-secret-1"
_KEY = base64.b64decode(AES_KEY + "=")


def _aes(key):
    return Cipher(algorithms.AES(key), modes.CBC(key[:16]))


def _as_shown(markdown):
    return re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", markdown.replace("  \n", "\n"))


@dataclass(eq=False)
class Connection:
    wire: web.WebSocketResponse
    transport: asyncio.Transport
    #: "new" until it subscribes, "live", "retired" once told to disconnect, or "dead": open, and deaf.
    state: str = "new"
    pings: int = 0


class FakeWeComBot(FakeCorp):
    def __init__(self, mode="websocket", *, encrypted_ids=False):
        super().__init__()
        self.mode, self.encrypted_ids = mode, encrypted_ids
        self.connections = []
        #: Each state of a stream before its last, and each card that replaced a clicked one.
        self.drafts, self.updates = [], []
        #: The users and groups that have written, as the robot sees them. No others can be written to.
        self.acquainted = set()
        #: How many sends were over the rate limit.
        self.over_rate = 0
        self._real, self._requests, self._urls, self._links, self._uploads, self._polls = {}, {}, {}, {}, {}, {}
        self._finished, self._sends = set(), []

    def routes(self):
        return [
            *super().routes(),
            self._with_token("batch/openuserid_to_userid", self._convert),
            self._with_token("getcallbackip", self._nothing),
            web.post("/cgi-bin/aibot/response", self._respond),
            web.get("/files/{id}", self._get_file),
            web.get("/socket", self._connect),
        ]

    def config(self):
        login = {"token": TOKEN, "encoding_aes_key": AES_KEY}
        if self.mode == "websocket":
            login = {"bot_id": BOT_ID, "secret": SECRET, "ws_base": f"{self.url.replace('http', 'ws')}/socket"}
        app = {"corp_id": CORP_ID, "app_secret": APP_SECRET} if self.encrypted_ids else {}
        return {"type": "wecom_bot", "mode": self.mode, **login, **app, "api_base": self.url}

    async def stop(self):
        for poll in self._polls.values():
            poll.cancel()
        ends = await asyncio.gather(*self._polls.values(), return_exceptions=True)
        await super().stop()
        assert not [end for end in ends if isinstance(end, Exception)], ends

    def link(self, name, data):
        """The content of an image or file message."""
        key = os.urandom(32) if self.mode == "websocket" else _KEY
        padding, encryptor = 32 - len(data) % 32, _aes(key).encryptor()
        media_id = self.store(name, encryptor.update(data + bytes([padding]) * padding) + encryptor.finalize())
        self._links[media_id] = self.world.clock.now() + 300
        own_key = {"aeskey": base64.b64encode(key).decode().rstrip("=")} if self.mode == "websocket" else {}
        return {"url": f"{self.url}/files/{media_id}", **own_key}

    def message(self, user, words, *, quote=None, message_id=None, chat="", **fields):
        """A callback's body. `fields` replace its own, and None removes one."""
        number = next(self._numbers)
        seen = f"woAb{hashlib.sha1(user.encode()).hexdigest()[:12]}" if self.encrypted_ids else user
        self._real[seen] = user
        self.acquainted.add(chat or seen)
        self._urls[f"rc{number}"] = (seen, chat, self.world.clock.now() + 3600)
        body = {
            "msgid": f"in_{message_id or f'n{number}'}",
            "aibotid": BOT_ID,
            "chattype": "group" if chat else "single",
            "chatid": chat or None,
            "from": {"userid": seen},
            "response_url": f"{self.url}/cgi-bin/aibot/response?response_code=rc{number}",
            "msgtype": "text",
            "text": None if "msgtype" in fields else {"content": f"@助手 {words}" if chat else words},
            "quote": quote and {"msgtype": "text", "text": {"content": quote.text}},
        }
        return {name: value for name, value in (body | fields).items() if value is not None}

    async def deliver(self, user, words, **details):
        return await self.hand_over(self.message(user, words, **details))

    async def say(self, user, words, **details):
        # `text` is one of WeCom's own fields, so it is left free for `details`.
        assert await self.deliver(user, words, **details)
        await self.world.settle()

    async def click(self, user, card, choice):
        key = card.raw["template_card"]["button_list"][("ok", "no").index(choice)]["key"]
        click = {"card_type": "button_interaction", "event_key": key, "task_id": card.id}
        event = {"eventtype": "template_card_event", "template_card_event": click}
        await self.say(user, "", chat=card.chat, msgtype="event", event=event, create_time=int(self.world.clock.now()))

    async def hand_over(self, body):
        """A socket acknowledges nothing, so there this waits only while the gateway is storing messages."""
        to = (body.get("from", {}).get("userid", ""), body.get("chatid", ""))
        if self.mode == "webhook":
            status, reply = await self.post(body)
            if (stream := reply.get("stream")) and stream["id"] not in self._polls:
                self._polls[stream["id"]] = asyncio.create_task(self._poll(stream, body, to))
            self.updates += [reply["template_card"]] if "response_type" in reply else []
            return status == 200
        connection, request = await self.connection(), f"w{next(self._numbers)}"
        is_event = body.get("msgtype") == "event"
        self._requests[request] = (connection, to, is_event, self.world.clock.now())
        command = "aibot_event_callback" if is_event else "aibot_msg_callback"
        await connection.wire.send_json({"cmd": command, "headers": {"req_id": request}, "body": body})
        await self._caught_up(connection)
        return True

    async def post(self, body, token=TOKEN):
        """The status, and the decrypted answer."""
        encrypted, query = seal(json.dumps(body).encode(), receiver="", token=token)
        async with self.world.http.post(self.webhook, params=query, json={"encrypt": encrypted}) as response:
            if response.status != 200 or not await response.read():
                return response.status, {}
            reply = await response.json()
        signed = "".join(sorted([TOKEN, str(reply["timestamp"]), query["nonce"], reply["encrypt"]]))
        assert reply["msgsignature"] == hashlib.sha1(signed.encode()).hexdigest()
        frame = _aes(_KEY).decryptor().update(base64.b64decode(reply["encrypt"]))
        return 200, json.loads(frame[20 : -frame[-1]])

    async def connection(self):
        """Wait for a subscribed socket. WeCom would not: it drops what it cannot push."""
        await self.world.until(self._live)
        return self._live()[-1]

    async def disconnect(self):
        return await self._evict(await self.connection())

    async def drop(self):
        connection = await self.go_deaf()
        connection.transport.abort()
        return connection

    async def go_deaf(self):
        connection = await self.connection()
        connection.state = "dead"
        return connection

    def _live(self):
        return [connection for connection in self.connections if connection.state == "live"]

    async def _caught_up(self, connection):
        """The pong shows that the frame was read, and its handler is then among this loop's tasks."""
        connection.pong = asyncio.Event()
        await connection.wire.ping()
        with suppress(TimeoutError):
            await asyncio.wait_for(connection.pong.wait(), 1)
        if storing := [task for task in asyncio.all_tasks() if task.get_coro().__qualname__ == "SocketKeeper._handle"]:
            await asyncio.wait(storing, timeout=1)

    async def _evict(self, connection):
        connection.state = "retired"
        body = {"msgtype": "event", "event": {"eventtype": "disconnected_event"}}
        await connection.wire.send_json({"cmd": "aibot_event_callback", "headers": {"req_id": "bye"}, "body": body})
        return connection

    async def _poll(self, stream, body, to):
        until, shown = self.world.clock.now() + 360, ""
        asking = {name: body[name] for name in ("msgid", "aibotid", "chattype", "from")}
        while self.world.clock.now() < until and to[0] not in self.unknown_users:
            if stream["content"] and (stream["finish"] or stream["content"] != shown):
                self._show({"msgtype": "stream", "stream": stream}, *to)
            if stream["finish"]:
                return
            shown = stream["content"]
            await asyncio.sleep(0.02)
            if not self.down:
                with suppress(aiohttp.ClientError):
                    _, reply = await self.post(asking | {"msgtype": "stream", "stream": {"id": stream["id"]}})
                    stream = reply.get("stream", stream)

    async def _respond(self, request):
        body, code = await request.json(), request.query["response_code"]
        seen, chat, expires = self._urls.get(code, ("", "", 0))
        if self.world.clock.now() > expires:
            return answer(60140)
        if not (fault := self._send(body, seen, chat, ("markdown", "template_card"))):
            del self._urls[code]
        return answer(fault)

    async def _connect(self, request):
        wire = web.WebSocketResponse(autoping=False, compress=False)
        await wire.prepare(request)
        self.connections.append(connection := Connection(wire, request.transport))
        try:
            async for frame in wire:
                if connection.state == "dead":
                    continue
                if frame.type is WSMsgType.PING:
                    await wire.close(code=1002)
                elif frame.type is WSMsgType.PONG:
                    connection.pong.set()
                elif frame.type is WSMsgType.TEXT:
                    result = await self._command(connection, **(sent := frame.json()))
                    ack = {"errcode": 0, "body": result} if isinstance(result, dict) else {"errcode": result}
                    await wire.send_json({"headers": sent["headers"], "errmsg": "", **ack})
        finally:
            self.connections.remove(connection)
        return wire

    async def _command(self, connection, cmd, headers, body=None):
        """An errcode, or the body of a success."""
        if cmd == "aibot_subscribe":
            if (body["bot_id"], body["secret"]) != (BOT_ID, SECRET):
                return 853000
            for other in self._live():
                await self._evict(other)
            connection.state = "live"
            return 0
        if connection.state != "live":
            return 846609
        came_on, to, is_event, at = self._requests.get(headers["req_id"], (None, None, False, 0))
        age = self.world.clock.now() - at
        match cmd:
            case "ping":
                connection.pings += 1
            case "aibot_respond_msg":
                if came_on is not connection or is_event:
                    return 846605
                if age > 360 or body.get("stream", {}).get("id") in self._finished:
                    return 846608
                return self._send(body, *to, ("stream", "markdown", "template_card", "image", "file"))
            case "aibot_respond_update_msg":
                if not is_event or age > 5:
                    return 846604
                self.updates.append(body["template_card"])
            case "aibot_send_msg":
                if body["chatid"] not in self.acquainted:
                    return 40003
                to = ("", body["chatid"]) if body.get("chat_type") == 2 else (body["chatid"], "")
                return self._send(body, *to, ("markdown", "template_card", "image", "file"))
            case _:
                return self._upload(cmd, body)
        return 0

    def _upload(self, cmd, body):
        if cmd == "aibot_upload_media_init":
            self._uploads[upload_id := f"u{next(self._numbers)}"] = (body, {})
            return {"upload_id": upload_id}
        about, chunks = self._uploads[body["upload_id"]]
        if cmd == "aibot_upload_media_chunk":
            chunks[body["chunk_index"]] = chunk = base64.b64decode(body["base64_data"])
            return 40058 if len(chunk) > 512 << 10 else 0
        data = b"".join(chunks.get(index, b"") for index in range(about["total_chunks"]))
        return {"media_id": self.store(about["filename"], data)} if len(data) == about["total_size"] else 40058

    def _send(self, body, seen, chat, kinds):
        content, now = body[body["msgtype"]], self.world.clock.now()
        recent = sum(to == (chat or seen) and now - at < 60 for to, at in self._sends)
        self.over_rate += recent >= 30
        faults = {
            -1: self.down,
            40008: body["msgtype"] not in kinds,
            40003: self._real.get(seen, seen) in self.unknown_users,
            45002: len(content.get("content", "").encode()) > 20_480,
            42014: any(card.id == content.get("task_id") for card in self.cards),
            40007: "media_id" in content and content["media_id"] not in self.media,
            846607: recent >= 30,
        }
        if not (code := next((code for code, found in faults.items() if found), 0)):
            self._show(body, seen, chat)
        return code

    def _show(self, body, seen, chat):
        content = body[body["msgtype"]]
        shown = Received(
            "" if chat else self._real.get(seen, seen), _as_shown(content.get("content", "")), "", chat, body
        )
        if body["msgtype"] == "stream" and not content["finish"]:
            self.drafts.append(shown)
            return
        self._sends.append((chat or seen, self.world.clock.now()))
        if "task_id" in content:
            shown.id, shown.text = content["task_id"], content.get("sub_title_text", "")
            shown.buttons = tuple(button["text"] for button in content["button_list"])
            self.cards.append(shown)
        elif "media_id" in content:
            shown.files = (self.media[content["media_id"]],)
            self.files.append(shown)
        else:
            self._finished |= {content["id"]} if "id" in content else set()
            self.received.append(shown)

    async def _convert(self, request):
        asked = (await request.json())["open_userid_list"]
        found = [
            {"open_userid": seen, "userid": self._real[seen]} for seen in asked if self._real.get(seen, seen) != seen
        ]
        return answer(userid_list=found, invalid_open_userid_list=[] if found else asked)

    async def _get_file(self, request):
        if self.world.clock.now() > self._links.get(request.match_info["id"], 0):
            raise web.HTTPForbidden
        return download(*self.media[request.match_info["id"]])
