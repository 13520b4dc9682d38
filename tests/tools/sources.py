"""Two ways to a tool's source: through the gateway, or one bare attempt."""

import json
from contextlib import asynccontextmanager

import pytest

from agents.tools.failure import ToolFailure
from agents.tools.sources.base import Attempt, Connections
from agents.tools.sources.registry import open_source
from gateway.config import load
from tests.fakes.model import call


def offer(world, **tools):
    world.config["tools"] = tools
    world.config["agents"]["shop"]["tools"] = list(tools)


def contracts(world, **tools):
    offer(world, **tools)
    return load(world.write_config()).settings.tools


async def model_sees(world, name, **arguments):
    """What the model is told about its call, as JSON text."""
    world.model.play(call(name, **arguments), "done")
    await world.wecom.say("buyer", f"please: {' '.join(map(str, arguments.values()))}")
    told = world.model.requests[-1]["messages"][-1]
    assert told["role"] == "tool"
    return json.dumps(json.loads(told["content"]))


@asynccontextmanager
async def attempts(world, **tools):
    connections = Connections(world.folder)
    sources = {name: open_source(each, connections) for name, each in contracts(world, **tools).items()}

    def attempt(name, key=None, headers=None, max_bytes=1 << 20, **arguments):
        return sources[name](arguments, Attempt(key, headers or {}, max_bytes))

    try:
        yield attempt
    finally:
        await connections.close()


async def failure_of(attempt):
    with pytest.raises(ToolFailure) as caught:
        await attempt
    failure = caught.value
    return failure.problem.kind, failure.status, failure.transient, failure.uncertain
