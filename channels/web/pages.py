"""Serves a page's own files, under a policy that lets nothing else load or run."""

from collections.abc import Sequence
from pathlib import Path

from aiohttp import web

# Not left to `mimetypes`, which on Windows may call a script text/plain.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; frame-ancestors"
)


def static_file(path: Path, framed_by: Sequence[str] = ()) -> web.FileResponse:
    return web.FileResponse(
        path,
        headers={
            "Content-Type": f"{_TYPES[path.suffix]}; charset=utf-8",
            "Content-Security-Policy": " ".join([_POLICY, "'self'", *framed_by]),
            "X-Content-Type-Options": "nosniff",
            "Referrer-Policy": "no-referrer",
            "Cache-Control": "no-cache",
        },
    )
