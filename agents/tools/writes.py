"""A write: held for its yes, checked against fresh facts, and made once."""

import hashlib
from typing import Any

import msgspec

from agents import events
from agents.events import Basis, Gate, Outcome, Problem
from agents.journal import Clock, Journal
from agents.tools import facts
from agents.tools.failure import ToolFailure
from agents.tools.reads import Reads, caller_of
from agents.tools.shapes import is_id
from agents.tools.tool import Tool
from agents.work import Call
from agents.workflows import expressions

CONFIDENCE_TO_ACT = 0.75


def fingerprint(call: Call) -> str:
    """The same for the same write."""
    whole = {name: int(v) if isinstance(v, float) and v.is_integer() else v for name, v in call.arguments.items()}
    return hashlib.sha256(msgspec.json.encode([call.tool, whole], order="sorted")).hexdigest()[:32]


def finish(journal: Journal, call: Call, outcome: Outcome, problem: Problem | None = None, result: Any = None) -> None:
    journal.record(events.CallFinished(call.task, call.id, outcome, result, problem))


def scope_of(call: Call) -> dict[str, Any]:
    """What the parameters of an undo or a status look-up may refer to."""
    return {"arguments": call.arguments, "result": call.result, "idempotency_key": call.id}


class Writes:
    def __init__(self, tools: dict[str, Tool], reads: Reads, clock: Clock) -> None:
        self._tools = tools
        self._reads = reads
        self._clock = clock

    async def advance(self, journal: Journal, call: Call, tool: Tool) -> None:
        barred = await journal.bars_write(call) or await _without_credential(journal, tool)
        if journal.silenced or call.status != "ready":
            return
        twin, basis = _twin(journal, call), _basis(journal, call, tool)
        if barred or (twin and twin.unsettled):
            finish(journal, call, "failed", barred or Problem("blocked", "staff are checking an earlier attempt"))
        elif twin and twin.status == "done":
            journal.record(events.CallFinished(call.task, call.id, "done", twin.result, source="repeat"))
        elif twin:
            finish(journal, call, "failed", Problem("already_pending", "the same request is already waiting"))
        elif objection := _objection(journal, call, tool, basis):
            finish(journal, call, "failed", objection)
        elif gate := _next_gate(journal, call, tool):
            await _hold(journal, call, gate, basis)
        elif problem := await self._reread(journal, call, tool, basis):
            if call.status == "ready":
                finish(journal, call, "failed" if problem.kind == "facts_refreshed" else "declined", problem)
        elif not journal.silenced and call.status == "ready":  # staff may have come and gone meanwhile
            undo = None if call.undoes else tool.contract.undo
            journal.record(events.WriteStarted(call.task, call.id, (undo.tool, undo.params) if undo else None))
            await journal.commit()
            await self._write(journal, call, tool, uncertain=False)

    async def resume(self, journal: Journal, call: Call, tool: Tool | None) -> None:
        """A crash cut it off."""
        if tool and tool.contract.idempotent and tool.contract.retry:
            await self._write(journal, call, tool, uncertain=True)
        else:
            await self._settle(journal, call, tool, "the gateway stopped during the call")

    async def _reread(self, journal: Journal, call: Call, tool: Tool, basis: list[Basis]) -> Problem | None:
        """A write never rests on stale data. After a wait, whatever the contract watches is read again too."""
        for read in basis:
            reader, fields = self._tools.get(read.tool), facts.watched(tool.contract, read)
            if reader is None or reader.writes or reader.is_builtin:
                if fields:
                    return Problem("unreadable", f"{read.tool} is no longer offered as a read")
                continue
            kept = reader.cache.get(reader.scope(journal.sender), read.arguments)
            outdated = kept is None or facts.facts_of(kept.result) != read.facts  # by a write, or by a later read
            must_recheck = fields and (call.was_held or outdated)
            if not must_recheck and self._reads.is_fresh(read.read_at, reader):
                continue
            try:
                reading = await self._reads.afresh(reader, read.arguments, caller_of(journal, call))
            except ToolFailure as failure:
                return Problem("unreadable", f"{read.tool}: {failure.problem.detail}")
            if reader.contract.as_of and not self._reads.is_fresh(reading.as_of, reader):
                return Problem("unreadable", f"{read.tool} has only old data")
            if reading.confidence < CONFIDENCE_TO_ACT:
                return Problem("unreadable", f"{read.tool} has a confidence of only {reading.confidence:.2f}")
            journal.record(events.FactsReread(call.task, call.id, read.tool, read.arguments, reading.result))
            now = facts.facts_of(reading.result)
            if changes := [f"{f}: {read.facts[f]} → {now.get(f)}" for f in fields if now.get(f) != read.facts[f]]:
                return Problem("facts_changed" if call.was_held else "facts_refreshed", "; ".join(changes))
        return None

    async def _write(self, journal: Journal, call: Call, tool: Tool, *, uncertain: bool) -> None:
        began = self._clock.now()
        try:
            try:
                result = await tool.call(call.arguments, caller_of(journal, call), call.id, uncertain=uncertain)
            finally:
                for read in self._tools.values():
                    if tool.contract.touches is None or read.name in tool.contract.touches:
                        read.cache.outdate(call.arguments)
            journal.record(
                events.CallFinished(call.task, call.id, "done", result, took=round(self._clock.now() - began, 3))
            )
        except ToolFailure as failure:
            if failure.uncertain:
                await self._settle(journal, call, tool, str(failure))
            else:
                finish(journal, call, "failed", failure.problem)
        await journal.commit()

    async def _settle(self, journal: Journal, call: Call, tool: Tool | None, why: str) -> None:
        """Ask the tool's status look-up, if it has one. It is never written again."""
        lookup = tool.contract.status if tool else None
        if lookup and (reader := self._tools.get(lookup.tool)):
            try:
                arguments = reader.input.checked(expressions.resolve(lookup.params, scope_of(call)))
                scope = scope_of(call) | {"result": await _found(journal, call, reader, arguments)}
                if scope["result"] is not None and expressions.holds(lookup.done, scope):
                    return finish(journal, call, "done", result=scope["result"])
                if lookup.not_done and expressions.holds(lookup.not_done, scope):
                    return finish(journal, call, "failed", Problem("not_done", f"{why}; it did not take effect"))
            except (ToolFailure, expressions.ExpressionError) as error:
                why += f"; {lookup.tool}: {error}"
        return finish(journal, call, "unknown", Problem("outcome_unknown", why))


def _basis(journal: Journal, call: Call, tool: Tool) -> list[Basis]:
    """The reads that it rests on. Once someone has been asked, those that they were shown."""
    if call.was_held:
        return call.basis
    return [] if call.undoes else facts.basis_of(call, tool.contract, journal.state)


def _objection(journal: Journal, call: Call, tool: Tool, basis: list[Basis]) -> Problem | None:
    """Why what has been read does not carry this write."""
    if call.undoes:
        return None
    # The model may have proposed it together with the read that meets the rule.
    if not call.was_held and (rule := journal.rule_on_facts(journal.state.tasks[call.task])):
        return Problem("needs_person", rule)
    if unread := facts.unread_facts(tool.contract, basis):
        return Problem("missing_facts", f"look up {', '.join(unread)} first")
    if doubtful := next((read for read in basis if read.confidence < CONFIDENCE_TO_ACT), None):
        return Problem("low_confidence", f"{doubtful.tool}: {doubtful.confidence:.2f}")
    return None


async def _hold(journal: Journal, call: Call, gate: Gate, basis: list[Basis]) -> None:
    total = await journal.reserve(call) if gate == "approval" else None
    if call.status != "ready":
        return
    if isinstance(total, Problem):
        finish(journal, call, "failed", total)
    elif journal.silenced:
        finish(journal, call, "declined", Problem("withdrawn", "staff took over"))
    else:
        journal.record(events.CallHeld(call.task, call.id, gate, basis))
        journal.request(call, gate, total)


async def _found(journal: Journal, call: Call, reader: Tool, arguments: dict[str, Any]) -> Any:
    try:
        return await reader.call(reader.bound(arguments, journal.sender), caller_of(journal, call))
    except ToolFailure as failure:
        if failure.problem.kind == "not_found":
            return None
        raise


async def _without_credential(journal: Journal, tool: Tool) -> Problem | None:
    """Found out before anyone is asked to approve."""

    async def nothing(_: object) -> None:
        return None

    try:
        if credential := tool.credential(journal.sender):
            await credential.call(nothing)
    except ToolFailure as failure:
        return failure.problem
    return None


def _next_gate(journal: Journal, call: Call, tool: Tool) -> Gate | None:
    if call.undoes:  # it was agreed to along with the write that it reverses
        return None
    if (tool.contract.confirm or not journal.sender.verified) and "confirm" not in call.cleared:
        return "confirm"
    if tool.contract.level == "approve" and "approval" not in call.cleared:
        return "approval"
    return None


def _twin(journal: Journal, call: Call) -> Call | None:
    """The same write: still open, of unknown outcome, or the last that this task has done with this tool."""
    changed_since = False
    for other in journal.state.calls():
        if other is call or (other.tool, other.undoes) != (call.tool, call.undoes):
            continue
        is_done = other.status == "done" and other.task == call.task
        if other.arguments == call.arguments:
            under_way = other.status in ("held", "started") or (other.status == "ready" and other.was_held)
            if under_way or other.unsettled or (is_done and not changed_since):
                return other
        changed_since |= is_done and _replaces(call, other)
    return None


def _replaces(call: Call, earlier: Call) -> bool:
    """Setting a value, another and the first again are three writes. Paying for A, B and A again is a repeat."""
    ids = [name for name in earlier.arguments if is_id(name)]
    has_amount = any(type(value) in (int, float) for value in call.arguments.values())
    return not has_amount and all(earlier.arguments[name] == call.arguments.get(name) for name in ids)
