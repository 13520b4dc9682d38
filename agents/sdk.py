"""The openai SDK's client, without the work on each call that a gateway has no use for."""

from functools import lru_cache
from typing import Any

import httpx2
import msgspec
import openai

#: Given, these are not built again for each call. The key and the headers serve the SDK's own retries, which are off.
OPTIONS: openai.RequestOptions = {
    "idempotency_key": "unused",
    "max_retries": 0,
    "params": {},
    "security": {"bearer_auth": True},
    "headers": {"x-stainless-retry-count": openai.omit, "x-stainless-read-timeout": openai.omit},
}
_parsed = lru_cache(maxsize=64)(httpx2.URL)


class _Embedding(msgspec.Struct):
    embedding: list[float]
    index: int = 0


class _Embeddings(msgspec.Struct):
    data: list[_Embedding]


class _Http(openai.DefaultAioHttpClient):
    def build_request(self, method: str, url: Any, **given: Any) -> httpx2.Request:
        """The SDK has merged everything already. No cookies either: one customer's call must not carry another's."""
        timeouts = {"timeout": self.timeout.as_dict()}
        return httpx2.Request(
            method, _parsed(url), headers=given["headers"], content=given["content"], extensions=timeouts
        )


class _Client(openai.AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """The SDK's others describe this machine, or an OpenAI account from the environment."""
        return {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": "replyline"}


def client(base_url: str, api_key: str, timeout: float) -> openai.AsyncOpenAI:
    http = _Http(timeout=timeout)
    return _Client(base_url=base_url, api_key=api_key or "none", timeout=timeout, max_retries=0, http_client=http)


async def embed(client: openai.AsyncOpenAI, model: str, texts: list[str]) -> list[list[float]]:
    """One vector for each text. Raises ValueError if the endpoint fails or gives anything else."""
    try:
        body = msgspec.json.encode({"model": model, "input": texts})
        items = msgspec.json.decode(
            await client.post("/embeddings", content=body, cast_to=bytes), type=_Embeddings
        ).data
    except openai.APIStatusError as error:
        raise ValueError(f"HTTP {error.status_code}") from None
    except (openai.OpenAIError, msgspec.DecodeError) as error:
        raise ValueError(type(error).__name__) from None
    if len(items) != len(texts):
        raise ValueError("the vectors do not fit the request")
    return [item.embedding for item in sorted(items, key=lambda item: item.index)]
