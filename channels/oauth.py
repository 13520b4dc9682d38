"""OAuth 2 tokens, on the one token keeper: for mailboxes, Slack's rotation and tools."""

import hashlib
import re
from typing import Any, Literal

import aiohttp
import msgspec
from pydantic import Field

from channels.base import BaseUrl, Secret, Settings
from channels.tokens import REFRESH_AHEAD, TokenCache, TokenKeeper, TokenUnavailable

_FIXES = {
    "invalid_grant": "the refresh token has expired or was revoked; sign in again and set the new `refresh_token`",
    "invalid_refresh_token": "the refresh token is no longer valid; reinstall the app and set the new `refresh_token`",
    "invalid_client": "wrong `client_id` or `client_secret`",
    "invalid_client_id": "wrong `client_id`",
    "bad_client_secret": "wrong `client_secret`",
    "unauthorized_client": "this client may not use this grant",
    "invalid_scope": "wrong `scope`",
}
_SETUP_PAUSE = 300.0


class OAuthSettings(Settings):
    token_url: BaseUrl
    client_id: str
    client_secret: Secret | None = None
    refresh_token: Secret | None = Field(None, description="Without one, the client credentials grant is used.")
    scope: str = ""
    client_auth: Literal["body", "basic"] = Field("body", description="Where the client's id and secret are sent.")
    refresh_ahead: float = Field(REFRESH_AHEAD, ge=0, description="Seconds before expiry.")


def oauth_keeper(settings: OAuthSettings, http: aiohttp.ClientSession, cache: TokenCache) -> TokenKeeper:
    secret = settings.client_secret.get_secret_value() if settings.client_secret else ""
    first = settings.refresh_token.get_secret_value() if settings.refresh_token else ""
    # A new refresh token in the configuration starts a new line of them.
    rotated = "refresh/" + hashlib.sha256(f"{settings.client_id} {first}".encode()).hexdigest()[:16]

    async def fetch() -> tuple[str, float]:
        form = {"grant_type": "refresh_token" if first else "client_credentials", "scope": settings.scope}
        form["refresh_token"] = first and (await cache.recall(rotated) or first)
        headers = {}
        if settings.client_auth == "basic":
            headers["Authorization"] = aiohttp.encode_basic_auth(settings.client_id, secret)
        else:
            form |= {"client_id": settings.client_id, "client_secret": secret}
        data = {name: value for name, value in form.items() if value}
        async with http.post(settings.token_url, data=data, headers=headers, allow_redirects=False) as response:
            answer = msgspec.json.decode(await response.read(), type=dict[str, Any])
        if not answer.get("access_token"):
            code = re.sub(r"\W", "", str(answer.get("error", response.status)))[:40]
            reason = f"OAuth error {code}: {_FIXES.get(code, 'no token was issued')}"
            raise TokenUnavailable(reason, _SETUP_PAUSE if code in _FIXES else 1.0)
        if first and answer.get("refresh_token"):  # first of all: the old one may be void already
            await cache.remember(rotated, answer["refresh_token"])
        return answer["access_token"], float(answer.get("expires_in", 3600))

    credential = f"{settings.token_url} {settings.client_id} {secret} {first} {settings.scope}"
    return TokenKeeper(fetch, cache, credential, settings.refresh_ahead)
