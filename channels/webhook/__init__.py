"""Another system's HTTP endpoint, which is sent events signed by Standard Webhooks. It can only be written to."""

import base64
import hmac
import sys
from contextlib import suppress
from datetime import UTC, datetime
from typing import Literal

from pydantic import Field, SecretStr, ValidatorFunctionWrapHandler, field_validator

from channels.base import BaseUrl, Channel, ChannelSettings
from channels.fields import parsed, to_json
from channels.messages import Outbound, Refused, RetryLater, SendResult, Sent, Unknown

EventType = Literal[
    "approval.requested",
    "approval.decided",
    "approval.ended",
    "ticket.opened",
    "ticket.updated",
    "ticket.message",
    "ticket.closed",
    "task.message",
    "task.finished",
]
_SHORTEST_KEY = 24
_LONGEST_RETRY_AFTER = 3600
#: The receiver will never take this event. Any other refusal may be a fault in its set-up, which someone can mend.
_FINAL = (400, 410, 413, 422)


def _key(secret: SecretStr) -> bytes:
    return base64.b64decode(secret.get_secret_value().removeprefix("whsec_"), validate=True)


class WebhookSettings(ChannelSettings):
    url: BaseUrl
    secret: SecretStr = Field(description="whsec_ and at least 24 random bytes in base64.")
    events: list[EventType] = Field([], description="Empty for all of them.")

    @field_validator("url", mode="wrap")
    @classmethod
    def _full_address(cls, url: str, check: ValidatorFunctionWrapHandler) -> str:
        """Checked as a base address, but a closing slash is kept: it can matter to the receiver."""
        return str(check(url)) + url[len(url.rstrip("/")) :]

    @field_validator("secret")
    @classmethod
    def _long_enough(cls, secret: SecretStr) -> SecretStr:
        with suppress(ValueError):
            if len(_key(secret)) >= _SHORTEST_KEY:
                return secret
        raise ValueError('write at least 24 random bytes in base64; try: echo "whsec_$(openssl rand -base64 32)"')


class Webhook(Channel[WebhookSettings]):
    settings_model = WebhookSettings
    max_size = sys.maxsize  # half an event is of no use
    receives = False
    notices = "never"

    async def send(self, message: Outbound) -> SendResult:
        now = self.host.clock.now()
        body, stamp = _event(message, now).encode(), str(int(now))
        digest = hmac.digest(_key(self.settings.secret), f"{message.id}.{stamp}.".encode() + body, "sha256")
        headers = {
            "content-type": "application/json",
            "webhook-id": message.id,
            "webhook-timestamp": stamp,
            "webhook-signature": f"v1,{base64.b64encode(digest).decode()}",
        }
        async with self.host.http.post(self.settings.url, data=body, headers=headers, allow_redirects=False) as answer:
            status, wait = answer.status, answer.headers.get("Retry-After", "")
        if 200 <= status < 300:
            return Sent()
        if status in _FINAL:
            return Refused(f"HTTP {status}")
        if status >= 500 and status != 503:
            return Unknown(f"HTTP {status}")
        return RetryLater(f"HTTP {status}", min(float(wait), _LONGEST_RETRY_AFTER) if wait.isdecimal() else 0.0)


def _event(message: Outbound, now: float) -> str:
    is_event = (parsed(message.text) or {}).keys() == {"type", "timestamp", "data"}
    return message.text if is_event else message_event(message.text, now)


def message_event(text: str, now: float) -> str:
    """Words, as when this is a team's `chat`, go inside an event."""
    timestamp = datetime.fromtimestamp(now, UTC).isoformat()
    return to_json({"type": "message", "timestamp": timestamp, "data": {"text": text}})
