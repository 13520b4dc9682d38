"""The WebSocket half of FakeWeComBot."""

import asyncio
import base64
from contextlib import suppress
from dataclasses import dataclass

from aiohttp import WSMsgType, web

from tests.fakes.wecom_kf import FakeCorp

BOT_ID, SECRET = "bot_example", "bot-secret-1"


@dataclass(eq=False)
class Connection:
    wire: web.WebSocketResponse
    transport: asyncio.Transport
    #: "new" until it subscribes, "live", "retired" once told to disconnect, or "dead": open, and deaf.
    state: str = "new"
    pings: int = 0


class RobotSockets(FakeCorp):
    def __init__(self):
        super().__init__()
        self.connections = []
        self._requests, self._uploads = {}, {}

    async def connection(self):
        """Wait for a subscribed socket. WeCom would not: it drops what it cannot push."""
        await self.world.until(self._live)
        return self._live()[-1]

    async def disconnect(self):
        return await self._evict(await self.connection())

    async def drop(self):
        connection = await self.go_deaf()
        connection.transport.abort()
        return connection

    async def go_deaf(self):
        connection = await self.connection()
        connection.state = "dead"
        return connection

    def _live(self):
        return [connection for connection in self.connections if connection.state == "live"]

    async def _caught_up(self, connection):
        """The pong shows that the frame was read, and its handler is then among this loop's tasks."""
        connection.pong = asyncio.Event()
        await connection.wire.ping()
        with suppress(TimeoutError):
            await asyncio.wait_for(connection.pong.wait(), 1)
        if storing := [task for task in asyncio.all_tasks() if task.get_coro().__qualname__ == "SocketKeeper._handle"]:
            await asyncio.wait(storing, timeout=1)

    async def _evict(self, connection):
        connection.state = "retired"
        body = {"msgtype": "event", "event": {"eventtype": "disconnected_event"}}
        await connection.wire.send_json({"cmd": "aibot_event_callback", "headers": {"req_id": "bye"}, "body": body})
        return connection

    async def _connect(self, request):
        wire = web.WebSocketResponse(autoping=False, compress=False)
        await wire.prepare(request)
        self.connections.append(connection := Connection(wire, request.transport))
        try:
            async for frame in wire:
                if connection.state == "dead":
                    continue
                if frame.type is WSMsgType.PING:
                    await wire.close(code=1002)
                elif frame.type is WSMsgType.PONG:
                    connection.pong.set()
                elif frame.type is WSMsgType.TEXT:
                    result = await self._command(connection, **(sent := frame.json()))
                    ack = {"errcode": 0, "body": result} if isinstance(result, dict) else {"errcode": result}
                    await wire.send_json({"headers": sent["headers"], "errmsg": "", **ack})
        finally:
            self.connections.remove(connection)
        return wire

    async def _command(self, connection, cmd, headers, body=None):
        """An errcode, or the body of a success."""
        if cmd == "aibot_subscribe":
            if (body["bot_id"], body["secret"]) != (BOT_ID, SECRET):
                return 853000
            for other in self._live():
                await self._evict(other)
            connection.state = "live"
            return 0
        if connection.state != "live":
            return 846609
        came_on, to, is_event, at = self._requests.get(headers["req_id"], (None, None, False, 0))
        age = self.world.clock.now() - at
        match cmd:
            case "ping":
                connection.pings += 1
            case "aibot_respond_msg":
                if came_on is not connection or is_event:
                    return 846605
                if age > 360 or body.get("stream", {}).get("id") in self._finished:
                    return 846608
                return self._send(body, *to, ("stream", "markdown", "template_card", "image", "file"))
            case "aibot_respond_update_msg":
                if not is_event or age > 5:
                    return 846604
                self.updates.append(body["template_card"])
            case "aibot_send_msg":
                if body["chatid"] not in self.acquainted:
                    return 40003
                to = ("", body["chatid"]) if body.get("chat_type") == 2 else (body["chatid"], "")
                return self._send(body, *to, ("markdown", "template_card", "image", "file"))
            case _:
                return self._upload(cmd, body)
        return 0

    def _upload(self, cmd, body):
        if cmd == "aibot_upload_media_init":
            self._uploads[upload_id := f"u{next(self._numbers)}"] = (body, {})
            return {"upload_id": upload_id}
        about, chunks = self._uploads[body["upload_id"]]
        if cmd == "aibot_upload_media_chunk":
            chunks[body["chunk_index"]] = chunk = base64.b64decode(body["base64_data"])
            return 40058 if len(chunk) > 512 << 10 else 0
        data = b"".join(chunks.get(index, b"") for index in range(about["total_chunks"]))
        return {"media_id": self.store(about["filename"], data)} if len(data) == about["total_size"] else 40058

    async def _push(self, body, to):
        connection, request = await self.connection(), f"w{next(self._numbers)}"
        is_event = body.get("msgtype") == "event"
        self._requests[request] = (connection, to, is_event, self.world.clock.now())
        command = "aibot_event_callback" if is_event else "aibot_msg_callback"
        await connection.wire.send_json({"cmd": command, "headers": {"req_id": request}, "body": body})
        await self._caught_up(connection)
