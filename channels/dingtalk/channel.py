import base64
import hmac
import math

from aiohttp import web

from channels.base import Channel, Forbidden, Host, Rate
from channels.dingtalk.api import Api
from channels.dingtalk.errors import Answer
from channels.dingtalk.fields import seconds, string, to_json
from channels.dingtalk.inbound import OUTSIDER, read_message
from channels.dingtalk.rendering import Rendered, render
from channels.dingtalk.settings import DingTalkSettings
from channels.dingtalk.stream import Stream
from channels.messages import Outbound, Refused, RetryLater, SendResult, Sent

_SIGNATURE_LASTS = 3600.0
_MESSAGE_KEYS = {"text": "sampleText", "markdown": "sampleMarkdown"}
#: Bytes. If DingTalk calls even this too long, cutting further will not help.
_SURELY_FITS = 2000


class DingTalk(Channel[DingTalkSettings]):
    settings_model = DingTalkSettings
    max_size = 15_000
    rates = (Rate(20, 1, "channel"),)

    def __init__(self, settings: DingTalkSettings, host: Host) -> None:
        super().__init__(settings, host)
        self._api = Api(settings, host)
        #: The largest msgParam. `max_size` is documented for groups only, so DingTalk may teach us a lower one.
        self._limit = self.max_size

    async def listen(self) -> None:
        if self.settings.mode == "stream":
            await Stream(self._api, self.host).run()

    def screen(self, request: web.Request) -> None:
        if self.settings.mode != "webhook":
            raise Forbidden("this channel takes no callbacks; set `mode: webhook` if the robot is in HTTP mode")
        timestamp, sign = request.headers.get("timestamp", ""), request.headers.get("sign", "")
        secret, signed_at = self.settings.client_secret.get_secret_value(), seconds(timestamp)
        if signed_at is None or not sign.isascii():
            raise Forbidden("the call has no readable `timestamp` and `sign` headers")
        digest = hmac.digest(secret.encode(), f"{timestamp}\n{secret}".encode(), "sha256")
        if not hmac.compare_digest(sign.encode(), base64.b64encode(digest)):
            raise Forbidden("wrong signature; check `client_secret`")
        if abs(self.host.clock.now() - signed_at) > _SIGNATURE_LASTS:
            raise Forbidden("the timestamp is more than an hour off; check this server's clock")

    async def webhook(self, request: web.Request, body: bytes) -> web.StreamResponse:
        if message := read_message(body, self.host.name):
            await self.host.accept(message)
        return web.json_response({"msgtype": "empty"})

    def size(self, text: str, style: str) -> int:
        return math.ceil(_bytes(render(text, style)) * self.max_size / self._limit)

    async def send(self, message: Outbound) -> SendResult:
        rendered = render(message.text, message.style)
        # Only the API returns a key for quotes, so a question takes it wherever it can.
        if message.user.startswith(OUTSIDER) and not (message.chat and message.reference):
            if result := await self._send_by_session(message, rendered):
                return result
            if not message.chat:
                return Refused("someone outside the organisation is reached only by a live session at `oapi_base`")
        return await self._send_by_api(message, rendered)

    async def _send_by_api(self, message: Outbound, rendered: Rendered) -> SendResult:
        body = {
            "robotCode": self.settings.client_id,
            "msgKey": _MESSAGE_KEYS[rendered.kind],
            "msgParam": to_json(rendered.fields),
        }
        if message.chat:
            answer = await self._api.call("robot/groupMessages/send", {**body, "openConversationId": message.chat})
        else:
            answer = await self._api.call("robot/oToMessages/batchSend", {**body, "userIds": [message.user]})
        if answer.fields.get("invalidStaffIdList"):
            return Refused("DingTalk does not know this user id, or the app is not visible to them")
        if answer.fields.get("flowControlledStaffIdList"):
            return RetryLater("DingTalk throttles messages to this user", 1.0)
        key = string(answer.fields, "processQueryKey")
        return Sent((key,)) if answer.ok and key else self._failure(answer, rendered)

    async def _send_by_session(self, message: Outbound, rendered: Rendered) -> SendResult | None:
        """None if there is no session to use."""
        if self.host.clock.now() >= (seconds(message.context.get("until", "")) or math.inf):
            return None
        body = {"msgtype": rendered.kind, rendered.kind: rendered.fields, "msgUuid": message.id}
        answer = await self._api.reply(message.context.get("session", ""), body)
        if answer is None or answer.session_over:
            return None
        return Sent() if answer.ok and "errcode" in answer.fields else self._failure(answer, rendered)

    def _failure(self, answer: Answer, rendered: Rendered) -> SendResult:
        if answer.too_long and (refused := _bytes(rendered)) > _SURELY_FITS:
            # `size` now counts for more, so the outbox cuts the text anew.
            self._limit = min(self._limit, refused // 2)
            return RetryLater(answer.reason)
        return answer.failure()


def _bytes(rendered: Rendered) -> int:
    return len(to_json(rendered.fields).encode())
