"""What an agent can do by itself: load a domain, plan, start a workflow, delegate and remember."""

from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import NamedTuple

from agents import builtins, events, planning
from agents.agent_settings import AgentSettings
from agents.events import Problem
from agents.journal import Journal
from agents.prompt import to_json
from agents.tools.contract import ToolSettings
from agents.work import DELEGATE_TO, Call, depth_of
from agents.workflows.definition import Workflow

USE_DOMAIN, REMEMBER, START = "use_domain", "remember", "start_"
MAX_DEPTH = 3


class Ability(NamedTuple):
    contract: ToolSettings
    run: Callable[[Journal, Call], Awaitable[None]]
    #: The others are offered only when the situation calls for them.
    always_offered: bool = True


def abilities_of(
    settings: AgentSettings,
    agents: Mapping[str, AgentSettings],
    workflows: Mapping[str, Workflow],
    domains: dict[str, str],
) -> dict[str, Ability]:
    listed = "; ".join(f"{name}: {description}" for name, description in domains.items())
    choice = builtins.contract(
        f"Get the tools of another domain. {listed}", domain={"type": "string", "enum": list(domains)}
    )
    found = {
        USE_DOMAIN: Ability(choice, _use_domain, always_offered=False),
        planning.TOOL: Ability(planning.CONTRACT, partial(_plan, settings.tools), always_offered=False),
    }
    for name, contract in builtins.colleague_tools(settings.colleagues).items():
        is_offered = bool(settings.colleagues) and name in builtins.TO_COLLEAGUES
        found[name] = Ability(contract, _reach_colleague, always_offered=is_offered)
    for name, workflow in workflows.items():
        if workflow.description:
            found[START + name] = Ability(builtins.contract(workflow.description), partial(_start, name, workflow))
    for name in settings.delegates:
        about = agents[name].description or f"Give work to the agent {name}."
        contract = builtins.contract(about).model_copy(update={"input": agents[name].accepts})
        found[DELEGATE_TO + name] = Ability(contract, partial(_delegate, name))
    if settings.memory:
        about = "Keep a lasting fact or preference that the user has stated, for later conversations."
        found[REMEMBER] = Ability(builtins.contract(about, note={"type": "string", "maxLength": 200}), _remember)
    return found


def is_reserved(name: str, workflows: Mapping[str, Workflow]) -> bool:
    """Whether an ability can have this name. A tool of the same name would be offered in its place."""
    starts = (START + key for key, workflow in workflows.items() if workflow.description)
    fixed = (USE_DOMAIN, REMEMBER, planning.TOOL, builtins.ASK_APPROVAL, *builtins.TO_COLLEAGUES)
    return name in fixed or name in starts or name.startswith(DELEGATE_TO)


async def _reach_colleague(journal: Journal, call: Call) -> None:
    journal.reach_colleague(call)


async def _use_domain(journal: Journal, call: Call) -> None:
    journal.record(events.DomainLoaded(call.task, call.arguments["domain"]))
    builtins.finish(journal, call, {"loaded": True})


async def _plan(offered: list[str], journal: Journal, call: Call) -> None:
    if journal.state.tasks[call.task].planned:
        _refuse(journal, call, "this task has had its plan")
    else:
        planning.adopt(journal, call, offered)


async def _start(name: str, workflow: Workflow, journal: Journal, call: Call) -> None:
    if len(journal.state.tasks[call.task].current) > 1:
        _refuse(journal, call, "a workflow takes the task over, so call it alone")
    else:
        builtins.finish(journal, call, {"started": True})
        journal.record(events.WorkflowStarted(call.task, name, workflow.version, workflow.first_step))


async def _delegate(agent: str, journal: Journal, call: Call) -> None:
    if depth_of(call.task) >= MAX_DEPTH:
        _refuse(journal, call, f"work is delegated {MAX_DEPTH} deep at most; do it yourself, or say that you cannot")
    else:
        journal.record(events.CallHeld(call.task, call.id, "answer"))
        brief = to_json(call.arguments)
        journal.record(events.TaskStarted(call.delegate_task, agent=agent, for_call=call.id, brief=brief))


async def _remember(journal: Journal, call: Call) -> None:
    if journal.sender.in_group or not journal.sender.verified:
        _refuse(journal, call, "nothing is remembered from a group or from an unverified sender")
    else:
        await journal.remember(call.arguments["note"])
        builtins.finish(journal, call, {"kept": True})


def _refuse(journal: Journal, call: Call, why: str) -> None:
    journal.record(events.CallFinished(call.task, call.id, "failed", problem=Problem("refused", why)))
