"""URL mode. Each message of theirs buys two of ours: a stream that WeCom polls, and one use of its `response_url`."""

import hashlib

from aiohttp import web
from msgspec.structs import replace
from yarl import URL

from channels.base import Host, Malformed
from channels.downloads import same_origin
from channels.fields import Fields, parsed, part, string, to_json
from channels.messages import Held, Outbound, SendResult, Sent
from channels.wecom.api import post_json
from channels.wecom.envelope import Envelope
from channels.wecom.errors import failure
from channels.wecom_bot import answers
from channels.wecom_bot.inbound import Take, chat_of, click_in, sender_of
from channels.wecom_bot.settings import WeComBotSettings
from channels.wecom_bot.streams import POLLED_FOR, Streams

#: Seconds for which a response_url works, less a margin.
_URL_LASTS = 3500.0
_URL_SPENT = 60140


class Callbacks:
    def __init__(self, settings: WeComBotSettings, host: Host, take: Take) -> None:
        assert settings.token and settings.encoding_aes_key
        self._envelope = Envelope(settings.token.get_secret_value(), settings.encoding_aes_key.get_secret_value(), "")
        self._base = settings.api_base
        self._host = host
        self._take = take
        self._streams = Streams(host)

    async def webhook(self, request: web.Request, raw: bytes) -> web.StreamResponse:
        if request.method == "GET":
            return web.Response(body=self._envelope.open_echo(request.query))
        if not (encrypted := string(parsed(raw) or {}, "encrypt")):
            raise Malformed('expected JSON such as {"encrypt": "..."}')
        if (body := parsed(self._envelope.open(request.query, encrypted))) is None:
            raise Malformed("the message is not a JSON object")
        if not (answer := await self._answer(body)):
            return web.Response()
        sealed, stamp = self._envelope.seal(to_json(answer).encode()), int(self._host.clock.now())
        nonce = request.query.get("nonce", "")
        signature = self._envelope.signature(str(stamp), nonce, sealed)
        return web.json_response({"encrypt": sealed, "msgsignature": signature, "timestamp": stamp, "nonce": nonce})

    async def draft(self, message: Outbound) -> None:
        if stream_id := self._polled_stream(message):
            await self._streams.draft(stream_id, answers.content_of(message))

    async def send(self, message: Outbound) -> SendResult:
        result = await self._send_in_context(message)
        if not isinstance(result, Held):
            return result
        latest = parsed(await self._host.recall(_latest(message.chat, message.user)))
        return await self._send_in_context(replace(message, context=latest)) if latest else result

    async def _send_in_context(self, message: Outbound) -> SendResult:
        stream_id = self._polled_stream(message)
        if stream_id and await self._streams.finish(stream_id, answers.content_of(message), message.id):
            return Sent()
        return await self._send_to_response_url(message)

    async def _send_to_response_url(self, message: Outbound) -> SendResult:
        url = URL(message.context.get("url", ""))
        used = f"used/{_digest(str(url))}"
        if self._age(message) > _URL_LASTS or not same_origin(url, URL(self._base)) or await self._host.recall(used):
            return Held("in URL mode the robot can only answer")
        code = (await post_json(self._host, url, answers.markdown(message))).get("errcode")
        if code and code != _URL_SPENT:
            return failure(code)
        await self._host.remember(used, "1", seconds=_URL_LASTS)
        return Held(f"WeCom error {code}") if code else Sent()

    async def _answer(self, body: Fields) -> Fields | None:
        kind = string(body, "msgtype")
        if kind == "stream":
            return await self._streams.poll(string(part(body, "stream"), "id"))
        context = {"url": string(body, "response_url"), "at": str(int(self._host.clock.now()))}
        if kind in ("", "event"):
            return await self._take(body, context) if click_in(body) else None
        context["stream"] = stream_id = _digest(string(body, "msgid"))
        chat, user = chat_of(body), sender_of(body)
        await self._streams.open(stream_id, sender=f"{chat}/{user}")
        await self._host.remember(_latest(chat, user), to_json(context), seconds=_URL_LASTS)
        await self._take(body, context)
        return answers.stream(stream_id, "", finish=False)

    def _polled_stream(self, message: Outbound) -> str:
        return message.context.get("stream", "") if self._age(message) < POLLED_FOR else ""

    def _age(self, message: Outbound) -> float:
        """Seconds since the callback that this answers."""
        return self._host.clock.now() - float(message.context.get("at", 0))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _latest(chat: str, user: str) -> str:
    """The key of the newest message in a chat, through which a held message can go."""
    return f"latest/group/{chat}" if chat else f"latest/user/{user.lower()}"
