"""Takes a tool's place. Its contract, approval, cache and retries stay real."""

import asyncio
from collections.abc import Callable
from copy import deepcopy
from typing import Any

from agents.prompt import to_json
from agents.retry_after import RETRY_WAITS
from agents.tools.failure import ToolFailure
from agents.tools.sources.base import Attempt
from gateway.clock import ManualClock
from gateway.evaluation.cases import Stub

_TRANSIENT = {"timeout", "unreachable", "server_error", "throttled"}
_UNCERTAIN = {"timeout", "server_error", "bad_response", "tool_error", "outcome_unknown"}


def fits(wanted: dict[str, Any], arguments: dict[str, Any]) -> bool:
    return all(arguments.get(name) == value for name, value in wanted.items())


class Stubbed:
    def __init__(self, tool: str, stubs: list[Stub], clock: ManualClock, missed: Callable[[str], None]) -> None:
        self._tool, self._stubs, self._clock, self._missed = tool, stubs, clock, missed
        self._used = [0] * len(stubs)

    async def __call__(self, arguments: dict[str, Any], attempt: Attempt) -> Any:
        for index, stub in enumerate(self._stubs):
            if self._used[index] != stub.times and fits(stub.when, arguments):
                self._used[index] += 1
                return self._answer(stub, arguments)
        self._missed(f"{self._tool} {to_json(arguments)}")
        raise ToolFailure("no_stub", "the call was not made")

    def _answer(self, stub: Stub, arguments: dict[str, Any]) -> Any:
        if not stub.error:
            echoed = {name: arguments.get(name) for name in stub.echo}
            return deepcopy(stub.result | echoed if echoed else stub.result)
        transient, uncertain = stub.error in _TRANSIENT, stub.error in _UNCERTAIN
        if transient:  # runs once the wait before the retry has begun, and ends it
            asyncio.get_running_loop().call_soon(self._clock.advance, max(RETRY_WAITS))
        raise ToolFailure(stub.error, stub.detail, status=stub.status, transient=transient, uncertain=uncertain)
