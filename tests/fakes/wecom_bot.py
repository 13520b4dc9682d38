"""WeCom as a smart robot sees it, in either mode, with its limits and its errors."""

import asyncio
import base64
import hashlib
import json
import os
import re
from contextlib import suppress

import aiohttp
from aiohttp import web
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from tests.fakes.platform import Received
from tests.fakes.wecom_bot_socket import BOT_ID, SECRET, RobotSockets
from tests.fakes.wecom_crypto import AES_KEY, CORP_ID, TOKEN, seal
from tests.fakes.wecom_kf import APP_SECRET, answer, download

_KEY = base64.b64decode(AES_KEY + "=")


def _aes(key):
    return Cipher(algorithms.AES(key), modes.CBC(key[:16]))


def _as_shown(markdown):
    return re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", markdown.replace("  \n", "\n"))


class FakeWeComBot(RobotSockets):
    def __init__(self, mode="websocket", *, encrypted_ids=False):
        super().__init__()
        self.mode, self.encrypted_ids = mode, encrypted_ids
        #: Each state of a stream before its last, and each card that replaced a clicked one.
        self.drafts, self.updates = [], []
        #: The users and groups that have written, as the robot sees them. No others can be written to.
        self.acquainted = set()
        #: How many sends were over the rate limit.
        self.over_rate = 0
        #: While False, the app may not turn encrypted ids into real ones.
        self.converts_ids = True
        self._real, self._urls, self._links, self._polls = {}, {}, {}, {}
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
        await self._push(body, to)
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
        if not self.converts_ids:
            return answer(60020)
        asked = (await request.json())["open_userid_list"]
        found = [
            {"open_userid": seen, "userid": self._real[seen]} for seen in asked if self._real.get(seen, seen) != seen
        ]
        return answer(userid_list=found, invalid_open_userid_list=[] if found else asked)

    async def _get_file(self, request):
        if self.world.clock.now() > self._links.get(request.match_info["id"], 0):
            raise web.HTTPForbidden
        return download(*self.media[request.match_info["id"]])
