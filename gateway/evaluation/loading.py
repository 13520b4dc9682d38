"""From files to checked cases, or to every fault in them."""

import os
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from pathlib import Path

from agents.abilities import abilities_of
from agents.tools.arguments import InputContract
from agents.tools.sources.python import load_function
from gateway.config import Config, ConfigError
from gateway.config.document import Document, KeyPath
from gateway.config.loading import validated
from gateway.evaluation.cases import Case, CaseFile, Expect, Hook

Faults = Iterator[tuple[KeyPath, str]]


def load_cases(paths: list[Path], config: Config) -> list[Case]:
    """A folder stands for all the YAML files below it."""
    cases: dict[str, Case] = {}
    faults = []
    for file in _files(paths):
        document = Document(os.environ)
        if listed := validated(CaseFile, document.read(file), (), document):
            found = [*_unknown(("stubs",), listed.stubs, config.settings.tools, "tool")]
            for index, case in enumerate(listed.cases):
                found += [(("cases", index, *path), message) for path, message in _faults(case, config)]
                if case.name in cases:
                    found.append((("cases", index, "name"), "another case has this name"))
                cases[case.name] = _with_defaults(case, listed)
            for path, message in found:
                document.fault(path, message)
        faults += document.faults
    if faults:
        raise ConfigError("\n".join(faults))
    return list(cases.values())


def _files(paths: list[Path]) -> list[Path]:
    files = []
    for path in paths:
        found = [path] if path.is_file() else sorted([*path.rglob("*.yaml"), *path.rglob("*.yml")])
        if not found:
            raise ConfigError(f"{path}: no cases here; write a .yaml file, or record one with `replyline record ID`")
        files += found
    return list(dict.fromkeys(files))


def _with_defaults(case: Case, file: CaseFile) -> Case:
    stubs = {tool: [*case.stubs.get(tool, ()), *file.stubs.get(tool, ())] for tool in case.stubs | file.stubs}
    sender = case.sender if "sender" in case.model_fields_set else file.sender or case.sender
    return case.model_copy(update={"stubs": stubs, "sender": sender})


def _faults(case: Case, config: Config) -> Faults:
    settings = config.settings
    if not case.turns and not case.customer:
        yield (), "give `turns`, `customer` or both"
    if not any(expect.model_fields_set for expect in case.expectations):
        yield (), "it expects nothing; add `expect` to it, or to a turn"
    if case.model == "none" and (case.customer or any(expect.judge for expect in case.expectations)):
        yield ("model",), "`customer` and `judge` need a model"
    yield from _one(("agent",), case.agent, settings.agents, "agent")
    yield from _one(("channel",), case.channel, config.channels, "channel")
    if case.agent and case.channel in config.channels and config.agent_name(case.channel) != case.agent:
        yield ("agent",), f"another agent answers on {case.channel}"
    yield from _unknown(("stubs",), case.stubs, settings.tools, "tool")
    yield from _hook(("setup",), case.setup, config)
    yield from _expectation(("expect",), case.expect, config)
    for index, turn in enumerate(case.turns):
        yield from _one(("turns", index, "person"), turn.person, settings.people, "person")
        yield from _one(("turns", index, "schedule"), turn.schedule, settings.schedules, "schedule")
        if turn.expect:
            yield from _expectation(("turns", index, "expect"), turn.expect, config)


def _expectation(at: KeyPath, expect: Expect, config: Config) -> Faults:
    """A misspelt tool or argument under `never` would pass for ever."""
    settings = config.settings
    own = [name for a in settings.agents.values() for name in abilities_of(a, settings.agents, settings.workflows, {})]
    for key in ("calls", "may_call", "never"):
        for index, pattern in enumerate(getattr(expect, key) or ()):
            yield from _one((*at, key, index), pattern.tool, dict.fromkeys([*settings.tools, *own]), "tool")
            tool = settings.tools.get(pattern.tool)
            # A call that failed may have done so for an argument that the tool lacks.
            if (
                tool
                and pattern.arguments
                and pattern.outcome != "failed"
                and not tool.input.get("additionalProperties")
            ):
                parameters = [*InputContract(tool).fields, *tool.bind]
                yield from _unknown((*at, key, index, "arguments"), pattern.arguments, parameters, "argument")
    for index, person in enumerate(expect.asked or ()):
        yield from _one((*at, "asked", index), person, settings.people, "person")
    yield from _unknown((*at, "told"), expect.told, settings.people, "person")
    yield from _hook((*at, "check"), expect.check, config)


def _hook(at: KeyPath, hook: Hook | None, config: Config) -> Faults:
    try:
        if hook:
            load_function(hook.python, config.folder)
    except ValueError as error:
        yield at, str(error)


def _unknown(at: KeyPath, names: Collection[str], known: Collection[str], what: str) -> Faults:
    for name in names:
        yield from _one((*at, name), name, known, what)


def _one(at: KeyPath, name: str | None, known: Collection[str], what: str) -> Faults:
    if name is not None and name not in known:
        close = get_close_matches(name, known, 1)
        fix = f"did you mean {close[0]}?" if close else f"the configuration has: {', '.join(known) or 'none'}"
        yield at, f"there is no {what} {name}; {fix}"
