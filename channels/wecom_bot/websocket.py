"""WebSocket mode. Each frame that we send is acknowledged under its `req_id`."""

import asyncio
import base64
import secrets
from contextlib import suppress
from weakref import WeakValueDictionary

import structlog
from yarl import URL

from channels.base import Host, Malformed
from channels.fields import Fields, parsed, part, string, to_json
from channels.messages import Media, Outbound, RetryLater, SendResult, Sent, Unknown
from channels.sockets import CannotConnect, Socket, SocketKeeper
from channels.wecom import rendering
from channels.wecom.api import kind_of
from channels.wecom.errors import TASK_ID_TAKEN, explain, failure
from channels.wecom_bot.answers import SUPERSEDED, content_of, markdown, stream
from channels.wecom_bot.inbound import Take, click_in, sender_of
from channels.wecom_bot.settings import WeComBotSettings

_ACK_WITHIN = 5.0
#: Seconds for which a callback's `req_id` is trusted to carry an answer.
_ANSWER_WITHIN = 300.0
_NOT_SUBSCRIBED, _WRONG_LOGIN = 846609, 853000
_REQUEST_OVER = (846604, 846605, 846608)
_TO_USER, _TO_GROUP = 1, 2
_CHUNK = 512 << 10
log = structlog.get_logger()


class RobotSocket(SocketKeeper):
    def __init__(self, settings: WeComBotSettings, host: Host, take: Take) -> None:
        super().__init__(host)
        self._settings = settings
        self._take = take
        self._socket: Socket | None = None
        self._acks: dict[str, asyncio.Future[Fields]] = {}
        self._one_in_flight: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        #: The callbacks on this socket whose stream is not finished, and when each came.
        self._unanswered: dict[str, float] = {}
        #: Those of them that show a draft, and to which chat and user.
        self._drafted: dict[str, tuple[str, str]] = {}

    async def address(self) -> URL:
        return URL(self._settings.ws_base)

    async def greet(self, socket: Socket) -> None:
        assert self._settings.secret
        self._unanswered.clear()
        login = {"bot_id": self._settings.bot_id, "secret": self._settings.secret.get_secret_value()}
        if code := (await self._command(socket, "aibot_subscribe", login)).get("errcode"):
            raise CannotConnect(explain(code), 60.0 if code == _WRONG_LOGIN else 5.0)
        self._socket = socket

    async def ping(self, socket: Socket) -> None:
        # A protocol-level ping makes WeCom close the socket.
        await socket.send(to_json({"cmd": "ping", "headers": {"req_id": secrets.token_hex(8)}}))

    async def handle(self, socket: Socket, frame: str | bytes) -> None:
        fields = parsed(frame) or {}
        request, body = string(part(fields, "headers"), "req_id"), part(fields, "body")
        if "cmd" not in fields:
            if (ack := self._acks.get(request)) and not ack.done():
                ack.set_result(fields)
        elif string(part(body, "event"), "eventtype") == "disconnected_event":
            socket.retire("another connection has subscribed as this robot")
        else:
            await self.store(sender_of(body), lambda: self._accept(socket, request, body))

    async def draft(self, message: Outbound) -> None:
        if (socket := self._socket) and (request := self._answerable(message)):
            self._drafted[request] = (message.chat, message.user)
            await self._respond(socket, request, content_of(message), finish=False)

    async def send(self, message: Outbound) -> SendResult:
        if (socket := self._socket) is None or socket.retired.is_set():
            return RetryLater("the robot's socket is not open")
        try:
            code = await self._deliver(socket, message)
        except TimeoutError:
            return Unknown("WeCom did not acknowledge it")
        if code == _NOT_SUBSCRIBED:
            socket.retire("WeCom has forgotten the subscription")
        return failure(code) if code and code != TASK_ID_TAKEN else Sent()

    async def _accept(self, socket: Socket, request: str, body: Fields) -> None:
        self._forget_old_requests()
        if not click_in(body):  # an event's req_id carries no answer
            self._unanswered[request] = self.host.clock.now()
        try:
            update = await self._take(body, {"request": request})
        except Malformed as error:
            log.warning("frame.refused", channel=self.host.name, reason=str(error))
            return
        if update:
            await socket.send(_frame("aibot_respond_update_msg", request, update))

    def _forget_old_requests(self) -> None:
        too_old = self.host.clock.now() - _ANSWER_WITHIN
        while self._unanswered:
            oldest = next(iter(self._unanswered))
            if self._unanswered[oldest] >= too_old:
                return
            del self._unanswered[oldest]

    async def _deliver(self, socket: Socket, message: Outbound) -> int:
        """Return the `errcode`, as do the methods that this calls."""
        if message.files:
            return await self._push_file(socket, message, message.files[0])
        if message.buttons:
            return await self._push(socket, message, rendering.card(message))
        if request := self._answerable(message):
            await self._finish_earlier(socket, message, request)
            code = await self._respond(socket, request, content_of(message), finish=True)
            if not code or code in _REQUEST_OVER:
                self._unanswered.pop(request, None)
            if code not in _REQUEST_OVER:
                return code
        return await self._push(socket, message, markdown(message))

    async def _respond(self, socket: Socket, request: str, content: str, *, finish: bool) -> int:
        """Write in the stream that answers a callback."""
        ack = await self._command(socket, "aibot_respond_msg", stream(request, content, finish=finish), request)
        return int(ack.get("errcode", 0))

    async def _push(self, socket: Socket, message: Outbound, content: Fields) -> int:
        """Send a message that answers no callback."""
        to = {"chatid": message.chat or message.user, "chat_type": _TO_GROUP if message.chat else _TO_USER}
        return int((await self._command(socket, "aibot_send_msg", to | content)).get("errcode", 0))

    async def _push_file(self, socket: Socket, message: Outbound, file: Media) -> int:
        uploaded = await self._upload(socket, file)
        if code := uploaded.get("errcode"):
            return int(code)
        kind, media_id = kind_of(file), string(part(uploaded, "body"), "media_id")
        return await self._push(socket, message, {"msgtype": kind, kind: {"media_id": media_id}})

    async def _finish_earlier(self, socket: Socket, message: Outbound, request: str) -> None:
        """A burst gets one answer, in the stream of its last message."""
        self._drafted = {each: to for each, to in self._drafted.items() if each in self._unanswered}
        came_at, to = self._unanswered[request], (message.chat, message.user)
        theirs = [each for each in self._drafted if each != request and self._drafted[each] == to]
        for earlier in [each for each in theirs if self._unanswered[each] <= came_at]:
            self._unanswered.pop(earlier, None)
            with suppress(TimeoutError):  # the answer matters more
                await self._respond(socket, earlier, SUPERSEDED, finish=True)

    async def _upload(self, socket: Socket, file: Media) -> Fields:
        starts = range(0, len(file.data), _CHUNK)
        about = {
            "type": kind_of(file),
            "filename": file.name,
            "total_size": len(file.data),
            "total_chunks": len(starts),
        }
        ack = await self._command(socket, "aibot_upload_media_init", about)
        upload = {"upload_id": string(part(ack, "body"), "upload_id")}
        for index, start in enumerate(starts):
            if ack.get("errcode"):
                break
            chunk = {"chunk_index": index, "base64_data": base64.b64encode(file.data[start : start + _CHUNK]).decode()}
            ack = await self._command(socket, "aibot_upload_media_chunk", upload | chunk)
        return ack if ack.get("errcode") else await self._command(socket, "aibot_upload_media_finish", upload)

    def _answerable(self, message: Outbound) -> str:
        request = message.context.get("request", "")
        return request if self._unanswered.get(request, 0.0) > self.host.clock.now() - _ANSWER_WITHIN else ""

    async def _command(self, socket: Socket, command: str, body: Fields, request: str = "") -> Fields:
        request = request or secrets.token_hex(8)
        async with self._one_in_flight.setdefault(request, asyncio.Lock()):
            self._acks[request] = asyncio.get_running_loop().create_future()
            try:
                if not await socket.send(_frame(command, request, body)):
                    return {"errcode": _NOT_SUBSCRIBED}
                return await asyncio.wait_for(self._acks[request], _ACK_WITHIN)
            finally:
                del self._acks[request]


def _frame(command: str, request: str, body: Fields) -> str:
    return to_json({"cmd": command, "headers": {"req_id": request}, "body": body})
