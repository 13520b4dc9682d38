"""Where a tool lives, as the configuration says it."""

import re
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, SecretStr, model_validator
from yarl import URL

from agents.settings import HttpUrl, Settings

PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
Method = Annotated[Literal["GET", "POST", "PUT", "PATCH", "DELETE"], BeforeValidator(lambda value: str(value).upper())]


class HttpSource(Settings):
    method: Method = "GET"
    url: HttpUrl = Field(description="{name} in the path or query is filled with that argument.")
    headers: dict[str, SecretStr] = {}

    @model_validator(mode="after")
    def _fixed_host(self) -> Self:
        if "{" in URL(self.url, encoded=True).raw_authority:
            raise ValueError("an argument may not choose the host; move it into the path")
        return self


class McpSource(Settings):
    tool: str = Field(description="Its name on the server.")
    command: list[str] | None = Field(None, min_length=1, description="Starts a server that speaks over stdio.")
    env: dict[str, SecretStr] = {}
    url: HttpUrl | None = Field(None, description="A server that speaks Streamable HTTP.")
    headers: dict[str, SecretStr] = {}

    @model_validator(mode="after")
    def _one_transport(self) -> Self:
        if (self.command is None) == (self.url is None):
            raise ValueError("give exactly one of `command` and `url`")
        return self


class GrpcSource(Settings):
    proto: str = Field(description="The path of a .proto file.")
    method: str = Field(description="package.Service/Method")
    target: str = Field(description="host:port")
    tls: bool = True
