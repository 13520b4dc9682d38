"""Requests and questions that wait for the visitor, and those that they have decided."""

import asyncio

import msgspec
from aiohttp import web

from gateway import records
from gateway.api import approvals as api
from gateway.api.errors import ApiError
from gateway.console import listing
from gateway.console.files import serve_file
from gateway.console.visit import Visit


async def show_approvals(visit: Visit, status: int = 200, problem: str = "") -> web.Response:
    found = await listing.of(visit, "approvals", visit.sees_approval)
    return await asyncio.to_thread(visit.page, "approvals", status=status, problem=problem, listing=found)


async def approval_file(visit: Visit) -> web.Response:
    record = await records.find(visit.services.store, "approvals", visit.target)
    return await serve_file(visit, record.attachments if record and visit.sees_approval(record) else ())


async def decide(visit: Visit) -> web.Response:
    form = visit.form
    if not visit.person:
        raise ApiError(403, "a decision needs an approver's name")
    record = await records.find(visit.services.store, "approvals", form.get("id", ""))
    if not record or not visit.sees_approval(record):
        return await show_approvals(visit, 404, visit.say("error_404"))
    given = {
        "approve": {"approve": True, "reject": False}.get(form.get("verdict", "")),
        "by": visit.person.key,
        "reason": form.get("reason", "").strip(),
        "item": form.get("item", ""),
    }
    try:
        await api.decide(visit.call(record.id), msgspec.convert(given, api.Verdict))
    except ApiError as error:
        return await show_approvals(visit, error.status, visit.say(f"error_{error.status}"))
    return visit.go("/approvals?decided")
