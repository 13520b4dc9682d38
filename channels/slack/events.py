"""Bolt verifies and dispatches. Its listeners only store, and it answers after they have."""

import logging
import re
from collections.abc import Awaitable, Callable
from typing import Any

from slack_bolt.async_app import AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_bolt.request.async_request import AsyncBoltRequest
from slack_bolt.response import BoltResponse

from channels.base import Host, Malformed
from channels.fields import Fields, part, parts, string
from channels.messages import UNKNOWN_ECHO, Attachment, Inbound
from channels.slack.api import Api
from channels.slack.settings import SlackSettings
from channels.slack.text import typed

_PEOPLE_TALKING = ("", "thread_broadcast", "file_share")
_STAMP = re.compile(r"[0-9]{1,12}\.[0-9]{1,9}")
# What Bolt raises on JSON of another shape than it expects.
_MISSHAPEN = (ValueError, TypeError, AttributeError, LookupError, RecursionError)
_THREAD_KEPT_FOR = 30 * 86_400.0
# Bolt's own log repeats whole events.
_SILENT = logging.Logger("slack_bolt", logging.CRITICAL)


class Events:
    def __init__(self, settings: SlackSettings, api: Api, host: Host) -> None:
        self._api = api
        self._host = host
        self._bot = ""
        self._app = app = AsyncApp(
            signing_secret=settings.signing_secret.get_secret_value() if settings.signing_secret else "unused",
            client=api.client,
            authorize=_authorized,
            process_before_response=True,
            ignoring_self_events_enabled=False,
            logger=_SILENT,
        )
        app.event("message")(self._on_message)
        app.event("app_mention")(self._on_message)
        for answer in ("ok", "no", "/claim", "/close"):
            app.action(answer)(self._on_click)
        app.error(_keep_error)

    async def dispatch(self, body: str | Fields, headers: dict[str, Any] | None = None) -> BoltResponse:
        """Raises what a listener raised. Without `headers` it came by the socket, and has no signature."""
        errors: list[Exception] = []
        try:
            mode = "socket_mode" if headers is None else "http"
            request = AsyncBoltRequest(body=body, headers=headers, mode=mode, context={"errors": errors})
            response = await self._app.async_dispatch(request)
            if errors:
                raise errors[0]
        except _MISSHAPEN:
            raise Malformed("the body is not one of Slack's") from None
        return response

    async def _on_message(self, body: Fields) -> None:
        event = part(body, "event")
        user, channel, stamp, root = (string(event, name) for name in ("user", "channel", "ts", "thread_ts"))
        if event.get("bot_id") or event.get("edited") or string(event, "subtype") not in _PEOPLE_TALKING:
            return
        if not (user and channel and _STAMP.fullmatch(stamp)):
            raise Malformed("the message has no user, channel or ts")
        bot = await self._bot_user(body)
        direct = string(event, "channel_type") == "im" or channel.startswith("D")
        under_ours = bool(root) and string(event, "parent_user_id") == bot
        if user == bot or not (direct or under_ours or await self._is_addressed(event, bot)):
            return
        thread = root or ("" if direct else stamp)
        files = [Attachment(string(f, "name"), string(f, "url_private_download")) for f in parts(event, "files")]
        # Slack names a thread's root and not the message that is answered, so each request is a root.
        may_be_ours = under_ours or (direct and root and "parent_user_id" not in event)
        await self._host.accept(
            Inbound(
                id=f"{channel}/{stamp}",  # a mention arrives as two events
                sender=user,
                chat="" if direct else channel,
                text=typed(string(event, "text"), bot),
                written_at=float(stamp),
                echoes=(f"{channel}/{root}",) if may_be_ours else (),
                quote="" if direct and root else None,
                context={"thread": thread} if thread else {},
                attachments=tuple(files),
            )
        )

    async def _on_click(self, ack: Callable[[], Awaitable[None]], body: Fields) -> None:
        action, channel = parts(body, "actions")[0], string(part(body, "container"), "channel_id")
        user, answer, card = string(part(body, "user"), "id"), string(action, "action_id"), string(action, "value")
        if not user:
            raise Malformed("the click has no user")
        click = f"{card}/{user}/{answer}/{string(action, 'action_ts')}"
        chat = "" if channel.startswith("D") else channel
        thread = string(part(body, "message"), "thread_ts")
        context = {"thread": thread} if thread else {}
        await self._host.accept(
            Inbound(id=click, sender=user, chat=chat, text=answer, echoes=(card or UNKNOWN_ECHO,), context=context)
        )
        await ack()

    async def _is_addressed(self, event: Fields, bot: str) -> bool:
        """It mentions the bot, or goes on in a thread where this person did."""
        root = string(event, "thread_ts")
        key = f"thread/{event['channel']}/{root or event['ts']}/{event['user']}"
        if re.search(f"<@{re.escape(bot)}[|>]", string(event, "text")) or string(event, "type") == "app_mention":
            await self._host.remember(key, "1", seconds=_THREAD_KEPT_FOR)
            return True
        return bool(root and await self._host.recall(key))

    async def _bot_user(self, body: Fields) -> str:
        named = [string(each, "user_id") for each in parts(body, "authorizations") if each.get("is_bot")]
        if named:
            self._bot = named[0]
        if not self._bot:
            self._bot = string(await self._api.call("auth.test"), "user_id")
        return self._bot


async def _authorized(enterprise_id: str | None, team_id: str | None) -> AuthorizeResult:
    """Bolt's own would call auth.test, and acknowledge the event unheard if that failed."""
    return AuthorizeResult(enterprise_id=enterprise_id, team_id=team_id)


async def _keep_error(error: Exception, context: Fields) -> None:
    context["errors"].append(error)
