"""Tools that need no system of the company's. They pass the same checks as any other."""

from typing import Any

from agents import events
from agents.journal import Journal
from agents.tools.contract import ToolSettings
from agents.work import Call

TO_COLLEAGUES = ("notify_colleague", "ask_colleague")
#: For callers of the API. A model never chooses who approves.
ASK_APPROVAL = "ask_approval"
_FOR_EVER = 1e9
_TEXT = {"type": "string", "maxLength": 2000}


def contract(description: str, **properties: Any) -> ToolSettings:
    schema = {"type": "object", "properties": properties, "required": list(properties)}
    return ToolSettings.model_construct(description=description, access="read", input=schema)


def finish(journal: Journal, call: Call, result: Any) -> None:
    """Such a result never goes stale."""
    journal.record(events.CallFinished(call.task, call.id, "done", result, holds=_FOR_EVER))


def colleague_tools(colleagues: list[str]) -> dict[str, ToolSettings]:
    to = {"type": "string", "enum": colleagues}
    return {
        "notify_colleague": contract(
            "Send a colleague or a team a message that needs no answer.", to=to, message=_TEXT
        ),
        "ask_colleague": contract("Ask a colleague or a team. Their answer is the result.", to=to, question=_TEXT),
        ASK_APPROVAL: contract("", to=to, question=_TEXT),
    }
