from typing import Literal, Self

from pydantic import Field, model_validator

from channels.base import BaseUrl, ChannelSettings, Secret


class DingTalkSettings(ChannelSettings):
    mode: Literal["stream", "webhook"] = Field("stream", description="As set for the robot in DingTalk's console.")
    client_id: str = Field(min_length=1, description="Also called AppKey. It is the robot's code too.")
    client_secret: Secret
    api_base: BaseUrl = "https://api.dingtalk.com"
    oapi_base: BaseUrl = "https://oapi.dingtalk.com"
    card_template_id: str = Field("", description="An interactive card for requests. It needs `mode: stream`.")

    @model_validator(mode="after")
    def _cards_need_the_stream(self) -> Self:
        if self.card_template_id and self.mode != "stream":
            raise ValueError("`card_template_id` needs `mode: stream`, over which its clicks arrive")
        return self
