"""Finds the operation for a request, reads what it takes, and turns every failure into the one error shape."""

import re
from typing import Any

import msgspec
import structlog
from aiohttp import web

from channels import Malformed
from gateway import ids
from gateway.api.agents import OPERATIONS as ON_AGENTS
from gateway.api.approvals import OPERATIONS as ON_APPROVALS
from gateway.api.errors import ApiError
from gateway.api.idempotency import once
from gateway.api.messages import OPERATIONS as ON_MESSAGES
from gateway.api.metrics import OPERATIONS as ON_METRICS
from gateway.api.openapi import BASE, document
from gateway.api.operation import Call, Given, Operation
from gateway.api.settings import OPERATIONS as ON_SETTINGS
from gateway.api.tasks import OPERATIONS as ON_TASKS
from gateway.api.tickets import OPERATIONS as ON_TICKETS
from gateway.scheduler import Scheduler
from gateway.server import read_body
from gateway.services import Services
from gateway.store import StoreUnavailable

LARGEST_BODY = 256 << 10
log = structlog.get_logger()


async def describe(call: Call) -> dict[str, Any]:
    """This document."""
    return document(OPERATIONS)


OPERATIONS: list[Operation] = [
    *ON_TASKS,
    *ON_MESSAGES,
    *ON_APPROVALS,
    *ON_TICKETS,
    *ON_SETTINGS,
    *ON_AGENTS,
    *ON_METRICS,
    Operation("GET", "/openapi.json", describe),
]
#: Not only ASCII, since an agent's name is an id too.
_ID = r"(?P<id>[\w .-]{1,100})"
_PATTERNS = [(re.compile(re.escape(BASE + each.path).replace(r"\{id\}", _ID)), each) for each in OPERATIONS]


async def answer(request: web.Request, services: Services, scheduler: Scheduler) -> web.Response:
    try:
        return await _carry_out(request, services, scheduler)
    except ApiError as error:
        return error.response()
    except web.HTTPRequestEntityTooLarge:
        return ApiError(413, f"a body may have {LARGEST_BODY} bytes").response()
    except web.HTTPRequestTimeout:
        return ApiError(408, "the body took too long to arrive").response()
    except Malformed as error:
        return ApiError(400, str(error)).response()
    except StoreUnavailable as error:
        log.error("store.unavailable", reason=str(error))
        advice = "the store is unavailable; send it again with the same Idempotency-Key"
        return ApiError(503, advice, {"Retry-After": "1"}).response()
    except Exception:
        log.exception("api.crashed")
        return ApiError(500, "the gateway failed; its log has the cause").response()


async def _carry_out(request: web.Request, services: Services, scheduler: Scheduler) -> web.Response:
    operation, target = _find(request)
    given = [await _read(request, operation.takes)] if operation.takes else []

    async def run(call_id: str) -> str:
        return msgspec.json.encode(await operation.handler(Call(services, scheduler, call_id, target), *given)).decode()

    key = request.headers.get("Idempotency-Key")
    if key is None or request.method == "GET":
        body = await run(ids.new_id())
    else:
        body = await once(services, key, msgspec.json.encode((request.path, given)), run)
    return web.Response(status=operation.status, text=body, content_type="application/json")


def _find(request: web.Request) -> tuple[Operation, str]:
    found = {
        operation.method: (operation, match.groupdict().get("id", ""))
        for pattern, operation in _PATTERNS
        if (match := pattern.fullmatch(request.path))
    }
    if not found:
        raise ApiError(404, f"there is no such path; see {BASE}/openapi.json")
    if request.method not in found:
        raise ApiError(405, f"use {' or '.join(found)}", {"Allow": ", ".join(found)})
    return found[request.method]


async def _read(request: web.Request, model: type[Given]) -> Given:
    try:
        if request.method == "GET":
            return msgspec.convert(dict(request.query), model, strict=False)
        return msgspec.json.decode(await read_body(request, LARGEST_BODY), type=model)
    except msgspec.ValidationError as error:
        raise ApiError(422, str(error)[:300]) from None
    except (msgspec.DecodeError, UnicodeError):
        raise ApiError(400, "send a JSON object in UTF-8") from None
