"""Credentials for tools: fixed headers, or OAuth 2 on the channels' token keeper."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any, Self

import aiohttp
from pydantic import SecretStr, model_validator

from agents.tools.failure import ToolFailure
from channels import Settings
from channels.oauth import OAuthSettings, oauth_keeper
from channels.tokens import DeadToken, TokenCache, TokenUnavailable


class CredentialSettings(Settings):
    headers: dict[str, SecretStr] = {}
    oauth: OAuthSettings | None = None

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        if not self.headers and not self.oauth:
            raise ValueError("give `headers`, `oauth` or both")
        return self


class Credential:
    def __init__(self, settings: CredentialSettings, http: aiohttp.ClientSession, cache: TokenCache) -> None:
        self.tokens = oauth_keeper(settings.oauth, http, cache) if settings.oauth else None
        self._headers = {name: value.get_secret_value() for name, value in settings.headers.items()}
        self._clock = cache.clock
        self._broken_until = 0.0

    @property
    def is_broken(self) -> bool:
        return self._clock.now() < self._broken_until

    async def call(self, request: Callable[[Mapping[str, str]], Awaitable[Any]]) -> Any:
        async def with_token(token: str) -> Any:
            try:
                return await request({**self._headers, "Authorization": f"Bearer {token}"})
            except ToolFailure as failure:
                if failure.problem.kind == "unauthorized":
                    raise DeadToken from None
                raise

        try:
            return await (self.tokens.call(with_token) if self.tokens else request(self._headers))
        except TokenUnavailable as error:
            self._broken_until = self._clock.now() + error.retry_after
            raise ToolFailure("no_credential", str(error), transient=error.retry_after <= 1) from None
