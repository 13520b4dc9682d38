"""Serves a person's file so that it can do nothing in the browser."""

from collections.abc import Iterable
from urllib.parse import quote

from aiohttp import web

from agents.events import File
from gateway.api.errors import ApiError
from gateway.console.visit import PICTURES, Visit


async def serve_file(visit: Visit, allowed: Iterable[File]) -> web.Response:
    """The one that the path ends in."""
    found = next((each for each in allowed if each.id == visit.request.url.name), None)
    if not found or (data := await visit.services.store.get_file(found.id)) is None:
        raise ApiError(404, "no such file")
    kind, how = (found.type, "inline") if found.type in PICTURES else ("application/octet-stream", "attachment")
    headers = {
        "Content-Disposition": f"{how}; filename*=UTF-8''{quote(found.name, safe='')}",
        "Content-Security-Policy": "default-src 'none'; sandbox",
        "Cross-Origin-Resource-Policy": "same-origin",
    }
    return web.Response(body=data, content_type=kind, headers=headers)
