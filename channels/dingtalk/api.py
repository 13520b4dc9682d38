"""DingTalk's HTTP side: the API with its token, Stream tickets and session webhooks."""

import msgspec
from yarl import URL

from channels.base import Host
from channels.dingtalk.errors import Answer
from channels.dingtalk.fields import Fields, parsed, string
from channels.dingtalk.settings import DingTalkSettings
from channels.sockets import CannotConnect
from channels.tokens import DeadToken, TokenKeeper, TokenUnavailable


class Api:
    def __init__(self, settings: DingTalkSettings, host: Host) -> None:
        self._host = host
        self._base = f"{settings.api_base}/v1.0/"
        self._oapi = URL(settings.oapi_base)
        self._id, self._secret = settings.client_id, settings.client_secret.get_secret_value()
        self.tokens = TokenKeeper(self._fetch_token, host, f"{self._base} {self._id} {self._secret}")

    async def call(self, path: str, payload: Fields) -> Answer:
        async def request(token: str) -> Answer:
            answer = await self._post(self._base + path, payload, {"x-acs-dingtalk-access-token": token})
            if answer.dead_token:
                raise DeadToken
            return answer

        return await self.tokens.call(request)

    async def stream_address(self, topics: list[str]) -> URL:
        """Good for one connection, within 90 s."""
        subscriptions = [{"type": "CALLBACK", "topic": topic} for topic in topics]
        login = {"clientId": self._id, "clientSecret": self._secret, "subscriptions": subscriptions}
        answer = await self._post(self._base + "gateway/connections/open", login)
        endpoint, ticket = _url(string(answer.fields, "endpoint")), string(answer.fields, "ticket")
        if not (answer.ok and endpoint and ticket):
            raise CannotConnect(answer.reason, answer.pause)
        return endpoint.update_query(ticket=ticket)

    async def reply(self, session: str, payload: Fields) -> Answer | None:
        """Post to a sessionWebhook, or return None if it is not at `oapi_base`: it came in an unsigned body."""
        url, oapi = _url(session), self._oapi
        if url is None or (url.scheme, url.host, url.port) != (oapi.scheme, oapi.host, oapi.port):
            return None
        return await self._post(url.with_user(None), payload)

    async def _fetch_token(self) -> tuple[str, float]:
        answer = await self._post(self._base + "oauth2/accessToken", {"appKey": self._id, "appSecret": self._secret})
        token, lifetime = string(answer.fields, "accessToken"), string(answer.fields, "expireIn")
        if not (answer.ok and token):
            raise TokenUnavailable(answer.reason, answer.pause or 1.0)
        return token, float(lifetime) if lifetime.isdecimal() else 7200.0

    async def _post(self, url: str | URL, payload: Fields, headers: dict[str, str] | None = None) -> Answer:
        async with self._host.http.post(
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
