from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict
from yarl import URL


class Settings(BaseModel):
    """A block of the configuration. A misspelt key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True)


def _http_url(value: str) -> str:
    url = URL(value)
    if url.scheme not in ("http", "https") or not url.host:
        raise ValueError("write a full address that starts with https:// or http://")
    return value


HttpUrl = Annotated[str, AfterValidator(_http_url)]
