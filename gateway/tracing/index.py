"""Says in which conversation a task, a request or a reference is to be found."""

from agents.events import TaskStarted
from gateway.conversation.events import ApprovalRequested, ItemOpened
from gateway.conversation.links import KEPT_FOR
from gateway.store import Entry
from gateway.store.protocol import LISTED

INDEXED = frozenset((TaskStarted, ApprovalRequested, ItemOpened))


def key_of(task_or_item: str) -> str:
    return f"in/{task_or_item}"


def reference_prefix(reference: str) -> str:
    return f"{LISTED}references/{reference}/"


def entries(conversation: str, event: object, now: float) -> list[Entry]:
    match event:
        case TaskStarted(for_call=""):  # a delegate's id starts with that of its task
            key = key_of(event.task)
        case ApprovalRequested():
            key = key_of(event.item)
        case ItemOpened():
            return [Entry(reference_prefix(event.reference) + event.item, event.origin, now + KEPT_FOR, conversation)]
        case _:
            return []
    return [Entry(key, conversation, now + KEPT_FOR, conversation)]
