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
    configured = settings.refresh_token.get_secret_value() if settings.refresh_token else ""
    # Where the latest refresh token is kept. A new one in the configuration starts a new line of them.
    latest_key = "refresh/" + hashlib.sha256(f"{settings.client_id} {configured}".encode()).hexdigest()[:16]
    unsaved = ""  # a new refresh token that the store has failed to take

    async def fetch() -> tuple[str, float]:
        nonlocal unsaved
        form = {"grant_type": "client_credentials", "scope": settings.scope}
        if configured:
            latest = unsaved or await cache.recall(latest_key) or configured
            form |= {"grant_type": "refresh_token", "refresh_token": latest}
        headers = {}
        if settings.client_auth == "basic":
            headers["Authorization"] = aiohttp.encode_basic_auth(settings.client_id, secret)
        else:
            form |= {"client_id": settings.client_id, "client_secret": secret}
        data = {name: value for name, value in form.items() if value}
        async with http.post(settings.token_url, data=data, headers=headers, allow_redirects=False) as response:
            answer = msgspec.json.decode(await response.read(), type=dict[str, Any])
        if not answer.get("access_token"):
            raise _refusal(str(answer.get("error", response.status)))
        if configured and (unsaved := answer.get("refresh_token") or unsaved):
            await cache.remember(latest_key, unsaved)  # before anything else: the old one may be void already
            unsaved = ""
        return answer["access_token"], float(answer.get("expires_in", 3600))

    credential = f"{settings.token_url} {settings.client_id} {secret} {configured} {settings.scope}"
    return TokenKeeper(fetch, cache, credential, settings.refresh_ahead)


def _refusal(error: str) -> TokenUnavailable:
    code = re.sub(r"\W", "", error)[:40]  # it is logged
    if code in _FIXES:
        return TokenUnavailable(f"OAuth error {code}: {_FIXES[code]}", _SETUP_PAUSE)
    return TokenUnavailable(f"OAuth error {code}: no token was issued")
