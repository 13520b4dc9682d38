"""The one token keeper: refresh ahead of expiry, one refresh at a time, once more on a dead token."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from typing import Protocol, TypeVar

import aiohttp
import msgspec
import structlog

from channels.base import Clock
from channels.fields import to_json

REFRESH_AHEAD = 1800.0
T = TypeVar("T")
log = structlog.get_logger()


class TokenUnavailable(Exception):
    """No token can be had. Nobody asks the platform again for `retry_after` seconds."""

    def __init__(self, reason: str, retry_after: float = 1.0) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


class DeadToken(Exception):
    """The platform no longer takes this token, and did nothing."""


class TokenCache(Protocol):
    @property
    def clock(self) -> Clock: ...

    async def recall(self, key: str) -> str | None: ...

    async def remember(self, key: str, value: str, *, seconds: float | None = None) -> None: ...

    def exclusive(self, key: str) -> AbstractAsyncContextManager[None]: ...

    def report(self, part: str, fault: str) -> None: ...


class _Token(msgspec.Struct, frozen=True):
    value: str
    refresh_at: float
    expires_at: float


class TokenKeeper:
    """Keeps one credential's token, in memory and in the store, so that a restart costs no new one.

    `fetch` returns a token and its lifetime in seconds, or raises TokenUnavailable.
    `credential` is whatever the token was issued for; changing it leaves the stored token behind.
    """

    def __init__(
        self,
        fetch: Callable[[], Awaitable[tuple[str, float]]],
        cache: TokenCache,
        credential: str,
        refresh_ahead: float = REFRESH_AHEAD,
    ) -> None:
        self._fetch = fetch
        self._cache = cache
        self._key = "token/" + hashlib.sha256(credential.encode()).hexdigest()[:16]
        self._refresh_ahead = refresh_ahead
        self._token: _Token | None = None
        #: The last one that the platform refused. The store may still hold it.
        self._dead: _Token | None = None
        self._refreshing = asyncio.Lock()
        self._failure = ""
        self._quiet_until = 0.0

    async def call(self, request: Callable[[str], Awaitable[T]]) -> T:
        """Run `request` with a token, and once more with a new one if it raises DeadToken."""
        token = await self._current()
        try:
            return await request(token.value)
        except DeadToken:
            if self._token == token:  # else another call has replaced it already
                self._token, self._dead = None, token
        token = await self._current()
        try:
            return await request(token.value)
        except DeadToken:
            raise TokenUnavailable("the platform refuses a token that it has just issued") from None

    async def token(self) -> str:
        return (await self._current()).value

    async def _current(self) -> _Token:
        now = self._cache.clock.now
        held = self._token
        # While one call refreshes, the others go on with the old token.
        if held and now() < (held.expires_at if self._refreshing.locked() else held.refresh_at):
            return held
        async with self._refreshing:
            if self._token is None or now() >= self._token.refresh_at:
                self._token = await self._stored() or self._token
            if self._token is None or now() >= self._token.refresh_at:
                try:
                    self._token = await self._refresh_alone()
                except TokenUnavailable:
                    if self._token is None or now() >= self._token.expires_at:
                        raise
                    return self._token  # it works for a while yet, and the fault stays reported
            self._cache.report("token", "")
            return self._token

    async def _refresh_alone(self) -> _Token:
        """A new token can void the last one, so nodes take turns and look for another's first."""
        if (now := self._cache.clock.now()) < self._quiet_until:
            raise TokenUnavailable(self._failure, self._quiet_until - now)
        async with self._cache.exclusive(self._key):
            stored = await self._stored()
            if stored and self._cache.clock.now() < stored.refresh_at:
                return stored
            return await self._refresh()

    async def _stored(self) -> _Token | None:
        stored = await self._cache.recall(self._key)
        token = msgspec.json.decode(stored, type=_Token) if stored else None
        return None if token == self._dead else token

    async def _refresh(self) -> _Token:
        now = self._cache.clock.now()
        try:
            value, lifetime = await self._fetch()
        except TokenUnavailable as error:
            raise self._failed(str(error), error.retry_after) from None
        except (aiohttp.ClientError, TimeoutError, msgspec.DecodeError) as error:
            # The error's own text can hold the URL, and so the secret.
            raise self._failed(f"the token request failed ({type(error).__name__})", 1.0) from None
        fresh_for = max(lifetime - self._refresh_ahead, lifetime / 2)
        token = _Token(value, refresh_at=now + fresh_for, expires_at=now + lifetime)
        self._token = token
        await self._cache.remember(self._key, to_json(token), seconds=lifetime)
        return token

    def _failed(self, reason: str, retry_after: float) -> TokenUnavailable:
        log.warning("token.refresh_failed", reason=reason, retry_after=retry_after)
        self._cache.report("token", reason)
        self._failure, self._quiet_until = reason, self._cache.clock.now() + retry_after
        return TokenUnavailable(reason, retry_after)
