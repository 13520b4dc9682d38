"""What every conversation of one process shares."""

import asyncio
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
from gateway.outbox.pacing import Pacer
from gateway.people import People
from gateway.phrases import Phrases
from gateway.store import Store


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
    health: Health = field(default_factory=Health)
    #: Each holds a whole file in memory.
    downloads: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(8))
    #: The process is stopping.
    draining: bool = False
    #: It holds as many conversations in memory as it may.
    crowded: bool = False

    def local(self, moment: float | None = None) -> datetime:
        return datetime.fromtimestamp(self.clock.now() if moment is None else moment, self.timezone)
