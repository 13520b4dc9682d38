"""The tickets or approvals that one visitor may see."""

from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec

from gateway import records
from gateway.api.operation import Paging
from gateway.console.visit import Visit

#: How many records one page looks through.
_OPEN, _PAST, _STEP = 5000, 200, 200


class Listing(NamedTuple):
    items: list[Any]
    is_open: bool
    next: str | None


async def of(visit: Visit, kind: records.Kind, is_theirs: Callable[[Any], bool]) -> Listing:
    query = visit.request.query
    is_open = "all" not in query
    items: list[Any] = []
    after: str | None = msgspec.convert({"after": query.get("after", "")}, Paging).after
    for _ in range((_OPEN if is_open else _PAST) // _STEP):
        found, after = await records.listed(
            visit.services.store, kind, open_only=is_open, after=after or "", limit=_STEP
        )
        items += filter(is_theirs, found)
        if not after:
            break
    return Listing(items, is_open, after)
