"""WeCom's REST API, with its token."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import msgspec
from yarl import URL

from channels.base import Host, Secret, Unavailable
from channels.downloads import TRANSFER, download, form_with
from channels.fields import Fields
from channels.messages import Media, Refused, RetryLater
from channels.tokens import DeadToken, TokenKeeper, TokenUnavailable
from channels.wecom.errors import BUSY, DEAD_TOKEN, SETUP_FAULTS, explain, failure

# Repeated wrong secrets get the server's IP blocked for an hour.
_SETUP_PAUSE = 300.0
_LARGEST_IMAGE = 10 << 20
_JSON = {"Content-Type": "application/json"}
#: Half a surrogate pair. The group holds what only looks like one: an escaped backslash, or a whole pair.
_HALF_PAIR = re.compile(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.IGNORECASE)
_decode_strictly = msgspec.json.Decoder(Fields).decode


def kind_of(file: Media) -> str:
    return "image" if file.type in ("image/png", "image/jpeg") and len(file.data) <= _LARGEST_IMAGE else "file"


async def post_json(host: Host, url: str | URL, payload: Fields) -> Fields:
    """For the calls that take no token."""
    return await _request(host, url, data=msgspec.json.encode(payload), headers=_JSON)


async def _request(host: Host, url: str | URL, method: str = "POST", **details: Any) -> Fields:
    async with host.http.request(method, url, raise_for_status=True, allow_redirects=False, **details) as response:
        return _decode(await response.read())


def _decode(body: bytes) -> Fields:
    """Half an emoji in one customer's message must not make a whole page of messages unreadable."""
    try:
        return _decode_strictly(body)
    except (msgspec.DecodeError, UnicodeError):
        return _decode_strictly(_HALF_PAIR.sub(lambda found: found[1] or "\ufffd", body.decode(errors="replace")))


@lru_cache(maxsize=64)
def _url(address: str, token: str, *query: tuple[str, str]) -> URL:
    return URL(address).with_query([("access_token", token), *query])


class Api:
    def __init__(self, api_base: str, corp_id: str, secret: Secret, host: Host) -> None:
        self._host = host
        self._base = f"{api_base}/cgi-bin/"
        self._login = {"corpid": corp_id, "corpsecret": secret.get_secret_value()}
        self.tokens = TokenKeeper(self._fetch_token, host, f"{self._base} {self._login}")

    async def post(self, path: str, payload: Fields) -> Fields:
        body = msgspec.json.encode(payload)
        return await self._call(path, {}, lambda: {"data": body, "headers": _JSON})

    async def upload(self, file: Media) -> Fields | RetryLater | Refused:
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
                if code in DEAD_TOKEN:
                    raise DeadToken
                if code in BUSY:
                    raise ConnectionError(explain(code))  # the gateway tries again
                raise Unavailable(explain(code))
            return file

        return await self.tokens.call(request)

    async def check(self, path: str, **query: str) -> None:
        """A token is issued to any address, so only a real call shows that this one is trusted."""
        result = await self._call(path, query, lambda: {"method": "GET"})
        if result.get("errcode"):
            raise Unavailable(explain(result["errcode"]))

    async def _call(self, path: str, query: dict[str, str], details: Callable[[], Fields]) -> Fields:
        """`details` gives aiohttp's arguments afresh for each try, since a form can be sent only once."""

        async def request(token: str) -> Fields:
            result = await _request(self._host, _url(self._base + path, token, *query.items()), **details())
            if result.get("errcode") in DEAD_TOKEN:
                raise DeadToken
            return result

        return await self.tokens.call(request)

    async def _fetch_token(self) -> tuple[str, float]:
        async with self._host.http.get(self._base + "gettoken", params=self._login, raise_for_status=True) as response:
            result = _decode(await response.read())
        if "access_token" not in result or result.get("errcode"):
            code = result.get("errcode", -1)
            raise TokenUnavailable(explain(code), _SETUP_PAUSE if code in SETUP_FAULTS else 1.0)
        return result["access_token"], result.get("expires_in", 7200)
