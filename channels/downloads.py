"""Fetches a file from a platform, and from nowhere else."""

import mimetypes
from collections.abc import Mapping, Sequence
from urllib.parse import unquote

import aiohttp
from yarl import URL

from channels.base import Unavailable
from channels.messages import LARGEST_FILE, Media

TRANSFER = aiohttp.ClientTimeout(total=60, sock_connect=10, sock_read=15)
_MOST_REDIRECTS = 3


def same_origin(url: URL, other: URL) -> bool:
    return (url.scheme, url.host, url.port) == (other.scheme, other.host, other.port)


def _is_trusted(url: URL, base: str, domains: Sequence[str]) -> bool:
    """It is at the configured API's own origin, or under one of the platform's domains on a web port."""
    if same_origin(url, URL(base)):
        return True
    on_the_web = url.scheme in ("http", "https") and url.is_default_port()
    return on_the_web and any(f".{url.host}".endswith(f".{domain}") for domain in domains)


async def download(
    http: aiohttp.ClientSession,
    address: str | URL,
    base: str,
    domains: Sequence[str],
    headers: Mapping[str, str] | None = None,
) -> Media:
    try:
        url = URL(address, encoded=True) if isinstance(address, str) else address
        for _ in range(_MOST_REDIRECTS + 1):
            exposes_token = bool(headers) and url.scheme != URL(base).scheme
            if exposes_token or not _is_trusted(url, base, domains):
                raise Unavailable("the link does not lead to the platform")
            async with http.get(url, headers=headers, allow_redirects=False, timeout=TRANSFER) as response:
                if not 300 <= response.status < 400:
                    return await _read(response)
                url = url.join(URL(response.headers.get("Location", ""), encoded=True))
    except ValueError:
        raise Unavailable("the link is not a web address") from None
    raise Unavailable("the link redirects too often")


async def _read(response: aiohttp.ClientResponse) -> Media:
    if 400 <= response.status < 500 and response.status != 429:
        raise Unavailable(f"HTTP {response.status}")
    response.raise_for_status()
    data = bytearray()
    async for chunk in response.content.iter_any():
        data += chunk
        if max(len(data), response.content_length or 0) > LARGEST_FILE:
            raise Unavailable(f"over {LARGEST_FILE >> 20} MiB")
    name = unquote((response.content_disposition and response.content_disposition.filename) or "")
    return Media(name, response.content_type, bytes(data))


def form_with(file: Media, **fields: str) -> aiohttp.FormData:
    """An upload, as WeCom and DingTalk take one."""
    form = aiohttp.FormData(fields, quote_fields=False)
    form.add_field("media", file.data, filename=file.name, content_type=file.type)
    return form


def extension(file: Media) -> str:
    if "." in file.name:
        return file.name.rpartition(".")[2].lower()
    return (mimetypes.guess_extension(file.type) or ".bin").removeprefix(".")
