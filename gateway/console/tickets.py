"""The ticket queue, and one ticket."""

import asyncio

import msgspec
from aiohttp import web

from agents.escalation import rank
from gateway import records
from gateway.api import tickets as api
from gateway.api.errors import ApiError
from gateway.console import listing, transcript
from gateway.console.files import serve_file
from gateway.console.visit import Visit
from gateway.records import TicketRecord
from gateway.tickets.state import HELP_DESK

_MOST_TURNS = 300


async def home(visit: Visit) -> web.Response:
    """Someone whose approval is awaited starts there."""
    if visit.person:
        waiting = await listing.of(visit, "approvals", visit.sees_approval)
        if any(visit.person.key in approval.approvers for approval in waiting.items):
            return visit.go("/approvals")
    return visit.go("/tickets")


async def show_queue(visit: Visit) -> web.Response:
    found = await listing.of(visit, "tickets", visit.sees_ticket)
    if found.is_open:
        found.items.sort(key=lambda ticket: (-rank(ticket.priority), ticket.created_at))
    return await asyncio.to_thread(visit.page, "queue", listing=found)  # thousands of rows would hold the loop


async def show_ticket(visit: Visit, status: int = 200, problem: str = "") -> web.Response:
    services = visit.services
    # Read before the rest, so that the page is never older than the version that it claims.
    version = str((await services.store.load((await _theirs(visit)).conversation)).version)
    if visit.request.headers.get("X-Shown-Version") == version:
        return web.Response(status=204)
    ticket = await _theirs(visit)
    turns = await _turns(visit, ticket)
    return visit.page(
        "ticket",
        status=status,
        problem=problem,
        ticket=ticket,
        version=version,
        turns=turns[-_MOST_TURNS:],
        left_out=max(len(turns) - _MOST_TURNS, 0),
        actions=_actions(visit, ticket),
        targets=services.people.names(but=visit.person),
    )


async def work_ticket(visit: Visit) -> web.Response:
    ticket, form = await _theirs(visit), visit.form
    action, text = form.get("action"), form.get("text", "").strip()
    if action not in _actions(visit, ticket):
        return await show_ticket(visit, 409, visit.say("error_409"))
    if action == "transfer" and form.get("to") not in visit.services.people.names(but=visit.person):
        return await show_ticket(visit, 422, visit.say("choose_target"))
    given = {
        "action": action,
        "text": f"{form['to']} {text}" if action == "transfer" else text,
        "by": visit.person and visit.person.key,
    }
    try:
        await api.act_on_ticket(visit.call(ticket.id), msgspec.convert(given, api.TicketAction))
    except ApiError as error:
        is_warning = error.message == api.UNKNOWN_OUTCOME
        return await show_ticket(
            visit, error.status, visit.say("close_again" if is_warning else f"error_{error.status}")
        )
    if action == "claim" and text:  # a draft, which a redirect would lose
        return await show_ticket(visit)
    return visit.go("/tickets" if action in ("transfer", "close") else f"/tickets/{ticket.id}#reply")


async def ticket_file(visit: Visit) -> web.Response:
    turns = await _turns(visit, await _theirs(visit))
    return await serve_file(visit, (file for turn in turns for file in turn.files))


async def _theirs(visit: Visit) -> TicketRecord:
    ticket = await records.find(visit.services.store, "tickets", visit.target)
    if not ticket or not visit.sees_ticket(ticket):
        raise ApiError(404, "no such ticket")
    return ticket


async def _turns(visit: Visit, ticket: TicketRecord) -> list[transcript.Turn]:
    return transcript.of(await visit.history(ticket.conversation), ticket.id)


def _actions(visit: Visit, ticket: TicketRecord) -> tuple[str, ...]:
    """An operator acts as the help desk, and can also free a ticket from someone who is away."""
    if ticket.status == "closed":
        return ()
    if not ticket.owner:
        return ("reply", "note", "claim", "transfer", "close")
    if ticket.owner == (visit.person.key if visit.person else HELP_DESK):
        return ("reply", "note", "transfer", "close")
    return ("note", "transfer", "close") if visit.is_operator else ("note",)
