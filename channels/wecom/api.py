"""WeCom's REST API, with its token and its error codes."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import msgspec
from yarl import URL

from channels.base import BaseUrl, ChannelSettings, Host, Secret, Unavailable
from channels.downloads import TRANSFER, download, form_with
from channels.messages import Media, Refused, RetryLater
from channels.tokens import DeadToken, TokenKeeper, TokenUnavailable
from channels.wecom.envelope import AesKey, Envelope

_DEAD_TOKEN = {40014, 42001, 42007, 42009}
_BUSY = {-1: 0.0, 45033: 0.0, 6000: 0.0, 45009: 5.0, 846607: 5.0, 846609: 0.0}
_SETUP_FAULTS = {
    40001: "wrong `secret`, or the app is disabled",
    40091: "wrong `secret`",
    40013: "wrong `corp_id`",
    40056: "wrong `agent_id`",
    48002: "the app lacks the permission for this API",
    301002: "the app lacks the permission for this API",
    50003: "the app is switched off",
    48007: "let this app manage the account, under 微信客服 → 通过API管理",
    93000: "wrong webhook `key`",
    93004: "the robot is switched off",
    853000: "wrong `bot_id` or `secret`",
    60020: "add this server's public IP to the app's 企业可信IP list",
}
# Repeated wrong secrets get the server's IP blocked for an hour.
_SETUP_PAUSE = 300.0
_LARGEST_IMAGE = 10 << 20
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

    def api(self, host: Host) -> "Api":
        return Api(self.api_base, self.corp_id, self.secret, host)


def explain(code: int) -> str:
    return f"WeCom error {code}: {_SETUP_FAULTS[code]}" if code in _SETUP_FAULTS else f"WeCom error {code}"


def failure(code: int) -> RetryLater | Refused:
    """What a non-zero `errcode` means for a send. A set-up fault holds the message until someone mends it."""
    if code in _BUSY:
        return RetryLater(explain(code), _BUSY[code])
    if code in _SETUP_FAULTS:
        return RetryLater(explain(code), 10.0)
    return Refused(explain(code))


def kind_of(file: Media) -> str:
    return "image" if file.type in ("image/png", "image/jpeg") and len(file.data) <= _LARGEST_IMAGE else "file"


async def post_json(host: Host, url: str | URL, payload: dict[str, Any]) -> dict[str, Any]:
    """For the calls that take no token."""
    return await _request(host, url, data=msgspec.json.encode(payload), headers=_JSON)


async def _request(host: Host, url: str | URL, method: str = "POST", **details: Any) -> dict[str, Any]:
    async with host.http.request(method, url, raise_for_status=True, allow_redirects=False, **details) as response:
        return _decode(await response.read())


@lru_cache(maxsize=64)
def _url(address: str, token: str, *query: tuple[str, str]) -> URL:
    return URL(address).with_query([("access_token", token), *query])


class Api:
    def __init__(self, api_base: str, corp_id: str, secret: Secret, host: Host) -> None:
        self._host = host
        self._base = f"{api_base}/cgi-bin/"
        self._login = {"corpid": corp_id, "corpsecret": secret.get_secret_value()}
        self.tokens = TokenKeeper(self._fetch_token, host, f"{self._base} {self._login}")

    async def post(self, path: str, payload: dict[str, Any]) -> dict[str, Any]:
        body = msgspec.json.encode(payload)
        return await self._call(path, {}, lambda: {"data": body, "headers": _JSON})

    async def upload(self, file: Media) -> dict[str, Any] | RetryLater | Refused:
        """The fields of a message that shows the file."""
        kind = kind_of(file)
        result = await self._call(
            "media/upload", {"type": kind}, lambda: {"data": form_with(file), "timeout": TRANSFER}
        )
        if result.get("errcode"):
            return failure(result["errcode"])
        return {"msgtype": kind, kind: {"media_id": result["media_id"]}}

    async def download(self, media_id: str) -> Media:
        async def request(token: str) -> Media:
            url = URL(self._base + "media/get").with_query(access_token=token, media_id=media_id)
            file = await download(self._host.http, url, self._base, ())
            if not file.name and file.data.startswith(b'{"errcode"'):
                code = _decode(file.data)["errcode"]
                raise DeadToken if code in _DEAD_TOKEN else Unavailable(explain(code))
            return file

        return await self.tokens.call(request)

    async def check(self, path: str, **query: str) -> None:
        """A token is issued to any address, so only a real call shows that this one is trusted."""
        result = await self._call(path, query, lambda: {"method": "GET"})
        if result.get("errcode"):
            raise Unavailable(explain(result["errcode"]))

    async def _call(self, path: str, query: dict[str, str], details: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        async def request(token: str) -> dict[str, Any]:
            result = await _request(self._host, _url(self._base + path, token, *query.items()), **details())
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
