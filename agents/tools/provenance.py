"""Ids, phone numbers and addresses must come from the user, a result or the configuration. Others are never sent."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from agents.state import AgentState, Round
from agents.tools.schemas import leaves

_ID = re.compile(r"^ids?$|_ids?$|[a-z]Ids?$")
_CONTACT = re.compile(
    r"(?:^|_)(?:phone|mobile|tel|telephone|e_?mail|address\d?|addr|street|zip|postcode)(?:_?(?:number|no|code))?$"
)
_SEPARATORS = r"[\W_]{0,3}"


def invented(arguments: dict[str, Any], schema: dict[str, Any], state: AgentState, configured: str) -> str | None:
    """The name of a parameter whose value has no source."""
    sources = None
    for name, declared, value in leaves(arguments, schema):
        if (kind := _kind(name, declared)) and value != "" and not isinstance(value, bool):
            sources = sources or _fold("\n".join([configured, *_known_text(state)]))
            if not _occurs(_fold(str(value)), sources, loosely=kind == "contact"):
                return name
    return None


def _kind(name: str, schema: dict[str, Any]) -> str:
    wanted, tag = schema.get("x-provenance"), str(schema.get("x-tag", ""))
    if wanted is False:
        return ""
    if tag.startswith("contact:") or _CONTACT.search(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()):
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
    return bool(re.search((start if value[0].isascii() else "") + body + (end if value[-1].isascii() else ""), sources))


def _known_text(state: AgentState) -> Iterator[str]:
    for entry in state.transcript:
        if isinstance(entry, Round):
            for call in entry.calls:
                # The failure's own text is no source: it often repeats the invented value.
                yield str(call.result if call.status == "done" else call.problem.suggestions if call.problem else "")
        elif entry.speaker != "agent":
            yield entry.text


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
