"""Reads a stored record back, as whichever kind of event its tag names."""

from functools import reduce
from operator import or_
from typing import Any

import msgspec

from agents.events import AgentEvent
from gateway.conversation.events import GatewayEvent


def _leaves(base: type) -> list[type]:
    children: list[type] = base.__subclasses__()
    return [leaf for child in children for leaf in _leaves(child) or [child]]


_STORED: Any = reduce(or_, [*_leaves(AgentEvent), *_leaves(GatewayEvent)])
decode = msgspec.json.Decoder(tuple[float, int, _STORED]).decode
