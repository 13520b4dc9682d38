"""Tasks that another system gives to an agent."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from channels import Inbound
from channels.webhook import WebhookSettings
from gateway.api import channel
from gateway.api.errors import ApiError
from gateway.api.operation import Call, Given, Name, Operation, Text, one_of
from gateway.conversation import events
from gateway.conversation.log import Conversation
from gateway.conversation.state import State
from gateway.places import Place

Status = Literal["running", "waiting", "needs_input", "needs_approval", "with_staff", "finished"]


class NewTask(Given):
    text: Text
    agent: Annotated[Name | None, Meta(description="May be left out when there is one agent.")] = None
    user: Annotated[Name, Meta(description="On whose behalf. Tools get it as sender.id.")] = "api"
    callback: Annotated[Name | None, Meta(description="A webhook channel that must get task.finished.")] = None


class Words(Given):
    text: Text


class TaskMessage(Struct):
    at: float
    #: A "notice" is the gateway's own sentence.
    by: Literal["agent", "staff", "notice"]
    text: str


class Task(Struct):
    id: str
    agent: str
    user: str
    status: Status
    messages: list[TaskMessage]
    #: The ids of what it waits for.
    approvals: list[str]
    ticket: str | None


async def start_task(call: Call, given: NewTask) -> Task:
    """Give a task to an agent."""
    config, agent = call.services.config, call.agent(given.agent)
    if given.callback:
        hooks = {name: hook.events for name, hook in config.channels.items() if isinstance(hook, WebhookSettings)}
        told_of_the_end = [name for name, kinds in hooks.items() if not kinds or "task.finished" in kinds]
        one_of("callback", given.callback, told_of_the_end)
    place = channel.task_place(agent, given.user, call.id)
    await channel.start_task(call.services, call.scheduler, place, given.text, {})
    return Task(call.id, agent, given.user, "running", [], [], None)


async def get_task(call: Call) -> Task:
    """How a task stands, and all that has been said to its caller."""
    place = await _place(call)
    conversation, unread = await Conversation.load(place.key, call.services)
    state = conversation.state
    messages = [
        TaskMessage(at, event.voice, event.text)
        for at, _, event in await conversation.history()
        if isinstance(event, events.Queued) and event.voice in ("agent", "staff", "notice") and event.text
    ]
    status = "running" if unread or not conversation.version else _status(state)
    waiting = [approval.item for approval in state.approvals.values() if approval.status == "pending"]
    agent, ticket = place.thread.rpartition("/")[0], state.ticket.id if state.ticket else None
    return Task(call.target, agent, place.user, status, messages, waiting, ticket)


async def continue_task(call: Call, given: Words) -> Task:
    """Answer the agent's question, or say more to it or to the staff who hold the task."""
    place = await _place(call)
    conversation, _ = await Conversation.load(place.key, call.services)
    context = conversation.state.sender.context if conversation.state.sender else {}
    inbound = Inbound(id=call.id, sender=place.user, text=given.text, context=context)
    await channel.say(call.services, call.scheduler, place, inbound)
    return await get_task(call)


async def _place(call: Call) -> Place:
    if not (place := await channel.find_task(call.services, call.target)):
        raise ApiError(404, "there is no such task")
    return place


def _status(state: State) -> Status:
    if state.agent_has_work() or state.posts:
        return "running"
    if state.ticket:
        return "with_staff"
    tasks, gates = state.agent.tasks.values(), {approval.gate for approval in state.approvals.values()}
    if "approval" in gates:
        return "needs_approval"
    if "confirm" in gates or any(task.asked_at is not None for task in tasks):
        return "needs_input"
    return "waiting" if tasks else "finished"


OPERATIONS = [
    Operation("POST", "/tasks", start_task, 202),
    Operation("GET", "/tasks/{id}", get_task),
    Operation("POST", "/tasks/{id}/messages", continue_task, 202),
]
