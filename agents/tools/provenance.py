"""An id must come from the user's words, an earlier result or the configuration. An invented one is never sent."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from agents.state import AgentState, Round


def invented_id(arguments: dict[str, Any], state: AgentState, configured: str) -> str | None:
    """The name of an id parameter whose value has no source."""
    ids = list(_ids(arguments))
    if not ids:
        return None
    sources = _fold("\n".join([configured, *_known_text(state)]))
    for name, value in ids:
        # Whole tokens only: order 123 is not vouched for by order 1234.
        if not re.search(rf"(?<![a-z0-9]){re.escape(_fold(str(value)))}(?![a-z0-9])", sources):
            return name
    return None


def _scalars(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _scalars(item)
    elif value is not None:
        yield value


def _ids(value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list):
        for item in value:
            yield from _ids(item)
    elif isinstance(value, dict):
        for name, item in value.items():
            if name == "id" or name.endswith(("_id", "_ids", "Id", "Ids")):
                yield from ((name, scalar) for scalar in _scalars(item))
            else:
                yield from _ids(item)


def _known_text(state: AgentState) -> Iterator[str]:
    for entry in state.transcript:
        if isinstance(entry, Round):
            yield from (str(call.result) for call in entry.calls if call.status == "done")
        elif entry.speaker != "agent":
            yield entry.text


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
