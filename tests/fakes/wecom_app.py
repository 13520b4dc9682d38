"""WeCom as a self-built app sees it, with its limits and its errors."""

import itertools

from aiohttp import web

from tests.fakes.platform import FakePlatform, Received
from tests.fakes.wecom_crypto import AES_KEY, CORP_ID, TOKEN, seal, xml

AGENT_ID = 1000002
SECRET = "app-secret-1"


class FakeWeComApp(FakePlatform):
    def __init__(self):
        super().__init__()
        self.tokens_issued = 0
        self.discarded = []
        self.trusts_ip = True
        #: (name, bytes) by media id, and what each closed card shows by its id.
        self.media, self.closed = {}, {}
        self._token = None
        self._numbers = itertools.count(7_400_000_000_000_000_001)
        self._sends = []

    def routes(self):
        return [
            web.get("/cgi-bin/gettoken", self._get_token),
            web.get("/cgi-bin/agent/get", self._get_agent),
            web.post("/cgi-bin/message/send", self._send),
            web.post("/cgi-bin/message/update_template_card", self._update_card),
            web.get("/cgi-bin/media/get", self._get_media),
            web.post("/cgi-bin/media/upload", self._upload),
        ]

    def config(self):
        return {
            "type": "wecom_app",
            "corp_id": CORP_ID,
            "agent_id": AGENT_ID,
            "secret": SECRET,
            "token": TOKEN,
            "encoding_aes_key": AES_KEY,
            "api_base": self.url,
        }

    def revoke_token(self):
        self._token = None

    async def deliver(self, user, text, *, quote=None, message_id=None, written_at=None):
        if quote:
            text = f"这是一条引用/回复消息：\n“助手：\n{quote.text}”\n------\n{text}"
        response = await self.post(
            FromUserName=user,
            CreateTime=int(written_at or self.world.clock.now()),
            MsgType="text",
            Content=text,
            MsgId=message_id or next(self._numbers),
        )
        return response.status == 200

    async def click(self, user, card, answer):
        event = {"MsgType": "event", "Event": "template_card_event", "EventKey": answer}
        await self.post(FromUserName=user, CreateTime=int(self.world.clock.now()), TaskId=card.id, **event)
        await self.world.settle()

    async def send_picture(self, user, data):
        """With None, its media id has expired."""
        number = next(self._numbers)
        if data is not None:
            self.media[f"media{number}"] = ("photo.png", data)
        picture = {"MsgType": "image", "MediaId": f"media{number}", "PicUrl": "http://127.0.0.1:9/never"}
        await self.post(FromUserName=user, CreateTime=int(self.world.clock.now()), MsgId=number, **picture)
        await self.world.settle()

    async def post(self, token=TOKEN, **fields):
        encrypted, query = seal(xml(**{"ToUserName": CORP_ID, "AgentID": AGENT_ID, **fields}), token=token)
        body = xml(ToUserName=CORP_ID, AgentID=AGENT_ID, Encrypt=encrypted)
        async with self.world.http.post(self.webhook, params=query, data=body) as response:
            await response.read()
            return response

    async def _get_token(self, request):
        if (request.query.get("corpid"), request.query.get("corpsecret")) != (CORP_ID, SECRET):
            return _error(40001)
        self.tokens_issued += 1
        self._token = f"token-{self.tokens_issued}"
        self._token_expires = self.world.clock.now() + 7200
        return web.json_response({"errcode": 0, "access_token": self._token, "expires_in": 7200})

    def _refusal(self, request):
        if self.down:
            return _error(-1)
        if not self.trusts_ip:
            return _error(60020)
        if request.query.get("access_token") != self._token:
            return _error(40014)
        return _error(42001) if self.world.clock.now() > self._token_expires else None

    async def _get_agent(self, request):
        refusal = self._refusal(request)
        return _error(0 if request.query["agentid"] == str(AGENT_ID) else 40056) if refusal is None else refusal

    async def _get_media(self, request):
        if (refusal := self._refusal(request)) is not None or request.query["media_id"] not in self.media:
            return _error(40007) if refusal is None else refusal
        name, data = self.media[request.query["media_id"]]
        return web.Response(body=data, headers={"Content-Disposition": f'attachment; filename="{name}"'})

    async def _upload(self, request):
        file, media_id = (await request.post())["media"], f"media{next(self._numbers)}"
        self.media[media_id] = (file.filename, file.file.read())
        refusal = self._refusal(request)
        return web.json_response({"errcode": 0, "media_id": media_id}) if refusal is None else refusal

    async def _update_card(self, request):
        body = await request.json()
        if (card := body["response_code"].removeprefix("rc-")) in self.closed:
            return _error(60140)
        self.closed[card] = body["button"]["replace_name"]
        return _error(0)

    async def _send(self, request):
        body, now = await request.json(), self.world.clock.now()
        if (refusal := self._refusal(request)) is not None:
            return refusal
        user = body["touser"].lower()
        if body["agentid"] != AGENT_ID:
            return _error(40056)
        if user in self.unknown_users:
            return _error(81013)
        answer = {"errcode": 0, "errmsg": "ok", "msgid": f"m{next(self._numbers)}"}
        earlier = [(at, sent) for at, sent in self._sends if sent["touser"].lower() == user]
        if body.get("enable_duplicate_check") and any(sent == body and now - at < 1800 for at, sent in earlier):
            return web.json_response(answer)
        if sum(now - at < 60 for at, _ in earlier) >= 30:
            self.discarded.append(body)
            return web.json_response(answer)
        self._sends.append((now, body))
        content = body[body["msgtype"]]
        if "media_id" in content:
            self.files.append(Received(user, "", answer["msgid"], files=(self.media[content["media_id"]],)))
            return web.json_response(answer)
        if "task_id" in content:
            if content["task_id"] in [card.id for card in self.cards]:
                return _error(42014)
            labels = tuple(button["text"] for button in content["button_list"])
            self.cards.append(Received(user, content["sub_title_text"], content["task_id"], buttons=labels))
            return web.json_response(answer | {"response_code": f"rc-{content['task_id']}"})
        text = content["content"].encode()[:2048].decode(errors="ignore")
        self.received.append(Received(user, text, answer["msgid"], raw=body))
        return web.json_response(answer)


def _error(code):
    return web.json_response({"errcode": code, "errmsg": "error"})
