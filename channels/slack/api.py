"""Slack's Web API, with its token and its error codes."""

import re
from typing import Any

from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from channels.base import Host, Unavailable
from channels.fields import Fields
from channels.messages import Refused, RetryLater, Unknown
from channels.oauth import OAuthSettings, oauth_keeper
from channels.slack.settings import SlackSettings
from channels.tokens import DeadToken, TokenKeeper

_DEAD_TOKEN = ("token_expired", "token_revoked", "invalid_auth")
_WRONG_TOKEN = "the token is wrong or revoked; copy it again from the app's settings"
_SETUP_FAULTS = {
    **dict.fromkeys((*_DEAD_TOKEN, "not_authed", "not_allowed_token_type"), _WRONG_TOKEN),
    "account_inactive": "the app was removed from the workspace; install it again",
    "missing_scope": "the app lacks a scope; add it and reinstall the app",
}
_UNSURE = ("internal_error", "fatal_error", "request_timeout")
#: Seconds between tries while a set-up fault lasts.
_UNTIL_MENDED = 10.0
#: Seconds before its 12 hours end at which a rotating token is renewed.
_ROTATE_AHEAD = 7200


class SlackError(Unavailable):
    def __init__(self, code: str, status: int, retry_after: float = 0.0) -> None:
        fix = _SETUP_FAULTS.get(code)
        super().__init__(f"Slack error {code or status}" + (f": {fix}" if fix else ""))
        self.code, self.status, self.retry_after = code, status, retry_after

    def failure(self) -> RetryLater | Refused | Unknown:
        if self.code in _SETUP_FAULTS:
            return RetryLater(str(self), _UNTIL_MENDED)
        if self.status in (429, 503) or self.code in ("ratelimited", "service_unavailable"):
            return RetryLater(str(self), self.retry_after)
        if self.status >= 500 or self.code in _UNSURE or not self.code:
            return Unknown(str(self))
        return Refused(str(self))


class Api:
    def __init__(self, settings: SlackSettings, host: Host) -> None:
        # Its own retry after a dropped connection could post twice.
        self.client = AsyncWebClient(base_url=f"{settings.api_base}/", session=host.http, retry_handlers=[])
        self._fixed = settings.bot_token.get_secret_value() if settings.bot_token else ""
        self._rotating: TokenKeeper | None = None
        if settings.refresh_token:
            login = settings.model_dump(include={"client_id", "client_secret", "refresh_token"})
            token_url = f"{settings.api_base}/oauth.v2.access"
            rotation = OAuthSettings(token_url=token_url, refresh_ahead=_ROTATE_AHEAD, **login)
            self._rotating = oauth_keeper(rotation, host.http, host)

    async def token(self) -> str:
        return await self._rotating.token() if self._rotating else self._fixed

    async def call(self, method: str, **arguments: Any) -> Fields:
        if not self._rotating:
            return await self.call_with(self._fixed, method, **arguments)

        async def request(token: str) -> Fields:
            try:
                return await self.call_with(token, method, **arguments)
            except SlackError as error:
                if error.code in _DEAD_TOKEN:
                    raise DeadToken from None
                raise

        return await self._rotating.call(request)

    async def call_with(self, token: str, method: str, **arguments: Any) -> Fields:
        given = {name: value for name, value in arguments.items() if value is not None}
        body: dict[str, Any] = {"json" if method.startswith("chat.") else "data": given}
        try:
            answer = await self.client.api_call(method, headers={"Authorization": f"Bearer {token}"}, **body)
        except SlackApiError as error:
            raise _error_in(error.response) from None
        return dict(answer.data) if isinstance(answer.data, dict) else {}


def _error_in(response: Any) -> SlackError:
    """The SDK gives its own response, or aiohttp's if the body was not JSON."""
    data = getattr(response, "data", None)
    code = re.sub(r"\W", "", str(data.get("error", "")))[:60] if isinstance(data, dict) else ""
    status = getattr(response, "status_code", None) or response.status
    wait = str(response.headers.get("Retry-After", ""))
    return SlackError(code, status, float(wait) if wait.isdecimal() else 0.0)
