"""Where spans are sent."""

from pydantic import Field, SecretStr

from channels.base import BaseUrl, Settings


class TracingSettings(Settings):
    otlp_endpoint: BaseUrl = Field(description="An OTLP/HTTP collector, such as http://127.0.0.1:4318.")
    headers: dict[str, SecretStr] = Field({}, description="Sent with each export, such as its Authorization.")
    service_name: str = "replyline"
