"""WeChat customer service as an app sees it, with its limits and its errors."""

import itertools
import re
from collections import Counter
from urllib.parse import quote as escaped

from aiohttp import web

from tests.fakes.platform import FakePlatform, Received
from tests.fakes.wecom_crypto import AES_KEY, CORP_ID, TOKEN, seal, xml

ACCOUNT, APP_SECRET = "wk_shop", "corp-secret-1"


def answer(code=0, **fields):
    return web.json_response({"errcode": code, "errmsg": "error" if code else "ok", **fields})


def download(name, data):
    return web.Response(body=data, headers={"Content-Disposition": f'attachment; filename="{escaped(name)}"'})


class FakeCorp(FakePlatform):
    """The app's token, which the robot's fake needs too."""

    def __init__(self):
        super().__init__()
        self.tokens_issued = 0
        #: Each file, as (name, bytes).
        self.media = {}
        self._token, self._token_expires = None, 0
        self._numbers = itertools.count(1)

    def routes(self):
        return [web.get("/cgi-bin/gettoken", self._get_token)]

    def store(self, name, data):
        self.media[media_id := f"media{next(self._numbers)}"] = (name, data)
        return media_id

    def _with_token(self, path, handler):
        async def checked(request):
            if request.query.get("access_token", "") != self._token:
                return answer(40014)
            return answer(42001) if self.world.clock.now() > self._token_expires else await handler(request)

        return web.route("*", f"/cgi-bin/{path}", checked)

    async def _get_token(self, request):
        if (request.query.get("corpid"), request.query.get("corpsecret")) != (CORP_ID, APP_SECRET):
            return answer(40001)
        self.tokens_issued += 1
        self._token, self._token_expires = f"token-{self.tokens_issued}", self.world.clock.now() + 7200
        return answer(access_token=self._token, expires_in=7200)

    async def _nothing(self, _):
        return answer()


class FakeWeComKf(FakeCorp):
    def __init__(self):
        super().__init__()
        #: All that a sync can list, and the body of each sync.
        self.items, self.syncs = [], []
        self.page_size = 1000
        #: Answers for the next syncs. None lets one through.
        self.sync_failures = []
        #: Answers for the next downloads.
        self.media_failures = []
        #: Each customer's service_state.
        self.states = Counter()
        #: The errcode of each send that broke a limit.
        self.refusals = []
        #: While set, sends are taken and then fail with this fail_type. `signal` tells the gateway.
        self.fail_later = None
        self._wrote_at, self._sent_since, self._msgids, self._signals = {}, Counter(), set(), {}

    def routes(self):
        calls = {
            "kf/sync_msg": self._sync,
            "kf/send_msg": self._send,
            "kf/service_state/get": self._state,
            "kf/account/list": self._nothing,
            "media/get": self._get_media,
            "media/upload": self._upload,
        }
        return super().routes() + [self._with_token(*call) for call in calls.items()]

    def config(self):
        login = {"corp_id": CORP_ID, "secret": APP_SECRET, "token": TOKEN, "encoding_aes_key": AES_KEY}
        return {"type": "wecom_kf", **login, "api_base": self.url}

    def revoke_token(self):
        self._token = None

    def write(self, user, words="", *, quote=None, message_id=None, written_at=None, **fields):
        """A customer writes, and the gateway is not told. `fields` replace the item's own."""
        if quote:
            words = f"「客服：{quote.text}」\n{' '.join('-' * 15)}\n{words}"
        msgid, at = f"in_{message_id or f'n{next(self._numbers)}'}", written_at or self.world.clock.now()
        if all(item["msgid"] != msgid for item in self.items):
            self._wrote_at[user], self._sent_since[user] = at, 0
            self.states[user] %= 4  # an ended chat starts anew
        content = {} if "msgtype" in fields else {"msgtype": "text", "text": {"content": words}}
        self._list(3, msgid=msgid, send_time=int(at), external_userid=user, **content | fields)

    def event(self, event_type, user, **fields):
        event = {"event_type": event_type, "open_kfid": ACCOUNT, "external_userid": user, **fields}
        self._list(4, msgtype="event", event=event)

    def hand_over(self, user, words=""):
        """A servicer takes the chat, and may write."""
        self.states[user] = 3
        self.event("session_status_change", user, change_type=1, new_servicer_userid="bob")
        if words:
            self._list(5, external_userid=user, servicer_userid="bob", msgtype="text", text={"content": words})

    def end_chat(self, user):
        self.states[user] = 4
        self.event("session_status_change", user, change_type=3, old_servicer_userid="bob")

    async def deliver(self, user, words, **details):
        self.write(user, words, **details)
        return await self.signal()

    async def say(self, user, words, **details):
        # `text` is one of WeCom's own fields, so it is left free for `details`.
        assert await self.deliver(user, words, **details)
        await self.world.settle()

    async def click(self, user, card, choice):
        clicks = [entry["click"] for entry in card.raw["msgmenu"]["list"]]
        click = clicks[("ok", "no").index(choice)]
        await self.say(user, "", text={"content": click["content"], "menu_id": click["id"]})

    async def signal(self, token=TOKEN):
        """The callback, which says only that there is something to pull."""
        now = self.world.clock.now()
        self._signals[pass_ := f"ENC{next(self._numbers)}"] = now + 600
        event = {"MsgType": "event", "Event": "kf_msg_or_event", "Token": pass_, "OpenKfId": ACCOUNT}
        encrypted, query = seal(xml(ToUserName=CORP_ID, CreateTime=int(now), **event), token=token)
        body = xml(ToUserName=CORP_ID, Encrypt=encrypted)
        async with self.world.http.post(self.webhook, params=query, data=body) as response:
            return response.status == 200

    def _list(self, origin, **fields):
        item = {"msgid": f"item{next(self._numbers)}", "send_time": int(self.world.clock.now()), "origin": origin}
        self.items.append(item | ({} if origin == 4 else {"open_kfid": ACCOUNT}) | fields)

    async def _sync(self, request):
        body, now = await request.json(), self.world.clock.now()
        self.syncs.append(body)
        if self.sync_failures and (failure := self.sync_failures.pop(0)) is not None:
            return failure
        if "token" in body and now > self._signals.get(body["token"], 0):
            return answer(95007)
        if body.get("open_kfid") != ACCOUNT or body.get("limit", 1000) > 1000:
            return answer(40058)
        start = int(body.get("cursor", "c0")[1:])
        end = min(start + min(self.page_size, body.get("limit", 1000)), len(self.items))
        page = [item for item in self.items[start:end] if now - item["send_time"] < 3 * 86400]
        return answer(next_cursor=f"c{end}", has_more=int(end < len(self.items)), msg_list=page)

    async def _state(self, request):
        return answer(service_state=self.states[(await request.json())["external_userid"]])

    def _fault_in(self, body):
        user, kind, menu = body["touser"], body["msgtype"], body.get("msgmenu", {})
        ids = [entry["click"]["id"] for entry in menu.get("list", ())]
        faults = {
            40058: body["open_kfid"] != ACCOUNT
            or not re.fullmatch(r"[0-9a-zA-Z_-]{1,32}", body["msgid"])
            or len(menu.get("head_content", "").encode()) > 1024
            or not all(re.fullmatch(r"\w{1,128}", menu_id, re.ASCII) for menu_id in ids),
            40008: kind not in ("text", "msgmenu", "image", "file"),
            40007: kind in ("image", "file") and body[kind]["media_id"] not in self.media,
            40003: user in self.unknown_users,
            95033: body["msgid"] in self._msgids,
            95013: self.states[user] == 4,
            95018: self.states[user] in (2, 3),
            95002: self.world.clock.now() > self._wrote_at.get(user, 0) + 48 * 3600,
            95001: self._sent_since[user] >= 5,
        }
        return next((code for code, found in faults.items() if found), 0)

    async def _send(self, request):
        body = await request.json()
        if self.down:
            return answer(-1)
        if code := self._fault_in(body):
            self.refusals.append(code)
            return answer(code)
        user, msgid, content = body["touser"], body["msgid"], body[body["msgtype"]]
        self._msgids.add(msgid)
        self._sent_since[user] += 1
        if self.fail_later is not None:
            self.event("msg_send_fail", user, fail_msgid=msgid, fail_type=self.fail_later)
        elif "media_id" in content:
            self.files.append(Received(user, "", msgid, raw=body, files=(self.media[content["media_id"]],)))
        else:
            text = (content.get("content") or content["head_content"]).encode()[:2048].decode(errors="ignore")
            labels = tuple(entry["click"]["content"] for entry in content.get("list", ()))
            self.received.append(Received(user, text, msgid, raw=body, buttons=labels))
        return answer(msgid=msgid)

    async def _get_media(self, request):
        if self.media_failures:
            return self.media_failures.pop(0)
        found = self.media.get(request.query["media_id"])
        return download(*found) if found else answer(40007)

    async def _upload(self, request):
        file = (await request.post())["media"]
        with file.file as data:
            return answer(type=request.query["type"], media_id=self.store(file.filename, data.read()))
