import asyncio
import re

from aiohttp import web

from channels.base import Channel, Forbidden, Host, Rate, Unavailable
from channels.downloads import TRANSFER, download
from channels.fields import Fields, part, string, to_json
from channels.messages import Media, Outbound, SendResult, Sent
from channels.slack.api import Api, SlackError
from channels.slack.events import Events
from channels.slack.settings import SlackSettings
from channels.slack.socket import SocketMode
from channels.slack.text import escaped, rendered

_SIGNED = re.compile(r"[0-9]{1,12} v0=[0-9a-f]{64}")
_FILE_DOMAINS = ("slack.com", "slack-files.com", "slack-edge.com")
_LONGEST_SECTION = 3000
#: Seconds. Slack gives up after 3.
_ANSWER_WITHIN = 2.0


class Slack(Channel[SlackSettings]):
    settings_model = SlackSettings
    max_size = 3900  # beyond 4,000, Slack splits a message itself, and only one part has the `ts` that it returns
    rates = (Rate(5, 5, "chat"),)  # one a second, in short bursts
    buttons = "card"
    files = "apart"
    notices = "free"

    def __init__(self, settings: SlackSettings, host: Host) -> None:
        super().__init__(settings, host)
        self._api = Api(settings, host)
        self._events = Events(settings, self._api, host)
        self._socket = None
        if settings.uses_socket and settings.app_token:
            self._socket = SocketMode(settings.app_token.get_secret_value(), self._api, self._events, host)

    def screen(self, request: web.Request) -> None:
        if self._socket:
            raise Forbidden("this channel takes no callbacks; set `mode: events` if Socket Mode is off")
        stamp, signature = (request.headers.get(f"X-Slack-{name}", "") for name in ("Request-Timestamp", "Signature"))
        if not _SIGNED.fullmatch(f"{stamp} {signature}"):
            raise Forbidden("the call is not signed")

    async def webhook(self, request: web.Request, body: bytes) -> web.StreamResponse:
        # Shielded, since Slack never sends a click again: it is better stored late than not at all.
        storing = asyncio.shield(self._events.dispatch(body.decode(errors="replace"), dict(request.headers)))
        try:
            response = await asyncio.wait_for(storing, _ANSWER_WITHIN)
        except TimeoutError:
            raise web.HTTPServiceUnavailable(text="the event is not stored yet; send it again") from None
        if response.status == 401:
            raise Forbidden("wrong signature or an old timestamp; check `signing_secret` and this server's clock")
        # An event without a listener is a 404 to Bolt, which Slack would count as a failure.
        return web.Response(text=response.body if response.status == 200 else "", content_type="application/json")

    async def listen(self) -> None:
        if self._socket:
            await self._socket.run()

    def size(self, text: str, style: str) -> int:
        return len(rendered(text, style).encode())

    async def send(self, message: Outbound) -> SendResult:
        try:
            return await (self._send_file(message, message.files[0]) if message.files else self._post(message))
        except SlackError as error:
            return error.failure()

    async def close_buttons(self, card: str, message: Outbound) -> None:
        channel, _, stamp = card.partition("/")
        closed = escaped(f"#{message.reference} {message.text}")
        await self._api.call("chat.update", channel=channel, ts=stamp, text=closed, blocks=[], parse="none")

    async def fetch(self, source: str) -> Media:
        signed = {"Authorization": f"Bearer {await self._api.token()}"}
        file = await download(self.host.http, source, self.settings.api_base, _FILE_DOMAINS, signed)
        if file.type == "text/html" and not file.name:
            raise Unavailable("Slack showed its sign-in page; the app needs the scope files:read")
        return file

    async def check(self) -> None:
        await self._api.call("auth.test")
        if self._socket:
            await self._socket.address()

    async def _post(self, message: Outbound) -> Sent:
        posted = await self._api.call(
            "chat.postMessage",
            channel=message.chat or message.user,
            thread_ts=message.context.get("thread"),
            text=rendered(message.text, message.style),
            mrkdwn=message.style == "markdown",
            blocks=_blocks(message) if message.buttons else None,
            unfurl_links=False,
            unfurl_media=False,
        )
        where = f"{string(posted, 'channel')}/{string(posted, 'ts')}"
        return Sent((where,), where if message.buttons else "")

    async def _send_file(self, message: Outbound, file: Media) -> Sent:
        channel = message.chat or await self._direct_channel(message.user)
        slot = await self._api.call("files.getUploadURLExternal", filename=file.name, length=len(file.data))
        async with self.host.http.post(slot["upload_url"], data=file.data, timeout=TRANSFER, raise_for_status=True):
            pass
        listed, thread = to_json([{"id": slot["file_id"]}]), message.context.get("thread")
        await self._api.call("files.completeUploadExternal", files=listed, channel_id=channel, thread_ts=thread)
        return Sent()

    async def _direct_channel(self, user: str) -> str:
        """A post may name a user, and a file may not."""
        return string(part(await self._api.call("conversations.open", users=user), "channel"), "id")


def _blocks(message: Outbound) -> list[Fields]:
    def plain(words: str) -> Fields:
        return {"type": "plain_text", "text": words, "emoji": False}

    buttons = [
        {
            "type": "button",
            "action_id": button.answer,
            "value": message.id,
            "text": plain(button.label),
            "style": "primary" if button is message.buttons[0] else "danger",
        }
        for button in message.buttons
    ]
    return [
        {"type": "section", "text": plain(message.text[:_LONGEST_SECTION])},
        {"type": "actions", "elements": buttons},
    ]
