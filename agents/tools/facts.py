"""Facts are the top-level values of results. A held call rests on some, and stops if those it lists have changed."""

from collections.abc import Iterator
from typing import Any

from agents.events import Basis
from agents.state import AgentState
from agents.tools.contract import ToolSettings
from agents.work import Call


def facts_of(result: Any) -> dict[str, Any]:
    return result if isinstance(result, dict) else {"result": result}


def latest_results(state: AgentState) -> Iterator[Call]:
    """The calls that succeeded, newest first, without those that were repeated since."""
    seen: list[tuple[str, dict[str, Any]]] = []
    for call in state.calls():
        if call.status == "done" and (call.writes or (call.tool, call.arguments) not in seen):
            seen.append((call.tool, call.arguments))
            yield call


def basis_of(call: Call, contract: ToolSettings, state: AgentState) -> list[Basis]:
    """The reads about the same thing as this call: from its own task, or made with one of its values."""
    own = {name: value for name, value in call.arguments.items() if name not in contract.bind}
    basis = []
    for read in latest_results(state):
        shared = own.keys() & read.arguments.keys()
        same_value = any(isinstance(value, str) and value in own.values() for value in read.arguments.values())
        about_another = any(own[name] != read.arguments[name] for name in shared)
        if not read.writes and not about_another and (shared or same_value or read.task == call.task):
            # A stand-in is read again before the write, so it is its age that counts and not its confidence.
            age, confidence = (0.0, 1.0) if read.stale else (read.as_of, read.confidence)
            basis.append(Basis(read.tool, read.arguments, age, facts_of(read.result), confidence))
    return basis


def watched(contract: ToolSettings, read: Basis) -> list[str]:
    """The fields of this read that the contract watches."""
    return [name for name in read.facts if name in contract.watched or f"{read.tool}.{name}" in contract.watched]


def unread_facts(contract: ToolSettings, basis: list[Basis]) -> list[str]:
    known = {spelling for read in basis for name in read.facts for spelling in (name, f"{read.tool}.{name}")}
    return [name for name in contract.watched if name not in known]
