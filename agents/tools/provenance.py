"""Ids, phone numbers and addresses must come from the user, a result or the configuration. Others are never sent."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from agents.state import AgentState
from agents.tools.shapes import Shape, plain_values
from agents.work import Call, Round

_ID = re.compile(
    r"(?:^|_)(?:(?:uu)?ids?|(?:order|trade|transaction|tracking|invoice|account|ticket|serial)_?(?:no|number)s?)$"
)
_CONTACT = re.compile(
    r"(?:^|_)(?:phone|mobile|tel|telephone|e_?mail|address|addr|street|zip|post(?:al)?_?code)(?:e?s)?"
    r"(?:_?(?:numbers?|no|code|line))?_?\d?$"
)
#: Fields that mean what the object around them means, as in address.line1.
_PART = re.compile(r"line_?\d?|number|value")
_SEPARATORS = r"[\W_]{0,3}"


def invented(arguments: dict[str, Any], shape: Shape, state: AgentState, configured: str) -> str | None:
    """The name of a parameter whose value has no source."""
    sources = None
    for name, kind, value in _guarded(arguments, shape, "", {}):
        if value != "" and not isinstance(value, bool):
            sources = sources or _fold("\n".join([configured, *_known_text(state)]))
            if not _occurs(_fold(str(value)), sources, loosely=kind == "contact"):
                return name
    return None


def _guarded(value: Any, shape: Shape | None, name: str, marks: dict[str, Any]) -> Iterator[tuple[str, str, Any]]:
    """The plain values that need a source, each with its field and kind. `marks` pass down from what is around it."""
    marks = marks | {key: mark for key, mark in (shape.keywords if shape else {}).items() if key.startswith("x-")}
    if isinstance(value, dict):
        for key, item in value.items():
            meant = name if name and _PART.fullmatch(key) else key
            yield from _guarded(item, shape and shape.field(key), meant, marks)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _guarded(item, shape and shape.item(index), name, marks)
    elif value is not None and (kind := _kind(name, marks)) and not (shape and str(value) in shape.listed):
        yield name, kind, value


def _kind(name: str, schema: dict[str, Any]) -> str:
    wanted, tag = schema.get("x-provenance"), str(schema.get("x-tag", ""))
    if wanted is False:
        return ""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", name).lower()
    if tag.startswith("contact:") or _CONTACT.search(name):
        return "contact"
    return "id" if wanted or tag.startswith("identity:") or _ID.search(name) else ""


def _occurs(value: str, sources: str, *, loosely: bool) -> bool:
    """Whole tokens only: order 123 is not vouched for by order 1234. People space and punctuate as they like."""
    body = re.escape(value.removeprefix("#"))
    if loosely and "@" not in value:
        body = _SEPARATORS.join(re.findall(r"[^\W_]", value.removeprefix("+86")))
    elif len(value) >= 8:
        body = "[ -]?".join(map(re.escape, value.removeprefix("#")))
    start, end = (r"(?:(?<![a-z0-9])|(?<=\+86))", "(?![a-z0-9])")
    if "@" in value:  # li@example.com is not wang.li@example.com
        start, end = start + "(?<![a-z0-9][._+-])", end + "(?![.-][a-z0-9])"
    pattern = re.compile((start if value[0].isascii() else "") + body + (end if value[-1].isascii() else ""))
    # Most values are copied exactly, and `find` gets there far sooner than the pattern does.
    return bool(pattern.match(sources, max(sources.find(value), 0)) or pattern.search(sources))


def _known_text(state: AgentState) -> Iterator[str]:
    yield from (fact.value for _, fact in state.facts)
    for entry in state.transcript:
        if isinstance(entry, Round):
            for call in entry.calls:
                given = _vouched_for(call)
                yield str(given)  # for its keys
                # Its texts as they are: a repr runs a line break into the next word.
                yield from (text for _, text in plain_values(given) if isinstance(text, str) and not text.isprintable())
        elif entry.speaker != "agent":
            yield entry.text


def _vouched_for(call: Call) -> Any:
    if call.problem:  # its own text is no source: it often repeats the invented value
        return call.problem.suggestions
    return call.result if call.status == "done" and not call.delegates else ""


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
