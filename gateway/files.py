"""Images and files: fetched as soon as their message is read, and kept in the store."""

import asyncio
import mimetypes
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import aiohttp
import structlog

from agents.events import File
from channels import Attachment, Channel, Media, Unavailable
from channels.tokens import TokenUnavailable
from gateway import ids
from gateway.retention import ages
from gateway.services import Services

MOST_IN_MESSAGE = 20
#: Seconds to wait after each attempt. None follows the last.
_RETRY_WAITS = (1.0, 2.0, None)
_FETCH_TIMEOUT = 90.0
_ANY_BYTES = "application/octet-stream"
log = structlog.get_logger()


async def keep(services: Services, media: Media) -> Attachment:
    """The type is read from the bytes where they tell, since platforms and senders mislabel."""
    import puremagic

    kind = media.type
    with suppress(puremagic.PureError, ValueError):
        sniffed = puremagic.from_string(media.data[:4096], mime=True)
        kind = sniffed if sniffed.startswith("image/") or kind.startswith("image/") else kind
    if kind in ("", _ANY_BYTES):
        kind = mimetypes.guess_type(media.name)[0] or _ANY_BYTES
    file_id = ids.new_id()
    await services.store.put(ages.entry(ages.MEDIA, services.clock.now(), file_id))
    await services.store.put_file(file_id, media.data)
    name = _plain_name(media.name) or f"{kind.partition('/')[0]}{mimetypes.guess_extension(kind) or ''}"
    return Attachment(name=name, id=file_id, type=kind, size=len(media.data))


async def fetch_all(services: Services, channel: Channel[Any], listed: Sequence[Attachment]) -> tuple[Attachment, ...]:
    """One that cannot be had comes back without an id."""
    fetched = [await _fetch(services, channel, each) if each.source else each for each in listed[:MOST_IN_MESSAGE]]
    if len(listed) > MOST_IN_MESSAGE:  # the first that is left out stands for all of them
        fetched.append(Attachment(listed[MOST_IN_MESSAGE].name))
    return tuple(fetched)


def kept(listed: Sequence[Attachment]) -> tuple[File, ...]:
    return tuple(File(each.id, each.name, each.type, each.size) for each in listed if each.id)


def described(services: Services, listed: Sequence[Attachment]) -> list[str]:
    return [services.phrases("file" if each.id else "file_missing", name=_plain_name(each.name)) for each in listed]


async def load(services: Services, files: Sequence[File]) -> tuple[Media, ...]:
    """Without those that have been erased."""
    found = [(file, await services.store.get_file(file.id)) for file in files]
    return tuple(Media(file.name, file.type, data) for file, data in found if data is not None)


async def _fetch(services: Services, channel: Channel[Any], attachment: Attachment) -> Attachment:
    for wait in _RETRY_WAITS:
        try:
            async with services.downloads, asyncio.timeout(_FETCH_TIMEOUT):
                media = await channel.fetch(attachment.source)
                return await keep(services, Media(attachment.name or media.name, media.type, media.data))
        except Unavailable as error:
            reason, wait = str(error), None
        except (aiohttp.ClientError, OSError, TokenUnavailable) as error:
            reason = type(error).__name__
        if wait is None:
            break
        await services.clock.sleep(wait)
    log.warning("file.unavailable", channel=channel.host.name, reason=reason)
    return Attachment(attachment.name)


def _plain_name(name: str) -> str:
    """It goes into headers and other people's chats."""
    return "".join(char for char in re.split(r"[/\\]", name)[-1] if char.isprintable() and char != '"')[-100:].strip()
