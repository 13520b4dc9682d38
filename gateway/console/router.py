"""Finds the page for a request, and lets nobody reach it without a session and, for a POST, the form's token."""

import hmac
import re
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Literal
from urllib.parse import parse_qsl, urlencode

import msgspec
import structlog
from aiohttp import web

from channels import Malformed
from gateway import ids
from gateway.api.errors import ApiError
from gateway.api.router import LARGEST_BODY
from gateway.console.approvals import approval_file, decide, show_approvals
from gateway.console.charts import show_charts
from gateway.console.health import retry, show_health
from gateway.console.passes import find as find_pass
from gateway.console.signing_in import show_link, show_sign_in, sign_in, sign_out, use_link
from gateway.console.tickets import home, show_queue, show_ticket, ticket_file, work_ticket
from gateway.console.timeline import show_timeline
from gateway.console.visit import LANGUAGE_COOKIE, Visit
from gateway.scheduler import Scheduler
from gateway.server import read_body
from gateway.services import Services
from gateway.store import StoreUnavailable

COOKIE = "replyline_console"
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
_ASSETS = {
    f"/assets/{name}": ((Path(__file__).parent / "assets" / name).read_bytes(), kind)
    for name, kind in (("console.css", "text/css"), ("console.js", "text/javascript"), ("icon.svg", "image/svg+xml"))
}
_ID = r"(?P<id>[\w-]{1,100})"
Handler = Callable[[Visit], Awaitable[web.Response]]
_ROUTES: list[tuple[str, str, Literal["anyone", "staff", "operator"], Handler]] = [
    ("GET", "/sign-in", "anyone", show_sign_in),
    ("POST", "/sign-in", "anyone", sign_in),
    ("GET", f"/enter/{_ID}", "anyone", show_link),
    ("POST", f"/enter/{_ID}", "anyone", use_link),
    ("POST", "/sign-out", "anyone", sign_out),
    ("GET", "", "staff", home),
    ("GET", "/tickets", "staff", show_queue),
    ("GET", f"/tickets/{_ID}", "staff", show_ticket),
    ("POST", f"/tickets/{_ID}", "staff", work_ticket),
    ("GET", rf"/tickets/{_ID}/files/\w+", "staff", ticket_file),
    ("GET", "/approvals", "staff", show_approvals),
    ("GET", rf"/approvals/{_ID}/files/\w+", "staff", approval_file),
    ("POST", "/approvals", "staff", decide),
    ("GET", "/timeline", "staff", show_timeline),
    ("GET", "/health", "operator", show_health),
    ("POST", "/health", "operator", retry),
    ("GET", "/charts", "operator", show_charts),
]
log = structlog.get_logger()


async def answer(request: web.Request, services: Services, scheduler: Scheduler) -> web.Response:
    path = request.path.removeprefix("/console").rstrip("/")
    if path in _ASSETS:
        body, kind = _ASSETS[path]
        return web.Response(body=body, content_type=kind, headers=_HEADERS | {"Cache-Control": "max-age=300"})
    visit = Visit(request, services, scheduler, request.cookies.get(COOKIE) or ids.new_id())
    response = await _page_or_error(visit, path)
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    cookies = {COOKIE: visit.secret} | ({LANGUAGE_COOKIE: visit.locale} if "lang" in request.query else {})
    is_secure = (services.config.settings.server.public_url or "").startswith("https:")
    for name, value in cookies.items():
        if request.cookies.get(name) != value:
            # Lax, so that a ticket's link in a chat opens signed in.
            response.set_cookie(
                name, value, path=visit.root, max_age=365 * 86_400, httponly=True, secure=is_secure, samesite="Lax"
            )
    return response


async def _page_or_error(visit: Visit, path: str) -> web.Response:
    try:
        return await _route(visit, path)
    except (ApiError, web.HTTPRequestEntityTooLarge, web.HTTPRequestTimeout) as error:
        status = error.status
    except (Malformed, msgspec.ValidationError):
        status = 400
    except StoreUnavailable as error:
        log.error("store.unavailable", reason=str(error))
        status = 503
    except Exception:
        log.exception("console.crashed")
        status = 500
    return visit.page("layout", status=status, problem=visit.say(f"error_{status}"))


async def _route(visit: Visit, path: str) -> web.Response:
    request = visit.request
    method = "GET" if request.method == "HEAD" else request.method
    if session := await find_pass(visit.services, "session", visit.secret):
        visit.signed_in, visit.person = True, visit.services.people.get(session.person)
    for its_method, pattern, audience, handler in _ROUTES:
        if its_method != method or not (found := re.fullmatch(pattern, path, re.ASCII)):
            continue
        if audience != "anyone" and not visit.signed_in:
            return visit.go(f"/sign-in?{urlencode({'then': path})}" if path else "/sign-in")
        if audience == "operator" and not visit.is_operator:
            raise ApiError(403, "for operators")
        if method == "POST":
            visit.form = await _form(request)
            if not _is_our_form(visit):
                return visit.page("layout", status=403, problem=visit.say("stale_form"))
        visit.target = found.groupdict().get("id", "")
        return await handler(visit)
    raise ApiError(404, "no such page")


async def _form(request: web.Request) -> dict[str, str]:
    try:
        fields = parse_qsl((await read_body(request, LARGEST_BODY)).decode(), max_num_fields=20)
    except ValueError:
        raise Malformed("not a form") from None
    return {name: value.replace("\r\n", "\n") for name, value in fields}


def _is_our_form(visit: Visit) -> bool:
    # A sibling subdomain can plant a cookie, and so know its token. The browser's own word rules that out.
    is_foreign = visit.request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    return not is_foreign and hmac.compare_digest(visit.form.get("csrf", "").encode(), visit.csrf.encode())
