from typing import Literal

from pydantic import Field

from channels.base import BaseUrl, ChannelSettings, Secret


class DingTalkSettings(ChannelSettings):
    mode: Literal["stream", "webhook"] = Field("stream", description="As set for the robot in DingTalk's console.")
    client_id: str = Field(min_length=1, description="Also called AppKey. It is the robot's code too.")
    client_secret: Secret
    api_base: BaseUrl = "https://api.dingtalk.com"
    oapi_base: BaseUrl = "https://oapi.dingtalk.com"
