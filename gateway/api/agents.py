"""What one agent has been doing, and how its parts stand."""

from collections.abc import AsyncIterator
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from gateway import records, switch
from gateway.api.errors import ApiError
from gateway.api.operation import Call, Given, Operation
from gateway.conversation.log import Conversation
from gateway.places import Place
from gateway.services import Services
from gateway.tracing.recent import KEPT, Milestone

_MOST_LISTED = 200


class Latest(Given):
    limit: Annotated[int, Meta(ge=1, le=KEPT)] = 100


class Milestones(Struct):
    items: list[Milestone]


class ToolState(Struct):
    name: str
    writes: bool
    #: On the node that answers. While it is open, the tool is not called.
    breaker: Literal["closed", "open"]


class ModelState(Struct):
    role: Literal["main", "fast"]
    name: str
    model: str
    fallback: str | None


class OpenItems(Struct):
    count: int
    oldest_at: float | None
    #: The oldest 200.
    ids: list[str]


class AgentStanding(Struct):
    agent: str
    writes_on: bool
    tools: list[ToolState]
    models: list[ModelState]
    approvals: OpenItems
    tickets: OpenItems


async def get_agent_logs(call: Call, given: Latest) -> Milestones:
    """The agent's latest milestones on the node that answers, newest first. They hold ids and no content."""
    return Milestones(call.services.recent.latest(agent_named(call), given.limit))


async def get_agent_state(call: Call) -> AgentStanding:
    """The agent's tools and models, what waits for people, and whether tools may write."""
    services, name = call.services, agent_named(call)
    settings = services.config.settings
    agent = settings.agents[name]
    names = services.config.tools_of(name)
    tools = [tool for tool in services.tools.values() if tool.name in names]
    roles: dict[Literal["main", "fast"], str] = {"main": agent.model or "default", "fast": agent.fast_model or "fast"}
    return AgentStanding(
        name,
        not await switch.writes_are_off(services.store),
        [ToolState(tool.name, tool.writes, "open" if tool.breaker.is_open else "closed") for tool in tools],
        [
            ModelState(role, key, model.model, model.fallback)
            for role, key in roles.items()
            if (model := settings.models.get(key))
        ],
        await _open_items(services, "approvals", name),
        await _open_items(services, "tickets", name),
    )


def agent_named(call: Call) -> str:
    if call.target not in (agents := call.services.config.settings.agents):
        raise ApiError(404, f"there is no such agent; use one of: {', '.join(agents)}")
    return call.target


async def _open_items(services: Services, kind: records.Kind, agent: str) -> OpenItems:
    found = OpenItems(0, None, [])
    async for record in _all_open(services, kind):
        is_served = Place.of(record.conversation).channel in services.channels
        if is_served and Conversation(record.conversation, services).agent_name == agent:
            found.count, found.oldest_at = found.count + 1, found.oldest_at or record.created_at
            if found.count <= _MOST_LISTED:
                found.ids.append(record.id)
    return found


async def _all_open(services: Services, kind: records.Kind) -> AsyncIterator[Any]:
    after: str | None = ""
    while after is not None:
        page, after = await records.listed(services.store, kind, open_only=True, after=after, limit=_MOST_LISTED)
        for record in page:
            yield record


OPERATIONS = [
    Operation("GET", "/agents/{id}/logs", get_agent_logs),
    Operation("GET", "/agents/{id}/state", get_agent_state),
]
