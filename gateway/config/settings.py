"""The top of the configuration. Each block's own model lives beside the code that uses it."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field, SecretStr, StringConstraints

from agents.agent_settings import AgentSettings
from agents.model import ModelSettings
from agents.tools.contract import ToolSettings
from agents.workflows.definition import Workflow
from channels import ChannelSettings, Settings
from channels.base import BaseUrl
from channels.registry import channel_class
from gateway.credentials import CredentialSettings
from gateway.customers import CustomerSettings
from gateway.frustration import FrustrationSettings
from gateway.metrics.settings import AlertSettings
from gateway.people import PersonSettings
from gateway.phrases import Locale
from gateway.places import API, Place
from gateway.retention.settings import RetentionSettings
from gateway.rollout.progress import RolloutSettings
from gateway.schedules import ScheduleSettings
from gateway.store import checked_url
from gateway.teams import TeamSettings
from gateway.tracing.settings import TracingSettings

Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]{1,64}$")]


def _timezone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError("write a name from the tz database, such as Asia/Shanghai") from None
    return name


class ServerSettings(Settings):
    host: str = "127.0.0.1"
    port: int = Field(8080, ge=0, le=65535)
    public_url: BaseUrl | None = Field(None, description="Where browsers reach it. Links to the console need it.")
    api_token: SecretStr = Field(SecretStr(""), description="Without one, /metrics and /api are closed.")


class Limits(Settings):
    at_work: int = Field(1000, ge=1, description="Conversations that one node reads and answers at once.")
    in_memory: int = Field(20_000, ge=1, description="Conversations that one node keeps in memory.")
    backlog: int = Field(100_000, ge=1, description="Waiting messages, past which customers' are refused with 503.")


class GatewaySettings(Settings):
    server: ServerSettings = Field(default_factory=ServerSettings)
    store: Annotated[str, AfterValidator(checked_url)] = "sqlite:///data/replyline.db"
    limits: Limits = Field(default_factory=Limits)
    locale: Locale = "zh-CN"
    timezone: Annotated[str, AfterValidator(_timezone)] = "Asia/Shanghai"
    models: dict[str, ModelSettings] = {}
    channels: dict[Name, dict[str, Any]] = Field({}, description="The keys of each depend on its `type`.")
    people: dict[str, PersonSettings] = {}
    teams: dict[str, TeamSettings] = {}
    frustration: FrustrationSettings = Field(default_factory=FrustrationSettings)
    customers: CustomerSettings | None = Field(None, description="Links one customer's addresses.")
    alerts: AlertSettings = Field(default_factory=AlertSettings)
    rollouts: dict[str, RolloutSettings] = Field({}, description="By the agent that is to be replaced.")
    credentials: dict[Name, CredentialSettings] = {}
    tools: dict[Name, ToolSettings] = {}
    workflows: dict[str, Workflow] = Field({}, description="Each is written in place, or is the path of a file.")
    agents: dict[str, AgentSettings] = Field(min_length=1)
    schedules: dict[Name, ScheduleSettings] = {}
    tracing: TracingSettings | None = Field(None, description="Sends spans to an OpenTelemetry collector.")
    retention: RetentionSettings = Field(default_factory=RetentionSettings)


@dataclass
class Config:
    """A configuration that has passed every check."""

    #: Relative paths start here.
    folder: Path
    settings: GatewaySettings
    channels: dict[str, ChannelSettings]
    warnings: list[str] = field(default_factory=list)

    def locate(self, address: str) -> Place:
        channel, _, user = address.partition(":")
        ignore_case = channel != API and channel_class(self.channels[channel].type).ids_ignore_case
        return Place(channel, user.strip().lower() if ignore_case else user.strip())

    def locate_group(self, address: str) -> Place:
        channel, _, group = address.partition(":")
        return Place(channel, "", group.strip())

    def agent_name(self, channel: str) -> str:
        """Also for a channel that has left the configuration, whose conversations can still be erased."""
        return (channel in self.channels and self.channels[channel].agent) or next(iter(self.settings.agents))

    def tools_of(self, agent: str) -> set[str]:
        """Those that its model may call, and those of its workflows."""
        settings, workflows = self.settings.agents[agent], self.settings.workflows
        in_workflows = (tool for name in settings.workflows if name in workflows for tool in workflows[name].tools)
        return {*settings.tools, *in_workflows}

    def team(self, agent: str) -> str:
        return self.settings.agents[agent].escalation.to

    def team_settings(self, name: str) -> TeamSettings:
        return self.settings.teams.get(name) or TeamSettings()

    @cached_property
    def staff_groups(self) -> set[Place]:
        """The teams' groups in which people can answer."""
        places = (self.locate_group(team.chat) for team in self.settings.teams.values() if team.chat)
        return {place for place in places if channel_class(self.channels[place.channel].type).receives}
