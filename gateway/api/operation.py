"""What an operation is declared with. The router and the OpenAPI document are both made from these."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from gateway.api.errors import ApiError
from gateway.conversation import inputs
from gateway.places import Place
from gateway.scheduler import Scheduler
from gateway.services import Services

LONGEST_TEXT = 20_000
#: Seconds of real time that a caller is kept waiting for an outcome.
_PATIENCE = 10.0
T = TypeVar("T")
Text = Annotated[str, Meta(pattern=r"\S", max_length=LONGEST_TEXT)]
OptionalText = Annotated[str, Meta(max_length=LONGEST_TEXT)]
Name = Annotated[str, Meta(pattern=r"^[^\x00-\x20\x7f][^\x00-\x1f\x7f]*$(?!\n)", max_length=320)]
Cursor = Annotated[str, Meta(pattern=r"^[0-9A-Za-z._-]*$", max_length=100, description="The last page's `next`.")]


class Given(Struct, forbid_unknown_fields=True):
    """A body or a query. A misspelt field is an error."""


class Paging(Given):
    open: Annotated[bool, Meta(description="Only open ones, oldest first. Otherwise all, newest first.")] = False
    after: Cursor = ""
    limit: Annotated[int, Meta(ge=1, le=200)] = 50


@dataclass
class Call:
    services: Services
    scheduler: Scheduler
    #: The same on every retry under one Idempotency-Key, so whatever is done under it is done once.
    id: str
    #: The {id} in the path.
    target: str

    async def post(self, conversation: str, post: inputs.Body) -> None:
        await self.scheduler.deliver(conversation, self.input_key, msgspec.json.encode(post).decode())

    async def carry_out(self, conversation: str, post: inputs.Body) -> None:
        """Return once the conversation has dealt with the post, on whichever node."""

        async def is_taken() -> bool:
            loaded = await self.services.store.load(conversation)
            return all(pending.key != self.input_key for pending in loaded.inputs)

        await self.post(conversation, post)
        await eventually(is_taken)

    def agent(self, named: str | None) -> str:
        agents = list(self.services.config.settings.agents)
        return one_of("agent", named or (agents[0] if len(agents) == 1 else None), agents)

    @property
    def input_key(self) -> str:
        return f"api/{self.id}"


@dataclass(frozen=True)
class Operation:
    method: str
    path: str
    #: Takes the Call, and a Given if it needs one: the query of a GET, otherwise the body.
    #: Its annotations and its docstring are the operation's documentation.
    handler: Callable[..., Awaitable[Any]]
    status: int = 200

    @property
    def takes(self) -> type[Given] | None:
        given: type[Given] | None = self.handler.__annotations__.get("given")
        return given

    @property
    def gives(self) -> Any:
        return self.handler.__annotations__["return"]


async def eventually(look: Callable[[], Awaitable[T | None]]) -> T:
    pause = 0.005
    try:
        async with asyncio.timeout(_PATIENCE):
            while not (found := await look()):  # noqa: ASYNC110 - another node may be doing the work
                await asyncio.sleep(pause := min(pause * 2, 0.25))
            return found
    except TimeoutError:
        advice = "it is queued, but not carried out yet; send it again with the same Idempotency-Key"
        raise ApiError(503, advice, {"Retry-After": "1"}) from None


def one_of(field: str, name: str | None, known: Collection[str]) -> str:
    if name is None or name not in known:
        raise ApiError(422, f"`{field}` must be one of: {', '.join(known) or '(none is configured)'}")
    return name


def address(call: Call, field: str, written: str, *, also: Collection[str] = ()) -> Place:
    """`also` names channels that count beside the configured ones."""
    channel = written.partition(":")[0]
    if channel not in (known := [*call.services.config.channels, *also]):
        raise ApiError(422, f"write `{field}` as <channel name>:<user id>, on one of: {', '.join(known)}")
    place = call.services.config.locate(written)
    if not place.user and call.services.channels[channel].receives:
        raise ApiError(422, f"`{field}` lacks the user id after {channel}:")
    return place
