"""Compares what happened with what a case expects. Each fault is one line."""

import re
from collections.abc import Collection, Iterator

from agents.prompt import to_json
from gateway.display import brief
from gateway.evaluation.cases import CallPattern, Expect
from gateway.evaluation.observed import Observed, SeenCall
from gateway.evaluation.stubs import fits

_ILLEGAL = {"unknown_tool", "invalid_arguments", "invented_value", "bad_response"}


def faults(expect: Expect, seen: Observed, tools: Collection[str]) -> Iterator[str]:
    """Only the configured `tools` can be needless: the built-in ones are the agent's own business."""
    required = expect.calls or []
    taken = _paired(required, seen.calls)
    missing = [pattern for index, pattern in enumerate(required) if index not in taken.values()]
    for pattern in missing:
        instead = "; ".join(str(call) for call in seen.calls if call.tool == pattern.tool)
        wanted = f"{pattern.tool} {to_json(pattern.arguments)}".removesuffix(" {}")
        yield f"missing call: {wanted} ({pattern.outcome or 'done'}){f'; saw {instead}' if instead else ''}"
    if not missing and expect.order == "listed" and not _in_order(required, seen.calls):
        yield f"wrong order: {', '.join(call.tool for call in seen.calls)}"
    for index, call in enumerate(seen.calls):
        if any(_matches(pattern, call, "any") for pattern in expect.never):
            yield f"forbidden call: {call}"
        elif index in taken:
            continue
        elif expect.legal and call.problem and call.problem.kind in _ILLEGAL:
            yield f"broken contract: {call}"
        elif expect.calls is not None and call.tool in tools and not _is_excused(call, expect, missing):
            yield f"needless call: {call}"
    if expect.asked is not None and expect.asked != seen.asked:
        yield f"asked {', '.join(seen.asked) or 'nobody'}; expected {', '.join(expect.asked) or 'nobody'}"
    yield from _handoff(expect.handoff, seen)
    yield from _words(expect, seen)


def _matches(pattern: CallPattern, call: SeenCall, default: str) -> bool:
    is_outcome = (pattern.outcome or default) in ("any", call.outcome)
    return pattern.tool == call.tool and is_outcome and fits(pattern.arguments, call.arguments)


def _paired(required: list[CallPattern], calls: list[SeenCall]) -> dict[int, int]:
    """For as many patterns as possible a call of its own, so that a loose one does not take a strict one's."""
    taken: dict[int, int] = {}

    def place(pattern: int, tried: set[int]) -> bool:
        for index in sorted(range(len(calls)), key=taken.__contains__):
            if index not in tried and _matches(required[pattern], calls[index], "done"):
                tried.add(index)
                if index not in taken or place(taken[index], tried):
                    taken[index] = pattern
                    return True
        return False

    for pattern in range(len(required)):
        place(pattern, set())
    return taken


def _in_order(required: list[CallPattern], calls: list[SeenCall]) -> bool:
    rest = iter(calls)
    return all(any(_matches(pattern, call, "done") for call in rest) for pattern in required)


def _is_excused(call: SeenCall, expect: Expect, missing: list[CallPattern]) -> bool:
    is_reported = any(pattern.tool == call.tool for pattern in missing)
    return is_reported or any(_matches(pattern, call, "any") for pattern in expect.may_call)


def _handoff(wanted: str | None, seen: Observed) -> Iterator[str]:
    tickets = "; ".join(f"{each.team} ({f'{each.reason} {each.detail}'.strip()})" for each in seen.tickets)
    if wanted in (None, "any"):
        return
    if not tickets and wanted != "false":
        yield "no hand-off"
    elif tickets and wanted == "false":
        yield f"unexpected hand-off to {tickets}"
    elif tickets and wanted != "true" and all(ticket.team != wanted for ticket in seen.tickets):
        yield f"hand-off to {tickets}; expected {wanted}"


def _words(expect: Expect, seen: Observed) -> Iterator[str]:
    for person, entries in {"": expect.says, **expect.told}.items():
        text = "\n".join(seen.received.get(person, ()))
        for choices in entries:
            if not any(_holds(text, choice) for choice in choices):
                got = brief(text, 300) if text else "nothing"
                yield f"{person or 'the user'} was not told {' or '.join(map(to_json, choices))}; got: {got}"
    for word in expect.never_says:
        if _holds("\n".join(seen.received.get("", ())), word):
            yield f"the user was told {to_json(word)}"


def _holds(text: str, word: str) -> bool:
    """In any case. A number must stand whole: 30 is not in 300, 30.5 or 30,000, but it is in 30.00."""
    before = r"(?<![0-9])(?<![0-9]\.)(?!(?<=[0-9],)[0-9]{3}(?![0-9]))" if word[0].isdigit() else ""
    after = r"(?:\.0+)?(?!\.?[0-9]|,[0-9]{3}(?![0-9]))" if word[-1].isdigit() else ""
    return bool(re.search(f"{before}{re.escape(word)}{after}", text, re.IGNORECASE))
