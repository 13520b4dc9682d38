"""A WeCom group's webhook (消息推送). It can only be written to."""

from yarl import URL

from channels.base import BaseUrl, Channel, ChannelSettings, Rate, Secret
from channels.messages import Outbound, SendResult, Sent, Unknown
from channels.wecom.api import post_json
from channels.wecom.errors import failure
from channels.wecom.rendering import text_or_markdown


class WeComGroupSettings(ChannelSettings):
    key: Secret
    api_base: BaseUrl = "https://qyapi.weixin.qq.com"


class WeComGroup(Channel[WeComGroupSettings]):
    settings_model = WeComGroupSettings
    max_size = 2048
    rates = (Rate(20, 60, "channel"),)
    receives = False

    def size(self, text: str, style: str) -> int:
        return len(text_or_markdown(text, style)[1].encode())

    async def send(self, message: Outbound) -> SendResult:
        kind, text = text_or_markdown(message.text, message.style)
        url = URL(f"{self.settings.api_base}/cgi-bin/webhook/send").with_query(key=self.settings.key.get_secret_value())
        code = (await post_json(self.host, url, {"msgtype": kind, kind: {"content": text}})).get("errcode")
        if code is None:
            return Unknown("WeCom answered without a result")
        return failure(code) if code else Sent()
