"""Socket Mode. An envelope is acknowledged once its event is stored."""

import structlog
from yarl import URL

from channels.base import Host, Malformed
from channels.fields import Fields, parsed, part, string, to_json
from channels.slack.api import Api, SlackError
from channels.slack.events import Events
from channels.sockets import CannotConnect, Socket, SocketKeeper

log = structlog.get_logger()


class SocketMode(SocketKeeper):
    def __init__(self, app_token: str, api: Api, events: Events, host: Host) -> None:
        super().__init__(host)
        self._app_token = app_token
        self._api = api
        self._events = events

    async def address(self) -> URL:
        try:
            return URL(string(await self._api.call_with(self._app_token, "apps.connections.open"), "url"))
        except SlackError as error:
            raise CannotConnect(f"`app_token`: {error}", getattr(error.failure(), "after", 0.0)) from None

    async def handle(self, socket: Socket, frame: str | bytes) -> None:
        fields = parsed(frame) or {}
        if string(fields, "type") == "disconnect":
            socket.retire("Slack asked for a new connection")
        elif envelope := string(fields, "envelope_id"):
            payload = part(fields, "payload")
            await self.store(string(part(payload, "event"), "user"), lambda: self._dispatch(payload))
            await socket.send(to_json({"envelope_id": envelope}))

    async def _dispatch(self, payload: Fields) -> None:
        try:
            await self._events.dispatch(payload)
        except Malformed as error:
            log.warning("frame.refused", channel=self.host.name, reason=str(error))
