"""What is wrong with the channels, and the messages that never arrived."""

from typing import NamedTuple

from aiohttp import web

from gateway.api.operation import Call
from gateway.console.visit import Visit
from gateway.conversation import events, inputs
from gateway.metrics import alerts
from gateway.outbox import undelivered
from gateway.places import Place

_ON_A_PAGE = 30


class _Row(NamedTuple):
    lost: undelivered.Lost
    place: Place
    message: events.Queued
    reason: str
    may_retry: bool


async def show_health(visit: Visit, status: int = 200, problem: str = "") -> web.Response:
    services = visit.services
    listed = await undelivered.latest(services.store, visit.request.query.get("after", ""), _ON_A_PAGE + 1)
    page = listed[:_ON_A_PAGE]
    histories = {key: await visit.history(key) for key in {lost.conversation for lost in page}}
    rows = [_row(visit, lost, histories[lost.conversation]) for lost in page]
    return visit.page(
        "health",
        status=status,
        problem=problem,
        faults=await alerts.unhealthy(services),
        firing=await alerts.firing(services),
        rows=list(filter(None, rows)),
        after=page[-1].name if len(listed) > _ON_A_PAGE else "",
    )


async def retry(visit: Visit) -> web.Response:
    services = visit.services
    lost = await undelivered.find(services.store, visit.form.get("name", ""))
    row = _row(visit, lost, await visit.history(lost.conversation)) if lost else None
    is_dismissal = "dismiss" in visit.form
    if not row or not (is_dismissal or row.may_retry):
        return await show_health(visit, 409, visit.say("error_409"))
    if not is_dismissal:
        # Named after the message, so that two operators send it once.
        call = Call(services, visit.scheduler, f"resend-{row.lost.name}", "")
        await call.carry_out(row.lost.conversation, inputs.Resend(row.lost.message))
    await undelivered.remove(services.store, row.lost)
    return visit.go("/health" if is_dismissal else "/health?queued")


def _row(visit: Visit, lost: undelivered.Lost, history: list[events.Record]) -> _Row | None:
    """None once its words have been erased."""
    (message, reason), place = undelivered.named(history, lost.message), Place.of(lost.conversation)
    if not message or not (message.text or message.files):
        return None
    may_retry = undelivered.may_resend(message) and place.channel in visit.services.channels
    return _Row(lost, place, message, reason, may_retry)
