"""A read: from the cache while it is fresh, else from its system; and if that fails, repaired or fallen back on."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from agents import events
from agents.journal import Clock, Journal
from agents.tools.cache import Reading
from agents.tools.coercion import number
from agents.tools.failure import ToolFailure
from agents.tools.tool import Caller, Tool
from agents.work import Call
from agents.workflows import expressions

#: Below what it takes to act on a result.
FALLBACK_CONFIDENCE = 0.5
#: As seconds, a Unix time above this would be after the year 5000.
_MUST_BE_MILLISECONDS = 1e11


def caller_of(journal: Journal, call: Call) -> Caller:
    return Caller(journal.sender, call.task, lambda problem: note_recovery(journal, call, events.RETRY, problem.kind))


def note_recovery(
    journal: Journal, call: Call, level: int, detail: str, arguments: dict[str, Any] | None = None
) -> None:
    journal.record(events.Recovering(call.task, call.id, level, detail, arguments))


class Reads:
    def __init__(self, tools: dict[str, Tool], clock: Clock) -> None:
        self._tools = tools
        self._clock = clock

    async def run(self, journal: Journal, call: Call, tool: Tool) -> None:
        began, fell_back = self._clock.now(), False
        reading = tool.cache.get(tool.scope(journal.sender), call.arguments)
        try:
            if reading is None or not self.is_fresh(reading.as_of, tool):
                reading = await self._repairing(journal, call, tool)
        except ToolFailure as failure:
            reading, fell_back = await self._fallback(journal, call, tool, failure), True
            if reading is None:
                took = round(self._clock.now() - began, 3)
                journal.record(events.CallFinished(call.task, call.id, "failed", problem=failure.problem, took=took))
                return
        journal.record(
            events.CallFinished(
                call.task,
                call.id,
                "done",
                reading.result,
                as_of=reading.as_of if reading.source or tool.contract.as_of else None,
                holds=tool.contract.freshness,
                confidence=reading.confidence,
                source=reading.source,
                took=round(self._clock.now() - began, 3),
            )
        )
        if fell_back or (tool.contract.as_of and not self.is_fresh(reading.as_of, tool)):
            journal.record(events.StaleDataUsed(call.task, call.id))

    async def afresh(self, tool: Tool, arguments: dict[str, Any], caller: Caller) -> Reading:
        generation, scope = tool.cache.generation, tool.scope(caller.sender)
        try:
            result = await tool.call(arguments, caller)
        except ToolFailure as failure:
            if not failure.transient:  # what the system now refuses must not come from the cache
                tool.cache.drop(scope, arguments)
            raise
        reading = Reading(result, self._as_of(result, tool), _confidence(result, tool))
        if generation == tool.cache.generation:
            tool.cache.put(scope, arguments, reading)
        return reading

    def is_fresh(self, as_of: float, tool: Tool) -> bool:
        return self._clock.now() - as_of < tool.contract.freshness

    async def _repairing(self, journal: Journal, call: Call, tool: Tool) -> Reading:
        """If the system refuses one parameter, and the user has given just one other value for it, try that."""
        try:
            return await self.afresh(tool, call.arguments, caller_of(journal, call))
        except ToolFailure as failure:
            field = failure.problem.field
            said = tool.input.candidates(field, journal.state.tasks[call.task].text)
            if failure.transient or len(said) != 1 or said[0] == call.arguments.get(field):
                raise
        note_recovery(journal, call, events.REPAIR, field, call.arguments | {field: said[0]})
        return await self.afresh(tool, call.arguments, caller_of(journal, call))

    async def _fallback(self, journal: Journal, call: Call, tool: Tool, failure: ToolFailure) -> Reading | None:
        rule, reading = tool.rule_for(failure.problem), None
        if other := self._tools.get(rule.tool or ""):
            with suppress(ToolFailure):
                arguments = other.bound(other.input.checked(call.arguments), journal.sender)
                reading = (await self.afresh(other, arguments, caller_of(journal, call)))._replace(source=other.name)
        cached = tool.cache.get(tool.scope(journal.sender), call.arguments)
        if not reading and cached and self._clock.now() - cached.as_of <= tool.contract.fallback_age:
            reading = cached
        if not reading and rule.value is not None:
            reading = Reading(rule.value, 0.0, source="default")
        if reading or rule.then == "fallback":
            note_recovery(journal, call, events.FALL_BACK, reading.source if reading else "nothing to fall back on")
        return reading and reading._replace(confidence=min(reading.confidence, FALLBACK_CONFIDENCE))

    def _as_of(self, result: Any, tool: Tool) -> float:
        """A time that is missing, unreadable or without its offset makes the data stale."""
        now = self._clock.now()
        if not tool.contract.as_of:
            return now
        stamp = _field(result, tool.contract.as_of)
        if (seconds := stamp if isinstance(stamp, int | float) else number(str(stamp))) is not None:
            return min(now, seconds / 1000 if seconds > _MUST_BE_MILLISECONDS else seconds)
        with suppress(ValueError):
            if (moment := datetime.fromisoformat(str(stamp))).tzinfo:
                return min(now, moment.timestamp())
        return 0.0


def _field(result: Any, path: str) -> Any:
    with suppress(expressions.ExpressionError):
        return expressions.resolve(f"$result.{path}", {"result": result})


def _confidence(result: Any, tool: Tool) -> float:
    if not tool.contract.confidence:
        return 1.0
    stated = _field(result, tool.contract.confidence)
    return stated if isinstance(stated, int | float) and 0 <= stated <= 1 else 0.0
