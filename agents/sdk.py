"""The openai SDK's client, without the work on each call that a gateway has no use for."""

from functools import lru_cache
from typing import Any

import httpx2
import openai

_parsed = lru_cache(maxsize=64)(httpx2.URL)


class _Http(openai.DefaultAioHttpClient):
    def build_request(self, method: str, url: Any, **given: Any) -> httpx2.Request:
        """The SDK has merged everything already. No cookies either: one customer's call must not carry another's."""
        timeouts = {"timeout": httpx2.Timeout(given["timeout"]).as_dict()}
        return httpx2.Request(
            method, _parsed(url), headers=given["headers"], content=given["content"], extensions=timeouts
        )


class _Client(openai.AsyncOpenAI):
    def platform_headers(self) -> dict[str, str]:
        return {}  # they describe this machine


def client(base_url: str, api_key: str, timeout: float) -> openai.AsyncOpenAI:
    return _Client(base_url=base_url, api_key=api_key or "none", timeout=timeout, max_retries=0, http_client=_Http())
