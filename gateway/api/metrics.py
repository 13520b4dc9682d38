"""An agent's figures, and how its rollout stands."""

from gateway.api.agents import agent_named
from gateway.api.errors import ApiError
from gateway.api.operation import Call, Operation
from gateway.metrics import figures
from gateway.rollout.progress import Rollout, Standing


async def get_metrics(call: Call) -> dict[str, float | None]:
    """The agent's figures over the last half hour, on all nodes."""
    return await figures.current(call.services, agent_named(call))


async def get_rollout(call: Call) -> Standing:
    """How its candidate has compared so far."""
    return await _rollout(call).refresh()


async def advance_rollout(call: Call) -> Standing:
    """Give the candidate the next share of conversations."""
    return await _rollout(call).advance()


async def roll_back(call: Call) -> Standing:
    """Take every conversation from the candidate."""
    return await _rollout(call).roll_back("by an operator")


def _rollout(call: Call) -> Rollout:
    if (rollout := call.services.rollouts.get(call.target)) is None:
        raise ApiError(404, "this agent has no entry under `rollouts`")
    return rollout


OPERATIONS = [
    Operation("GET", "/agents/{id}/metrics", get_metrics),
    Operation("GET", "/agents/{id}/rollout", get_rollout),
    Operation("POST", "/agents/{id}/rollout/advance", advance_rollout),
    Operation("POST", "/agents/{id}/rollout/back", roll_back),
]
