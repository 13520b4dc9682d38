"""A double of each agent for the shadow. What its tools meet never changes what a real turn gets."""

from copy import copy
from typing import Any

from agents.agent import Agent, Shared
from agents.tools.breaker import Breaker
from agents.tools.cache import Cache, Reading
from gateway.services import Services


class _ReadOnly(Cache):
    """Shows the shadow what the real turn has just read, so that the two are compared on the same facts."""

    def __init__(self, real: Cache) -> None:
        super().__init__()
        self._real = real

    def get(self, scope: str, arguments: dict[str, Any]) -> Reading | None:
        return self._real.get(scope, arguments)

    def put(self, scope: str, arguments: dict[str, Any], reading: Reading) -> None:
        return


def doubles_of(services: Services) -> dict[str, Agent]:
    settings, tools = services.config.settings, {name: copy(tool) for name, tool in services.tools.items()}
    for tool in tools.values():
        tool.cache, tool.breaker = _ReadOnly(tool.cache), Breaker(services.clock)
    doubles: dict[str, Agent] = {}
    shared = Shared(settings.agents, tools, settings.workflows, services.models, doubles, services.clock)
    for name, agent in services.agents.items():
        doubles[name] = Agent(name, shared, agent.knowledge)
    return doubles
