from aiohttp import web

from channels.base import Channel, Forbidden, Host, Malformed, Rate
from channels.messages import Inbound, Outbound, Refused, SendResult, Sent
from channels.wecom.api import Api, CorpSettings, failure
from channels.wecom.envelope import xml_fields
from channels.wecom.quotes import split_quote


class WeComAppSettings(CorpSettings):
    agent_id: int


class WeComApp(Channel[WeComAppSettings]):
    settings_model = WeComAppSettings
    max_size = 2048
    # WeCom discards the excess without an error.
    rates = (Rate(30, 60, "chat"), Rate(1000, 3600, "chat"), Rate(10_000, 60, "channel"))
    ids_ignore_case = True

    def __init__(self, settings: WeComAppSettings, host: Host) -> None:
        super().__init__(settings, host)
        self._envelope = settings.envelope()
        self._api = Api(settings, host)

    async def webhook(self, request: web.Request, body: bytes) -> web.StreamResponse:
        if request.method == "GET":
            return web.Response(body=self._envelope.open(request.query, request.query.get("echostr", "")))
        encrypted = xml_fields(body).get("Encrypt")
        if not encrypted:
            raise Malformed("the body has no <Encrypt>")
        fields = xml_fields(self._envelope.open(request.query, encrypted))
        if fields.get("MsgType", "event") != "event":
            await self.host.accept(self._inbound(fields))
        return web.Response()

    def _inbound(self, fields: dict[str, str]) -> Inbound:
        if fields.get("AgentID", str(self.settings.agent_id)) != str(self.settings.agent_id):
            raise Forbidden("the message is for another app; check `agent_id`")
        if not fields.get("MsgId") or not fields.get("FromUserName"):
            raise Malformed("the message has no MsgId or no FromUserName")
        text, quote = split_quote(fields.get("Content") or f"[{fields['MsgType']}]")
        stamp = fields.get("CreateTime", "")
        return Inbound(
            id=fields["MsgId"],
            sender=fields["FromUserName"],
            text=text,
            quote=quote,
            written_at=int(stamp) + 1 if stamp.isdecimal() else None,
        )

    async def send(self, message: Outbound) -> SendResult:
        if "|" in message.user or message.user.lower() == "@all":
            return Refused("the user id would address several people")
        result = await self._api.post(
            "message/send",
            {
                "touser": message.user,
                "agentid": self.settings.agent_id,
                "msgtype": "text",
                "text": {"content": message.text},
                # The nearest thing to an idempotency key. It compares content, so it would swallow a true repeat.
                "enable_duplicate_check": int(not message.repeat),
                "duplicate_check_interval": 1800,
            },
        )
        if result.get("errcode"):
            return failure(result["errcode"])
        if result.get("invaliduser") or result.get("unlicenseduser"):
            return Refused("WeCom does not know this user, or the app is not visible to them")
        return Sent((str(result["msgid"]),) if result.get("msgid") else ())
