"""A DingTalk group's custom robot. It can only be written to."""

from pydantic import Field
from yarl import URL

from channels.base import BaseUrl, Channel, ChannelSettings, Rate, Secret
from channels.dingtalk.api import post, signature
from channels.dingtalk.rendering import render
from channels.fields import to_json
from channels.messages import Outbound, SendResult, Sent


class DingTalkGroupSettings(ChannelSettings):
    access_token: Secret
    secret: Secret | None = Field(None, description="The SEC... value, if the robot asks for signatures.")
    oapi_base: BaseUrl = "https://oapi.dingtalk.com"


class DingTalkGroup(Channel[DingTalkGroupSettings]):
    settings_model = DingTalkGroupSettings
    max_size = 19_000
    rates = (Rate(20, 60, "channel"),)  # more gets it blocked for 10 minutes
    receives = False

    def size(self, text: str, style: str) -> int:
        return len(to_json(render(text, style).fields).encode())

    async def send(self, message: Outbound) -> SendResult:
        settings, rendered = self.settings, render(message.text, message.style)
        query = {"access_token": settings.access_token.get_secret_value()}
        if settings.secret:
            stamp = str(int(self.host.clock.now() * 1000))
            query |= {"timestamp": stamp, "sign": signature(stamp, settings.secret.get_secret_value())}
        body = {"msgtype": rendered.kind, rendered.kind: rendered.fields, "msgUuid": message.id}
        answer = await post(self.host, URL(f"{settings.oapi_base}/robot/send").with_query(query), body)
        return Sent() if answer.ok and "errcode" in answer.fields else answer.failure()
