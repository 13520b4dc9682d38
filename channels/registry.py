"""Finds channels by entry point, importing only those that are asked for."""

from functools import cache
from importlib.metadata import EntryPoints, entry_points
from typing import Any

from channels.base import Channel


@cache
def _installed() -> EntryPoints:
    return entry_points(group="replyline.channels")


def channel_types() -> list[str]:
    return sorted(_installed().names)


@cache
def channel_class(name: str) -> type[Channel[Any]]:
    found: type[Channel[Any]] = _installed()[name].load()
    return found
