import asyncio

import msgspec
from aiohttp import web
from msgspec.structs import replace

from channels.base import Channel, Forbidden, Host, Rate, Unavailable
from channels.downloads import download
from channels.fields import Fields
from channels.messages import Media, Outbound, SendResult
from channels.wecom.api import Api
from channels.wecom.envelope import Envelope
from channels.wecom.rendering import as_full_markdown
from channels.wecom_bot.answers import clicked_card
from channels.wecom_bot.callbacks import Callbacks
from channels.wecom_bot.inbound import click_in, read_message
from channels.wecom_bot.settings import WeComBotSettings
from channels.wecom_bot.users import Users
from channels.wecom_bot.websocket import RobotSocket

_FILE_DOMAINS = ("qq.com", "qpic.cn", "myqcloud.com")


class WeComBot(Channel[WeComBotSettings]):
    settings_model = WeComBotSettings
    max_size = 20_480
    rates = (Rate(30, 60, "chat"), Rate(1000, 3600, "chat"))
    ids_ignore_case = True
    notices = "free"

    def __init__(self, settings: WeComBotSettings, host: Host) -> None:
        super().__init__(settings, host)
        self.streams = settings.stream
        self._api = Api(settings.api_base, settings.corp_id, settings.app_secret, host) if settings.app_secret else None
        self._users = Users(self._api, host)
        self._wire: RobotSocket | Callbacks
        if settings.mode == "websocket":
            self._wire = RobotSocket(settings, host, self._take)
            self.listeners, self.buttons, self.files = "sender", "card", "apart"
        else:
            # A card would use up the one message that is left for the outcome.
            self._wire = Callbacks(settings, host, self._take)

    async def listen(self) -> None:
        if isinstance(self._wire, RobotSocket):
            await self._wire.run()

    async def webhook(self, request: web.Request, body: bytes) -> web.StreamResponse:
        if isinstance(self._wire, RobotSocket):
            raise Forbidden("this channel takes no callbacks; set `mode: webhook` if the robot is in URL mode")
        return await self._wire.webhook(request, body)

    def size(self, text: str, style: str) -> int:
        return len(as_full_markdown(text, style).encode())

    async def draft(self, message: Outbound) -> None:
        await self._wire.draft(replace(message, user=await self._users.seen(message.user)))

    async def send(self, message: Outbound) -> SendResult:
        return await self._wire.send(replace(message, user=await self._users.seen(message.user)))

    async def fetch(self, source: str) -> Media:
        url, key = msgspec.json.decode(source, type=tuple[str, str])
        file = await download(self.host.http, url, self.settings.api_base, _FILE_DOMAINS)
        if not key and self.settings.encoding_aes_key:  # in URL mode, a file has no key of its own
            key = self.settings.encoding_aes_key.get_secret_value()
        try:
            envelope = Envelope(token="", encoding_aes_key=key, receiver="")
            return Media(file.name, "", await asyncio.to_thread(envelope.decrypt, file.data))
        except ValueError:
            raise Unavailable("it cannot be decrypted") from None

    async def check(self) -> None:
        if self._api:
            await self._api.check("getcallbackip")
        if isinstance(self._wire, RobotSocket):
            await self._wire.check()

    async def _take(self, body: Fields, context: dict[str, str]) -> Fields | None:
        if message := read_message(body, self.settings.name, context):
            await self.host.accept(replace(message, sender=await self._users.real(message.sender)))
        return clicked_card(click) if (click := click_in(body)) else None
