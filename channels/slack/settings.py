from typing import Literal, Self

from pydantic import Field, model_validator

from channels.base import BaseUrl, ChannelSettings, Secret


class SlackSettings(ChannelSettings):
    mode: Literal["events", "socket"] | None = Field(None, description="Defaults to socket if there is an `app_token`.")
    bot_token: Secret | None = Field(None, description="xoxb-... Left out when tokens rotate.")
    signing_secret: Secret | None = Field(None, description="For the Events API.")
    app_token: Secret | None = Field(None, description="xapp-..., for Socket Mode.")
    client_id: str = Field("", description="For token rotation, with `client_secret` and `refresh_token`.")
    client_secret: Secret | None = None
    refresh_token: Secret | None = None
    api_base: BaseUrl = "https://slack.com/api"

    @property
    def uses_socket(self) -> bool:
        return self.mode == "socket" if self.mode else self.app_token is not None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        way_in = self.app_token if self.uses_socket else self.signing_secret
        if not way_in:
            raise ValueError("add `signing_secret` for the Events API, or `app_token` for Socket Mode")
        way_out = (self.client_id, self.client_secret) if self.refresh_token else (self.bot_token,)
        if not all(way_out):
            raise ValueError("add `bot_token`; or for token rotation, `client_id`, `client_secret` and `refresh_token`")
        return self
