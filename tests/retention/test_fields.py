"""A new field that can hold text has to be listed in `words.TEXT`, or vouched for here."""

from typing import get_args

from msgspec import inspect

from gateway import records
from gateway.conversation import decoding
from gateway.retention import words

#: Wherever they occur, these hold an id that the gateway or a platform has made.
IDS = {"id", "task", "call", "item", "ticket", "key", "conversation"}
#: Ids, addresses, codes and names from the configuration.
NO_WORDS = {
    "ApprovalRecord": "approvers arguments outcome policy_version requester tool",
    "ApprovalRequested": "policy",
    "Assigned": "agent version",
    "Bulletin": "source",
    "CallFinished": "source",
    "Consulted": "paragraphs",
    "Decision": "message source",
    "DecisionRecord": "message person source stands_for",
    "Delivered": "card platform_ids",
    "DomainLoaded": "domain",
    "FactPack": "link trace",
    "FactsReread": "tool",
    "Ignored": "why",
    "Introduced": "user",
    "ItemOpened": "origin reference",
    "ModelUsed": "model",
    "Offer": "source",
    "Offered": "desk person",
    "PlanAdvanced": "steps",
    "PlanStep": "after tool",
    "Posted": "to",
    "PostsDelivered": "ids",
    "Problem": "field kind status",
    "Proposal": "tool undoes",
    "Queued": "closes reference source",
    "Recalled": "desk",
    "Retrying": "subject",
    "StaffAction": "source",
    "Stage": "names",
    "Start": "source tool",
    "StepFinished": "next untold",
    "TaskAsked": "field",
    "TaskStarted": "agent for_call",
    "TicketOpened": "priority reason team",
    "TicketRanked": "priority",
    "TicketRecord": "owner priority reason team",
    "TicketTransferred": "team",
    "TicketWarned": "calls",
    "Unreachable": "source",
    "Unwinding": "reason",
    "Update": "source",
    "WindowShut": "reason",
    "WorkflowRevised": "version",
    "WorkflowStarted": "step version workflow",
}


def holds_text(kind, found):
    """Collects the fields of the structs inside it, which answer for themselves."""
    if isinstance(kind, inspect.StructType):
        for field in kind.fields:
            is_erased = any(
                field.name in table.get(kind.cls, ()) for table in (words.TEXT, words.PERSONAL, words.AUDIT)
            )
            if not is_erased and holds_text(field.type, found) and field.name not in IDS:
                found.add((kind.cls.__name__, field.name))
        return False
    inner = [*getattr(kind, "types", ()), *getattr(kind, "item_types", ())]
    inner += [getattr(kind, name) for name in ("item_type", "value_type") if hasattr(kind, name)]
    return sum(holds_text(each, found) for each in inner) or isinstance(
        kind, inspect.StrType | inspect.AnyType | inspect.BytesType
    )


def unerased():
    found = set()
    for kind in (*get_args(decoding._STORED), records.ApprovalRecord, records.TicketRecord):
        holds_text(inspect.type_info(kind), found)
    return found


def test_every_field_that_can_hold_text_is_erased_or_vouched_for():
    assert unerased() == {(kind, name) for kind, names in NO_WORDS.items() for name in names.split()}


def test_the_tables_name_only_fields_that_exist():
    for table in (words.TEXT, words.PERSONAL, words.AUDIT):
        for kind, names in table.items():
            assert set(names) <= set(kind.__struct_fields__)
