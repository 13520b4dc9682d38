"""What no single block can know: whether the names in one exist in another."""

from collections.abc import Iterator

from agents.checks.contracts import contract_faults
from agents.checks.templates import condition_faults
from agents.checks.values import at
from agents.checks.workflows import without_model, workflow_faults
from agents.tools.sources.python import load_function
from channels.registry import channel_class
from gateway.config import people_checks
from gateway.config.document import KeyPath
from gateway.config.people_checks import Finding, exists, recipients
from gateway.config.settings import Config
from gateway.metrics.settings import UNITS
from gateway.places import API


def faults(config: Config) -> Iterator[Finding]:
    settings = config.settings
    for name, channel in config.channels.items():
        if channel.agent or (len(settings.agents) > 1 and channel_class(channel.type).receives):
            yield from exists(("channels", name, "agent"), channel.agent, settings.agents, "agent")
    if API in config.channels:
        yield ("channels", API), "this name is kept for the API's own tasks; choose another"
    for name, schedule in settings.schedules.items():
        if schedule.agent or len(settings.agents) > 1:
            yield from exists(("schedules", name, "agent"), schedule.agent, settings.agents, "agent")
        if schedule.to:
            yield from exists(("schedules", name, "to"), schedule.to, recipients(config), "team")
    yield from people_checks.faults(config)
    yield from _tools(config)
    for name, workflow in settings.workflows.items():
        for path, message in workflow_faults(workflow, settings.tools, recipients(config), config.folder):
            yield ("workflows", name, *path), message
    for name, model in settings.models.items():
        if model.fallback:
            yield from exists(("models", name, "fallback"), model.fallback, settings.models.keys() - {name}, "model")
    yield from _agents(config)
    yield from _watching(config)


def warnings(config: Config) -> Iterator[Finding]:
    settings = config.settings
    for name in settings.agents:
        if config.team(name) not in recipients(config):
            yield ("agents", name), f"nobody gets its tickets; list a person in the team {config.team(name)}"
    for name, tool in settings.tools.items():
        sharing = [channel for channel in config.channels if name in config.tools_of(config.agent_name(channel))]
        if "sender.id" in tool.bind.values() and len(sharing) > 1:
            fix = "the same id on two of them is one customer to the tool; bind sender.address if they are not"
            yield ("tools", name, "bind"), f"{', '.join(sharing)} share sender.id, so {fix}"


def _tools(config: Config) -> Iterator[Finding]:
    tools = config.settings.tools
    for name, tool in tools.items():
        for path, message in contract_faults(name, tools, config.settings.workflows):
            yield ("tools", name, *path), message
        yield from _credential(("tools", name, "credential"), tool.credential, config)
        if tool.python:
            try:
                load_function(tool.python, config.folder)
            except ValueError as error:
                yield ("tools", name, "python"), str(error)


def _credential(path: KeyPath, credential: str | dict[str, str] | None, config: Config) -> Iterator[Finding]:
    if isinstance(credential, str):
        yield from exists(path, credential, config.settings.credentials, "credential")
    elif credential:
        for channel, name in credential.items():
            yield from exists((*path, channel), channel, [*config.channels, API, "default"], "channel")
            yield from _credential((*path, channel), name, config)


def _watching(config: Config) -> Iterator[Finding]:
    settings = config.settings
    if "to" in settings.alerts.model_fields_set:
        yield from exists(("alerts", "to"), settings.alerts.to, [*recipients(config), *settings.teams], "team")
    for name, rule in settings.alerts.rules.items():
        for fault in condition_faults(rule.when, dict.fromkeys([*UNITS, "unhealthy_channels"])) if rule else ():
            yield ("alerts", "rules", name, "when"), fault
    for name, rollout in settings.rollouts.items():
        yield from exists(("rollouts", name), name, settings.agents, "agent")
        yield from exists(("rollouts", name, "candidate"), rollout.candidate, settings.agents.keys() - {name}, "agent")
        if rollout.embeddings:
            yield from exists(("rollouts", name, "embeddings"), rollout.embeddings, settings.models, "model")


def _agents(config: Config) -> Iterator[Finding]:
    settings = config.settings
    for name, agent in settings.agents.items():
        if agent.model or (settings.models and "default" not in settings.models):
            yield from exists(("agents", name, "model"), agent.model, settings.models, "model")
        if agent.fast_model:
            yield from exists(("agents", name, "fast_model"), agent.fast_model, settings.models, "model")
        for delegate in agent.delegates:
            yield from exists(("agents", name, "delegates"), delegate, settings.agents, "agent")
        for domain in agent.domains:
            known = {tool.domain for tool in settings.tools.values()} - {""}
            yield from exists(("agents", name, "domains", domain), domain, known, "domain")
        for index, tool in enumerate(agent.tools):
            yield from exists(("agents", name, "tools", index), tool, settings.tools, "tool")
        for index, workflow in enumerate(agent.workflows):
            yield from exists(("agents", name, "workflows", index), workflow, settings.workflows, "workflow")
            if not settings.models and workflow in settings.workflows:
                yield from at(("agents", name, "workflows", index), without_model(settings.workflows[workflow]))
        if "to" in agent.escalation.model_fields_set:
            yield from exists(("agents", name, "escalation", "to"), agent.escalation.to, recipients(config), "team")
        elif config.team(name) not in recipients(config):
            yield from _without_approver(config.tools_of(name), config)


def _without_approver(names: set[str], config: Config) -> Iterator[Finding]:
    """For the tools of an agent that has no team to fall back on."""
    for name, tool in sorted(config.settings.tools.items()):
        if name in names and tool.level == "approve" and not (tool.approval and tool.approval.by):
            yield ("tools", name), "nobody could approve it; add approval: {by: TEAM}, or set `access`"
