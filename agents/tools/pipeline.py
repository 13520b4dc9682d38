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
        return [name for name in names if self.tools[name].is_down(sender)]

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
        checked: list[tuple[Proposal, str]] = []
        for name, given in wanted:
            arguments, confidence = self._split_confidence(name, given) if by_model else (given, 1.0)
            proposal, repaired = self._checked(journal, task, name, arguments, offered, vouched)
            checked.append((_if_sure(proposal, confidence), repaired))
        journal.record(events.Proposed(task.id, [proposal for proposal, _ in checked], message))
        for proposal, repaired in checked:
            if repaired or (proposal.tool in failed and not task.question):
                journal.record(events.Recovering(task.id, proposal.id, events.REPAIR, repaired or "by the model"))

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
        repaired = ""
        try:
            if name not in offered:
                raise _unknown_tool(name, offered)
            tool = self.tools[name]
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
            if meant := _value_meant(tool, field, str(arguments.get(field, "")), task.text):
                return tool.input.checked(arguments | {field: meant}), field
            if other := next((name for name in offered if name != tool.name and self._takes(name, arguments)), None):
                detail = f"{failure.problem.detail}; these fit {other}"
                raise ToolFailure("invalid_arguments", detail, field=field) from None
            raise

    def _split_confidence(self, name: str, arguments: Any) -> tuple[Any, float]:
        """The tool's own arguments, and the confidence that the model has stated among them."""
        if name not in self.tools or not self.tools[name].contract.asks_confidence or not isinstance(arguments, dict):
            return arguments, 1.0
        stated = coerce(arguments.get(_CONFIDENCE), _CONFIDENCE_SCHEMA)
        rest = {key: value for key, value in arguments.items() if key != _CONFIDENCE}
        return rest, stated if isinstance(stated, int | float) and stated <= 1 else 0.0

    def _takes(self, name: str, arguments: dict[str, Any]) -> bool:
        try:
            return bool(arguments) and self.tools[name].input.checked(arguments).keys() == arguments.keys()
        except ToolFailure:
            return False


def _if_sure(proposal: Proposal, confidence: float) -> Proposal:
    if proposal.problem or confidence >= CONFIDENCE_TO_ACT:
        return proposal
    return replace(proposal, problem=Problem("low_confidence", f"{proposal.tool} {proposal.arguments}: {confidence:g}"))


def _unknown_tool(name: str, offered: Collection[str]) -> ToolFailure:
    meant = get_close_matches(name, offered, 1)
    hint = f"did you mean {meant[0]}?" if meant else f"the tools are: {', '.join(offered) or 'none'}"
    return ToolFailure("unknown_tool", hint)


def _value_meant(tool: Tool, field: str, given: str, heard: str) -> str | None:
    """The one valid value that a refused one stands for: itself spelt properly, or else one that the user gave."""
    found = tool.input.candidates(field, given)
    is_users_typo = given and given.casefold() in heard.casefold()  # which is theirs to mend
    if not found and not is_users_typo:
        found = tool.input.candidates(field, heard)
    if len(found) != 1:
        return None
    # A choice, such as a reason, may be a word that the user used in passing.
    is_respelling = found[0].casefold() == given.strip().casefold()
    return found[0] if is_respelling or "pattern" in tool.input.fields[field] else None
