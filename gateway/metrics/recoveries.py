"""Whether a level of recovery worked. The metrics and the export both count by this."""

from collections.abc import Iterator
from typing import NamedTuple

from agents.events import CallFinished, Recovering, TaskEnded
from agents.state import AgentState

_ASKS_USER = 3


class Recovery(NamedTuple):
    tool: str
    level: int
    worked: bool


def settled_by(event: object, state: AgentState) -> Iterator[Recovery]:
    """`state` has had the event applied."""
    match event:
        case CallFinished() if event.outcome != "declined":
            call = state.call(event.call)
            for level in call.recoveries:  # a level has worked if it was the highest one needed
                yield Recovery(call.tool, level, event.outcome == "done" and level == max(call.recoveries))
        case Recovering() if event.level != _ASKS_USER and (call := state.call(event.call)).status == "failed":
            yield Recovery(call.tool, event.level, False)  # a hand-over, or a repair that the checks refused
        case TaskEnded():
            next_worked: dict[str, bool] = {}
            for call in state.calls():
                if call.task == event.task:
                    if _ASKS_USER in call.recoveries:  # the answer goes into a new call
                        yield Recovery(call.tool, _ASKS_USER, next_worked.get(call.tool, False))
                    next_worked[call.tool] = call.status == "done"
