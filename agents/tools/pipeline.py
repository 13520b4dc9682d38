"""The one way to a tool, for the model and for workflows alike."""

from collections.abc import Awaitable, Callable, Collection
from difflib import get_close_matches
from typing import Any

from msgspec.structs import replace

from agents import events
from agents.events import Problem, Proposal
from agents.journal import Clock, Journal, Sender
from agents.tools import provenance
from agents.tools.coercion import coerce
from agents.tools.failure import ToolFailure
from agents.tools.reads import Reads
from agents.tools.tool import Tool
from agents.tools.writes import CONFIDENCE_TO_ACT, Writes, finish
from agents.work import Call, Task

_CONFIDENCE = "confidence"
_CONFIDENCE_SCHEMA = {
    "type": "number",
    "description": "From 0 to 1: how sure you are that the user wants exactly this.",
}


class Pipeline:
    def __init__(self, tools: dict[str, Tool], configured: str, clock: Clock) -> None:
        """`configured` is the agent's own text, which vouches for ids."""
        self.tools = tools
        self.clock = clock
        #: Carries out each built-in tool.
        self.builtins: dict[str, Callable[[Journal, Call], Awaitable[None]]] = {}
        self._configured = configured
        self._reads = Reads(tools, clock)
        self._writes = Writes(tools, self._reads, clock)

    def offer(self, name: str) -> dict[str, Any]:
        offer = self.tools[name].offer()
        if self.tools[name].contract.asks_confidence:
            schema = offer["function"]["parameters"]
            schema["properties"] = {**schema["properties"], _CONFIDENCE: _CONFIDENCE_SCHEMA}
            schema["required"] = [*schema.get("required", ()), _CONFIDENCE]
        return offer

    def unavailable(self, names: list[str], sender: Sender) -> list[str]:
        tools = map(self.tools.__getitem__, names)
        return [t.name for t in tools if t.breaker.is_open or ((key := t.credential(sender)) and key.is_broken)]

    def propose(
        self,
        journal: Journal,
        task: Task,
        wanted: list[tuple[str, Any]],
        offered: Collection[str],
        *,
        vouched: str = "",
        message: dict[str, Any] | None = None,
        by_model: bool = False,
    ) -> None:
        """Check calls to the `offered` tools, freeze their arguments, and record them as the task's next round."""
        failed = {call.tool for call in journal.state.current_calls(task) if call.problem and call.problem.field}
        stated = [self._without_confidence(*call) if by_model else (call, 1.0) for call in wanted]
        checked = [self._checked(journal, task, *call, offered, vouched) for call, _ in stated]
        checked = [
            (_if_sure(proposal, sure), repaired)
            for (proposal, repaired), (_, sure) in zip(checked, stated, strict=True)
        ]
        journal.record(events.Proposed(task.id, [proposal for proposal, _ in checked], message))
        for proposal, repaired in checked:
            if repaired or (proposal.tool in failed and not task.question):
                journal.record(events.Recovering(task.id, proposal.id, 1, repaired or "by the model"))

    async def advance(self, journal: Journal, call: Call) -> None:
        """Take a ready call to its end or to its next wait. A started one was cut off by a crash."""
        tool = self.tools.get(call.tool)
        if call.status == "started":
            await self._writes.resume(journal, call, tool)
        elif tool is None or tool.writes != call.writes:
            finish(journal, call, "failed", Problem("unknown_tool", "the tool is no longer offered as it was"))
        elif tool.is_builtin:
            await self.builtins[call.tool](journal, call)
        elif call.writes:
            await self._writes.advance(journal, call, tool)
        else:
            await self._reads.run(journal, call, tool)

    def _checked(
        self, journal: Journal, task: Task, name: str, arguments: Any, offered: Collection[str], vouched: str
    ) -> tuple[Proposal, str]:
        """Also gives the parameter that was repaired, if one was."""
        tool, repaired = self.tools[name] if name in offered else None, ""
        try:
            if tool is None:
                meant = get_close_matches(name, offered, 1)
                raise ToolFailure(
                    "unknown_tool",
                    f"did you mean {meant[0]}?" if meant else f"the tools are: {', '.join(offered) or 'none'}",
                )
            if not isinstance(arguments, dict):
                raise ToolFailure("invalid_arguments", "the arguments must be one JSON object")
            identity = tool.bound({}, journal.sender)
            checked, repaired = self._valid(tool, arguments, task, offered)
            if field := provenance.invented(checked, tool.input.shape, journal.state, f"{self._configured}\n{vouched}"):
                detail = f"neither the user nor a tool gave this {field}; look it up, or ask the user"
                raise ToolFailure("invented_value", detail, field=field)
        except ToolFailure as failure:
            given = arguments if isinstance(arguments, dict) else {}
            return Proposal(journal.new_id(), name, given, problem=failure.problem), repaired
        return Proposal(journal.new_id(), name, checked | identity, tool.writes), repaired

    def _valid(
        self, tool: Tool, arguments: dict[str, Any], task: Task, offered: Collection[str]
    ) -> tuple[dict[str, Any], str]:
        try:
            return tool.input.checked(arguments), ""
        except ToolFailure as failure:
            field = failure.problem.field
            given, heard = str(arguments.get(field, "")), "\n".join(task.heard)
            found = tool.input.candidates(field, given)
            if not (found or (given and given.casefold() in heard.casefold())):  # their own typo is theirs to mend
                found = tool.input.candidates(field, heard)
            # A choice, such as a reason, may be a word that the user used in passing.
            if len(found) == 1 and (
                "pattern" in tool.input.fields[field] or _is_respelling(found[0], arguments.get(field))
            ):
                return tool.input.checked(arguments | {field: found[0]}), field
            if other := next((name for name in offered if name != tool.name and self._takes(name, arguments)), None):
                raise ToolFailure(
                    "invalid_arguments", f"{failure.problem.detail}; these fit {other}", field=field
                ) from None
            raise

    def _without_confidence(self, name: str, arguments: Any) -> tuple[tuple[str, Any], float]:
        if name not in self.tools or not self.tools[name].contract.asks_confidence or not isinstance(arguments, dict):
            return (name, arguments), 1.0
        stated = coerce(arguments.get(_CONFIDENCE), _CONFIDENCE_SCHEMA)
        rest = {key: value for key, value in arguments.items() if key != _CONFIDENCE}
        return (name, rest), stated if isinstance(stated, int | float) and stated <= 1 else 0.0

    def _takes(self, name: str, arguments: dict[str, Any]) -> bool:
        try:
            return bool(arguments) and self.tools[name].input.checked(arguments).keys() == arguments.keys()
        except ToolFailure:
            return False


def _if_sure(proposal: Proposal, confidence: float) -> Proposal:
    if proposal.problem or confidence >= CONFIDENCE_TO_ACT:
        return proposal
    return replace(proposal, problem=Problem("low_confidence", f"{proposal.tool} {proposal.arguments}: {confidence:g}"))


def _is_respelling(value: str, given: Any) -> bool:
    return value.casefold() == str(given).strip().casefold()
