"""A request as the approver sees it: the frozen arguments, whole, in the gateway's words and never the model's."""

from typing import Any

from agents.builtins import ASK_APPROVAL
from agents.work import Call
from gateway.approvals.state import Approval
from gateway.conversation.inputs import Offer
from gateway.conversation.log import Conversation
from gateway.display import brief, exact, pairs, quoted

_LONGEST_MENTION = 64


def summary(conversation: Conversation, call: Call) -> str:
    """One line, which the requester may see too."""
    if not call.writes:
        return conversation.phrases("your_request" if call.tool == ASK_APPROVAL else "question_to_colleague")
    shown = ", ".join(f"{label} {brief(value, 40)}" for label, value in _arguments(conversation, call, bound=False)[:6])
    title = tool_title(conversation, call.tool)
    return conversation.phrases("action", title=title, arguments=shown) if shown else title


def tool_title(conversation: Conversation, tool: str) -> str:
    contract = conversation.services.config.settings.tools.get(tool)
    return (contract and contract.title) or brief(tool, 64)


def who(conversation: Conversation) -> str:
    known_as = conversation.person or conversation.state.sender
    name, address = known_as.name if known_as else "", exact(conversation.place.address)
    return f"{brief(name, 40)} <{address}>" if name else address


def offer_for(conversation: Conversation, approval: Approval) -> Offer:
    phrases, services, gate = conversation.phrases, conversation.services, approval.gate
    call = conversation.state.agent.call(approval.call)
    if call.writes:
        arguments = _arguments(conversation, call, bound=gate != "confirm")
        lines = [phrases(f"{gate}_heading", title=tool_title(conversation, call.tool))]
        one_line = summary(conversation, call)
    else:
        arguments = []
        lines = [phrases(f"{gate}_question"), quoted(call.arguments["question"])]
        one_line = brief(call.arguments["question"], 60)
    lines += [phrases("argument", label=label, value=exact(value)) for label, value in arguments]
    if gate != "confirm":
        lines += _background(conversation, approval, call)
    lines.append(phrases(f"{gate}_footer", until=services.local(approval.asked.expires_at).strftime("%m-%d %H:%M")))
    values = [str(value) for _, value in arguments if isinstance(value, str | int | float)]
    return Offer(
        source=conversation.key,
        item=approval.item,
        kind=gate,
        text="\n".join(lines),
        summary=one_line,
        # Early enough for someone to notice a request that reached nobody before it expires.
        patience=max(approval.asked.expires_at - services.clock.now(), 0) / 2,
        mentions=tuple(value for value in values if len(value) <= _LONGEST_MENTION),
        files=() if gate == "confirm" else tuple(file for _, file in conversation.state.agent.files),
    )


def _background(conversation: Conversation, approval: Approval, call: Call) -> list[str]:
    phrases, total = conversation.phrases, approval.asked.total
    lines = [phrases("approval_requester", who=who(conversation))]
    if heard := conversation.state.agent.tasks[call.task].heard:
        lines.append(phrases("approval_words", text=brief(" / ".join(heard[-3:]), 200)))
    for read in call.basis[:3]:
        lines.append(phrases("approval_fact", source=tool_title(conversation, read.tool), facts=pairs(read.facts)))
    if total is not None and total not in call.arguments.values():
        lines.append(phrases("approval_total", total=f"{total:.15g}"))
    if names := [conversation.services.people.name(yes.person) for yes in approval.yeses if yes.person]:
        lines.append(phrases("approval_so_far", names=", ".join(names)))
    return lines


def _arguments(conversation: Conversation, call: Call, *, bound: bool) -> list[tuple[str, Any]]:
    contract = conversation.services.config.settings.tools.get(call.tool)
    declared = contract.input.get("properties", {}) if contract else {}
    titles = {name: schema.get("title") for name, schema in declared.items() if isinstance(schema, dict)}
    return [
        (exact(titles.get(name) or name), value)
        for name, value in call.arguments.items()
        if bound or not contract or name not in contract.bind
    ]
