"""Requests for a yes, and questions. Both are approval records, and they differ in `kind`."""

from typing import Annotated

from msgspec import Meta, Struct

from agents.builtins import ASK_APPROVAL
from gateway import records
from gateway.api import channel
from gateway.api.errors import ApiError
from gateway.api.operation import Call, Given, Name, Operation, OptionalText, Paging, eventually, one_of
from gateway.conversation import inputs
from gateway.records import ApprovalRecord


class Asking(Given):
    to: Annotated[Name, Meta(description="A team or a person.")]
    question: Annotated[str, Meta(pattern=r"\S", max_length=2000)]
    agent: Annotated[Name | None, Meta(description="Its team gets a ticket if nobody can be reached.")] = None
    user: Annotated[Name, Meta(description="Shown as the requester.")] = "api"


class Verdict(Given):
    approve: bool
    by: Annotated[Name, Meta(description="A key of `people`, among the request's `approvers`.")]
    reason: Annotated[OptionalText, Meta(description="For a question, the answer.")] = ""
    item: Annotated[Name | None, Meta(description="The `item` that was shown. No later stage is decided.")] = None


class Question(Struct):
    id: str
    status: Annotated[str, Meta(description="As an approval's: pending, answered, expired, failed and so on.")]
    answer: str | None
    by: str | None


class Approvals(Struct):
    items: list[ApprovalRecord]
    next: str | None


async def ask_approval(call: Call, given: Asking) -> ApprovalRecord:
    """Ask a person or a team for a yes or no."""
    return await _ask(call, ASK_APPROVAL, given)


async def ask_question(call: Call, given: Asking) -> Question:
    """Ask a person or a team for an answer in words."""
    return _question(await _ask(call, "ask_colleague", given))


async def get_question(call: Call) -> Question:
    """A question, and its answer once there is one."""
    record = await records.find(call.services.store, "approvals", call.target)
    if not record or record.kind != "answer":
        raise ApiError(404, "there is no such question")
    return _question(record)


async def list_approvals(call: Call, given: Paging) -> Approvals:
    """The requests and questions of every conversation."""
    store = call.services.store
    return Approvals(
        *await records.listed(store, "approvals", open_only=given.open, after=given.after, limit=given.limit)
    )


async def get_approval(call: Call) -> ApprovalRecord:
    """A request, its decisions, and how its call ended."""
    if not (record := await records.find(call.services.store, "approvals", call.target)):
        raise ApiError(404, "there is no such approval")
    return record


async def decide(call: Call, given: Verdict) -> ApprovalRecord:
    """Decide in an approver's name. 403 if it is not theirs to decide, and 409 if it is too late."""
    before = await get_approval(call)
    one_of("by", given.by, call.services.config.settings.people)
    if before.kind == "answer" and given.approve and not given.reason.strip():
        raise ApiError(422, "this is a question; put the answer in `reason`")
    item = given.item or before.item
    decision = inputs.Decision(inputs.OUTSIDE, item, given.approve, given.reason, call.input_key, given.by)
    await call.carry_out(before.conversation, decision)
    record = await get_approval(call)
    if any(made.message == call.input_key for made in record.decisions):
        return record
    if record.status != "pending":
        raise ApiError(409, f"this request is {record.status}")
    if record.item != item or any(given.by in (made.person, made.stands_for) for made in record.decisions):
        raise ApiError(409, f"this request has moved on, and now waits for: {', '.join(record.approvers)}")
    raise ApiError(403, f"{given.by} may not decide this; it waits for: {', '.join(record.approvers)}")


async def _ask(call: Call, tool: str, given: Asking) -> ApprovalRecord:
    arguments = {"to": one_of("to", given.to, call.services.people.names()), "question": given.question}
    agent = call.agent(given.agent or next(iter(call.services.agents)))
    await call.post(
        channel.task_place(agent, given.user, call.id).key, inputs.Start(inputs.OUTSIDE, call.id, tool, arguments)
    )
    return await eventually(lambda: records.find(call.services.store, "approvals", call.id))


def _question(record: ApprovalRecord) -> Question:
    if record.status != "answered":
        return Question(record.id, record.status, None, None)
    return Question(record.id, record.status, record.decisions[-1].reason, record.decisions[-1].person)


OPERATIONS = [
    Operation("POST", "/questions", ask_question, 201),
    Operation("GET", "/questions/{id}", get_question),
    Operation("POST", "/approvals", ask_approval, 201),
    Operation("GET", "/approvals", list_approvals),
    Operation("GET", "/approvals/{id}", get_approval),
    Operation("POST", "/approvals/{id}/decision", decide),
]
