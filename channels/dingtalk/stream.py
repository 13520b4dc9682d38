"""Stream mode: DingTalk pushes frames down a WebSocket, and each is acknowledged by its id."""

import structlog
from yarl import URL

from channels.base import Host, Malformed
from channels.dingtalk.api import Api
from channels.dingtalk.fields import parsed, part, string, to_json
from channels.dingtalk.inbound import read_message
from channels.sockets import Socket, SocketKeeper

_MESSAGES = "/v1.0/im/bot/messages/get"
_STATUS = {200: "OK", 404: "unknown topic", 500: "unreadable message"}
_NO_RESPONSE = to_json({"response": None})
log = structlog.get_logger()


class Stream(SocketKeeper):
    def __init__(self, api: Api, host: Host) -> None:
        super().__init__(host)
        self._api = api

    async def address(self) -> URL:
        return await self._api.stream_address([_MESSAGES])

    async def handle(self, socket: Socket, frame: str | bytes) -> None:
        fields = parsed(frame) or {}
        headers, code, data = part(fields, "headers"), 200, _NO_RESPONSE
        match string(fields, "type"), string(headers, "topic"):
            case "CALLBACK", topic:
                code = await self._take(fields.get("data")) if topic == _MESSAGES else 404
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

    async def _take(self, data: object) -> int:
        try:
            message = read_message(data, self.host.name)
        except Malformed as error:
            log.warning("frame.refused", channel=self.host.name, reason=str(error))
            return 500
        if message:
            await self.store(message)
        return 200
