"""WeCom remembers a msgid whose message later failed, and would take the next try for a repeat."""

from msgspec.structs import replace

from channels.base import Host
from channels.messages import Bounce

_KEPT_FOR = 90 * 86400.0


async def msgid_for(host: Host, message_id: str) -> str:
    """The same on every retry, until that one has failed."""
    failures = await host.recall(f"failed/{message_id}")
    return f"{message_id}-{failures}" if failures else message_id


async def retire_msgid(host: Host, bounce: Bounce) -> Bounce:
    """Return the bounce under the gateway's own id. An event that is listed twice counts once."""
    message_id, _, earlier = bounce.echo.partition("-")
    failures = int(earlier) + 1 if earlier.isdecimal() else 1
    await host.update(f"failed/{message_id}", lambda known: str(max(int(known or 0), failures)), seconds=_KEPT_FOR)
    return replace(bounce, echo=message_id)
