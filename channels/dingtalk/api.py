"""DingTalk's HTTP side: the API with its token, Stream tickets and session webhooks."""

import base64
import hmac

import msgspec
from yarl import URL

from channels.base import Host, Unavailable
from channels.dingtalk.errors import Answer
from channels.dingtalk.settings import DingTalkSettings
from channels.downloads import TRANSFER, download, form_with, same_origin
from channels.fields import Fields, parsed, string
from channels.messages import Media
from channels.sockets import CannotConnect
from channels.tokens import DeadToken, TokenKeeper, TokenUnavailable

_FILE_DOMAINS = ("dingtalk.com", "dingtalk.io", "dingtalkapps.com", "aliyuncs.com", "alicdn.com")


class Api:
    def __init__(self, settings: DingTalkSettings, host: Host) -> None:
        self._host = host
        self._base = f"{settings.api_base}/v1.0/"
        self._oapi = URL(settings.oapi_base)
        self._id, self._secret = settings.client_id, settings.client_secret.get_secret_value()
        self.tokens = TokenKeeper(self._fetch_token, host, f"{self._base} {self._id} {self._secret}")

    async def call(self, path: str, payload: Fields, method: str = "POST") -> Answer:
        async def request(token: str) -> Answer:
            answer = await post(self._host, self._base + path, payload, {"x-acs-dingtalk-access-token": token}, method)
            if answer.dead_token:
                raise DeadToken
            return answer

        return await self.tokens.call(request)

    async def upload(self, file: Media, kind: str) -> Answer:
        async def request(token: str) -> Answer:
            url = (self._oapi / "media/upload").with_query(access_token=token)
            async with self._host.http.post(url, data=form_with(file, type=kind), timeout=TRANSFER) as response:
                answer = Answer(response.status, parsed(await response.read()) or {})
            if answer.dead_token:
                raise DeadToken
            return answer

        return await self.tokens.call(request)

    async def download(self, code: str) -> Media:
        answer = await self.call("robot/messageFiles/download", {"downloadCode": code, "robotCode": self._id})
        if not answer.ok:
            if answer.status >= 500 or answer.throttled:
                raise ConnectionError(answer.reason)  # the gateway tries again
            raise Unavailable(answer.reason)
        return await download(self._host.http, string(answer.fields, "downloadUrl"), self._base, _FILE_DOMAINS)

    async def stream_address(self, topics: list[str]) -> URL:
        """Good for one connection, within 90 s."""
        subscriptions = [{"type": "CALLBACK", "topic": topic} for topic in topics]
        login = {"clientId": self._id, "clientSecret": self._secret, "subscriptions": subscriptions}
        answer = await post(self._host, self._base + "gateway/connections/open", login)
        endpoint, ticket = _url(string(answer.fields, "endpoint")), string(answer.fields, "ticket")
        if not (answer.ok and endpoint and ticket):
            raise CannotConnect(answer.reason, answer.pause)
        return endpoint.update_query(ticket=ticket)

    async def reply(self, session: str, payload: Fields) -> Answer | None:
        """Post to a sessionWebhook, or return None if it is not at `oapi_base`: it came in an unsigned body."""
        url = _url(session)
        if url is None or not same_origin(url, self._oapi):
            return None
        return await post(self._host, url.with_user(None), payload)

    async def _fetch_token(self) -> tuple[str, float]:
        answer = await post(
            self._host, self._base + "oauth2/accessToken", {"appKey": self._id, "appSecret": self._secret}
        )
        token, lifetime = string(answer.fields, "accessToken"), string(answer.fields, "expireIn")
        if not (answer.ok and token):
            raise TokenUnavailable(answer.reason, answer.pause or 1.0)
        return token, float(lifetime) if lifetime.isdecimal() else 7200.0


def signature(timestamp: str, secret: str) -> str:
    return base64.b64encode(hmac.digest(secret.encode(), f"{timestamp}\n{secret}".encode(), "sha256")).decode()


async def post(
    host: Host, url: str | URL, payload: Fields, headers: dict[str, str] | None = None, method: str = "POST"
) -> Answer:
    async with host.http.request(
        method,
        url,
        data=msgspec.json.encode(payload),
        headers={"Content-Type": "application/json", **(headers or {})},
        allow_redirects=False,  # the secret, the token or the text would follow
    ) as response:
        return Answer(response.status, parsed(await response.read()) or {})


def _url(text: str) -> URL | None:
    try:
        url = URL(text)
        return url if url.host and url.port else None
    except ValueError:
        return None
