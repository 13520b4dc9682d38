"""What every conversation of one process shares."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from agents.agent import Agent
from agents.model import Model
from agents.tools.tool import Tool
from channels import Channel
from gateway.clock import Clock
from gateway.config import Config
from gateway.credentials import Credential
from gateway.frustration import Scorer
from gateway.health import Health
from gateway.metrics.counts import Counts
from gateway.outbox.pacing import Pacer
from gateway.people import People
from gateway.phrases import Phrases
from gateway.rollout.progress import Rollout
from gateway.store import Store
from gateway.tracing.recent import Recent


@dataclass
class Services:
    config: Config
    store: Store
    clock: Clock
    phrases: Phrases
    people: People
    timezone: ZoneInfo
    agents: dict[str, Agent] = field(default_factory=dict)
    scorer: Scorer = field(init=False)
    credentials: dict[str, Credential] = field(default_factory=dict)
    tools: dict[str, Tool] = field(default_factory=dict)
    models: dict[str, Model] = field(default_factory=dict)
    channels: dict[str, Channel[Any]] = field(default_factory=dict)
    pacers: dict[str, Pacer] = field(default_factory=dict)
    counts: Counts = field(default_factory=Counts)
    #: Each is called with the conversation and the event, as it is recorded.
    observers: list[Callable[[Any, Any], None]] = field(default_factory=list)
    #: By the agent that is being replaced.
    rollouts: dict[str, Rollout] = field(default_factory=dict)
    #: Goes around each of an agent's turns, and is given the conversation.
    around_turn: Callable[[Any], AbstractContextManager[object]] = nullcontext
    health: Health = field(default_factory=Health)
    recent: Recent = field(default_factory=Recent)
    #: Each holds a whole file in memory.
    downloads: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(8))
    #: The process is stopping.
    draining: bool = False
    #: It holds as many conversations in memory as it may.
    crowded: bool = False

    def local(self, moment: float | None = None) -> datetime:
        return datetime.fromtimestamp(self.clock.now() if moment is None else moment, self.timezone)
