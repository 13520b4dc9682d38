import hmac
import math

from aiohttp import web

from channels.base import Channel, Forbidden, Host, Rate, Unavailable
from channels.dingtalk import cards
from channels.dingtalk.api import Api, signature
from channels.dingtalk.errors import Answer
from channels.dingtalk.inbound import OUTSIDER, read_message
from channels.dingtalk.rendering import Rendered, render
from channels.dingtalk.settings import DingTalkSettings
from channels.dingtalk.stream import Stream
from channels.downloads import extension
from channels.fields import Fields, part, parts, seconds, string, to_json
from channels.messages import Media, Outbound, Refused, RetryLater, SendResult, Sent

_SIGNATURE_LASTS = 3600.0
_MESSAGE_KEYS = {"text": "sampleText", "markdown": "sampleMarkdown"}
#: Bytes. If DingTalk calls even this too long, cutting further will not help.
_SURELY_FITS = 2000


class DingTalk(Channel[DingTalkSettings]):
    settings_model = DingTalkSettings
    max_size = 15_000
    rates = (Rate(20, 1, "channel"),)
    buttons = "card"
    files = "apart"

    def __init__(self, settings: DingTalkSettings, host: Host) -> None:
        super().__init__(settings, host)
        self._api = Api(settings, host)
        #: The largest msgParam. `max_size` is documented for groups only, so DingTalk may teach us a lower one.
        self._limit = self.max_size

    async def listen(self) -> None:
        if self.settings.mode == "stream":
            await Stream(self._api, self.host, cards=bool(self.settings.card_template_id)).run()

    def screen(self, request: web.Request) -> None:
        if self.settings.mode != "webhook":
            raise Forbidden("this channel takes no callbacks; set `mode: webhook` if the robot is in HTTP mode")
        timestamp, sign = request.headers.get("timestamp", ""), request.headers.get("sign", "")
        secret, signed_at = self.settings.client_secret.get_secret_value(), seconds(timestamp)
        if signed_at is None or not sign.isascii():
            raise Forbidden("the call has no readable `timestamp` and `sign` headers")
        if not hmac.compare_digest(sign, signature(timestamp, secret)):
            raise Forbidden("wrong signature; check `client_secret`")
        if abs(self.host.clock.now() - signed_at) > _SIGNATURE_LASTS:
            raise Forbidden("the timestamp is more than an hour off; check this server's clock")

    async def webhook(self, request: web.Request, body: bytes) -> web.StreamResponse:
        if message := read_message(body, self.host.name):
            await self.host.accept(message)
        return web.json_response({"msgtype": "empty"})

    def size(self, text: str, style: str) -> int:
        return math.ceil(_bytes(render(text, style).fields) * self.max_size / self._limit)

    async def send(self, message: Outbound) -> SendResult:
        if message.files or message.buttons:
            if message.user.startswith(OUTSIDER) and not message.chat:
                return Refused("someone outside the organisation takes text only")
            return await (self._send_file(message, message.files[0]) if message.files else self._send_card(message))
        rendered = render(message.text, message.style)
        # Only the API returns a key for quotes, so a question takes it wherever it can.
        if message.user.startswith(OUTSIDER) and not (message.chat and message.reference):
            if result := await self._send_by_session(message, rendered):
                return result
            if not message.chat:
                return Refused("someone outside the organisation is reached only by a live session at `oapi_base`")
        return await self._send_by_api(message, _MESSAGE_KEYS[rendered.kind], rendered.fields)

    async def close_buttons(self, card: str, message: Outbound) -> None:
        await self._api.call("card/instances", cards.closed_card(card, message.text), "PUT")

    async def fetch(self, source: str) -> Media:
        return await self._api.download(source)

    async def check(self) -> None:
        # The permission and the IP list are tried before the download code is.
        answer = await self._api.call(
            "robot/messageFiles/download", {"downloadCode": "-", "robotCode": self.settings.client_id}
        )
        if answer.pause or answer.status >= 500 or not answer.fields:
            raise Unavailable(answer.reason)
        if self.settings.mode == "stream":
            # A ticket and no socket, which would take messages from a running gateway.
            await Stream(self._api, self.host, cards=False).address()

    async def _send_file(self, message: Outbound, file: Media) -> SendResult:
        is_image = file.is_image and file.type != "image/webp"
        answer = await self._api.upload(file, "image" if is_image else "file")
        if not (media := string(answer.fields, "media_id")):
            return answer.failure()
        if is_image:
            return await self._send_by_api(message, "sampleImageMsg", {"photoURL": media})
        fields = {"mediaId": media, "fileName": file.name, "fileType": extension(file)}
        return await self._send_by_api(message, "sampleFile", fields)

    async def _send_card(self, message: Outbound) -> SendResult:
        template = self.settings.card_template_id
        if not template or message.buttons[0].answer != "ok":  # a template has a yes and a no, which fit no ticket
            return await self._send_by_api(message, "sampleActionCard6", cards.action_card(message))
        card = cards.interactive_card(message, template, self.settings.client_id)
        answer = await self._api.call("card/instances/createAndDeliver", card)
        if not answer.ok:
            return Sent((), message.id) if answer.code == "param.cardAlreadyExist" else answer.failure()
        delivered = [each for each in parts(part(answer.fields, "result"), "deliverResults") if each.get("success")]
        keys = tuple(key for each in delivered if (key := string(each, "carrierId")))
        return Sent(keys, message.id) if delivered else Refused("DingTalk could not deliver the card")

    async def _send_by_api(self, message: Outbound, template: str, fields: Fields) -> SendResult:
        body = {"robotCode": self.settings.client_id, "msgKey": template, "msgParam": to_json(fields)}
        if message.chat:
            answer = await self._api.call("robot/groupMessages/send", {**body, "openConversationId": message.chat})
        else:
            answer = await self._api.call("robot/oToMessages/batchSend", {**body, "userIds": [message.user]})
        if answer.fields.get("invalidStaffIdList"):
            return Refused("DingTalk does not know this user id, or the app is not visible to them")
        if answer.fields.get("flowControlledStaffIdList"):
            return RetryLater("DingTalk throttles messages to this user", 1.0)
        key = string(answer.fields, "processQueryKey")
        return Sent((key,)) if answer.ok and key else self._failure(answer, fields)

    async def _send_by_session(self, message: Outbound, rendered: Rendered) -> SendResult | None:
        """None if there is no session to use."""
        if self.host.clock.now() >= (seconds(message.context.get("until", "")) or math.inf):
            return None
        body = {"msgtype": rendered.kind, rendered.kind: rendered.fields, "msgUuid": message.id}
        answer = await self._api.reply(message.context.get("session", ""), body)
        if answer is None or answer.session_over:
            return None
        return Sent() if answer.ok and "errcode" in answer.fields else self._failure(answer, rendered.fields)

    def _failure(self, answer: Answer, fields: Fields) -> SendResult:
        if answer.too_long and (refused := _bytes(fields)) > _SURELY_FITS:
            # `size` now counts for more, so the outbox cuts the text anew.
            self._limit = min(self._limit, refused // 2)
            return RetryLater(answer.reason)
        return answer.failure()


def _bytes(fields: Fields) -> int:
    return len(to_json(fields).encode())
