from typing import ClassVar, Literal, Self

from pydantic import Field, field_validator, model_validator

from channels.base import ChannelSettings, Secret, Settings
from channels.email.addresses import is_address
from channels.oauth import OAuthSettings


class ServerSettings(Settings):
    usual_ports: ClassVar[dict[str, int]]

    host: str
    port: int | None = Field(None, ge=1, le=65535, description="Defaults to the usual one for `security`.")
    security: Literal["tls", "starttls", "none"] = "tls"
    username: str = Field("", description="Defaults to `address`.")
    password: Secret | None = Field(None, description="Left out with `oauth`, or for a relay that needs no sign-in.")

    @field_validator("host")
    @classmethod
    def _bare_host(cls, host: str) -> str:
        if not host or host.count(":") == 1 or any(char.isspace() or char in "/@" for char in host):
            raise ValueError("write the host's name alone, such as mail.shop.example; the port goes in `port`")
        return host

    @property
    def endpoint(self) -> tuple[str, int]:
        return self.host, self.port or self.usual_ports[self.security]


class SmtpSettings(ServerSettings):
    usual_ports = {"tls": 465, "starttls": 587, "none": 25}


class ImapSettings(ServerSettings):
    usual_ports = {"tls": 993, "starttls": 143, "none": 143}


class EmailSettings(ChannelSettings):
    address: str
    smtp: SmtpSettings
    imap: ImapSettings | None = None
    oauth: OAuthSettings | None = Field(None, description="Signs in to each server that has no `password`.")
    webhook_token: Secret | None = None
    authserv_id: str = Field("", description="The name that your server gives itself in Authentication-Results.")
    require_authentication: bool = Field(False, description="Only mail that passed DMARC there decides anything.")

    @field_validator("address")
    @classmethod
    def _bare_address(cls, address: str) -> str:
        if not is_address(address):
            raise ValueError("write one bare address, such as support@shop.example")
        return address

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not self.imap and not self.webhook_token:
            raise ValueError("no mail could arrive; add `imap`, `webhook_token` or both")
        if self.imap and not (self.imap.password or self.oauth):
            raise ValueError("add `imap.password` or `oauth`")
        if self.smtp.username and not (self.smtp.password or self.oauth):
            raise ValueError("add `smtp.password` or `oauth`, or leave `smtp.username` out")
        if self.require_authentication and not self.authserv_id:
            raise ValueError("`require_authentication` needs `authserv_id`, since anyone can write that header")
        return self
