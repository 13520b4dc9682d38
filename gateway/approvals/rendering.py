"""A request as the approver sees it: the frozen arguments, whole, in the gateway's words and never the model's."""

from datetime import datetime
from typing import Any

from agents.state import Call
from gateway.approvals.state import Approval
from gateway.conversation.inputs import Offer
from gateway.conversation.log import Conversation
from gateway.display import brief, exact, pairs


def summary(conversation: Conversation, call: Call) -> str:
    """One line, which the requester may see too."""
    shown = ", ".join(f"{label} {brief(value, 40)}" for label, value in _arguments(conversation, call, bound=False)[:6])
    title = tool_title(conversation, call.tool)
    return conversation.phrases("action", title=title, arguments=shown) if shown else title


def tool_title(conversation: Conversation, tool: str) -> str:
    contract = conversation.services.config.settings.tools.get(tool)
    return (contract and contract.title) or brief(tool, 64)


def who(conversation: Conversation) -> str:
    sender, person = conversation.state.sender, conversation.person
    name, address = person.name if person else sender.name if sender else "", exact(conversation.place.address)
    return f"{brief(name, 40)} <{address}>" if name else address


def offer_for(conversation: Conversation, approval: Approval) -> Offer:
    phrases, services = conversation.phrases, conversation.services
    call = conversation.state.agent.call(approval.call)
    arguments = _arguments(conversation, call, bound=approval.gate == "approval")
    lines = [phrases(f"{approval.gate}_heading", title=tool_title(conversation, call.tool))]
    lines += [phrases("argument", label=label, value=exact(value)) for label, value in arguments]
    if approval.gate == "approval":
        lines.append(phrases("approval_requester", who=who(conversation)))
        if heard := conversation.state.agent.tasks[approval.task].heard:
            lines.append(phrases("approval_words", text=brief(" / ".join(heard[-3:]), 200)))
        for read in call.basis[:3]:
            lines.append(phrases("approval_fact", source=tool_title(conversation, read.tool), facts=pairs(read.facts)))
    until = datetime.fromtimestamp(approval.expires_at, services.timezone).strftime("%m-%d %H:%M")
    lines.append(phrases(f"{approval.gate}_footer", until=until))
    # Early enough for someone to notice a request that reached nobody before it expires.
    patience = max(approval.expires_at - services.clock.now(), 0) / 2
    mentions = tuple(
        str(value) for _, value in arguments if isinstance(value, str | int | float) and len(str(value)) < 65
    )
    text = "\n".join(lines)
    files = tuple(file for _, file in conversation.state.agent.files if approval.gate == "approval")
    return Offer(
        conversation.key, approval.item, approval.gate, text, summary(conversation, call), patience, mentions, files
    )


def _arguments(conversation: Conversation, call: Call, *, bound: bool) -> list[tuple[str, Any]]:
    contract = conversation.services.config.settings.tools.get(call.tool)
    declared = contract.input.get("properties", {}) if contract else {}
    titles = {name: schema.get("title") for name, schema in declared.items() if isinstance(schema, dict)}
    return [
        (exact(titles.get(name) or name), value)
        for name, value in call.arguments.items()
        if bound or not contract or name not in contract.bind
    ]
