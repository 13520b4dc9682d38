import asyncio
from contextlib import suppress

from aiohttp import web
from pydantic import Field

from channels.base import Allowance, Channel, Host, Rate
from channels.fields import Fields
from channels.messages import Held, Media, Outbound, Refused, SendResult, Sent
from channels.wecom.errors import failure
from channels.wecom.rendering import as_text
from channels.wecom.settings import CorpSettings
from channels.wecom_kf.msgids import msgid_for
from channels.wecom_kf.sync import Puller

_ALREADY_SENT = 95033
_HELD = {
    95001: "the 5 messages are used up",
    95002: "the 48 hours are over",
    95031: "the 48 hours are over",
    95013: "the chat has ended",
    95018: "a servicer holds the chat",
}
_LONGEST_MENU_TEXT = 1024
#: Seconds. WeCom hangs up on a callback after 5.
_ANSWER_WITHIN = 3.0
#: Seconds between pulls that no callback asked for, which WeCom throttles.
_PULL_EVERY = 300.0


class WeComKfSettings(CorpSettings):
    open_kfid: str = Field("", description="Serve only this account. By default, all that call back.")
    agent_id: int | None = Field(None, description="Not needed; the app's own block may be copied as it is.")


class WeComKf(Channel[WeComKfSettings]):
    settings_model = WeComKfSettings
    max_size = 2048
    rates = (Rate(10_000, 60, "channel"),)
    allowance = Allowance(5, 48 * 3600)
    buttons = "inline"
    files = "apart"

    def __init__(self, settings: WeComKfSettings, host: Host) -> None:
        super().__init__(settings, host)
        self._envelope = settings.envelope()
        self._api = settings.api(host)
        self._puller = Puller(self._api, host, settings.open_kfid)

    async def webhook(self, request: web.Request, body: bytes) -> web.StreamResponse:
        if request.method == "GET":
            return web.Response(body=self._envelope.open_echo(request.query))
        fields = self._envelope.open_xml(request.query, body)
        account = fields.get("OpenKfId", "")
        if fields.get("Event") == "kf_msg_or_event" and account and self.settings.open_kfid in ("", account):
            pulled = await self._puller.signal(account, fields.get("Token", ""))
            with suppress(TimeoutError):  # the cursor is the real acknowledgement
                await asyncio.wait_for(pulled.wait(), _ANSWER_WITHIN)
        return web.Response()

    async def listen(self) -> None:
        await self._puller.first_start()
        while True:
            for account in await self._puller.accounts():
                await self._puller.signal(account)
            await self.host.clock.sleep(_PULL_EVERY)

    def size(self, text: str, style: str) -> int:
        return len(as_text(text, style).encode())

    async def send(self, message: Outbound) -> SendResult:
        account = message.context.get("account") or await self._puller.first_account()
        if not account:
            return Refused("customer service cannot write to someone first")
        text = as_text(message.text, message.style)
        if message.files:
            if not isinstance(content := await self._api.upload(message.files[0]), dict):
                return content
        elif message.buttons and len(text.encode()) <= _LONGEST_MENU_TEXT:
            content = _menu(message, text)
        else:
            content = {"msgtype": "text", "text": {"content": text}}
        envelope = {"touser": message.user, "open_kfid": account, "msgid": await msgid_for(self.host, message.id)}
        code = (await self._api.post("kf/send_msg", envelope | content)).get("errcode")
        if not code or code == _ALREADY_SENT:
            return Sent()
        return Held(_HELD[code]) if code in _HELD else failure(code)

    async def fetch(self, source: str) -> Media:
        return await self._api.download(source)

    async def check(self) -> None:
        await self._api.check("kf/account/list")

    async def close(self) -> None:
        await self._puller.close()


def _menu(message: Outbound, text: str) -> Fields:
    clicks = [{"id": f"{message.id}_{button.answer}", "content": button.label} for button in message.buttons]
    menu = {"head_content": text, "list": [{"type": "click", "click": click} for click in clicks]}
    return {"msgtype": "msgmenu", "msgmenu": menu}
