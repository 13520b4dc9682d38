"""WeCom's REST API, with its token and its error codes."""

from typing import Any

import msgspec

from channels.base import BaseUrl, ChannelSettings, Host, Secret
from channels.messages import Refused, RetryLater
from channels.tokens import DeadToken, TokenKeeper, TokenUnavailable
from channels.wecom.envelope import AesKey, Envelope

_DEAD_TOKEN = {40014, 42001, 42007, 42009}
_BUSY = {-1: 0.0, 45033: 0.0, 6000: 0.0, 45009: 5.0}
_SETUP_FAULTS = {
    40001: "wrong `secret`, or the app is disabled",
    40091: "wrong `secret`",
    40013: "wrong `corp_id`",
    40056: "wrong `agent_id`",
    48002: "the app lacks the permission for this API",
    301002: "the app lacks the permission for this API",
    50003: "the app is switched off",
    60020: "add this server's public IP to the app's 企业可信IP list",
}
# Repeated wrong secrets get the server's IP blocked for an hour.
_SETUP_PAUSE = 300.0
_JSON = {"Content-Type": "application/json"}
_decode = msgspec.json.Decoder(dict[str, Any]).decode


class CorpSettings(ChannelSettings):
    corp_id: str
    secret: Secret
    token: Secret
    encoding_aes_key: AesKey
    api_base: BaseUrl = "https://qyapi.weixin.qq.com"

    def envelope(self) -> Envelope:
        return Envelope(self.token.get_secret_value(), self.encoding_aes_key.get_secret_value(), self.corp_id)


def explain(code: int) -> str:
    return f"WeCom error {code}: {_SETUP_FAULTS[code]}" if code in _SETUP_FAULTS else f"WeCom error {code}"


def failure(code: int) -> RetryLater | Refused:
    """What a non-zero `errcode` means for a send. A set-up fault holds the message until someone mends it."""
    if code in _BUSY:
        return RetryLater(explain(code), _BUSY[code])
    if code in _SETUP_FAULTS:
        return RetryLater(explain(code), 10.0)
    return Refused(explain(code))


class Api:
    def __init__(self, settings: CorpSettings, host: Host) -> None:
        self._host = host
        self._base = f"{settings.api_base}/cgi-bin/"
        self._login = {"corpid": settings.corp_id, "corpsecret": settings.secret.get_secret_value()}
        self.tokens = TokenKeeper(self._fetch_token, host, f"{self._base} {self._login}")

    async def post(self, path: str, payload: dict[str, Any]) -> dict[str, Any]:
        body = msgspec.json.encode(payload)

        async def request(token: str) -> dict[str, Any]:
            async with self._host.http.post(
                self._base + path, params={"access_token": token}, data=body, headers=_JSON, raise_for_status=True
            ) as response:
                result = _decode(await response.read())
            if result.get("errcode") in _DEAD_TOKEN:
                raise DeadToken
            return result

        return await self.tokens.call(request)

    async def _fetch_token(self) -> tuple[str, float]:
        async with self._host.http.get(self._base + "gettoken", params=self._login, raise_for_status=True) as response:
            result = _decode(await response.read())
        if "access_token" not in result or result.get("errcode"):
            code = result.get("errcode", -1)
            raise TokenUnavailable(explain(code), _SETUP_PAUSE if code in _SETUP_FAULTS else 1.0)
        return result["access_token"], result.get("expires_in", 7200)
