from typing import Literal, Self

from pydantic import Field, model_validator

from channels.base import BaseUrl, ChannelSettings, Secret
from channels.wecom.envelope import AesKey


class WeComBotSettings(ChannelSettings):
    mode: Literal["websocket", "webhook"] = Field("websocket", description="As set for the robot in WeCom.")
    bot_id: str = ""
    secret: Secret | None = None
    token: Secret | None = Field(None, description="For `mode: webhook`.")
    encoding_aes_key: AesKey | None = Field(None, description="For `mode: webhook`.")
    name: str = Field("", description="The robot's name, if it has a space in it. Its mention is then removed whole.")
    corp_id: str = Field("", description="With `app_secret`, turns encrypted user ids into real ones.")
    app_secret: Secret | None = Field(None, description="Of any self-built app that sees the same members.")
    stream: bool = Field(True, description="Show an answer while the model writes it.")
    api_base: BaseUrl = "https://qyapi.weixin.qq.com"
    ws_base: str = Field("wss://openws.work.weixin.qq.com", pattern=r"^wss?://")

    @model_validator(mode="after")
    def _complete(self) -> Self:
        needed = ("bot_id", "secret") if self.mode == "websocket" else ("token", "encoding_aes_key")
        if not all(getattr(self, name) for name in needed):
            raise ValueError(f"`mode: {self.mode}` needs `{needed[0]}` and `{needed[1]}`")
        if bool(self.corp_id) != bool(self.app_secret):
            raise ValueError("give both `corp_id` and `app_secret`, or neither")
        return self
