"""Where a tool lives, as the configuration says it."""

import re
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, SecretStr, model_validator
from yarl import URL

from agents.settings import HttpUrl, Settings

PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
FORM = "application/x-www-form-urlencoded"
MULTIPART = "multipart/form-data"
Method = Annotated[
    Literal["GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE"],
    BeforeValidator(lambda value: str(value).upper()),
]
Style = Literal["form", "simple", "label", "matrix", "spaceDelimited", "pipeDelimited", "deepObject", "json"]


def is_json(media_type: str) -> bool:
    return media_type.partition(";")[0].strip().lower().endswith(("/json", "+json", "*/*"))


class Parameter(Settings):
    place: Literal["path", "query", "header", "cookie", "body"] = Field(alias="in")
    name: str | None = Field(None, description="Its name in the request, if not the argument's.")
    style: Style | None = Field(None, description="How a list or an object is written, as in OpenAPI.")
    explode: bool | None = None


class HttpSource(Settings):
    method: Method = "GET"
    url: HttpUrl = Field(description="{name} in the path or query is filled with that argument.")
    headers: dict[str, SecretStr] = {}
    parameters: dict[str, Parameter] = Field({}, description="Where arguments go. Others go in the body, or the query.")
    body: bool | str | None = Field(None, description="Whether there is one, or the argument that is all of it.")
    content_type: str = Field("application/json", pattern=r"^[ -~]+$", description="The body's.")

    @model_validator(mode="after")
    def _placeable(self) -> Self:
        for argument, how in self.parameters.items():
            if how.place == "path" and f"{{{argument}}}" not in self.url:
                raise ValueError(f"{argument} goes in the path, but the URL has no {{{argument}}}")
            if how.place == "header" and not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", how.name or argument, re.ASCII):
                raise ValueError(f"{how.name or argument!r} cannot be the name of a header")
            if how.place == "body" and not self.has_body:
                raise ValueError(f"{argument} goes in the body, but there is none; add body: true")
        return self

    @property
    def has_body(self) -> bool:
        return self.method in ("POST", "PUT", "PATCH") if self.body is None else bool(self.body)

    @model_validator(mode="after")
    def _fixed_host(self) -> Self:
        if "{" in URL(self.url, encoded=True).raw_authority:
            raise ValueError("an argument may not choose the host; move it into the path")
        return self


def revealed(secrets: dict[str, SecretStr]) -> dict[str, str]:
    return {name: secret.get_secret_value() for name, secret in secrets.items()}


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
        if (self.headers and self.command) or (self.env and self.url):
            raise ValueError("`env` belongs to `command`, and `headers` to `url`")
        return self


class GrpcSource(Settings):
    proto: str = Field(description="The path of a .proto file.")
    method: str = Field(description="package.Service/Method")
    target: str = Field(description="host:port")
    tls: bool = True
    include: list[str] = Field([], description="Folders where its imports are found, besides its own.")
    headers: dict[str, SecretStr] = Field({}, description="Sent as metadata.")

    @model_validator(mode="after")
    def _sendable(self) -> Self:
        for name, value in revealed(self.headers).items():
            if not re.fullmatch(r"[\w.-]+(?<!-bin)", name.lower(), re.ASCII) or not re.fullmatch(r"[ -~]*", value):
                raise ValueError(f"the header {name} cannot be gRPC metadata; use printable ASCII, and no -bin name")
        return self
