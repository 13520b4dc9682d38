"""URL mode. Each message of theirs buys two of ours: a stream that WeCom polls, and one use of its `response_url`."""

import hashlib

from aiohttp import web
from msgspec.structs import replace
from yarl import URL

from channels.base import Host, Malformed
from channels.downloads import is_trusted
from channels.fields import Fields, parsed, part, string, to_json
from channels.messages import Held, Outbound, SendResult, Sent
from channels.wecom.api import failure, post_json
from channels.wecom.envelope import Envelope
from channels.wecom_bot import answers
from channels.wecom_bot.inbound import click_in
from channels.wecom_bot.settings import WeComBotSettings
from channels.wecom_bot.websocket import Take

#: Seconds for which a stream is polled and a response_url works, less a margin; and to wait for the next poll.
_STREAM_LASTS, _URL_LASTS, _POLLED_WITHIN = 330.0, 3500.0, 4.0
_URL_SPENT = 60140


class Callbacks:
    def __init__(self, settings: WeComBotSettings, host: Host, take: Take) -> None:
        assert settings.token and settings.encoding_aes_key
        self._envelope = Envelope(settings.token.get_secret_value(), settings.encoding_aes_key.get_secret_value(), "")
        self._base = settings.api_base
        self._host = host
        self._take = take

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
        if stream := self._open_stream(message):
            await self._change(stream, "open", state="open", content=answers.content_of(message))

    async def send(self, message: Outbound) -> SendResult:
        result = await self._answer_with(message)
        if isinstance(result, Held) and (
            latest := parsed(await self._host.recall(_latest(message.chat, message.user)))
        ):
            return await self._answer_with(replace(message, context=latest))
        return result

    async def _answer_with(self, message: Outbound) -> SendResult:
        stream = self._open_stream(message)
        if stream and await self._finish(stream, message):
            return Sent()
        url, context = URL(message.context.get("url", "")), message.context
        used = "used/" + hashlib.sha256(str(url).encode()).hexdigest()[:32]
        expired = self._host.clock.now() > float(context.get("at", 0)) + _URL_LASTS
        if expired or not is_trusted(url, self._base, ()) or await self._host.recall(used):
            return Held("in URL mode the robot can only answer")
        code = (await post_json(self._host, url, answers.markdown(message))).get("errcode")
        if code and code != _URL_SPENT:
            return failure(code)
        await self._host.remember(used, "1", seconds=_URL_LASTS)
        return Held(f"WeCom error {code}") if code else Sent()

    async def _answer(self, body: Fields) -> Fields | None:
        kind, now = string(body, "msgtype"), self._host.clock.now()
        if kind == "stream":
            return await self._poll(string(part(body, "stream"), "id"))
        context = {"url": string(body, "response_url"), "at": str(int(now))}
        if kind in ("", "event"):
            return await self._take(body, context) if click_in(body) else None
        stream = hashlib.sha256(string(body, "msgid").encode()).hexdigest()[:32]
        context["stream"] = stream
        chat = string(body, "chatid") if string(body, "chattype") == "group" else ""
        user = string(part(body, "from"), "userid")
        latest, sender = _latest(chat, user), f"{chat}/{user}"
        turn = await self._host.update(f"turn/{sender}", lambda last: str(int(last or 0) + 1), seconds=2 * _URL_LASTS)
        await self._change(stream, "", state="open", content="", sender=sender, turn=turn)
        await self._host.remember(latest, to_json(context), seconds=_URL_LASTS)
        await self._take(body, context)
        return answers.stream(stream, "", finish=False)

    async def _poll(self, stream: str) -> Fields:
        if string(now := await self._read(stream), "state") == "ready":
            now = await self._change(stream, "ready", state="shown")
            await self._host.remember(f"answered/{string(now, 'sender')}", stream, seconds=_STREAM_LASTS)
        elif string(now, "state") == "open" and await self._is_superseded(now):
            now = await self._change(stream, "open", state="abandoned", content=now["content"] and answers.SUPERSEDED)
        return answers.stream(stream, string(now, "content"), finish=string(now, "state") != "open")

    async def _is_superseded(self, stream: Fields) -> bool:
        """A burst gets one answer, in the stream of its last message."""
        answered = await self._host.recall(f"answered/{string(stream, 'sender')}")
        return answered is not None and int((await self._read(answered)).get("turn", 0)) > int(stream["turn"])

    async def _finish(self, stream: str, message: Outbound) -> bool:
        """A poll can reach any node, so the text waits in the store. It counts as sent once one has fetched it."""
        now = await self._change(stream, "open", state="ready", content=answers.content_of(message), id=message.id)
        until = self._host.clock.now() + _POLLED_WITHIN
        while string(now, "state") == "ready" and self._host.clock.now() < until:
            await self._host.clock.sleep(0.05)
            now = await self._read(stream)
        now = await self._change(stream, "ready", state="abandoned", content="")
        return (string(now, "state"), string(now, "id")) == ("shown", message.id)

    def _open_stream(self, message: Outbound) -> str:
        is_polled = self._host.clock.now() < float(message.context.get("at", 0)) + _STREAM_LASTS
        return message.context.get("stream", "") if is_polled else ""

    async def _read(self, stream: str) -> Fields:
        return parsed(await self._host.recall(f"stream/{stream}")) or {}

    async def _change(self, stream: str, only_from: str, **fields: str) -> Fields:
        def change(stored: str | None) -> str:
            old = parsed(stored) or {}
            return to_json(old | fields if string(old, "state") == only_from else old)

        return parsed(await self._host.update(f"stream/{stream}", change, seconds=_URL_LASTS)) or {}


def _latest(chat: str, user: str) -> str:
    """The key of the newest message in a chat, through which a held message can go."""
    return f"latest/group/{chat}" if chat else f"latest/user/{user.lower()}"
