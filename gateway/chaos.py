"""`serve --chaos`, for rehearsals: tools answer late, and some of their answers are lost."""

import random
from typing import Any

from agents.tools.failure import ToolFailure
from agents.tools.sources.base import Attempt, Source
from gateway.clock import Clock

_DELAY_SECONDS = (0.1, 2.0)
_SHARE_DROPPED = 0.1


def unreliable(source: Source, clock: Clock) -> Source:
    async def attempt_once(arguments: dict[str, Any], attempt: Attempt) -> Any:
        await clock.sleep(random.uniform(*_DELAY_SECONDS))
        result = await source(arguments, attempt)
        if random.random() < _SHARE_DROPPED:  # after the call, which is the hard case
            raise ToolFailure("unreachable", "the response was dropped by --chaos", transient=True, uncertain=True)
        return result

    return attempt_once
