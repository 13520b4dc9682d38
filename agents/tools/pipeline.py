"""The one way to a tool, for the model and for workflows alike."""

import hashlib
from typing import Any

import msgspec

from agents import events
from agents.events import Gate, Outcome, Problem, Proposal
from agents.journal import Clock, Journal
from agents.state import Call
from agents.tools import facts
from agents.tools.failure import ToolFailure
from agents.tools.provenance import invented_id
from agents.tools.tool import Tool


def fingerprint(call: Call) -> str:
    """The same for the same write."""
    whole = {name: int(v) if isinstance(v, float) and v.is_integer() else v for name, v in call.arguments.items()}
    return hashlib.sha256(msgspec.json.encode([call.tool, whole], order="sorted")).hexdigest()[:32]


class Pipeline:
    def __init__(self, tools: dict[str, Tool], configured: str, clock: Clock) -> None:
        """`tools` are one agent's and its workflows'. `configured` is its own text, which vouches for ids."""
        self.tools = tools
        self._configured = "\n".join([configured, *(_listed_values(tool.schema) for tool in tools.values())])
        self._clock = clock

    def propose(self, journal: Journal, name: str, arguments: Any, offered: list[str], vouched: str = "") -> Proposal:
        """Check a call to one of the `offered` tools, and freeze its arguments."""
        tool = self.tools[name] if name in offered else None
        try:
            if tool is None:
                raise ToolFailure("unknown_tool", f"the tools are: {', '.join(offered) or 'none'}")
            if not isinstance(arguments, dict):
                raise ToolFailure("invalid_arguments", "the arguments must be one JSON object")
            if tool.contract.bind and journal.sender.in_group:
                raise ToolFailure("private", "this is personal, and the chat is a group")
            checked = tool.checked(arguments)
            if invented := invented_id(checked, journal.state, f"{self._configured}\n{vouched}"):
                raise ToolFailure("invented_value", f"neither the user nor a tool gave this {invented}; ask the user")
        except ToolFailure as failure:
            given = arguments if isinstance(arguments, dict) else {}
            return Proposal(journal.new_id(), name, given, problem=failure.problem)
        return Proposal(journal.new_id(), name, tool.bound(checked, journal.sender), tool.writes)

    async def advance(self, journal: Journal, call: Call) -> None:
        """Take a ready call to its end or to its next wait. A started one was cut off by a crash."""
        tool = self.tools.get(call.tool)
        if call.status == "started":
            if tool and tool.contract.idempotent:
                await self._write(journal, call, tool, uncertain=True)
            else:
                _finish(journal, call, "unknown", Problem("outcome_unknown", "the gateway stopped during the call"))
        elif tool is None or tool.writes != call.writes:
            _finish(journal, call, "failed", Problem("unknown_tool", "the tool is no longer offered as it was"))
        elif not call.writes:
            try:
                _finish(journal, call, "done", result=await tool.call(call.arguments))
            except ToolFailure as failure:
                _finish(journal, call, "failed", failure.problem)
        else:
            await self._advance_write(journal, call, tool)

    async def _advance_write(self, journal: Journal, call: Call, tool: Tool) -> None:
        allowed = await journal.may_write(call)
        if journal.silenced or call.status != "ready":
            return
        gate = _next_gate(journal, call, tool)
        basis = call.basis if call.was_held else facts.basis_of(call, tool.contract, journal.state)
        twin = _twin(journal, call)
        if not allowed or (twin and twin.unsettled):
            _finish(journal, call, "failed", Problem("blocked", "staff are checking an earlier attempt at this"))
        elif twin and twin.status == "done":
            _finish(journal, call, "done", result=twin.result)
        elif twin:
            _finish(journal, call, "failed", Problem("already_pending", "the same request is already waiting"))
        elif gate and (unread := facts.unread_facts(tool.contract, basis)):
            _finish(journal, call, "failed", Problem("missing_facts", f"look up {', '.join(unread)} first"))
        elif gate:
            journal.record(events.CallHeld(call.task, call.id, gate, basis))
            journal.request(call, gate)
        elif problem := await self._reread(journal, call, tool):
            _finish(journal, call, "declined", problem)
        elif not journal.silenced and call.status == "ready":  # staff may have come and gone meanwhile
            journal.record(events.WriteStarted(call.task, call.id))
            await journal.commit()
            await self._write(journal, call, tool, uncertain=False)

    async def _reread(self, journal: Journal, call: Call, tool: Tool) -> Problem | None:
        """A yes can come a day late. Read again what is stale, and whatever the contract watches."""
        for read in call.basis:
            reader, fields = self.tools.get(read.tool), facts.watched(tool.contract, read)
            if reader is None or reader.writes:
                if fields:
                    return Problem("unreadable", f"{read.tool} is no longer offered as a read")
                continue
            if not fields and self._clock.now() - read.read_at <= reader.contract.freshness:
                continue
            try:
                result = await reader.call(read.arguments)
            except ToolFailure as failure:
                return Problem("unreadable", f"{read.tool}: {failure.problem.detail}")
            journal.record(events.FactsReread(call.task, call.id, read.tool, read.arguments, result))
            now = facts.facts_of(result)
            if changes := [f"{f}: {read.facts[f]} → {now.get(f)}" for f in fields if now.get(f) != read.facts[f]]:
                return Problem("facts_changed", "; ".join(changes))
        return None

    async def _write(self, journal: Journal, call: Call, tool: Tool, *, uncertain: bool) -> None:
        try:
            _finish(journal, call, "done", result=await tool.call(call.arguments, call.id, uncertain=uncertain))
        except ToolFailure as failure:
            if failure.uncertain:
                _finish(journal, call, "unknown", Problem("outcome_unknown", str(failure)))
            else:
                _finish(journal, call, "failed", failure.problem)
        await journal.commit()


def _finish(journal: Journal, call: Call, outcome: Outcome, problem: Problem | None = None, result: Any = None) -> None:
    journal.record(events.CallFinished(call.task, call.id, outcome, result, problem))


def _next_gate(journal: Journal, call: Call, tool: Tool) -> Gate | None:
    if not journal.sender.verified and "confirm" not in call.cleared:
        return "confirm"
    if tool.contract.level == "approve" and "approval" not in call.cleared:
        return "approval"
    return None


def _twin(journal: Journal, call: Call) -> Call | None:
    """The same write: still open, of unknown outcome, or already done by this task."""
    for other in journal.state.calls():
        if other is not call and (other.tool, other.arguments) == (call.tool, call.arguments):
            under_way = other.status in ("held", "started") or (other.status == "ready" and other.was_held)
            if under_way or other.unsettled or (other.status == "done" and other.task == call.task):
                return other
    return None


def _listed_values(schema: Any) -> str:
    if not isinstance(schema, dict):
        return ""
    own = [str(schema[key]) for key in ("enum", "const", "default") if key in schema]
    return " ".join([*own, *map(_listed_values, schema.values())])
