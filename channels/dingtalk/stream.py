"""Stream mode: DingTalk pushes frames down a WebSocket, and each is acknowledged by its id."""

import structlog
from yarl import URL

from channels.base import Host, Malformed
from channels.dingtalk.api import Api
from channels.dingtalk.cards import read_click
from channels.dingtalk.inbound import read_message
from channels.fields import parsed, part, string, to_json
from channels.sockets import Socket, SocketKeeper

_MESSAGES = "/v1.0/im/bot/messages/get"
_CLICKS = "/v1.0/card/instances/callback"
_STATUS = {200: "OK", 404: "unknown topic", 500: "unreadable message"}
_NO_RESPONSE = to_json({"response": None})
log = structlog.get_logger()


class Stream(SocketKeeper):
    def __init__(self, api: Api, host: Host, *, cards: bool) -> None:
        super().__init__(host)
        self._topics = [_MESSAGES, _CLICKS] if cards else [_MESSAGES]
        self._api = api

    async def address(self) -> URL:
        return await self._api.stream_address(self._topics)

    async def handle(self, socket: Socket, frame: str | bytes) -> None:
        fields = parsed(frame) or {}
        headers, code, data = part(fields, "headers"), 200, _NO_RESPONSE
        match string(fields, "type"), string(headers, "topic"):
            case "CALLBACK", topic:
                code = await self._take(topic, fields.get("data")) if topic in self._topics else 404
            case "EVENT", _:
                data = to_json({"status": "SUCCESS"})
            case "SYSTEM", "ping":
                data = string(fields, "data")
            case "SYSTEM", "disconnect":
                socket.retire("DingTalk asked for a new connection")
                return
            case "SYSTEM", _:
                return
            case _:
                log.warning("frame.refused", channel=self.host.name, reason="it is no JSON object of a known type")
                return
        answered = {"messageId": string(headers, "messageId"), "contentType": "application/json"}
        await socket.send(to_json({"code": code, "message": _STATUS[code], "headers": answered, "data": data}))

    async def _take(self, topic: str, data: object) -> int:
        try:
            message = read_click(data) if topic == _CLICKS else read_message(data, self.host.name)
        except Malformed as error:
            log.warning("frame.refused", channel=self.host.name, reason=str(error))
            return 500
        if message:
            await self.store(message.sender, lambda: self.host.accept(message))
        return 200
