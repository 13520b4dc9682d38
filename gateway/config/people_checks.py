"""Whether the people, teams and policies of a configuration fit together."""

from collections.abc import Collection, Iterator
from typing import Any

from agents.checks.templates import condition_faults
from agents.tools.contract import ToolSettings
from agents.tools.schemas import properties
from channels.registry import channel_class
from gateway.config.document import KeyPath
from gateway.config.settings import Config

Finding = tuple[KeyPath, str]


def exists(path: KeyPath, name: str | None, known: Collection[str], kind: str) -> Iterator[Finding]:
    if name not in known:
        problem = f"there is no {kind} {name}" if name else f"name the {kind}"
        yield path, f"{problem}; " + (f"write one of: {', '.join(known)}" if known else "add one")


def recipients(config: Config) -> list[str]:
    people, teams = config.settings.people, config.settings.teams
    staffed = [*(team for person in people.values() for team in person.teams), *(n for n in teams if teams[n].members)]
    return list(dict.fromkeys([*staffed, *people]))


def faults(config: Config) -> Iterator[Finding]:
    settings = config.settings
    yield from _people(config)
    yield from _teams(config)
    for name, tool in settings.tools.items():
        yield from _policy(("tools", name, "approval"), tool, config)
    for name, agent in settings.agents.items():
        for colleague in agent.colleagues:
            yield from exists(("agents", name, "colleagues"), colleague, recipients(config), "team")
        for index, rule in enumerate(agent.escalation.rules):
            path = ("agents", name, "escalation", "rules", index)
            if rule.to:
                yield from exists((*path, "to"), rule.to, recipients(config), "team")
            for fault in condition_faults(rule.when or "true", {"facts": _facts(config)}):
                yield (*path, "when"), fault
    if settings.customers and (lookup := settings.customers.lookup):
        bound = [name for name, tool in settings.tools.items() if tool.bind and not tool.writes]
        yield from exists(("customers", "lookup"), lookup, bound, "read with `bind`")
    if settings.frustration.model:
        yield from exists(("frustration", "model"), settings.frustration.model, settings.models, "model")


def _teams(config: Config) -> Iterator[Finding]:
    teams = config.settings.teams
    for name, team in teams.items():
        if name not in recipients(config):
            yield ("teams", name), "nobody is in this team; list its `members`"
        elif team.members and name in config.settings.people:
            yield ("teams", name), f"{name} is also a person's key; rename one of them"
        for member in team.members:
            yield from exists(("teams", name, "members"), member, config.settings.people, "person")
        channel, _, group = team.chat.partition(":")
        if team.chat and channel not in config.channels:
            yield from exists(("teams", name, "chat"), channel, config.channels, "channel")
        elif team.chat and not group and channel_class(config.channels[channel].type).receives:
            yield ("teams", name, "chat"), f'write it as "{channel}:<group id>"'
        if team.next:
            yield from exists(("teams", name, "next"), team.next, recipients(config), "team")
        chain = [name]
        while chain[-1] in teams and (following := teams[chain[-1]].next) and following not in chain[1:]:
            chain.append(following)
        if name in chain[1:]:
            yield ("teams", name, "next"), f"a ticket would go round for ever: {' -> '.join(chain)}; remove one `next`"


def _policy(path: KeyPath, tool: ToolSettings, config: Config) -> Iterator[Finding]:
    if (policy := tool.approval) is None:
        return
    for name in policy.by:
        yield from exists((*path, "by"), name, recipients(config), "team")
    parameters = [*properties(tool.input), *tool.bind]
    if policy.counts_amounts:
        numbers = [
            name for name, schema in properties(tool.input).items() if schema.get("type") in ("number", "integer")
        ]
        yield from exists((*path, "amount"), policy.amount, numbers, "number parameter")
    for index, total in enumerate(policy.totals or ()):
        yield from exists((*path, "totals", index, "per"), total.per, ["customer", *parameters], "parameter")
    scope: dict[str, Any] = {
        "arguments": {"properties": {name: {} for name in parameters} | properties(tool.input)},
        "facts": _facts(config),
        "total": None,
    }
    for index, tier in enumerate(policy.tiers):
        for name in tier.by:
            yield from exists((*path, "tiers", index, "by"), name, recipients(config), "team")
        for fault in condition_faults(tier.when or "true", scope):
            yield (*path, "tiers", index, "when"), fault


def _facts(config: Config) -> dict[str, object] | None:
    """The fields of every read, if each declares its output."""
    outputs = [tool.output for tool in config.settings.tools.values() if not tool.writes]
    return {"properties": {n: s for output in outputs for n, s in properties(output).items()}} if all(outputs) else None


def _people(config: Config) -> Iterator[Finding]:
    owners: dict[str, str] = {}
    for key, person in config.settings.people.items():
        for team in set(person.teams) & (config.settings.people.keys() - {key}):
            yield ("people", key, "teams"), f"{team} is also a person's key; rename one of them"
        if person.deputy:
            yield from exists(("people", key, "deputy"), person.deputy, config.settings.people.keys() - {key}, "person")
        for index, address in enumerate(person.addresses):
            path = ("people", key, "addresses", index)
            channel, _, user = address.partition(":")
            if not user.strip():
                yield path, 'write it as "<channel name>:<user id>"'
            elif channel not in config.channels:
                yield from exists(path, channel, config.channels, "channel")
            elif not channel_class(config.channels[channel].type).receives:
                yield path, f"nobody can answer on {channel}; name it as a team's `chat` instead"
            elif (owner := owners.setdefault(config.locate(address).address, key)) != key:
                yield path, f"{owner} has this address too; an address belongs to one person"
