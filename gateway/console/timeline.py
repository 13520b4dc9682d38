"""One task's story. Staff see the milestones of those that came to them; operators see all of any."""

from aiohttp import web

from gateway import records
from gateway.console.visit import Visit
from gateway.conversation import events
from gateway.tracing import story


async def show_timeline(visit: Visit) -> web.Response:
    query = visit.request.query
    wanted, full = query.get("id", "").strip(), visit.is_operator and "full" in query
    found = await story.matches(visit.services, wanted) if wanted else []
    told = [(each, story.lines(each, full=full)) for each in found if await _is_theirs(visit, each)]
    return visit.page("timeline", status=404 if wanted and not told else 200, wanted=wanted, told=told, full=full)


async def _is_theirs(visit: Visit, found: story.Story) -> bool:
    if visit.is_operator:
        return True
    store = visit.services.store
    for _, _, event in found.records:
        if isinstance(event, events.TicketOpened):
            ticket = await records.find(store, "tickets", event.ticket)
            if ticket and visit.sees_ticket(ticket):
                return True
        elif isinstance(event, events.ApprovalRequested):
            approval = await records.find(store, "approvals", event.call)
            if approval and visit.sees_approval(approval):
                return True
    return False
