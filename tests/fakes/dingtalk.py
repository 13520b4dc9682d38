"""DingTalk as an internal app's robot sees it, in either mode, with its limits and its errors."""

import asyncio
import base64
import hashlib
import hmac
import itertools
import json
from urllib.parse import unquote

from aiohttp import web

from tests.fakes.dingtalk_cards import CardsAndMedia, error, oapi_error
from tests.fakes.platform import FakePlatform, Received
from tests.fakes.sockets import Connection, Sockets

CLIENT_ID, SECRET, CORP_ID = "dingapp1", "ding-secret-1", "dingcorp1"
ROBOT = "$:LWCP_v1:$robot"
MESSAGES, CLICKS = "/v1.0/im/bot/messages/get", "/v1.0/card/instances/callback"
SESSION_LASTS = 5400
_TEMPLATES = {
    "sampleText": {"content"},
    "sampleMarkdown": {"title", "text"},
    "sampleImageMsg": {"photoURL"},
    "sampleFile": {"mediaId", "fileName", "fileType"},
    "sampleActionCard6": {"title", "text", "buttonTitle1", "buttonUrl1", "buttonTitle2", "buttonUrl2"},
}


def signed(milliseconds, secret=SECRET):
    digest = hmac.new(secret.encode(), f"{milliseconds}\n{secret}".encode(), hashlib.sha256).digest()
    return {"timestamp": str(milliseconds), "sign": base64.b64encode(digest).decode()}


class FakeDingTalk(CardsAndMedia, Sockets, FakePlatform):
    def __init__(self, mode="stream"):
        super().__init__()
        self.mode = mode
        self.tokens_issued = 0
        #: Every ticket that was issued.
        self.tickets = []
        #: While set, no ticket is issued.
        self.stream_down = False
        #: Answers for the next sends, which then deliver nothing; and for sends that do deliver.
        self.failures, self.late_failures = [], []
        self.throttled_users = set()
        #: How many sends have arrived, and how many of them were over the rate limit.
        self.sends = self.over_rate = self.downloads = 0
        self.max_param, self.ticket_lasts = 15_000, 90
        #: Where each sessionWebhook leads, and until when.
        self.sessions = {}
        self._token, self._token_expires = None, 0
        self._unused_tickets, self._waiting, self._calls, self._uuids = {}, {}, {}, set()
        #: Each downloadCode's link. While `forbidden` names an error, every call with a token gets it.
        self.links, self.forbidden, self._media = {}, "", {}
        self._numbers = itertools.count(1)

    def routes(self):
        return [
            web.post("/v1.0/oauth2/accessToken", self._get_token),
            web.post("/v1.0/gateway/connections/open", self._open),
            web.get("/connect", self._connect),
            web.post("/v1.0/robot/oToMessages/batchSend", self._send),
            web.post("/v1.0/robot/groupMessages/send", self._send),
            web.post("/robot/sendBySession", self._send_by_session),
            web.post("/v1.0/card/instances/createAndDeliver", self._create_card),
            web.put("/v1.0/card/instances", self._update_card),
            web.post("/v1.0/robot/messageFiles/download", self._link),
            web.get("/files/{id}.file", self._download),
            web.post("/media/upload", self._upload),
        ]

    def config(self):
        login = {"client_id": CLIENT_ID, "client_secret": SECRET}
        return {"type": "dingtalk", "mode": self.mode, **login, "api_base": self.url, "oapi_base": self.url}

    def revoke_token(self):
        self._token = None

    def message(self, user, words, *, quote=None, message_id=None, chat="", written_at=None, **fields):
        """A robot message. `fields` replace its own, and None removes one."""
        now, number = self.world.clock.now(), next(self._numbers)
        self.sessions[f"s{number}"] = (user, chat, now + SESSION_LASTS)
        message = {
            "msgId": f"msg+{message_id or f'n{number}'}/Q==",
            "msgtype": "text",
            "text": {"content": f" {words}" if chat else words},
            "createAt": int((written_at or now) * 1000),
            "robotCode": CLIENT_ID,
            "conversationId": chat or f"cid+{user}==",
            "conversationType": "2" if chat else "1",
            "senderId": f"$:LWCP_v1:${user}",
            "senderStaffId": user,
            "senderNick": user.title(),
            "senderCorpId": CORP_ID,
            "chatbotUserId": ROBOT,
            "chatbotCorpId": CORP_ID,
            "sessionWebhook": f"{self.url}/robot/sendBySession?session=s{number}",
            "sessionWebhookExpiredTime": int((now + SESSION_LASTS) * 1000),
        }
        if quote:
            # The quoted message's id is one that no send has ever returned.
            replied = {"msgId": f"msgBot{number}==", "senderId": ROBOT, "msgType": "text"}
            message["text"] |= {"isReplyMsg": True, "repliedMsg": {**replied, "content": {"text": quote.text}}}
            message |= {"originalMsgId": replied["msgId"], "originalProcessQueryKey": quote.id or None}
        return {name: value for name, value in (message | fields).items() if value is not None}

    def data(self, user, words, **details):
        """A robot message as a frame carries it."""
        return json.dumps(self.message(user, words, **details))

    async def deliver(self, user, words, **details):
        return await self.hand_over(self.message(user, words, **details)) == 200

    async def say(self, user, words, **details):
        # `text` is one of DingTalk's own fields, so it is left free for `details`.
        assert await self.deliver(user, words, **details)
        await self.world.settle()

    async def hand_over(self, message):
        """Deliver an object or raw text, and return the HTTP status or the ACK's code."""
        data = message if isinstance(message, str) else json.dumps(message, ensure_ascii=False)
        if self.mode == "webhook":
            return (await self.post(data)).status
        return (await (await self.push("CALLBACK", MESSAGES, data)))["code"]

    async def post(self, body, headers=None):
        headers = signed(int(self.world.clock.now() * 1000)) if headers is None else headers
        async with self.world.http.post(self.webhook, data=body, headers=headers) as response:
            await response.read()
            return response

    async def click(self, user, card, answer):
        """An action card's link types for the user. An interactive card calls back."""
        if "outTrackId" in card.raw:
            content = json.dumps({"cardPrivateData": {"actionIds": ["1"], "params": {"action": answer}}})
            click = {"outTrackId": card.raw["outTrackId"], "corpId": CORP_ID, "userId": user, "content": content}
            assert (await (await self.push("CALLBACK", CLICKS, json.dumps(click))))["code"] == 200
            await self.world.settle()
        else:
            link = json.loads(card.raw["msgParam"])["buttonUrl1" if answer == "ok" else "buttonUrl2"]
            typed = unquote(link.removeprefix("dtmd://dingtalkclient/sendMessage?content="))
            await self.say(user, typed, chat=card.chat)

    async def push(self, kind, topic, data):
        """Send a frame under a new id, and return the future of its ACK."""
        connection, frame_id = await self.connection(), f"f_{next(self._numbers)}"
        assert topic not in (MESSAGES, CLICKS) or topic in connection.topics, "the client has not subscribed"
        ack = self._waiting[frame_id] = asyncio.get_running_loop().create_future()
        now = str(int(self.world.clock.now() * 1000))
        headers = {"topic": topic, "messageId": frame_id, "contentType": "application/json", "time": now}
        await connection.wire.send_json({"specVersion": "1.0", "type": kind, "headers": headers, "data": data})
        return ack

    async def disconnect(self):
        """The routine request to go elsewhere. Nothing more is delivered on that socket."""
        data = json.dumps({"reason": "connection is expired"})
        return await self._retire({"type": "SYSTEM", "headers": {"topic": "disconnect"}, "data": data})

    async def _open(self, request):
        body = await request.json()
        if self.stream_down:
            return error(503, "ServiceUnavailable")
        if (body["clientId"], body["clientSecret"]) != (CLIENT_ID, SECRET):
            return error(401, "authFailed")
        self.tickets.append(ticket := f"ticket{next(self._numbers)}+/=&")
        topics = [wanted["topic"] for wanted in body["subscriptions"] if wanted["type"] == "CALLBACK"]
        self._unused_tickets[ticket] = (self.world.clock.now() + self.ticket_lasts, topics)
        return web.json_response({"endpoint": f"{self.url.replace('http', 'ws')}/connect", "ticket": ticket})

    async def _connect(self, request):
        expires, topics = self._unused_tickets.pop(request.query.get("ticket"), (0, []))
        if self.world.clock.now() > expires:
            raise web.HTTPUnauthorized
        wire = web.WebSocketResponse(autoping=False, compress=False)
        await wire.prepare(request)
        return await self._hold(Connection(wire, request.transport, topics))

    def _acknowledged(self, ack):
        if isinstance(ack["data"], str) and (waiting := self._waiting.pop(ack["headers"].get("messageId"), None)):
            waiting.set_result(ack)

    async def _get_token(self, request):
        body, now = await request.json(), self.world.clock.now()
        if (body["appKey"], body["appSecret"]) != (CLIENT_ID, SECRET):
            return error(400, "invalidClientIdOrSecret")
        self.tokens_issued += 1
        if self._token is None or now > self._token_expires:
            self._token = f"ding-token-{self.tokens_issued}"
        self._token_expires = now + 7200
        return web.json_response({"accessToken": self._token, "expireIn": 7200})

    def _gate(self, request):
        now, token = self.world.clock.now(), request.headers.get("x-acs-dingtalk-access-token", "")
        if self.down:
            return error(503, "ServiceUnavailable")
        if token != self._token or now > self._token_expires:
            return error(400, "InvalidAuthentication")
        if self.forbidden:
            return error(403, self.forbidden)
        calls = self._calls[request.path] = [at for at in self._calls.get(request.path, ()) if now - at < 1]
        if len(calls) >= 20:
            self.over_rate += 1
            return error(403, "Forbidden.AccessDenied.QpsLimitForAppkeyAndApi")
        calls.append(now)
        return None

    def _refusal(self, request, body):
        if (refusal := self._gate(request)) is not None:
            return refusal
        if body["robotCode"] != CLIENT_ID:
            return error(400, "invalidParameter.robotCode.notExsit")
        if len(body["msgParam"].encode()) > self.max_param:
            return error(400, "invalidParameter.msgParam.tooLong")
        param = json.loads(body["msgParam"])
        if request.content_type != "application/json" or {k for k in param if param[k]} != _TEMPLATES[body["msgKey"]]:
            return error(400, "invalidParameter.msgParam.invalid")
        return None

    async def _send(self, request):
        body = await request.json()
        self.sends += 1
        if (refusal := self.failures.pop(0) if self.failures else self._refusal(request, body)) is not None:
            return refusal
        answer, param = {"processQueryKey": f"pqk+{next(self._numbers)}="}, json.loads(body["msgParam"])
        text, key = param.get("content") or param.get("text", ""), answer["processQueryKey"]
        media = param.get("mediaId") or param.get("photoURL")
        labels = tuple(param[name] for name in param if name.startswith("buttonTitle"))
        kept = self.files if media else self.cards if labels else self.received
        extras = (labels, (self._media[media],) if media else ())
        if "groupMessages" in request.path:
            if not body["openConversationId"].startswith("cid"):
                return error(400, "invalid.openConversationId")
            kept.append(Received("", text, key, body["openConversationId"], body, *extras))
        else:
            users = body["userIds"]
            answer["invalidStaffIdList"] = [user for user in users if user in self.unknown_users or "$" in user]
            answer["flowControlledStaffIdList"] = [user for user in users if user in self.throttled_users]
            missed = answer["invalidStaffIdList"] + answer["flowControlledStaffIdList"]
            kept += [Received(user, text, key, "", body, *extras) for user in users if user not in missed]
        return self.late_failures.pop(0) if self.late_failures else web.json_response(answer)

    async def _send_by_session(self, request):
        body = await request.json()
        self.sends += 1
        user, chat, expires = self.sessions.get(request.query.get("session"), ("", "", 0))
        if self.failures or self.down:
            return self.failures.pop(0) if self.failures else oapi_error(-1)
        if self.world.clock.now() > expires:
            return oapi_error(300001)
        if len(await request.read()) > 20_000:
            return oapi_error(460101)
        if "msgUuid" not in body or body["msgUuid"] not in self._uuids:
            self._uuids.add(body.get("msgUuid"))
            text = body[body["msgtype"]]["content" if body["msgtype"] == "text" else "text"]
            self.received.append(Received("" if chat else user, text, chat=chat, raw=body))
        return self.late_failures.pop(0) if self.late_failures else web.json_response({"errcode": 0, "errmsg": "ok"})
