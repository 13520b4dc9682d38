"""What no single block can know: whether the names in one exist in another."""

from collections.abc import Collection, Iterator

from agents.checks.contracts import contract_faults
from agents.checks.workflows import workflow_faults
from agents.tools.sources.python import load_function
from channels.registry import channel_class
from gateway.config.document import KeyPath
from gateway.config.settings import Config

Finding = tuple[KeyPath, str]


def faults(config: Config) -> Iterator[Finding]:
    settings = config.settings
    for name, channel in config.channels.items():
        if channel.agent or (len(settings.agents) > 1 and channel_class(channel.type).receives):
            yield from _exists(("channels", name, "agent"), channel.agent, settings.agents, "agent")
    yield from _people(config)
    for name, team in settings.teams.items():
        yield from _exists(("teams", name), name, _recipients(config), "team")
        if team.chat:
            yield from _exists(("teams", name, "chat"), team.chat.partition(":")[0], config.channels, "channel")
    yield from _tools(config)
    for name, workflow in settings.workflows.items():
        for path, message in workflow_faults(workflow, settings.tools):
            yield ("workflows", name, *path), message
    yield from _agents(config)


def warnings(config: Config) -> Iterator[Finding]:
    settings = config.settings
    for name in settings.agents:
        if config.team(name) not in _recipients(config):
            yield ("agents", name), f"nobody gets its tickets; list a person in the team {config.team(name)}"
    for name, tool in settings.tools.items():
        sharing = [channel for channel in config.channels if name in _tools_of(config, config.agent_name(channel))]
        if "sender.id" in tool.bind.values() and len(sharing) > 1:
            fix = "the same id on two of them is one customer to the tool; bind sender.address if they are not"
            yield ("tools", name, "bind"), f"{', '.join(sharing)} share sender.id, so {fix}"


def _exists(path: KeyPath, name: str | None, known: Collection[str], kind: str) -> Iterator[Finding]:
    if name not in known:
        problem = f"there is no {kind} {name}" if name else f"name the {kind}"
        yield path, f"{problem}; " + (f"write one of: {', '.join(known)}" if known else "add one")


def _recipients(config: Config) -> list[str]:
    people = config.settings.people
    return list(dict.fromkeys([*(team for person in people.values() for team in person.teams), *people]))


def _tools_of(config: Config, agent_name: str) -> set[str]:
    agent, workflows = config.settings.agents[agent_name], config.settings.workflows
    steps = [step for name in agent.workflows if name in workflows for step in workflows[name].steps.values()]
    return {*agent.tools, *(step.tool for step in steps if step.tool)}


def _people(config: Config) -> Iterator[Finding]:
    owners: dict[str, str] = {}
    for key, person in config.settings.people.items():
        for team in set(person.teams) & (config.settings.people.keys() - {key}):
            yield ("people", key, "teams"), f"{team} is also a person's key; rename one of them"
        for index, address in enumerate(person.addresses):
            path = ("people", key, "addresses", index)
            channel, _, user = address.partition(":")
            if not user.strip():
                yield path, 'write it as "<channel name>:<user id>"'
            elif channel not in config.channels:
                yield from _exists(path, channel, config.channels, "channel")
            elif not channel_class(config.channels[channel].type).receives:
                yield path, f"nobody can answer on {channel}; name it as a team's `chat` instead"
            elif (owner := owners.setdefault(config.locate(address).address, key)) != key:
                yield path, f"{owner} has this address too; an address belongs to one person"


def _tools(config: Config) -> Iterator[Finding]:
    tools = config.settings.tools
    for name, tool in tools.items():
        if tool.approval:
            yield from _exists(("tools", name, "approval", "by"), tool.approval.by, _recipients(config), "team")
        for path, message in contract_faults(name, tools):
            yield ("tools", name, *path), message
        yield from _credential(("tools", name, "credential"), tool.credential, config)
        if tool.python:
            try:
                load_function(tool.python, config.folder)
            except ValueError as error:
                yield ("tools", name, "python"), str(error)


def _credential(path: KeyPath, credential: str | dict[str, str] | None, config: Config) -> Iterator[Finding]:
    if isinstance(credential, str):
        yield from _exists(path, credential, config.settings.credentials, "credential")
    elif credential:
        for channel, name in credential.items():
            yield from _exists((*path, channel), channel, [*config.channels, "default"], "channel")
            yield from _credential((*path, channel), name, config)


def _agents(config: Config) -> Iterator[Finding]:
    settings = config.settings
    for name, agent in settings.agents.items():
        if agent.model or (settings.models and "default" not in settings.models):
            yield from _exists(("agents", name, "model"), agent.model, settings.models, "model")
        for index, tool in enumerate(agent.tools):
            yield from _exists(("agents", name, "tools", index), tool, settings.tools, "tool")
        for index, workflow in enumerate(agent.workflows):
            yield from _exists(("agents", name, "workflows", index), workflow, settings.workflows, "workflow")
        if agent.escalation:
            yield from _exists(("agents", name, "escalation", "to"), agent.escalation.to, _recipients(config), "team")
        elif config.team(name) not in _recipients(config):
            for tool in sorted(_tools_of(config, name) & settings.tools.keys()):
                if settings.tools[tool].level == "approve" and not settings.tools[tool].approval:
                    yield ("tools", tool), "nobody could approve it; add approval: {by: TEAM}, or set `access`"
