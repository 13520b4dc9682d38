import hashlib

from aiohttp import web

from channels.base import Channel, Forbidden, Host, Malformed, Rate
from channels.fields import after_second
from channels.messages import UNKNOWN_ECHO, Attachment, Inbound, Media, Outbound, Refused, SendResult, Sent
from channels.wecom import rendering
from channels.wecom.errors import TASK_ID_TAKEN, failure
from channels.wecom.quotes import split_quote
from channels.wecom.settings import CorpSettings

_DESCRIBED_BY = ("Title", "Description", "Url", "Label", "Location_X", "Location_Y")


class WeComAppSettings(CorpSettings):
    agent_id: int


class WeComApp(Channel[WeComAppSettings]):
    settings_model = WeComAppSettings
    max_size = 2048
    # WeCom discards the excess without an error.
    rates = (Rate(30, 60, "chat"), Rate(1000, 3600, "chat"), Rate(10_000, 60, "channel"))
    ids_ignore_case = True
    buttons = "card"
    files = "apart"

    def __init__(self, settings: WeComAppSettings, host: Host) -> None:
        super().__init__(settings, host)
        self._envelope = settings.envelope()
        self._api = settings.api(host)

    async def webhook(self, request: web.Request, body: bytes) -> web.StreamResponse:
        if request.method == "GET":
            return web.Response(body=self._envelope.open_echo(request.query))
        fields = self._envelope.open_xml(request.query, body)
        is_message = fields.get("MsgType", "event") != "event"
        if is_message or fields.get("Event") == "template_card_event":
            if fields.get("AgentID") not in (None, str(self.settings.agent_id)):
                raise Forbidden("the message is for another app; check `agent_id`")
            await self.host.accept(_message(fields) if is_message else _click(fields))
        return web.Response()

    def size(self, text: str, style: str) -> int:
        return len(rendering.text_or_markdown(text, style)[1].encode())

    async def send(self, message: Outbound) -> SendResult:
        if "|" in message.user or message.user.lower() == "@all":
            return Refused("the user id would address several people")
        if message.files:
            if not isinstance(content := await self._api.upload(message.files[0]), dict):
                return content
        elif message.buttons:
            content = rendering.card(message)
        else:
            kind, text = rendering.text_or_markdown(message.text, message.style)
            content = {"msgtype": kind, kind: {"content": text}}
        # The nearest thing to an idempotency key. It compares content, so it would swallow a true repeat.
        once = {"enable_duplicate_check": int(not message.repeat), "duplicate_check_interval": 1800}
        result = await self._api.post(
            "message/send", {"touser": message.user, "agentid": self.settings.agent_id, **content, **once}
        )
        if code := result.get("errcode"):
            return Sent() if code == TASK_ID_TAKEN else failure(code)
        if result.get("invaliduser") or result.get("unlicenseduser"):
            return Refused("WeCom does not know this user, or the app is not visible to them")
        platform_ids = (str(result["msgid"]),) if result.get("msgid") else ()
        return Sent(platform_ids, card=result.get("response_code", ""))

    async def close_buttons(self, card: str, message: Outbound) -> None:
        update = {"agentid": self.settings.agent_id, "userids": [message.user], "response_code": card}
        await self._api.post("message/update_template_card", {**update, "button": {"replace_name": message.text}})

    async def fetch(self, source: str) -> Media:
        return await self._api.download(source)

    async def check(self) -> None:
        await self._api.check("agent/get", agentid=str(self.settings.agent_id))


def _message(fields: dict[str, str]) -> Inbound:
    if not fields.get("MsgId") or not fields.get("FromUserName"):
        raise Malformed("the message has no MsgId or no FromUserName")
    files = (Attachment(source=fields["MediaId"]),) if fields.get("MediaId") else ()
    text, quote = split_quote(fields.get("Content") or ("" if files else _described(fields)))
    return Inbound(
        id=fields["MsgId"],
        sender=fields["FromUserName"],
        text=text,
        quote=quote,
        written_at=after_second(fields.get("CreateTime", "")),
        attachments=files,
    )


def _click(fields: dict[str, str]) -> Inbound:
    if not fields.get("FromUserName"):
        raise Malformed("the click has no FromUserName")
    return Inbound(
        id=hashlib.sha256(repr(fields).encode()).hexdigest()[:32],  # an event has no id of its own
        sender=fields["FromUserName"],
        text=fields.get("EventKey", ""),
        echoes=(fields.get("TaskId", UNKNOWN_ECHO),),
        written_at=after_second(fields.get("CreateTime", "")),
    )


def _described(fields: dict[str, str]) -> str:
    return " ".join([f"[{fields['MsgType']}]", *filter(None, map(fields.get, _DESCRIBED_BY))])
