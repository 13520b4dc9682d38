"""What every conversation of one process shares."""

from dataclasses import dataclass, field
from typing import Any
from zoneinfo import ZoneInfo

from agents.agent import Agent
from channels import Channel
from gateway.clock import Clock
from gateway.config import Config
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
    channels: dict[str, Channel[Any]] = field(default_factory=dict)
    pacers: dict[str, Pacer] = field(default_factory=dict)
    #: The process is stopping.
    draining: bool = False
